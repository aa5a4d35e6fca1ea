/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/nodes.h"

#include "bind/bind.h"
#include "derive/distance.h"

#include <linux/mempolicy.h>

static const struct gputopo_set *with_node(struct job *job, const struct gputopo_set *nodes,
					   const struct gputopo_node *node)
{
	if (!node || gputopo_set_contains(nodes, node->id))
		return nodes;
	return gputopo__set_or(job->arena, nodes, gputopo__set_single(job->arena, node->id));
}

/* The allowed host memory nearest a node, or NULL. */
static const struct gputopo_node *memory_near(struct job *job, const struct gputopo_node *home)
{
	const struct gputopo_topology *topology = job->topology;
	const struct gputopo_node *best = gputopo__nearest_memory(topology, home, NULL);
	const struct gputopo_node *allowed = gputopo__nearest_memory(topology, home, job->nodes);

	if (!best)
		return NULL;
	if (!allowed) {
		PLAN_WARN(job, "mems-remote",
			  "no allowed node has host memory, so no memory policy is set");
		return NULL;
	}

	int least = gputopo__node_remoteness(topology, home, best);
	if (gputopo__node_remoteness(topology, home, allowed) > least)
		PLAN_WARN(job, "mems-remote",
			  "the memory of node %d is not allowed, so its ranks use node %d's",
			  best->id, allowed->id);
	else if (allowed != home)
		PLAN_NOTE(job, "node-without-memory",
			  "node %d has no host memory, so its ranks use node %d's", home->id,
			  allowed->id);
	return allowed;
}

static const struct gputopo_set *memory_near_rank(struct job *job, const struct gputopo_rank *rank)
{
	const struct gputopo_set *nodes = &gputopo__empty_set;

	gputopo_set_for_each(id, rank->nodes) {
		const struct gputopo_node *home = gputopo__node_find(job->topology, id);

		if (home)
			nodes = with_node(job, nodes, memory_near(job, home));
	}
	return nodes;
}

/* Adds each allowed node with host memory that has one of `cpus`, or for NULL each of them. */
static const struct gputopo_set *with_host_memory(struct job *job, const struct gputopo_set *nodes,
						  const struct gputopo_set *cpus)
{
	const struct gputopo_node *node;

	for_each_node(node, job->topology) {
		if (cpus && !gputopo_set_overlap(node->cpus, cpus))
			continue;
		if (job->nodes && !gputopo_set_contains(job->nodes, node->id))
			continue;
		if (gputopo__node_has_host_memory(job->topology, node))
			nodes = with_node(job, nodes, node);
	}
	return nodes;
}

static const struct gputopo_set *nodes_of_policy(struct job *job, const struct gputopo_rank *rank)
{
	enum gputopo_memory_policy policy = job->request.memory;

	if (policy == GPUTOPO_MEMORY_NONE)
		return NULL;
	if (policy == GPUTOPO_MEMORY_HOST)
		return with_host_memory(job, &gputopo__empty_set, NULL);

	const struct gputopo_set *near = memory_near_rank(job, rank);
	if (policy == GPUTOPO_MEMORY_INTERLEAVE && rank->cpus && !gputopo__set_is_empty(near))
		return with_host_memory(job, near, rank->cpus);
	return near;
}

/* An outer run's policy was meant for another rank, or for other options. */
static bool is_an_outer_runs(const struct job *job, const struct policy *policy,
			     const struct gputopo_set *nodes)
{
	const struct record *outer = job->outer;
	enum gputopo_memory_policy kind = gputopo__policy_kind(policy);

	if (!outer || !outer->memory_nodes || !gputopo__set_equal(outer->memory_nodes, nodes))
		return false;
	if (outer->memory_policy == GPUTOPO_MEMORY_HOST)
		return kind == GPUTOPO_MEMORY_BIND;
	return kind == outer->memory_policy;
}

/* Whether the policy that this thread has is the user's own, and includes the `near` nodes. */
static bool keeps_inherited_policy(struct job *job, const struct gputopo_set *near)
{
	struct policy policy = { 0 };

	if (!job->request.keeps_policy || !job->is_self || !job->topology->is_this_machine)
		return false;
	if (gputopo__policy_get(&policy) < 0 || policy.mode == MPOL_DEFAULT)
		return false;

	const struct gputopo_set *nodes = gputopo__policy_nodes(job->arena, &policy);
	if (!gputopo_set_includes(nodes, near) || is_an_outer_runs(job, &policy, nodes))
		return false;
	PLAN_NOTE(job, "policy-kept",
		  "the inherited memory policy for nodes %s includes the GPU's, so it is kept; "
		  "--mem replaces it",
		  gputopo_set_text(nodes));
	return true;
}

void gputopo__choose_memory(struct job *job, struct gputopo_rank *rank)
{
	const struct gputopo_set *nodes = nodes_of_policy(job, rank);

	rank->memory_policy = GPUTOPO_MEMORY_NONE;
	if (gputopo__set_is_empty(nodes) || keeps_inherited_policy(job, nodes))
		return;
	rank->memory_policy = job->request.memory;
	rank->memory_nodes = nodes;
}
