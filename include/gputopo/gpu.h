/* SPDX-License-Identifier: Apache-2.0 */
/* GPUs: which one is which, where each is, and what it is made of. */
#ifndef GPUTOPO_GPU_H
#define GPUTOPO_GPU_H

#include <gputopo/topology.h>

/* A GPU is its PCI address. Ordinal, minor and UUID are other names for it. */
struct gputopo_gpu;

enum gputopo_gpu_state {
	GPUTOPO_GPU_OK = 0,
	GPUTOPO_GPU_HIDDEN = 1,	      /* by CUDA_VISIBLE_DEVICES */
	GPUTOPO_GPU_INACCESSIBLE = 2, /* this process may not open it */
	GPUTOPO_GPU_NO_DRIVER = 3,
	GPUTOPO_GPU_EXCLUDED = 4, /* by a driver option */
	GPUTOPO_GPU_LOST = 5,	  /* the driver lists it, the bus no longer does */
};

/* "ok", "hidden", "inaccessible", "no-driver", "excluded" or "lost". */
GPUTOPO_API const char *gputopo_gpu_state_name(enum gputopo_gpu_state state);

/* Every GPU in any state, in PCI order. */
GPUTOPO_API size_t gputopo_gpu_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_gpu *gputopo_gpu_at(const struct gputopo_topology *topology,
						     size_t index);

/* The devices that CUDA would show this process, by ordinal. None if their order is unknown. */
GPUTOPO_API size_t gputopo_visible_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_gpu *gputopo_visible_at(const struct gputopo_topology *topology,
							 size_t ordinal);

/* What names that device in CUDA_VISIBLE_DEVICES: its MIG instance's name, or else its UUID. */
GPUTOPO_API const char *gputopo_visible_uuid(const struct gputopo_topology *topology,
					     size_t ordinal);

/*
 * Finds a GPU by CUDA ordinal ("0"), PCI address (any case, with or without a domain), UUID or a
 * unique prefix ("GPU-5f"), MIG name, or "minor:N". -ENODEV if no one GPU has that name, -ENODATA
 * for an ordinal when the order is unknown, -EINVAL if it is none of these.
 */
GPUTOPO_API int gputopo_gpu_find(const struct gputopo_topology *topology, const char *name,
				 const struct gputopo_gpu **gpu, struct gputopo_error *error);

/* The PCI address as sysfs spells it: "0000:1a:00.0". */
GPUTOPO_API const char *gputopo_gpu_address(const struct gputopo_gpu *gpu);

GPUTOPO_API enum gputopo_gpu_state gputopo_gpu_get_state(const struct gputopo_gpu *gpu);

/* The CUDA ordinal in this process; -ENODATA too for a GPU that CUDA would not show. */
GPUTOPO_API int gputopo_gpu_ordinal(const struct gputopo_gpu *gpu);

/* The N of /dev/nvidiaN, which is not the ordinal. */
GPUTOPO_API int gputopo_gpu_minor(const struct gputopo_gpu *gpu);

/* "GPU-" and 36 characters. */
GPUTOPO_API const char *gputopo_gpu_uuid(const struct gputopo_gpu *gpu);

/* The driver's name for the model, or else our table's. */
GPUTOPO_API const char *gputopo_gpu_name(const struct gputopo_gpu *gpu);

/* The host node nearest the GPU. */
GPUTOPO_API int gputopo_gpu_numa_node(const struct gputopo_gpu *gpu);

/* The id of the one socket that holds that node's CPUs. */
GPUTOPO_API int gputopo_gpu_socket(const struct gputopo_gpu *gpu);

/* That node's CPUs, whatever this process may use. */
GPUTOPO_API const struct gputopo_set *gputopo_gpu_cpus(const struct gputopo_gpu *gpu);

/* The GPU's own memory as a NUMA node (POWER9, Grace): its id, whether online (0 or 1), size. */
GPUTOPO_API int gputopo_gpu_memory_node(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_memory_node_online(const struct gputopo_gpu *gpu);
GPUTOPO_API int64_t gputopo_gpu_memory_node_size(const struct gputopo_gpu *gpu);

/* The compute capability as major * 10 + minor: 90 for 9.0. <gputopo/arch.h> tells more of it. */
GPUTOPO_API int gputopo_gpu_capability(const struct gputopo_gpu *gpu);

/* Streaming multiprocessors, FP32 cores in each, and their product. Never a MIG slice's. */
GPUTOPO_API int gputopo_gpu_sm_count(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_cores_per_sm(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_cuda_cores(const struct gputopo_gpu *gpu);

/* What only CUDA knows: memory, peak clocks, and concurrent managed access (0 or 1). */
GPUTOPO_API int64_t gputopo_gpu_memory(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_clock_mhz(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_memory_clock_mhz(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_concurrent_managed_access(const struct gputopo_gpu *gpu);

/* A MIG instance, as NVML lists it. The library allocates these. */
struct gputopo_mig {
	const char *uuid; /* "MIG-" and 36 characters */
	int sm_count;
	int64_t memory;
};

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
};

/* Where a fact about a GPU came from. */
GPUTOPO_API enum gputopo_source gputopo_gpu_source(const struct gputopo_gpu *gpu,
						   enum gputopo_gpu_fact fact);

#endif
