/* SPDX-License-Identifier: Apache-2.0 */
/* GPUs: which one is which, where each is, and what it is made of. */
#ifndef GPUTOPO_GPU_H
#define GPUTOPO_GPU_H

#include <gputopo/topology.h>

/* A GPU is identified by its PCI address. Its ordinal, minor and UUID are other names for it. */
struct gputopo_gpu;

enum gputopo_gpu_state {
	GPUTOPO_GPU_OK = 0,
	GPUTOPO_GPU_HIDDEN = 1,	      /* by CUDA_VISIBLE_DEVICES, or a variable like it */
	GPUTOPO_GPU_INACCESSIBLE = 2, /* this process may not open it */
	GPUTOPO_GPU_NO_DRIVER = 3,
	GPUTOPO_GPU_EXCLUDED = 4, /* by a driver option */
	GPUTOPO_GPU_LOST = 5,	  /* the driver lists it, but the bus no longer does */
};

/* Returns "ok", "hidden", "inaccessible", "no-driver", "excluded" or "lost". */
GPUTOPO_API const char *gputopo_gpu_state_name(enum gputopo_gpu_state state);

/* The GPUs in PCI order, whatever their state. */
GPUTOPO_API size_t gputopo_gpu_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_gpu *gputopo_gpu_at(const struct gputopo_topology *topology,
						     size_t index);

/* The devices that CUDA would show this process, by ordinal; none if their order is unknown. */
GPUTOPO_API size_t gputopo_visible_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_gpu *gputopo_visible_at(const struct gputopo_topology *topology,
							 size_t ordinal);

/*
 * Finds a GPU by one of its names: a CUDA ordinal ("0"), a PCI address (in any case, with or
 * without a domain), a UUID or a unique start of one ("GPU-5f"), a MIG name, or "minor:N".
 *
 * Returns 0, -ENODEV if the name fits no GPU or several, -ENODATA for an ordinal when the order is
 * unknown, or -EINVAL if the text is none of these names.
 */
GPUTOPO_API int gputopo_gpu_find(const struct gputopo_topology *topology, const char *name,
				 const struct gputopo_gpu **gpu, struct gputopo_error *error);

/*
 * Returns the PCI address as sysfs spells it, such as "0000:1a:00.0", and never NULL. The text of
 * "nvidia-smi topo -m" has no addresses, so its labels, such as "GPU0", stand in for them.
 */
GPUTOPO_API const char *gputopo_gpu_address(const struct gputopo_gpu *gpu);

/* Returns whether this process can use the GPU, or why it cannot. It cannot fail. */
GPUTOPO_API enum gputopo_gpu_state gputopo_gpu_get_state(const struct gputopo_gpu *gpu);

/* Returns the GPU's CUDA ordinal in this process. It is -ENODATA if CUDA would not show it. */
GPUTOPO_API int gputopo_gpu_ordinal(const struct gputopo_gpu *gpu);

/* Returns the N of /dev/nvidiaN or /dev/dri/renderDN, which is not the ordinal, or -ENODATA. */
GPUTOPO_API int gputopo_gpu_minor(const struct gputopo_gpu *gpu);

/* Returns the UUID as "GPU-" and 36 characters (16 for AMD), or NULL if it is unknown. */
GPUTOPO_API const char *gputopo_gpu_uuid(const struct gputopo_gpu *gpu);

/* Returns the driver's name for the model, or else the one in our product table, or else NULL. */
GPUTOPO_API const char *gputopo_gpu_name(const struct gputopo_gpu *gpu);

/* Returns the id of the host's NUMA node that is nearest the GPU, or -ENODATA. */
GPUTOPO_API int gputopo_gpu_numa_node(const struct gputopo_gpu *gpu);

/* Returns the id of the socket that holds its node's CPUs. It is -ENODATA if several do. */
GPUTOPO_API int gputopo_gpu_socket(const struct gputopo_gpu *gpu);

/* Returns the CPUs of the GPU's node, whether or not this process may use them, or NULL. */
GPUTOPO_API const struct gputopo_set *gputopo_gpu_cpus(const struct gputopo_gpu *gpu);

