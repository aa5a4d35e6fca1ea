/* SPDX-License-Identifier: Apache-2.0 */
/* The graph's objects, and whose fact wins. */
#ifndef LIB_MODEL_MODEL_H
#define LIB_MODEL_MODEL_H

#include "base/base.h"

#include <gputopo.h>
#include <gputopo/health.h>
#include <gputopo/process.h>

/* An unknown number is -ENODATA in the graph too, so that getters have nothing to translate. */
#define UNKNOWN (-ENODATA)

struct fact {
	int64_t value;
	enum gputopo_source source;
};

enum fact_topic {
	TOPIC_DEVICE, /* what a device is, and what it is made of */
	TOPIC_NODE,   /* which NUMA node something is, or is near */
};

/* Whether a fact from `source` replaces one from `known`. A source may correct itself. */
bool gputopo__outranks(enum fact_topic topic, enum gputopo_source source,
		       enum gputopo_source known);

/*
 * All that is particular to one maker of GPUs. Each has a folder under lib/source/ that fills this
 * table, and the rest of the library reaches it only through `topology->vendor`.
 */

struct driver;
struct load;
struct visible;
struct xml_element;

struct vendor {
	enum gputopo_vendor id;
	const char *name;	      /* "NVIDIA" */
	const char *runtime;	      /* "CUDA": what gives the GPUs their ordinals */
	const char *link;	      /* "NVLink": one link between GPUs */
	const char *visible_variable; /* the one that a plan sets */
	const char *const *variables; /* that and all others that choose GPUs, and then NULL */
	const char *opencl_variable;  /* one more that only OpenCL obeys, or NULL */
	const char *order_variable;   /* NULL if nothing changes the order */
	const char *bus_order;	      /* its value for the order of the PCI bus */

	int pci_id;
	const char *module;	   /* the kernel's driver */
	const char *module_folder; /* where it describes the GPUs */
	const char *device_prefix; /* a GPU's device file is this and its minor */

	/* Libraries that can be asked about the GPUs. NULL ends the array. */
	const struct driver *const *drivers;

	/* Phases of a load, in their order. lib/load/phases.c says when each runs. */
	void (*find_gpus)(struct load *load);
	void (*describe_gpus)(struct load *load);
	void (*find_links)(struct load *load);
	void (*find_visible)(struct load *load); /* fills load->visibility */

	/* Whether a PCI function of this vendor is a GPU. Its device id may be unknown. */
	bool (*is_gpu)(int class, int device);

	/* Adds what is known of the GPU's model. */
	void (*consult_tables)(struct gputopo_gpu *gpu);

	/* What one link between GPUs carries, or -ENODATA. */
	int64_t (*link_rate)(const struct gputopo_gpu *gpu);

	/* Whether a name has the form of a UUID, and whether it means that GPU or a part of it. */
	bool (*is_uuid)(const char *name);
	bool (*answers_to)(const struct gputopo_gpu *gpu, const char *uuid);

	/* What names a device in `visible_variable`. NULL if it has no UUID, or no index. */
	const char *(*name_device)(struct arena *arena, const struct visible *device,
				   bool by_index);

	/* Whether a process sees only the first MIG instance that it lists. NULL for never. */
	bool (*shows_one_instance)(const struct gputopo_topology *topology);

	/* These take a GPU's facts from an OS device of hwloc XML, and from <gpu> in NCCL XML. */
	void (*read_hwloc_device)(struct gputopo_gpu *gpu, const struct xml_element *device);
	void (*read_nccl_gpu)(struct gputopo_gpu *gpu, const struct xml_element *element);
	const char *hwloc_link_matrix; /* the name of the matrix of its links */
	const char *nccl_link_element;
};

/* Whether a function is a GPU of that vendor. One whose vendor is unknown is told by its class. */
bool gputopo__is_gpu_of(const struct vendor *vendor, const struct gputopo_pci *pci);

