/* SPDX-License-Identifier: Apache-2.0 */
/* Whether a process has ended up near its GPUs. */
#include "bind/bind.h"

static const struct gputopo_set *memory_near(struct arena *arena, const struct gputopo_rank *rank)
{
	struct set_builder builder = { .arena = arena };

	for (size_t i = 0; i < rank->gpu_count; i++) {
		const struct gputopo_topology *topology = rank->gpus[i]->topology;
		const struct gputopo_node *node =
			gputopo__node_find(topology, rank->gpus[i]->pci->node);
		const struct gputopo_node *memory = gputopo__nearest_memory(topology, node, NULL);

		if (memory)
			gputopo__set_add_range(&builder, memory->id, memory->id);
	}
	return gputopo__set_finish(&builder);
}

int gputopo__ended_near(struct arena *arena, const struct gputopo_topology *topology,
			const struct gputopo_rank *rank, const struct gputopo_set *cpus,
			const struct policy *policy)
{
	enum gputopo_verdict verdict = gputopo__judge_cpus(rank->gpus, rank->gpu_count, cpus);

	if (verdict != GPUTOPO_VERDICT_LOCAL)
		return verdict == GPUTOPO_VERDICT_UNKNOWN ? UNKNOWN : false;

	const struct gputopo_set *nodes = gputopo__policy_nodes(arena, policy);
	const struct gputopo_set *near = memory_near(arena, rank);
	if (gputopo__set_is_empty(near))
		return true;
	if (topology->allowed_nodes && !gputopo_set_overlap(topology->allowed_nodes, near))
		return false;

	/* Without a policy's nodes, a page lies near the CPU that first touches it. */
	if (gputopo__set_is_empty(nodes))
		return true;
	if (gputopo__policy_kind(policy) == GPUTOPO_MEMORY_INTERLEAVE)
		return gputopo_set_includes(near, nodes);
	return gputopo_set_overlap(nodes, near) > 0;
}
