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

void gputopo__find_nearest_disks(struct gputopo_gpu *gpu)
{
	struct nearest nearest = { .distance.path = NO_KNOWN_PATH };
	const struct gputopo_disk *disk;

	for_each_disk(disk, gpu->topology)
		if (gpu->state != GPUTOPO_GPU_LOST && !is_network_volume(disk->pci))
			gputopo__keep_nearest(&gpu->topology->arena, &nearest, disk,
					      gputopo__device_distance(gpu, disk->pci));
	gpu->disks = nearest.items;
}