/*
 * The graph as a whole, and its facts about the host. Sources write into it while it loads, and
 * afterwards it never changes. Every function that makes an object gives NULL when memory runs out.
 */

#define GROUP_KINDS (GPUTOPO_GROUP_CPU_KIND + 1)
#define HOST_FACTS (GPUTOPO_HOST_DISKS + 1)

/* The groups of one kind. */
struct grouping {
	struct list groups;
	struct gputopo_group **of_cpu; /* indexed by CPU, up to the last online one */
};

struct gputopo_topology {
	struct arena arena;
	struct list warnings;
	const struct vendor *vendor; /* whose GPUs it describes */
	void *vendor_data;	     /* what its phases pass to one another */
	bool is_this_machine;

	/* How it was loaded, for the steps and the programs that come after. Each may be NULL. */
	const char *sysroot;
	const char *hints; /* the full path of their file, or the XML that came through a pipe */
	const char *nic_list;
	const char *nic_map;
	bool lacks_cores; /* see load/own-cores.c */

	const struct gputopo_set *cpus;
	const struct gputopo_set *allowed_cpus;
	const struct gputopo_set *allowed_nodes;
	const struct gputopo_set *cpuset;
	const struct gputopo_set *isolated_cpus; /* read only where some CPUs are not allowed */
	const char *host_name;
	const char *cpu_model;
	const char *driver_version;
	int64_t cache_line_size;
	int64_t page_size;
	int64_t huge_page_size;
	int64_t cpu_quota;
	int64_t locked_memory;
	int numa_balancing;
	enum gputopo_source sources[HOST_FACTS];
	struct grouping groupings[GROUP_KINDS];
	struct list cores;  /* struct core: all of them in order, or none */
	int *cache_samples; /* for each CPU, the one that was read in its place; may be NULL */

	struct list nodes;
	bool gpu_memory_is_unclear; /* any node without CPUs may be a GPU's */
	struct list pci;
	struct list gpus;
	struct list gpus_by_uuid; /* empty if a UUID means several, and until the load has ended */
	struct list nics;
	enum gputopo_fabric fabric;
	bool has_data_direct; /* NICs reach GPUs by second functions, with no link to the first */
	bool nic_map_is_relative; /* a process that sees other GPUs would read it differently */
	bool is_hyper_v;
	bool lacks_nodes; /* the source has left out the nodes of some CPUs */
	struct list disks;
	struct list visible;
	struct list processes;
	struct list other_process_cpus; /* of the GPU processes that were not asked about */
	size_t unreadable_processes;
};

#define WARN(topology, ...) gputopo__warn(&(topology)->arena, &(topology)->warnings, __VA_ARGS__)

struct gputopo_topology *gputopo__topology_new(const struct vendor *vendor);

struct pci_link {
	int speed;
	int width;
	int max_speed;
	int max_width;
	int64_t bandwidth; /* where a source gives only this */
};

/* A cell of a table such as nvidia-smi's. */
struct stated_path {
	enum gputopo_path_class class;
	int links;
};

/* Sources merge here: whoever names an address gets the same object. */
struct gputopo_pci {
	pci_address address;
	size_t index; /* in the topology's list, once the load has ended */
	char text[ADDRESS_TEXT_SIZE];
	enum gputopo_pci_kind kind;
	struct gputopo_pci *parent;
	const char *physical_function;
	const char *other_driver; /* that holds a GPU in place of its vendor's */
	int vendor;
	int device;
	int class;
	int node;
	enum gputopo_source node_source;
	bool node_is_doubtful;
	bool node_is_offline; /* the kernel names one, so no other may be inferred */
	const struct gputopo_set *local_cpus; /* a clue to the node, where that is not given */
	struct pci_link link;
	bool link_is_silent; /* its status reads as all ones, as when nothing answers there */
	struct fact errors[GPUTOPO_PCIE_FATAL + 1];
	int acs_redirects;
	int iommu_translates;
	struct gputopo_gpu *gpu;

