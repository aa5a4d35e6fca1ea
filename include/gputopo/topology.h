/* SPDX-License-Identifier: Apache-2.0 */
/* Loading a topology: say what you need and from where, and get an immutable graph. */
#ifndef GPUTOPO_TOPOLOGY_H
#define GPUTOPO_TOPOLOGY_H

#include <gputopo/base.h>

struct gputopo_options;
struct gputopo_topology;

/*
 * What to load. With no flag, a load reads only a few files. It gives the GPUs that the driver has,
 * with their states, ordinals, nodes and CPUs, and what our product table says of them. An XML
 * source gives all that it holds.
 */
enum gputopo_load_flag {
	/* Names, UUIDs, minors and the driver's version. Wakes no suspended GPU. */
	GPUTOPO_LOAD_IDENTITY = 1 << 0,
	/* GPUs that the driver does not have, too. Scans the PCI bus. */
	GPUTOPO_LOAD_ALL_GPUS = 1 << 1,
	/* Every node's CPUs, kind and distances, and which nodes are GPU memory. */
	GPUTOPO_LOAD_NODES = 1 << 2,
	GPUTOPO_LOAD_SOCKETS = 1 << 3,
	/* Cores, L3 groups and the CPU quota. Reads one file for each core. */
	GPUTOPO_LOAD_CORES = 1 << 4,
	/* The sizes of every CPU's caches. The next flag adds a group for each single cache. */
	GPUTOPO_LOAD_CACHES = 1 << 6,
	GPUTOPO_LOAD_ALL_CACHES = 1 << 7,
	/* CPU model, page sizes and each node's memory size. */
	GPUTOPO_LOAD_HOST = 1 << 8,
	/* The CPUs and nodes that this process and its job may use. */
	GPUTOPO_LOAD_ALLOWED = 1 << 9,
	/* NICs, each GPU's nearest ones, and the PCI tree above both. */
	GPUTOPO_LOAD_NICS = 1 << 10,
	/* PCIe link speeds and widths, and every NIC's rate. Skips suspended devices. */
	GPUTOPO_LOAD_LINKS = 1 << 11,
	/* ACS settings of PCI bridges. Reads config space, which is slow and needs root. */
	GPUTOPO_LOAD_ACS = 1 << 12,
	/* The processes that use GPUs: see <gputopo/process.h>. */
	GPUTOPO_LOAD_PROCESSES = 1 << 13,
	/* CPU kinds and whatever else sysfs lacks, from hwloc's own discovery. */
	GPUTOPO_LOAD_HWLOC = 1 << 14,
	/* Start CUDA for memory sizes and clocks. A child forked afterwards cannot use CUDA. */
	GPUTOPO_LOAD_CUDA = 1 << 15,
	/* Start CUDA only if nothing else tells which GPUs there are, or their order. */
	GPUTOPO_LOAD_CUDA_FOR_ORDER = 1 << 16,
	/* Start CUDA only if a visible GPU's capability or SM count is otherwise unknown. */
	GPUTOPO_LOAD_CUDA_FOR_CORES = 1 << 17,
	/*
	 * Ask NVML for NVLinks, C2C links, MIG instances and locality that sysfs lacks. For AMD's
	 * GPUs, read the xGMI links from sysfs.
	 */
	GPUTOPO_LOAD_NVML = 1 << 18,
	/* Ask NVML only if CUDA_VISIBLE_DEVICES names a MIG instance or locality is unknown. */
	GPUTOPO_LOAD_NVML_IF_NEEDED = 1 << 19,
	/* NVMe drives, and each GPU's nearest ones: see <gputopo/disk.h>. */
	GPUTOPO_LOAD_DISKS = 1 << 20,
	/* The NICs, with every rate, even where it decides nothing. */
	GPUTOPO_LOAD_NIC_DETAILS = 1 << 21,
};

/* Everything that placement and a description of the machine need, and no driver. */
#define GPUTOPO_LOAD_DEFAULT                                                                   \
	(GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_ALL_GPUS | GPUTOPO_LOAD_NODES |                  \
	 GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_CACHES | GPUTOPO_LOAD_HOST | \
	 GPUTOPO_LOAD_ALLOWED | GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_DISKS | GPUTOPO_LOAD_NIC_DETAILS)

/* What a rank may ask the drivers, where the kernel's files do not tell. */
#define GPUTOPO_LOAD_DRIVERS_IF_NEEDED (GPUTOPO_LOAD_CUDA_FOR_ORDER | GPUTOPO_LOAD_NVML_IF_NEEDED)

/* Makes options that describe this machine with GPUTOPO_LOAD_DEFAULT. Returns 0 or -ENOMEM. */
GPUTOPO_API int gputopo_options_new(struct gputopo_options **options);

/*
 * For gputopo_options_set_hwloc() of <gputopo/hwloc.h>. A load calls `to_xml` with `hwloc`, and
 * frees the result, which is NULL for a failure.
 */
