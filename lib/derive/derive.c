/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

static const struct gputopo_set *cpus_near(const struct gputopo_topology *topology,
					   const struct gputopo_pci *device)
{
	const struct gputopo_node *node = gputopo__node_find(topology, device->node);

	return node ? node->cpus : NULL;
}

void gputopo__derive(struct gputopo_topology *topology)
{
	list_for_each(struct gputopo_pci *, pci, &topology->pci)
		pci->index = pci_index;
	gputopo__index_uuids(topology);
	gputopo__groups_sort(topology);
	if (gputopo_core_count(topology, topology->cpus) > 0)
		topology->cores = gputopo__cores_in(&topology->arena, topology, topology->cpus);
	gputopo__settle_locality(topology);
	for_each_nic(nic, topology)
		nic->cpus = cpus_near(topology, nic->pci);
	for_each_disk(disk, topology)
		disk->cpus = cpus_near(topology, disk->pci);
	for_each_gpu(gpu, topology) {
		struct gputopo_node *node =
			gputopo__node_find(topology, gputopo_gpu_memory_node(gpu));

		if (node && gputopo__set_is_empty(node->cpus))
			node->is_gpu_memory = true;
	}
	gputopo__find_nearest_disks(topology);
	gputopo__assign_nics(topology);
	gputopo__judge_processes(topology);
	gputopo__find_crowds(topology);
}
