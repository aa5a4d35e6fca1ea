/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/fill.h"

struct taker {
	struct member *member;
	int gain;
};

static struct list takers_in(struct division *division, const struct gputopo_group *socket)
{
	struct list takers = { 0 };
	struct member *member;

	for_each_member(member, division) {
		if (gputopo__zone_socket(division, member->home) != socket)
			continue;

		struct taker *taker = gputopo__list_new(division->arena, &takers, sizeof(*taker));
		if (taker)
			taker->member = member;
	}
	return takers;
}

static struct taker *poorest(const struct list *takers)
{
	struct taker *found = takers->items[0];
	struct taker *taker;

	list_for_each(taker, takers)
		if (taker->member->cores + taker->gain < found->member->cores + found->gain)
			found = taker;
	return found;
}

static void take_gain(struct division *division, struct taker *taker, const struct list *donors)
{
	struct zone *zone;

	list_for_each(zone, donors) {
		int taken = taker->gain < zone->spare ? taker->gain : zone->spare;

		if (taken == 0)
			continue;

		struct seat *seat = gputopo__seat_in(division, taker->member, zone);
		if (seat)
			gputopo__resize_seat(seat, taken);
		taker->gain -= taken;
	}
}

static void fill_socket(struct division *division, const struct gputopo_group *socket)
{
	struct list takers = takers_in(division, socket);
	struct list donors = { 0 };
	struct taker *taker;
	struct zone *zone;
	int cores = 0;

	if (takers.count == 0)
		return;
	for_each_zone(zone, division) {
		if (gputopo__zone_socket(division, zone) != socket)
			continue;
		if (!gputopo__zone_is_gpu_less(division, zone))
			continue;
		gputopo__list_add(division->arena, &donors, zone);
		cores += zone->spare;
	}

	/* The totals are evened out first, so that each taker can then take one run of cores. */
	for (int i = 0; i < cores; i++)
		poorest(&takers)->gain++;
	list_for_each(taker, &takers)
		take_gain(division, taker, &donors);
}

void gputopo__fill_sockets(struct division *division)
{
	const struct gputopo_topology *topology = division->job->topology;

	for (size_t i = 0; i < gputopo_group_count(topology, GPUTOPO_GROUP_SOCKET); i++)
		fill_socket(division, gputopo_group_at(topology, GPUTOPO_GROUP_SOCKET, i));
}
