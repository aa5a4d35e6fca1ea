/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's memory policy, and its nodes. */
#include "derive/derive.h"
#include "plan/plan.h"

/* NULL stands for all. */
static const struct gputopo_set *allowed_nodes(const struct planner *planner)
{
	if (planner->request->nodes)
		return planner->request->nodes;
	return planner->topology->allowed_nodes;
}

static bool has_allowed_memory(const struct planner *planner, const struct gputopo_node *node)
{
	if (allowed_nodes(planner) && !gputopo_set_contains(allowed_nodes(planner), node->id))
		return false;
	return gputopo__node_has_host_memory(planner->topology, node);
}

static const struct gputopo_set *with_node(const struct planner *planner,
					   const struct gputopo_set *nodes,
					   const struct gputopo_node *node)
{
	if (!node || gputopo_set_contains(nodes, node->id))
		return nodes;
	return gputopo__set_or(planner->arena, nodes,
			       gputopo__set_single(planner->arena, node->id));
}

/* The allowed host memory nearest a node, or NULL. */
static const struct gputopo_node *memory_near(const struct planner *planner,
					      const struct gputopo_node *home)
{
	const struct gputopo_topology *topology = planner->topology;

	/* Most ranks end here, which saves comparing each of them with every node. */
	if (has_allowed_memory(planner, home) && !gputopo__set_is_empty(home->cpus))
		return home;

	const struct gputopo_node *best = gputopo__nearest_memory(topology, home, NULL);
	const struct gputopo_node *allowed =
		gputopo__nearest_memory(topology, home, allowed_nodes(planner));

	if (!best)
		return NULL;
	if (!allowed) {
		PLAN_WARN(planner, "mems-remote",
			  "no allowed node has host memory, so no memory policy is set");
		return NULL;
	}

	int least = gputopo__node_remoteness(topology, home, best);
	if (gputopo__node_remoteness(topology, home, allowed) > least)
		PLAN_WARN(planner, "mems-remote",
			  "the memory of node %d is not allowed, so its ranks use node %d's",
			  best->id, allowed->id);
	else if (allowed != home)
		PLAN_NOTE(planner, "node-without-memory",
			  "node %d has no host memory, so its ranks use node %d's", home->id,
			  allowed->id);
	return allowed;
}

static const struct gputopo_set *memory_near_rank(const struct planner *planner,
						  const struct gputopo_rank *rank)
{
	const struct gputopo_set *nodes = &gputopo__empty_set;

	gputopo_set_for_each(id, rank->nodes) {
		const struct gputopo_node *home = gputopo__node_find(planner->topology, id);

		if (home)
			nodes = with_node(planner, nodes, memory_near(planner, home));
	}
	return nodes;
}

/* Adds each allowed node with host memory that has one of `cpus`, or for NULL each of them. */
static const struct gputopo_set *with_host_memory(const struct planner *planner,
						  const struct gputopo_set *nodes,
						  const struct gputopo_set *cpus)
{
	const struct gputopo_node *node;

	for_each_node(node, planner->topology)
		if (has_allowed_memory(planner, node) &&
		    (!cpus || gputopo_set_overlap(node->cpus, cpus)))
			nodes = with_node(planner, nodes, node);
	return nodes;
}

static const struct gputopo_set *nodes_of_policy(const struct planner *planner,
						 const struct gputopo_rank *rank)
{
	enum gputopo_memory_policy policy = planner->request->memory;

	if (policy == GPUTOPO_MEMORY_NONE)
		return NULL;
	if (planner->request->scope == SCOPE_GIVEN && planner->request->nodes)
		return planner->request->nodes;
	if (policy == GPUTOPO_MEMORY_HOST)
		return with_host_memory(planner, &gputopo__empty_set, NULL);

	const struct gputopo_set *near = memory_near_rank(planner, rank);
	if (policy == GPUTOPO_MEMORY_INTERLEAVE && rank->cpus && !gputopo__set_is_empty(near))
		return with_host_memory(planner, near, rank->cpus);
	return near;
}

/* Whether the policy that the process has inherited includes the `near` nodes. */
static bool keeps_inherited_policy(const struct planner *planner, const struct gputopo_set *near)
{
	const struct gputopo_set *nodes = planner->job->process->memory_nodes;

	if (!gputopo_set_includes(nodes, near))
		return false;
	PLAN_NOTE(planner, "policy-kept",
		  "the inherited memory policy for nodes %s includes the GPU's, so it is kept; "
		  "--mem replaces it",
		  gputopo_set_text(nodes));
	return true;
}

void gputopo__choose_memory(const struct planner *planner, struct gputopo_rank *rank)
{
	const struct gputopo_set *nodes = nodes_of_policy(planner, rank);

	if (gputopo__set_is_empty(nodes) || keeps_inherited_policy(planner, nodes))
		return;
	rank->memory_policy = planner->request->memory;
	rank->memory_nodes = nodes;
}
