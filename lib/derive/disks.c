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

static void find_for_gpu(struct gputopo_topology *topology, struct gputopo_gpu *gpu)
{
	struct distance best = { .path = NO_KNOWN_PATH };
	const struct gputopo_disk *disk;

	for_each_disk(disk, topology) {
		if (is_network_volume(disk->pci))
			continue;

		struct distance distance = gputopo__device_distance(gpu, disk->pci);
		int order = gputopo__compare_distances(distance, best);
		if (order < 0) {
			gpu->disks.count = 0;
			best = distance;
		}
		if (order <= 0)
			gputopo__list_add(&topology->arena, &gpu->disks, disk);
	}
}

void gputopo__find_nearest_disks(struct gputopo_topology *topology)
{
	struct gputopo_disk *disk;
	struct gputopo_gpu *gpu;

	for_each_disk(disk, topology)
		disk->cpus = gputopo__cpus_near(topology, disk->pci);
	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_LOST)
			find_for_gpu(topology, gpu);
}
