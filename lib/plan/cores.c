/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/cores.h"

#include "plan/divide.h"
#include "plan/explain.h"
#include "plan/reach.h"
#include "plan/scope.h"

/* A rank is at home on each node of its GPUs, unless it cannot get cores there or borrow any. */
static void move_near_gpus(struct division *division, struct member *member, const struct row *row)
{
	const struct offer *offer;

	if (!gputopo__has_known_nodes(division, &row->offers))
		return;
	list_for_each(offer, &row->offers) {
		struct zone *zone = gputopo__zone_of(division, offer->device->gpu);

		if (zone->core_count || division->may_borrow)
			gputopo__move_in(division, member, zone);
	}
}

static struct list zones_with_cores(struct division *division)
{
	struct list zones = { 0 };
	struct zone *zone;

	for_each_zone(zone, division)
		if (zone->core_count)
			gputopo__list_add(division->arena, &zones, zone);
	return zones;
}

/* The zone in which one more rank would have the most cores. */
static size_t roomiest(const struct list *zones, const int *ranks)
{
	size_t best = 0;

	for (size_t i = 1; i < zones->count; i++) {
		const struct zone *zone = zones->items[i];
		const struct zone *best_zone = zones->items[best];
		int64_t room = (int64_t)zone->core_count * (ranks[best] + 1);

		if (room > (int64_t)best_zone->core_count * (ranks[i] + 1))
			best = i;
	}
	return best;
}

/* Neighbouring ranks share a node. Where there are more nodes than ranks, a rank has several. */
static void spread_over_nodes(struct division *division)
{
	struct list zones = zones_with_cores(division);
	int *ranks = gputopo__alloc(division->arena, zones.count, sizeof(*ranks));
	struct member *member = division->members;
	size_t count = division->member_count;

	if (!ranks || zones.count == 0)
		return;
	if (count < zones.count) {
		for (size_t i = 0; i < zones.count; i++)
			gputopo__move_in(division, &member[i * count / zones.count],
					 zones.items[i]);
		return;
	}
	for (size_t i = 0; i < count; i++)
		ranks[roomiest(&zones, ranks)]++;
	for (size_t i = 0; i < zones.count; i++)
		for (int resident = 0; resident < ranks[i]; resident++)
			gputopo__move_in(division, member++, zones.items[i]);
}

/* NULL if some of the member's cores belong to no node. */
static const struct gputopo_set *home_nodes(struct division *division, const struct member *member)
{
	int *ids = gputopo__alloc(division->arena, member->seats.count, sizeof(*ids));
	const struct seat *seat;
	size_t count = 0;

	if (!ids)
		return NULL;
	list_for_each(seat, &member->seats) {
		if (!seat->zone->node)
			return NULL;
		if (seat->is_home)
			ids[count++] = seat->zone->node->id;
	}
	return gputopo__set_of(division->arena, ids, count);
}

/* No rank can ask for more than an even part. */
static int least_cores(const struct division *division)
{
	int even = division->core_count / (int)division->member_count;
	int asked = division->job->request.least_cores;

	return asked < even ? asked : even;
}

static void give_cpus(struct division *division, const struct member *member, struct row *row)
{
	row->public.cpus = gputopo__member_cpus(division, member);
	if (division->job->request.no_gpu)
		row->public.nodes = home_nodes(division, member);
	if (division->job->is_self)
		gputopo__find_reach(division, member);
}

static void give_own_cores(struct division *division, const struct member *member, struct row *row)
{
	bool is_wide = gputopo__scope_is_wide(division->job);
	bool shares_a_core = gputopo__shares_a_core(member);

	give_cpus(division, member, row);
	row->is_divided = true;
	row->public.exclusive = !is_wide && !shares_a_core;
	if (is_wide)
		row->most_threads = gputopo__member_threads(division, member);
	gputopo__explain_distance(division, member, row);
	if (shares_a_core && !is_wide)
		gputopo__explain_shortage(division, member);
}

void gputopo__divide_among_ranks(struct job *job, struct row *rows, size_t count)
{
	struct division division;
	bool all_nodes_are_known = true;

	if (!gputopo__division_begin(&division, job, count))
		return;

	/* The ranks of other nodes have other masks, and do not know this one. */
	division.may_borrow = job->mask_kind != MASK_OF_NODE;
	if (job->request.no_gpu)
		spread_over_nodes(&division);
	for (size_t i = 0; i < count; i++) {
		division.members[i].least = least_cores(&division);
		move_near_gpus(&division, &division.members[i], &rows[i]);
		if (!gputopo__has_known_nodes(&division, &rows[i].offers))
			all_nodes_are_known = false;
	}
	gputopo__divide(&division);

	for (size_t i = 0; i < count && !job->arena->failed; i++) {
		if (!division.members[i].home || !is_kept(job, &rows[i]))
			continue;
		give_own_cores(&division, &division.members[i], &rows[i]);

		/* A rank that keeps the whole mask has everybody's cores. */
		if (!all_nodes_are_known)
			rows[i].public.exclusive = false;
	}
	if (all_nodes_are_known)
		gputopo__explain_idle_cores(&division);
}

void gputopo__divide_by_number(struct job *job, struct row *row)
{
	struct division division;

	if (!gputopo__division_begin(&division, job, (size_t)job->ranks))
		return;
	spread_over_nodes(&division);
	gputopo__divide(&division);

	const struct member *member = &division.members[row->public.rank];
	if (member->home && !job->arena->failed)
		give_own_cores(&division, member, row);
}

bool gputopo__take_nodes(struct job *job, struct row *row)
{
	struct division division;

	if (!gputopo__division_begin(&division, job, 1))
		return false;

	struct member *member = &division.members[0];
	member->least = least_cores(&division);
	if (job->request.no_gpu)
		spread_over_nodes(&division);
	move_near_gpus(&division, member, row);
	gputopo__divide(&division);
	if (!member->home || job->arena->failed)
		return false;
	give_cpus(&division, member, row);
	if (job->view == GPUTOPO_VIEW_ALONE)
		gputopo__explain_idle_cores(&division);
	return gputopo__explain_distance(&division, member, row);
}
