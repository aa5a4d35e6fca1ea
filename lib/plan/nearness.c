/* SPDX-License-Identifier: Apache-2.0 */
/* How far CPUs are from GPUs. */
#include "plan/plan.h"

static int distance_between(const struct gputopo_topology *topology,
			    const struct gputopo_node *home, const struct gputopo_node *node)
{
	if (!home || !node)
		return INT32_MAX;

	const struct gputopo_group *socket = gputopo__socket_of(topology, home);
	int remoteness = gputopo__node_remoteness(topology, home, node);
	if (home == node || (socket && socket == gputopo__socket_of(topology, node)))
		return remoteness;
	return FAR_AWAY + MIN(remoteness, FAR_AWAY);
}

int gputopo__distance(const struct gputopo_topology *topology, const struct gputopo_node *node,
		      const struct list *devices)
{
	int least = INT32_MAX;

	list_for_each(const struct device *, device, devices)
		least = MIN(least, distance_between(topology, device->node, node));
	return least;
}

int gputopo__furthest(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      const struct list *devices)
{
	int most = 0;

	for_each_node(node, topology)
		if (gputopo_set_overlap(node->cpus, cpus))
			most = MAX(most, gputopo__distance(topology, node, devices));
	return most;
}

bool gputopo__have_nodes(const struct list *devices)
{
	list_for_each(const struct device *, device, devices)
		if (!device->node)
			return false;
	return devices->count > 0;
}

const struct gputopo_set *gputopo__home_cpus(struct arena *arena, const struct list *devices)
{
	struct list sets = { 0 };

	list_for_each(const struct device *, device, devices)
		if (device->node)
			gputopo__add_once(arena, &sets, device->node->cpus);
	return sets.count == 1 ? sets.items[0] : gputopo__set_union(arena, &sets);
}

int64_t gputopo__nearness(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
			  const struct list *nodes)
{
	const struct gputopo_node *home = gputopo__node_find(gpu->topology, gpu->pci->node);
	int least = INT32_MAX;

	if (!home || !gpu->cpus)
		return UNKNOWN;

	int64_t overlap = gputopo_set_overlap(gpu->cpus, cpus);
	if (overlap)
		return overlap << 32;
	list_for_each(const struct gputopo_node *, node, nodes)
		least = MIN(least, gputopo__node_remoteness(gpu->topology, home, node));
	return INT32_MAX - least;
}
