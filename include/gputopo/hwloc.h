/* SPDX-License-Identifier: Apache-2.0 */
/*
 * For programs that use hwloc 2 or later themselves. All of this is inline, so it calls the
 * program's own hwloc, whether that is shared or static.
 *
 * hwloc prints to standard error about damaged input unless HWLOC_HIDE_ERRORS=2 is in the
 * environment. The library cannot set that for you.
 */
#ifndef GPUTOPO_HWLOC_H
#define GPUTOPO_HWLOC_H

#include <gputopo/gpu.h>
#include <hwloc.h>
#include <stdlib.h>
#include <string.h>

/* Private. Only hwloc may free its own buffer, so the library gets a copy. */
static inline char *gputopo_hwloc_xml_(void *data)
{
	hwloc_topology_t hwloc = (hwloc_topology_t)data;
	char *xml;
	int size;

	if (hwloc_topology_export_xmlbuffer(hwloc, &xml, &size, 0) < 0)
		return NULL;

	char *copy = (char *)calloc((size_t)size + 1, 1);
	if (copy)
		memcpy(copy, xml, (size_t)size);
	hwloc_free_xmlbuffer(hwloc, xml);
	return copy;
}

/*
 * Makes the load take cores, caches, the CPU model and CPU kinds from a loaded hwloc topology, or
 * from none for NULL. That topology is not changed, and must live until the load returns. If it
 * describes another machine and no source is set, everything else comes from it too.
 */
static inline void gputopo_options_set_hwloc(struct gputopo_options *options,
					     hwloc_topology_t hwloc)
{
	bool is_this_machine = hwloc && hwloc_topology_is_thissystem(hwloc);

	gputopo_options_set_hwloc_exporter(options, gputopo_hwloc_xml_, hwloc, is_this_machine);
}

/* Replaces a bitmap's content with the set. Returns 0, -ENODATA for an unknown set, or -ENOMEM. */
static inline int gputopo_set_to_hwloc(const struct gputopo_set *set, hwloc_bitmap_t bitmap)
{
	if (!set)
		return -ENODATA;
	hwloc_bitmap_zero(bitmap);
	gputopo_set_for_each(id, set)
		if (hwloc_bitmap_set(bitmap, (unsigned int)id) < 0)
			return -ENOMEM;
	return 0;
}

/* Makes a set of the ids in a bitmap. Fails with -E2BIG if it is infinite, or too large. */
static inline int gputopo_set_from_hwloc(hwloc_const_bitmap_t bitmap, struct gputopo_set **set)
{
	int weight = hwloc_bitmap_weight(bitmap);
	size_t count = 0;

	if (weight < 0)
		return -E2BIG;

	int *ids = (int *)calloc((size_t)weight + 1, sizeof(*ids));
	if (!ids)
		return -ENOMEM;
	for (int id = hwloc_bitmap_first(bitmap); id >= 0; id = hwloc_bitmap_next(bitmap, id))
		ids[count++] = id;

	int status = gputopo_set_from_ids(ids, count, set);
	free(ids);
	return status;
}

/* Sets `cpuset` to the GPU's CPUs. It returns as gputopo_set_to_hwloc() does. */
static inline int gputopo_gpu_hwloc_cpuset(const struct gputopo_gpu *gpu, hwloc_cpuset_t cpuset)
{
	return gputopo_set_to_hwloc(gputopo_gpu_cpus(gpu), cpuset);
}

/* Returns the object in `hwloc` for the GPU's node, or NULL if that is unknown or not there. */
static inline hwloc_obj_t gputopo_gpu_hwloc_node(const struct gputopo_gpu *gpu,
						 hwloc_topology_t hwloc)
{
	int node = gputopo_gpu_numa_node(gpu);

	return node < 0 ? NULL : hwloc_get_numanode_obj_by_os_index(hwloc, (unsigned int)node);
}

/* Returns the object in `hwloc` for the GPU's PCI device, or NULL if `hwloc` lacks it. */
static inline hwloc_obj_t gputopo_gpu_hwloc_pci(const struct gputopo_gpu *gpu,
						hwloc_topology_t hwloc)
{
	return hwloc_get_pcidev_by_busidstring(hwloc, gputopo_gpu_address(gpu));
}

#endif
