/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/nearness.h"

#include "derive/distance.h"

int64_t gputopo__nearness(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus)
{
	const struct gputopo_node *home = gputopo__node_find(gpu->topology, gpu->pci->node);
	const struct gputopo_node *node;
	int least = INT32_MAX;

	if (!home || !gpu->cpus)
		return UNKNOWN;

	int64_t overlap = gputopo_set_overlap(gpu->cpus, cpus);
	if (overlap)
		return overlap << 32;
	for_each_node(node, gpu->topology) {
		if (!gputopo_set_overlap(node->cpus, cpus))
			continue;

		int remoteness = gputopo__node_remoteness(gpu->topology, home, node);
		if (remoteness < least)
			least = remoteness;
	}
	return INT32_MAX - least;
}
