/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/scope.h"

static const struct gputopo_set *own_cpus(struct division *division, const struct seat *seat)
{
	const struct gputopo_topology *topology = division->job->topology;
	const struct zone *zone = seat->zone;
	struct arena *arena = division->arena;
	struct list cores = { 0 };

	if (seat->count == zone->core_count)
		return zone->cpus;
	for (int i = 0; i < seat->count; i++) {
		int cpu = zone->cores[seat->first + i];
		const struct gputopo_group *core =
			gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);

		gputopo__list_add(arena, &cores,
				  core ? core->cpus : gputopo__set_single(arena, cpu));
	}
	return gputopo__set_and(arena, gputopo__set_union(arena, &cores), zone->cpus);
}

static struct list l3_groups(struct division *division, const struct zone *zone)
{
	const struct gputopo_group *previous = NULL;
	struct list groups = { 0 };

	for (int core = 0; core < zone->core_count; core++) {
		const struct gputopo_group *group = gputopo__zone_l3(division, zone, core);

		if (group != previous)
			gputopo__list_add(division->arena, &groups, group);
		previous = group;
	}
	return groups;
}

/* The first of the groups that hold the most of a seat's cores. */
static const struct gputopo_group *
l3_of_most_cores(struct division *division, const struct seat *seat, const struct list *groups)
{
	const struct gputopo_set *own = own_cpus(division, seat);
	const struct gputopo_group *best = groups->items[0];
	const struct gputopo_group *group;

	list_for_each(group, groups)
		if (gputopo_set_overlap(group->cpus, own) > gputopo_set_overlap(best->cpus, own))
			best = group;
	return best;
}

/* The zone's residents take its L3 groups in turn. A piece of a share takes one in that share. */
static const struct gputopo_set *l3_cpus(struct division *division, const struct seat *seat)
{
	const struct zone *zone = seat->zone;
	struct list groups = l3_groups(division, zone);
	const struct gputopo_group *group;

	if (groups.count == 0) {
		if (zone->core_count)
			PLAN_WARN(division->job, "scope-unknown",
				  "the L3 groups are unknown, so ranks get their whole nodes");
		return zone->cpus;
	}
	if (seat->place == UNKNOWN)
		group = l3_of_most_cores(division, seat, &groups);
	else
		group = groups.items[(size_t)seat->place % groups.count];
	return gputopo__set_and(division->arena, group->cpus, zone->cpus);
}

static const struct gputopo_set *socket_cpus(struct division *division, const struct zone *home)
{
	const struct gputopo_set *own = home->node ? home->node->cpus : home->cpus;
	const struct gputopo_group *socket = gputopo_group_of(
		division->job->topology, GPUTOPO_GROUP_SOCKET, gputopo__set_first(own));
	struct list parts = { 0 };
	const struct zone *zone;

	if (!socket || !gputopo_set_includes(socket->cpus, own)) {
		PLAN_WARN(division->job, "scope-unknown",
			  "a GPU's socket is unknown, so its ranks get its node");
		return home->cpus;
	}
	for_each_zone(zone, division)
		gputopo__list_add(division->arena, &parts, zone->cpus);

	const struct gputopo_set *dealt = gputopo__set_union(division->arena, &parts);
	return gputopo__set_and(division->arena, dealt, socket->cpus);
}

bool gputopo__scope_is_wide(const struct job *job)
{
	enum gputopo_scope scope = job->request.scope;

	return scope != GPUTOPO_SCOPE_EXCLUSIVE && scope != GPUTOPO_SCOPE_GPU;
}

static const struct gputopo_set *seat_cpus(struct division *division, const struct seat *seat)
{
	const struct job *job = division->job;
	enum gputopo_scope scope = job->request.scope;

	if (!gputopo__scope_is_wide(job))
		return own_cpus(division, seat);

	/* Ranks that have the same mask and do not divide it would all take the first group. */
	if (scope == GPUTOPO_SCOPE_L3 && keeps_mask(job))
		scope = GPUTOPO_SCOPE_NODE;

	/* Borrowed cores are not widened, unless they are all that the member has. */
	if (!seat->is_home) {
		if (seat->member->local_cores || scope == GPUTOPO_SCOPE_L3)
			return own_cpus(division, seat);
		return seat->zone->cpus;
	}
	if (scope == GPUTOPO_SCOPE_L3)
		return l3_cpus(division, seat);
	if (scope == GPUTOPO_SCOPE_SOCKET)
		return socket_cpus(division, seat->zone);
	return seat->zone->cpus;
}

static int part_of_l3_group(struct division *division, const struct seat *seat)
{
	int groups = (int)l3_groups(division, seat->zone).count;

	if (groups == 0)
		return seat->count;

	int residents = seat->zone->residents;
	int users = residents / groups;
	if (seat->place % groups < residents % groups)
		users++;
	return gputopo_core_count(division->job->topology, l3_cpus(division, seat)) / users;
}

/* A seat's part of the cores that nobody in its socket has. */
static int part_of_spare_cores(const struct division *division, const struct seat *seat)
{
	const struct gputopo_group *socket = gputopo__zone_socket(division, seat->zone);
	const struct zone *zone;
	int residents = 0;
	int spare = 0;

	for_each_zone(zone, division) {
		if (gputopo__zone_socket(division, zone) != socket)
			continue;
		residents += zone->residents;
		spare += zone->spare;
	}
	return residents ? spare / residents : 0;
}

static int seat_threads(struct division *division, const struct seat *seat)
{
	enum gputopo_scope scope = division->job->request.scope;

	if (seat->is_home && scope == GPUTOPO_SCOPE_SOCKET)
		return seat->count + part_of_spare_cores(division, seat);
	if (seat->is_home && scope == GPUTOPO_SCOPE_L3 && seat->place != UNKNOWN)
		return part_of_l3_group(division, seat);
	return seat->count;
}

int gputopo__member_threads(struct division *division, const struct member *member)
{
	const struct seat *seat;
	int threads = 0;

	list_for_each(seat, &member->seats)
		threads += seat_threads(division, seat);
	return threads > 0 ? threads : 1;
}

static const struct gputopo_set *first_threads(struct division *division,
					       const struct gputopo_set *cpus)
{
	int *ids = gputopo__alloc(division->arena, (size_t)gputopo_set_count(cpus), sizeof(*ids));
	size_t count = 0;

	if (!ids)
		return cpus;
	gputopo_set_for_each(cpu, cpus)
		if (gputopo__leads_core(division->job->topology, cpus, cpu))
			ids[count++] = cpu;
	return gputopo__set_of(division->arena, ids, count);
}

const struct gputopo_set *gputopo__member_cpus(struct division *division,
					       const struct member *member)
{
	struct list parts = { 0 };
	const struct seat *seat;

	list_for_each(seat, &member->seats)
		gputopo__list_add(division->arena, &parts, seat_cpus(division, seat));

	const struct gputopo_set *cpus = gputopo__set_union(division->arena, &parts);
	if (division->job->request.no_smt)
		return first_threads(division, cpus);
	return cpus;
}
