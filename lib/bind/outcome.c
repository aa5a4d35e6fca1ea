/* SPDX-License-Identifier: Apache-2.0 */
#include "bind/bind.h"

#include "derive/distance.h"
#include "model/gpu.h"
#include "model/group.h"

/* The part of the host that lies around some GPUs. */
struct home {
	const struct gputopo_set *node_cpus;
	const struct gputopo_set *socket_cpus;
	const struct gputopo_set *memory_nodes;
};

static bool add_gpu(struct arena *arena, struct home *home, const struct gputopo_gpu *gpu)
{
	const struct gputopo_topology *topology = gpu->topology;
	const struct gputopo_node *node = gputopo__node_find(topology, gpu->pci->node);

	if (!node || gputopo__set_is_empty(gpu->cpus))
		return false;
	home->node_cpus = gputopo__set_or(arena, home->node_cpus, gpu->cpus);
	home->socket_cpus = gputopo__set_or(arena, home->socket_cpus, gpu->cpus);

	const struct gputopo_group *socket =
		gputopo_group_of(topology, GPUTOPO_GROUP_SOCKET, gputopo__set_first(gpu->cpus));
	if (socket)
		home->socket_cpus = gputopo__set_or(arena, home->socket_cpus, socket->cpus);

	const struct gputopo_node *memory = gputopo__nearest_memory(topology, node, NULL);
	if (memory)
		home->memory_nodes = gputopo__set_or(arena, home->memory_nodes,
						     gputopo__set_single(arena, memory->id));
	return true;
}

static bool allocates_near(struct arena *arena, const struct gputopo_topology *topology,
			   const struct home *home, const struct policy *policy)
{
	const struct gputopo_set *nodes = gputopo__policy_nodes(arena, policy);
	const struct gputopo_set *allowed = topology->allowed_nodes;

	if (gputopo__set_is_empty(home->memory_nodes))
		return true;
	if (allowed && !gputopo_set_overlap(allowed, home->memory_nodes))
		return false;

	/* Without a policy's nodes, a page lies near the CPU that first touches it. */
	if (gputopo__set_is_empty(nodes))
		return true;
	if (gputopo__policy_kind(policy) == GPUTOPO_MEMORY_INTERLEAVE)
		return gputopo_set_includes(home->memory_nodes, nodes);
	return gputopo_set_overlap(nodes, home->memory_nodes) > 0;
}

int gputopo__ended_near(struct arena *arena, const struct gputopo_topology *topology,
			const struct gputopo_rank *rank, const struct gputopo_set *cpus,
			const struct policy *policy)
{
	struct home home = { &gputopo__empty_set, &gputopo__empty_set, &gputopo__empty_set };

	if (rank->gpu_count == 0)
		return UNKNOWN;
	for (size_t i = 0; i < rank->gpu_count; i++)
		if (!add_gpu(arena, &home, rank->gpus[i]))
			return UNKNOWN;

	if (!gputopo_set_overlap(cpus, home.node_cpus))
		return 0;
	if (!gputopo_set_includes(home.socket_cpus, cpus))
		return 0;
	return allocates_near(arena, topology, &home, policy);
}