GPUTOPO_API void gputopo_options_set_hwloc_exporter(struct gputopo_options *options,
						    char *(*to_xml)(void *hwloc), void *hwloc,
						    bool is_this_machine);

/* Frees options. Topologies that were loaded with them stay valid. */
GPUTOPO_API void gputopo_options_free(struct gputopo_options *options);

/* Replaces the load flags. Returns 0, or -EINVAL for a flag that this version does not know. */
GPUTOPO_API int gputopo_options_set_flags(struct gputopo_options *options, unsigned int flags);

/*
 * Gives the load its own environment: a copy of `variables`, which has the form of `environ`. The
 * load takes CUDA_VISIBLE_DEVICES and all its other variables from there. NULL restores the
 * default, which is the environment of the process at the time of the load. A driver that is
 * started in this process still obeys the process's variables: see <gputopo/driver.h>.
 */
GPUTOPO_API int gputopo_options_set_environment(struct gputopo_options *options,
						char *const *variables);

/*
 * Sets one variable of that environment, or unsets it if `value` is NULL. The other variables keep
 * the values that they have now. Fails with -EINVAL if `name` is empty or holds '='.
 */
GPUTOPO_API int gputopo_options_set_variable(struct gputopo_options *options, const char *name,
					     const char *value);

/*
 * Describes another machine. `path` names a folder that holds sys/ and proc/, an archive of one
 * (such as a capture), hwloc XML, NCCL XML or the text of "nvidia-smi topo -m"; the content tells
 * which. A file may be compressed, or be a pipe, and "-" means standard input. A pipe serves for
 * only one load. "sample:NAME" is one of the made-up machines that are installed with the library.
 * No driver is asked, and no link leads out of a folder. NULL means this machine again. Returns 0
 * or -ENOMEM: the path is not opened before the load.
 */
GPUTOPO_API int gputopo_options_set_source(struct gputopo_options *options, const char *path);

/*
 * Names a file of NCCL XML that supplies the nodes and switches that a hypervisor hides. It may be
 * compressed or a pipe, as a source may. Without this call, NCCL's own topology file is used on a
 * live machine whose kernel gives no locality. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_options_set_hints(struct gputopo_options *options, const char *path);

/*
 * Loads only the GPU at a PCI address, which takes the same time on a machine of any size. Its
 * ordinal and its NICs depend on the other GPUs, so they may stay unknown. Returns 0, or -EINVAL if
 * the text is no PCI address.
 */
GPUTOPO_API int gputopo_options_set_only_gpu(struct gputopo_options *options, const char *address);

typedef void gputopo_logger(const struct gputopo_warning *warning, void *data);

/* Makes the load call `log` for each warning, on the loading thread and before it returns. */
GPUTOPO_API void gputopo_options_set_log(struct gputopo_options *options, gputopo_logger *log,
					 void *data);

/*
 * Loads a topology. NULL options are the defaults. CUDA_VISIBLE_DEVICES and CUDA_DEVICE_ORDER apply
 * to every source. A machine without GPUs is no error, and a damaged file only leaves its fact
 * unknown, with a warning. Returns 0, -ENOENT if the source is missing, -EINVAL if it is no
 * topology, -E2BIG if it exceeds a limit, -ELIBACC if it needs a library that is not installed, or
 * -ENOMEM.
 */
GPUTOPO_API int gputopo_load(const struct gputopo_options *options,
			     struct gputopo_topology **topology, struct gputopo_error *error);

/* Frees a topology, and all that it has handed out. */
GPUTOPO_API void gputopo_free(struct gputopo_topology *topology);

/* Returns whether the topology is this machine's, so that a process can be bound to it. */
GPUTOPO_API bool gputopo_is_this_machine(const struct gputopo_topology *topology);

/* The load's warnings, in the order in which they arose. */
GPUTOPO_API size_t gputopo_warning_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_warning *
gputopo_warning_at(const struct gputopo_topology *topology, size_t index);

/* Where a fact came from. */
enum gputopo_source {
	GPUTOPO_SOURCE_NONE = 0, /* the fact is unknown */
	GPUTOPO_SOURCE_SYSFS = 1,
	GPUTOPO_SOURCE_PROCFS = 2,
	GPUTOPO_SOURCE_HWLOC = 3,
	GPUTOPO_SOURCE_CUDA = 4,
	GPUTOPO_SOURCE_NVML = 5,
	GPUTOPO_SOURCE_TABLE = 6,
	GPUTOPO_SOURCE_HINTS = 7, /* NCCL XML, as hints or as the source */
	GPUTOPO_SOURCE_ASSUMED = 8,
	GPUTOPO_SOURCE_MATRIX = 9, /* the text of "nvidia-smi topo -m" */
};

/* Returns "sysfs", "procfs" and so on, or NULL for GPUTOPO_SOURCE_NONE and any unknown value. */
GPUTOPO_API const char *gputopo_source_name(enum gputopo_source source);

#endif
