/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/reach.h"

/* No processor has more threads in one core. */
#define MOST_THREADS 8

/* Reserving all of a node's cores sends its GPUs to another node. */
static bool may_reserve_a_whole_node(const struct job *job)
{
	const struct gputopo_node *node;

	for_each_node(node, job->topology) {
		int cpus = gputopo_set_count(node->cpus);

		if (cpus > 0 && cpus <= MOST_THREADS * job->request.reserve)
			return true;
	}
	return false;
}

/* Only a member whose node is allowed in part can be topped up, and so take from any other. */
static bool anybody_may_borrow(const struct division *division)
{
	const struct zone *zone;

	if (!division->may_borrow)
		return false;
	if (division->job->request.least_cores)
		return true;
	for_each_zone(zone, division) {
		if (zone->residents == 0)
			continue;
		if (!zone->node || !gputopo_set_includes(division->job->cpus, zone->node->cpus))
			return true;
	}
	return false;
}

/* Without them, the sockets say which node is the nearest. */
static bool lacks_distances(const struct gputopo_topology *topology)
{
	const struct gputopo_node *node;

	for_each_node(node, topology)
		if (gputopo_node_distance(node, topology->nodes.items[0]) < 0)
			return true;
	return false;
}

static bool depends_on_other_nodes(const struct division *division)
{
	const struct job *job = division->job;

	if (job->request.fill || job->request.scope == GPUTOPO_SCOPE_SOCKET)
		return true;
	if (job->request.no_gpu || may_reserve_a_whole_node(job) || lacks_distances(job->topology))
		return true;

	/* The cores of all the nearest GPUs decide which of them a mask chooses. */
	if (job->request.assignment == GPUTOPO_ASSIGN_NEAREST)
		return true;

	/* Under these, the sockets of all the GPUs tell which tasks are peers. */
	return job->slurm.binding == BINDING_CLOSEST || job->slurm.binding == BINDING_SINGLE;
}

void gputopo__find_reach(struct division *division, const struct member *member)
{
	struct job *job = division->job;
	bool may_borrow = anybody_may_borrow(division);
	struct list nodes = { 0 };
	const struct seat *seat;
	const struct zone *zone;

	if (depends_on_other_nodes(division))
		return;
	list_for_each(seat, &member->seats)
		gputopo__list_add(job->arena, &nodes,
				  seat->zone->node ? seat->zone->node->cpus : seat->zone->cpus);
	for_each_zone(zone, division) {
		if (!may_borrow || (zone->residents == 0 && zone->core_count == 0))
			continue;
		gputopo__list_add(job->arena, &nodes, zone->node ? zone->node->cpus : zone->cpus);
	}
	job->plan->reach = gputopo__set_union(job->arena, &nodes);
}
