/* SPDX-License-Identifier: Apache-2.0 */
/*
 * For programs that use hwloc 2.x themselves, and so link it.
 *
 * hwloc prints to standard error about damaged input unless HWLOC_HIDE_ERRORS=2 is in the
 * environment. The library cannot set that for you.
 */
#ifndef GPUTOPO_HWLOC_H
#define GPUTOPO_HWLOC_H

#include <gputopo/gpu.h>
#include <hwloc.h>

/*
 * Takes cores, caches, the CPU model and CPU kinds from a loaded hwloc topology, which is not
 * changed and must live until the load returns. If it is another machine's and no source is set,
 * everything else comes from it too.
 */
GPUTOPO_API void gputopo_options_set_hwloc(struct gputopo_options *options, hwloc_topology_t hwloc);

/* Sets `cpuset` to the GPU's CPUs. -ENODATA, -ELIBACC or -ENOMEM. */
GPUTOPO_API int gputopo_gpu_hwloc_cpuset(const struct gputopo_gpu *gpu, hwloc_cpuset_t cpuset);

/* The GPU's nearest NUMA node, or its PCI device, in `hwloc`. NULL if that has no such object. */
GPUTOPO_API hwloc_obj_t gputopo_gpu_hwloc_node(const struct gputopo_gpu *gpu,
					       hwloc_topology_t hwloc);
GPUTOPO_API hwloc_obj_t gputopo_gpu_hwloc_pci(const struct gputopo_gpu *gpu,
					      hwloc_topology_t hwloc);

#endif
