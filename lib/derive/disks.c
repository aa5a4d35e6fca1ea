/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

#define AMAZON 0x1d0f
#define EBS_DEVICE 0x8061
#define OLDER_EBS_DEVICE 0x0061

/* Its data comes over the network, so its place on the bus says nothing about its speed. */
static bool is_network_volume(const struct gputopo_pci *pci)
{
	if (pci->vendor != AMAZON)
		return false;
	return pci->device == EBS_DEVICE || pci->device == OLDER_EBS_DEVICE;
}

static bool is_on_another_node(const struct gputopo_gpu *gpu, const void *disk)
{
	return gputopo__crosses_nodes(gpu->pci, gputopo_disk_pci(disk));
}

static struct distance distance_to(const struct gputopo_gpu *gpu, const void *disk)
{
	return gputopo__device_distance(gpu, gputopo_disk_pci(disk));
}

void gputopo__find_nearest_disks(struct gputopo_topology *topology)
{
	static const struct device_kind kind = { is_on_another_node, distance_to };
	struct list local = { 0 };

	for_each_disk(disk, topology)
		if (!is_network_volume(disk->pci))
			gputopo__list_add(&topology->arena, &local, disk);
	for_each_gpu(gpu, topology)
		gpu->disks = gputopo__nearest(gpu, &local, &kind);
}