	/* Where the source is such a table, `text` is a label like "GPU0". There is no parent. */
	const struct stated_path *stated_paths; /* by the other device's `row` */
	size_t row;
};

struct gputopo_pci *gputopo__pci_find(const struct gputopo_topology *topology, pci_address address);

/* These find the object, or add it. */
struct gputopo_pci *gputopo__pci_add(struct gputopo_topology *topology, pci_address address);
struct gputopo_pci *gputopo__host_bridge_add(struct gputopo_topology *topology, pci_address bus);

/* Hangs `pci` below `parent`, unless it has a parent or that would close a loop. */
void gputopo__pci_attach(struct gputopo_pci *pci, struct gputopo_pci *parent);

/* The same for a bridge, whose role follows from its parent's. */
void gputopo__pci_attach_bridge(struct gputopo_pci *bridge, struct gputopo_pci *parent);

/* Records the nearest node, unless it is unknown or a source of higher rank has told it. */
void gputopo__pci_set_node(struct gputopo_pci *pci, int node, enum gputopo_source source);

/* For a node that turns out to be a hypervisor's invention. */
void gputopo__pci_forget_node(struct gputopo_pci *pci);

/* What the link above a function carries over the lanes in use, and over all. Or UNKNOWN. */
int64_t gputopo__pci_bandwidth(const struct gputopo_pci *pci);
int64_t gputopo__pci_top_bandwidth(const struct gputopo_pci *pci);

#define NVME_CLASS 0x0108

/* An NVMe controller, and the block devices that are reached through it. */
struct gputopo_disk {
	const char *name;
	struct gputopo_pci *pci;
	struct list blocks; /* names */
	const struct gputopo_set *cpus;
};

#define for_each_disk(disk, topology) list_for_each(struct gputopo_disk *, disk, &(topology)->disks)

/* Finds the disk of a PCI function, or adds it without a name. */
struct gputopo_disk *gputopo__disk_add(struct gputopo_topology *topology, struct gputopo_pci *pci);

/*
 * Learns from one of the kernel's names: "nvme1" for the controller, "nvme1n2" for a block device,
 * or "nvme0c1n2" for the path through controller 1 to nvme0n2. Other names are passed over.
 */
void gputopo__disk_learn_name(struct gputopo_topology *topology, struct gputopo_disk *disk,
			      const char *text);

#define FABRICS (GPUTOPO_FABRIC_ETHERNET + 1)

/* The fabric that gputopo_fabric_name() spells so, or unknown. `name` may be NULL. */
enum gputopo_fabric gputopo__fabric_named(const char *name);

/* Whether gputopo__fabric_of_ids() knows any device of this vendor. */
bool gputopo__vendor_has_fabric(int vendor);

/* EFA or Slingshot, which look like Ethernet in every other way. Otherwise unknown. */
enum gputopo_fabric gputopo__fabric_of_ids(const struct gputopo_pci *pci);

/* Whether these are the ids of the second function by which a ConnectX card reaches its GPU. */
bool gputopo__is_data_direct(int vendor, int device);

#define GPU_FACTS (GPUTOPO_FACT_PARTITIONS + 1)

/* What came of asking a driver about one GPU. */
enum contact {
	CONTACT_NONE,
	CONTACT_MADE,
	CONTACT_FAILED,
};

struct gputopo_gpu {
	struct gputopo_topology *topology;
	struct gputopo_pci *pci;
	enum gputopo_gpu_state state;
	bool is_suspended;
	bool has_no_pcie_link;	     /* it is on the chip of the CPU, and only appears on the bus */
	bool lacks_device_files;     /* its driver may yet make them, except in a container */
	bool is_integrated_graphics; /* a processor's own, which an MI300A is not */
	bool is_display_only;	     /* it is that, and there are other GPUs to do the work */
	enum contact contact;
	const char *driver_error; /* what a driver said in place of an answer */
	struct fact facts[GPU_FACTS];
	struct fact default_ordinal; /* with no variable set, where the source recorded it */
	const char *uuid;
	const char *name;
	const char *gfx;
	const char *vbios;
	struct fact mig_mode;
	const char *nvlink_domain;
	enum gputopo_nvlink_health nvlink_health;
	const struct gputopo_set *cpus;
	struct list migs;
	struct list partitions; /* struct partition, by index */
	struct list nvlinks;
	struct list nics;
	struct list mapped_nics; /* those that the site's map gives it */
	struct list tied_nics;	 /* otherwise the best ones, which other GPUs may have too */
	const struct gputopo_nic *missed_nic;
	const char *pairing_note;
	struct list disks;
	struct list pids; /* as text, where a driver lists them */
};