/*
 * On POWER9 and Grace, the GPU's own memory is a NUMA node. These return its id, 1 or 0 for whether
 * its memory is online, and its size. They return -ENODATA if there is no such node.
 */
GPUTOPO_API int gputopo_gpu_memory_node(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_memory_node_online(const struct gputopo_gpu *gpu);
GPUTOPO_API int64_t gputopo_gpu_memory_node_size(const struct gputopo_gpu *gpu);

/* Returns the compute capability, such as 90 for 9.0. <gputopo/arch.h> tells what it can do. */
GPUTOPO_API int gputopo_gpu_capability(const struct gputopo_gpu *gpu);

/*
 * These return the number of streaming multiprocessors (SMs), of FP32 cores in each, and of all
 * FP32 cores. They are those of the whole GPU, never of a MIG instance.
 */
GPUTOPO_API int gputopo_gpu_sm_count(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_cores_per_sm(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_cuda_cores(const struct gputopo_gpu *gpu);

/* These return the size of its memory, and its peak clock. For NVIDIA, only CUDA knows them. */
GPUTOPO_API int64_t gputopo_gpu_memory(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_clock_mhz(const struct gputopo_gpu *gpu);

/* Returns the peak clock of the memory. Only CUDA knows it. */
GPUTOPO_API int gputopo_gpu_memory_clock_mhz(const struct gputopo_gpu *gpu);

/* Returns 1 if the GPU and the CPUs can use managed memory at once, or 0. Only CUDA knows it. */
GPUTOPO_API int gputopo_gpu_concurrent_managed_access(const struct gputopo_gpu *gpu);

/* A MIG instance, as NVML lists it. The library allocates these. */
struct gputopo_mig {
	const char *uuid; /* "MIG-" and 36 characters */
	int sm_count;
	int64_t memory;
};

/* The GPU's MIG instances. There are none if NVML was not asked. */
GPUTOPO_API size_t gputopo_gpu_mig_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_mig *gputopo_gpu_mig_at(const struct gputopo_gpu *gpu,
							 size_t index);

enum gputopo_gpu_fact {
	GPUTOPO_FACT_ADDRESS = 0,
	GPUTOPO_FACT_STATE = 1,
	GPUTOPO_FACT_ORDINAL = 2,
	GPUTOPO_FACT_MINOR = 3,
	GPUTOPO_FACT_UUID = 4,
	GPUTOPO_FACT_NAME = 5,
	GPUTOPO_FACT_NUMA_NODE = 6, /* and the CPUs */
	GPUTOPO_FACT_SOCKET = 7,
	GPUTOPO_FACT_CPU_CORES = 8,
	GPUTOPO_FACT_CACHES = 9,
	GPUTOPO_FACT_MEMORY_NODE = 10,
	GPUTOPO_FACT_MEMORY_NODE_ONLINE = 11,
	GPUTOPO_FACT_MEMORY_NODE_SIZE = 12,
	GPUTOPO_FACT_CAPABILITY = 13,
	GPUTOPO_FACT_SM_COUNT = 14,
	GPUTOPO_FACT_CORES_PER_SM = 15,
	GPUTOPO_FACT_MEMORY = 16,
	GPUTOPO_FACT_CLOCK = 17,
	GPUTOPO_FACT_MEMORY_CLOCK = 18,
	GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS = 19,
	GPUTOPO_FACT_NICS = 20,
	GPUTOPO_FACT_NVLINKS = 21,
	/* See <gputopo/vendor.h>. */
	GPUTOPO_FACT_COMPUTE_UNITS = 22,
	GPUTOPO_FACT_GFX = 23,
	GPUTOPO_FACT_PARTITIONS = 24,
};

/* Returns where a fact about the GPU came from, or GPUTOPO_SOURCE_NONE if the fact is unknown. */
GPUTOPO_API enum gputopo_source gputopo_gpu_source(const struct gputopo_gpu *gpu,
						   enum gputopo_gpu_fact fact);

#endif
