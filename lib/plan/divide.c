/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/divide.h"

#include "plan/fill.h"

static bool is_l3_boundary(const struct division *division, const struct zone *zone, int core)
{
	if (core >= zone->core_count)
		return core == zone->core_count;
	return gputopo__zone_l3(division, zone, core) != gputopo__zone_l3(division, zone, core - 1);
}

/* Tries to hand out the odd cores so that every seat ends where an L3 group does. */
static bool size_along_l3(const struct division *division, const struct zone *zone, int *sizes)
{
	int each = zone->core_count / zone->residents;
	int odd = zone->core_count % zone->residents;
	int end = 0;

	if (each == 0)
		return false;
	for (int place = 0; place < zone->residents; place++) {
		sizes[place] = each;
		if (odd && is_l3_boundary(division, zone, end + each + 1)) {
			sizes[place]++;
			odd--;
		}
		end += sizes[place];
		if (!is_l3_boundary(division, zone, end))
			return false;
	}
	return odd == 0;
}

/* Earlier seats take the odd cores. */
static void size_in_order(const struct zone *zone, int *sizes)
{
	int odd = zone->core_count % zone->residents;

	for (int place = 0; place < zone->residents; place++) {
		sizes[place] = zone->core_count / zone->residents;
		if (place < odd)
			sizes[place]++;
	}
}

int gputopo__even_part(int total, int index, int count)
{
	return (int)((int64_t)total * (index + 1) / count - (int64_t)total * index / count);
}

static void size_for_groups(const struct zone *zone, int *sizes)
{
	for (int place = 0; place < zone->residents; place++)
		sizes[place] = gputopo__even_part(zone->core_count, place, zone->residents);
}

/* With the odd cores in front, the last group could be left with too few, or with none. */
static bool must_spread_odd_cores(const struct division *division, const struct zone *zone)
{
	if (!division->has_groups)
		return false;
	return division->job->request.least_cores || zone->core_count < zone->residents;
}

static void split_evenly(struct division *division, struct zone *zone)
{
	struct seat *seat;

	if (zone->residents == 0)
		return;

	int *sizes = gputopo__alloc(division->arena, (size_t)zone->residents, sizeof(*sizes));
	if (!sizes)
		return;
	if (must_spread_odd_cores(division, zone))
		size_for_groups(zone, sizes);
	else if (!size_along_l3(division, zone, sizes))
		size_in_order(zone, sizes);
	list_for_each(seat, &zone->seats) {
		gputopo__resize_seat(seat, sizes[seat->place]);
		seat->member->fair += zone->whole_count / zone->residents;
	}
}

static bool can_spare_a_core(const struct seat *seat)
{
	const struct member *member = seat->member;

	return seat->count > 0 && member->cores > member->fair && member->cores > 1;
}

/* The seat that can best spare a core: that of the member with the most, and the latest first. */
static struct seat *richest_seat(const struct zone *zone)
{
	struct seat *richest = NULL;
	struct seat *seat;

	list_for_each(seat, &zone->seats) {
		if (!can_spare_a_core(seat))
			continue;
		if (!richest || seat->member->cores >= richest->member->cores)
			richest = seat;
	}
	return richest;
}

static bool can_give(const struct zone *zone)
{
	return zone->spare || richest_seat(zone);
}

/* False once no zone has anything left to give. */
static bool top_up(struct division *division, struct member *member, int target)
{
	while (member->cores < target) {
		struct zone *zone = gputopo__nearest_zone(division, member->home, can_give);

		if (!zone)
			return false;

		struct seat *seat = gputopo__seat_in(division, member, zone);
		if (!seat)
			return false;
		if (zone->spare == 0)
			gputopo__resize_seat(richest_seat(zone), -1);
		gputopo__resize_seat(seat, 1);
	}
	return true;
}

/* A member with under half its fair cores gets them all, and any member gets its least. */
static int target_of(const struct member *member)
{
	if (2 * member->cores < member->fair)
		return member->fair;
	return member->least;
}

static void mend_unfairness(struct division *division)
{
	int even = division->core_count / (int)division->member_count;
	struct member *member;

	if (even == 0)
		even = 1;
	for_each_member(member, division) {
		if (member->fair > even)
			member->fair = even;
		if (member->fair < member->least)
			member->fair = member->least;
	}
	for_each_member(member, division)
		if (member->home && !top_up(division, member, target_of(member)))
			return;
}

static int compare_seats(const void *a, const void *b)
{
	const struct seat *first = a;
	const struct seat *second = b;

	return (int)(first->member - second->member);
}

static void lay_out(struct zone *zone)
{
	struct seat *seat;
	int next = 0;

	gputopo__list_sort(&zone->seats, compare_seats);
	list_for_each(seat, &zone->seats) {
		seat->first = next;
		next += seat->count;
	}
}

static bool has_cores(const struct zone *zone)
{
	return zone->core_count > 0;
}

/* A member that is still without a core joins another on one. */
static void double_up(struct division *division, struct member *member)
{
	struct zone *zone = gputopo__nearest_zone(division, member->home, has_cores);

	if (!zone)
		return;

	struct seat *seat = gputopo__seat_in(division, member, zone);
	if (!seat)
		return;
	/* An empty seat goes where the next one starts, which is most often its group's. */
	if (!division->has_groups || !seat->is_home)
		seat->first = zone->next_shared;
	seat->first %= zone->core_count;
	seat->count = 1;
	zone->next_shared++;
}

void gputopo__divide(struct division *division)
{
	struct member *member;
	struct zone *zone;

	for_each_zone(zone, division)
		split_evenly(division, zone);
	if (division->job->request.fill)
		gputopo__fill_sockets(division);
	for_each_member(member, division)
		member->local_cores = member->cores;
	if (division->may_borrow)
		mend_unfairness(division);
	for_each_zone(zone, division)
		lay_out(zone);
	for_each_member(member, division)
		if (member->home && member->cores == 0)
			double_up(division, member);
}

bool gputopo__shares_a_core(const struct member *member)
{
	const struct seat *seat;

	list_for_each(seat, &member->seats)
		if (seat->count && seat->first < seat->zone->next_shared)
			return true;
	return false;
}