#define for_each_gpu(gpu, topology) list_for_each(struct gputopo_gpu *, gpu, &(topology)->gpus)

/* Finds the GPU of a PCI function, or adds it. */
struct gputopo_gpu *gputopo__gpu_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     enum gputopo_source source);

struct gputopo_gpu *gputopo__gpu_by_address(const struct gputopo_topology *topology,
					    const char *address);

void gputopo__gpus_sort(struct gputopo_topology *topology);

/* These record a fact, unless the value is unknown or a source of higher rank has told it. */
void gputopo__gpu_learn(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact, int64_t value,
			enum gputopo_source source);
void gputopo__gpu_learn_name(struct gputopo_gpu *gpu, const char *name, enum gputopo_source source);
void gputopo__gpu_learn_uuid(struct gputopo_gpu *gpu, const char *uuid, enum gputopo_source source);
void gputopo__gpu_learn_gfx(struct gputopo_gpu *gpu, const char *gfx, enum gputopo_source source);

void gputopo__gpu_set_state(struct gputopo_gpu *gpu, enum gputopo_gpu_state state,
			    enum gputopo_source source);

/* Adds links to those that the GPU has to the same end. */
void gputopo__gpu_add_nvlinks(struct gputopo_topology *topology, struct gputopo_gpu *gpu,
			      struct gputopo_nvlink links);

/* The sockets, the cores, each level of cache and the CPU kinds each divide the online CPUs. */
struct gputopo_group {
	const struct gputopo_set *cpus;
	enum gputopo_source source;
	int id;
	int64_t size;
};

/* Adds those of `cpus` that are online and in no group of that kind yet, if there are any. */
struct gputopo_group *gputopo__group_add(struct gputopo_topology *topology,
					 enum gputopo_group_kind kind,
					 const struct gputopo_set *cpus,
					 enum gputopo_source source);

void gputopo__groups_sort(struct gputopo_topology *topology);

/* Takes the size of a line of an L1 cache. The largest counts, since it is safe for padding. */
void gputopo__note_line_size(struct gputopo_topology *topology, int64_t size);

/* Whether `cpu` is the lowest of its core among `cpus`. A CPU of no known core is. */
bool gputopo__leads_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
			 int cpu);

/* The one GPU among `gpus` that a UUID, or the start of one, means, or NULL. */
struct gputopo_gpu *gputopo__gpu_by_uuid(const struct list *gpus, const char *name);

void gputopo__index_uuids(struct gputopo_topology *topology);

/* The names in a list such as "0-3,GPU-5e", with one for each ordinal of a range. */
struct list gputopo__listed_names(struct arena *arena, const char *text);

#define BYTES_PER_MEGABIT INT64_C(125000)

struct gputopo_nic {
	const char *name;
	struct gputopo_pci *pci;
	bool is_rdma;
	enum gputopo_fabric fabric;
	const char *netdev;
	const char *bond; /* that its interface is a member of */
	int can_open;
	int64_t times_down;
	struct list ports;
	struct list foreign_ports; /* those that are up, but on another fabric than the NIC's */
	bool is_ruled_out;
	bool is_mapped; /* the site's map gives it to a GPU */

	/* Derived. */
	struct list members; /* of a bond */
	enum gputopo_nic_standing standing;
	const struct gputopo_set *cpus;
};

