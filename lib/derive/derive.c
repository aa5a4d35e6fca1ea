/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

static void find_gpu_memory(struct gputopo_topology *topology)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, topology) {
		struct gputopo_node *node =
			gputopo__node_find(topology, gputopo_gpu_memory_node(gpu));

		if (node && gputopo__set_is_empty(node->cpus))
			node->is_gpu_memory = true;
	}
}

void gputopo__derive(struct gputopo_topology *topology)
{
	struct gputopo_pci *pci;

	list_for_each(pci, &topology->pci)
		pci->index = pci_index;
	gputopo__groups_sort(topology);
	gputopo__order_cores(topology);
	gputopo__settle_locality(topology);
	find_gpu_memory(topology);
	gputopo__assign_nics(topology);
	gputopo__find_nearest_disks(topology);
	gputopo__judge_processes(topology);
	gputopo__find_crowds(topology);
}
