/* SPDX-License-Identifier: Apache-2.0 */
/* --scope and --reserve, which make a rank's CPUs more or fewer than its own cores. */
#include "plan/plan.h"

const struct gputopo_set *gputopo__without_reserve(const struct planner *planner,
						   const struct gputopo_set *cpus)
{
	struct list reserved = { 0 };

	if (planner->request->reserve == 0)
		return cpus;
	for_each_node(node, planner->topology) {
		if (!gputopo_set_overlap(node->cpus, cpus))
			continue;

		struct list cores =
			gputopo__cores_in(planner->arena, planner->topology, node->cpus);
		cores.count = MIN(cores.count, (size_t)planner->request->reserve);
		list_for_each(const struct core *, core, &cores)
			gputopo__list_add(planner->arena, &reserved, core->cpus);
	}

	const struct gputopo_set *rest = gputopo__set_minus(
		planner->arena, cpus, gputopo__set_union(planner->arena, &reserved));
	if (!gputopo__set_is_empty(rest))
		return rest;
	PLAN_WARN(planner, "reserve-ignored",
		  "reserving %d cores of each node would leave no allowed CPU, so none is reserved",
		  planner->request->reserve);
	return cpus;
}

/* The first of a node's L3 groups that holds the most of a part. */
static const struct gputopo_set *best_l3(const struct planner *planner,
					 const struct gputopo_node *node,
					 const struct gputopo_set *part)
{
	const struct gputopo_group *best = NULL;

	gputopo_set_for_each(cpu, part) {
		const struct gputopo_group *l3 =
			gputopo_group_of(planner->topology, GPUTOPO_GROUP_L3, cpu);

		if (!l3 || l3 == best || !gputopo_set_contains(node->cpus, cpu))
			continue;
		if (!best ||
		    gputopo_set_overlap(l3->cpus, part) > gputopo_set_overlap(best->cpus, part))
			best = l3;
	}
	if (best)
		return gputopo__set_and(planner->arena, best->cpus, node->cpus);
	if (!gputopo_set_overlap(node->cpus, part))
		return NULL;
	PLAN_WARN_ALL(planner, "scope-unknown",
		      "the L3 groups are unknown, so ranks get their whole nodes");
	return node->cpus;
}

static const struct gputopo_set *scope_around(const struct planner *planner,
					      const struct gputopo_node *node,
					      const struct gputopo_set *part)
{
	const struct gputopo_group *socket = gputopo__socket_of(planner->topology, node);

	if (planner->request->scope == SCOPE_L3)
		return best_l3(planner, node, part);
	if (planner->request->scope == SCOPE_NODE)
		return node->cpus;
	if (socket && gputopo_set_includes(socket->cpus, node->cpus))
		return socket->cpus;
	PLAN_WARN_ALL(planner, "scope-unknown",
		      "a GPU's socket is unknown, so its ranks get its node");
	return node->cpus;
}

/* It starts from the nodes of the seat's GPUs if they have some of its CPUs, or else from those. */
static void widen_seat(const struct planner *planner, struct seat *seat,
		       const struct gputopo_set *bound)
{
	struct arena *arena = planner->arena;
	const struct gputopo_set *near = gputopo__home_cpus(arena, &seat->devices);
	const struct gputopo_set *home = gputopo_set_overlap(near, seat->cpus) ? near : seat->cpus;
	struct list sets = { 0 };

	for_each_node(node, planner->topology)
		if (gputopo_set_overlap(node->cpus, home))
			gputopo__list_add(arena, &sets, scope_around(planner, node, seat->cpus));
	if (sets.count)
		seat->cpus = gputopo__set_and(arena, gputopo__set_union(arena, &sets), bound);
}

void gputopo__widen(const struct planner *planner, const struct list *seats,
		    const struct gputopo_set *bound)
{
	for (size_t i = 0; planner->request->has_wide_scope && i < seats->count; i++)
		widen_seat(planner, seats->items[i], bound);
}