#define for_each_nic(nic, topology) list_for_each(struct gputopo_nic *, nic, &(topology)->nics)

/*
 * Takes the fabric from the function's ids and class. A source that knows better may replace it.
 * Also gives NULL for a device that carries no traffic.
 */
struct gputopo_nic *gputopo__nic_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     const char *name, bool is_rdma);

struct gputopo_port *gputopo__nic_add_port(struct gputopo_topology *topology,
					   struct gputopo_nic *nic, struct gputopo_port port);

/* Puts the NICs in PCI order. */
void gputopo__nics_sort(struct gputopo_topology *topology);

/* The NIC's name, or else its address. */
const char *gputopo__nic_label(const struct gputopo_nic *nic);

/* As in struct gputopo_nic_status. */
int gputopo__nic_usable(const struct gputopo_nic *nic);
int64_t gputopo__nic_rate(const struct gputopo_nic *nic);

struct gputopo_node {
	int id;
	size_t index;
	const struct gputopo_set *cpus;
	int has_memory; /* known more often than the size */
	int64_t memory;
	bool is_gpu_memory;
	bool has_unlisted_cpus; /* the source shows that it has CPUs, but not which */
	int *distances;		/* by index */
};

#define for_each_node(node, topology) list_for_each(struct gputopo_node *, node, &(topology)->nodes)

struct gputopo_node *gputopo__node_find(const struct gputopo_topology *topology, int id);

/* Finds the node, or adds it. */
struct gputopo_node *gputopo__node_add(struct gputopo_topology *topology, int id);

/* Valid once all nodes are added. */
void gputopo__node_set_distance(struct gputopo_topology *topology, struct gputopo_node *from,
				const struct gputopo_node *to, int distance);

#define MOST_PARTITIONS 8

/* Ways in which a source may number a machine's partitions. The best one comes first. */
enum numbering {
	BY_RUNTIME, /* the order that the runtime starts from */
	BY_TOOL,    /* that of the vendor's management library */
	BY_MINOR,   /* that of the device files */
	NUMBERINGS,
};

/* A part of a GPU that its runtime shows as a device. */
struct partition {
	struct gputopo_partition public;
	struct gputopo_gpu *gpu;
	int numbers[NUMBERINGS]; /* negative if unknown */
	bool is_usable;
	int position; /* among all usable ones in the runtime's order, or negative */
};

#define for_each_partition(partition, gpu) \
	list_for_each(struct partition *, partition, &(gpu)->partitions)

/* Finds a GPU's partition, or adds it and any that must come before it. NULL beyond the limit. */
struct partition *gputopo__partition_add(struct gputopo_gpu *gpu, size_t index);

/* Whether the device file of that minor is the GPU's, or that of a partition of it. */
bool gputopo__gpu_has_minor(const struct gputopo_gpu *gpu, int minor);

struct gpu_process {
	struct gputopo_process public;
	const int64_t *memory; /* its bytes on each node, by index; NULL if they are unknown */
};

/* A device that the runtime would show. */
struct visible {
	struct gputopo_gpu *gpu;
	const char *mig_name;
	const struct gputopo_partition *partition; /* NULL where the vendor has none */
};

struct visibility {
	struct list devices; /* struct visible, by ordinal */
	bool is_known;
	bool is_filtered; /* a variable chose them, so the other GPUs are hidden */
	enum gputopo_source source;
	struct gputopo_warning warning; /* no code if all is well */
};

void gputopo__add_visible(struct gputopo_topology *topology, struct visibility *visibility,
			  struct gputopo_gpu *gpu, const char *mig_name);

/* Whether that MIG instance is listed or, for NULL, any part of the GPU. */
bool gputopo__is_visible(const struct visibility *visibility, const struct gputopo_gpu *gpu,
			 const char *mig_name);

/* Sets the GPUs' ordinals and states. */
void gputopo__apply_visibility(struct gputopo_topology *topology,
			       const struct visibility *visibility);

#endif
