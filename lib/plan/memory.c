/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's memory policy, and its nodes. */
#include "plan/plan.h"

/* NULL stands for all. */
static const struct gputopo_set *allowed_nodes(const struct planner *planner)
{
	return planner->request->nodes ? planner->request->nodes : planner->topology->allowed_nodes;
}

static bool has_allowed_memory(const struct planner *planner, const struct gputopo_node *node)
{
	if (allowed_nodes(planner) && !gputopo_set_contains(allowed_nodes(planner), node->id))
		return false;
	return gputopo__node_has_host_memory(planner->topology, node);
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

static const struct gputopo_set *nodes_of_policy(const struct planner *planner,
						 const struct gputopo_rank *rank)
{
	bool is_host = planner->request->memory == GPUTOPO_MEMORY_HOST;
	struct set_builder builder = { .arena = planner->arena };

	gputopo_set_for_each(id, is_host ? NULL : rank->nodes) {
		const struct gputopo_node *node = gputopo__node_find(planner->topology, id);

		node = node ? memory_near(planner, node) : NULL;
		if (node)
			gputopo__set_add_range(&builder, node->id, node->id);
	}

	/* Interleaving adds the nodes of the rank's CPUs. */
	bool adds_own = planner->request->memory == GPUTOPO_MEMORY_INTERLEAVE && builder.count;
	for_each_node(node, planner->topology)
		if ((is_host || (adds_own && gputopo_set_overlap(node->cpus, rank->cpus))) &&
		    has_allowed_memory(planner, node))
			gputopo__set_add_range(&builder, node->id, node->id);
	return gputopo__set_finish(&builder);
}

void gputopo__choose_memory(const struct planner *planner, struct gputopo_rank *rank)
{
	const struct gputopo_set *inherited = planner->job->process->memory_nodes;
	const struct request *request = planner->request;
	const struct gputopo_set *nodes = request->nodes;

	if (request->memory == GPUTOPO_MEMORY_NONE)
		return;
	if (request->scope != SCOPE_GIVEN || !nodes)
		nodes = nodes_of_policy(planner, rank);
	if (gputopo__set_is_empty(nodes))
		return;
	if (gputopo_set_includes(inherited, nodes)) {
		PLAN_NOTE(planner, "policy-kept",
			  "the inherited memory policy for nodes %s includes the GPU's, so it is "
			  "kept; --mem replaces it",
			  gputopo_set_text(inherited));
		return;
	}
	rank->memory_policy = request->memory;
	rank->memory_nodes = nodes;
}
