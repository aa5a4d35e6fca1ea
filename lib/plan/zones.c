/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/zones.h"

#include "derive/distance.h"

#include <stdlib.h>

static int l3_order(const struct gputopo_topology *topology, int cpu)
{
	const struct gputopo_group *l3 = gputopo_group_of(topology, GPUTOPO_GROUP_L3, cpu);

	return l3 ? gputopo__set_first(l3->cpus) : cpu;
}

static int compare_cores(const void *a, const void *b, void *topology)
{
	int first = *(const int *)a;
	int second = *(const int *)b;
	int order = l3_order(topology, first) - l3_order(topology, second);

	return order ? order : first - second;
}

static const struct gputopo_set *without_first_cores(struct division *division,
						     const struct gputopo_set *cpus, int reserve)
{
	const struct gputopo_topology *topology = division->job->topology;
	struct arena *arena = division->arena;

	for (int i = 0; i < reserve && !gputopo__set_is_empty(cpus) && !arena->failed; i++) {
		int cpu = gputopo__set_first(cpus);
		const struct gputopo_group *core =
			gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);
		const struct gputopo_set *reserved =
			core ? core->cpus : gputopo__set_single(arena, cpu);

		cpus = gputopo__set_minus(arena, cpus, reserved);
	}
	return cpus;
}

static bool fill_zone(struct division *division, struct zone *zone, const struct gputopo_set *whole)
{
	const struct gputopo_topology *topology = division->job->topology;

	zone->cpus = gputopo__set_and(division->arena, whole, division->job->cpus);
	zone->cores =
		gputopo__alloc(division->arena, (size_t)gputopo_set_count(zone->cpus), sizeof(int));
	if (!zone->cores)
		return false;
	gputopo_set_for_each(cpu, whole)
		zone->whole_count += gputopo__leads_core(topology, whole, cpu);
	gputopo_set_for_each(cpu, zone->cpus)
		if (gputopo__leads_core(topology, zone->cpus, cpu))
			zone->cores[zone->core_count++] = cpu;
	qsort_r(zone->cores, (size_t)zone->core_count, sizeof(int), compare_cores,
		(void *)topology);
	zone->spare = zone->core_count;
	division->core_count += zone->core_count;
	return true;
}

static bool make_zones(struct division *division, int reserve)
{
	const struct gputopo_topology *topology = division->job->topology;
	const struct gputopo_set *taken = &gputopo__empty_set;

	division->zone_count = topology->nodes.count + 1;
	division->zones =
		gputopo__alloc(division->arena, division->zone_count, sizeof(struct zone));
	if (!division->zones)
		return false;
	for (size_t i = 0; i < division->zone_count; i++) {
		const struct gputopo_node *node = gputopo_node_at(topology, i);
		const struct gputopo_set *cpus = node ? node->cpus : division->job->cpus;

		if (!cpus)
			cpus = &gputopo__empty_set;

		/* Even if a source gives two nodes one CPU, shares stay disjoint. */
		cpus = gputopo__set_minus(division->arena, cpus, taken);
		taken = gputopo__set_or(division->arena, taken, cpus);
		if (node)
			cpus = without_first_cores(division, cpus, reserve);
		division->zones[i].node = node;
		if (!fill_zone(division, &division->zones[i], cpus))
			return false;
	}
	return true;
}

bool gputopo__division_begin(struct division *division, struct job *job, size_t member_count)
{
	int reserve = job->request.reserve;

	*division = (struct division){ .job = job, .arena = job->arena, .may_borrow = true };
	division->member_count = member_count;
	division->members = gputopo__alloc(job->arena, member_count, sizeof(struct member));
	if (!division->members || member_count == 0 || !make_zones(division, reserve))
		return false;
	if (division->core_count)
		return true;
	PLAN_WARN(job, "reserve-ignored",
		  "reserving %d cores of each node would leave no allowed CPU, so none is reserved",
		  reserve);
	return make_zones(division, 0) && division->core_count;
}

static int remoteness(const struct division *division, const struct zone *from,
		      const struct zone *to)
{
	if (!from->node || !to->node)
		return INT32_MAX - 1;
	return gputopo__node_remoteness(division->job->topology, from->node, to->node);
}

struct zone *gputopo__nearest_zone(const struct division *division, const struct zone *from,
				   bool (*is_fit)(const struct zone *zone))
{
	struct zone *nearest = NULL;
	struct zone *zone;
	int least = 0;

	for_each_zone(zone, division) {
		int distance = remoteness(division, from, zone);

		if (nearest && distance >= least)
			continue;
		if (!is_fit(zone))
			continue;
		nearest = zone;
		least = distance;
	}
	return nearest;
}

/* False for a node that has no CPUs, or whose cores are all reserved. */
static bool can_be_home(const struct zone *zone)
{
	return zone->whole_count > 0;
}

struct zone *gputopo__zone_of(const struct division *division, const struct gputopo_gpu *gpu)
{
	const struct gputopo_node *node = gputopo__node_find(gpu->topology, gpu->pci->node);

	if (!node || !node->cpus)
		return NULL;

	struct zone *own = &division->zones[node->index];
	if (can_be_home(own))
		return own;
	return gputopo__nearest_zone(division, own, can_be_home);
}

bool gputopo__has_known_nodes(const struct division *division, const struct list *offers)
{
	const struct offer *offer;

	list_for_each(offer, offers)
		if (!gputopo__zone_of(division, offer->device->gpu))
			return false;
	return true;
}

bool gputopo__zone_is_gpu_less(const struct division *division, const struct zone *zone)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, division->job->topology)
		if (gpu->state != GPUTOPO_GPU_NO_DRIVER && gputopo__zone_of(division, gpu) == zone)
			return false;
	return zone->residents == 0;
}

const struct gputopo_group *gputopo__zone_l3(const struct division *division,
					     const struct zone *zone, int core)
{
	return gputopo_group_of(division->job->topology, GPUTOPO_GROUP_L3, zone->cores[core]);
}

const struct gputopo_group *gputopo__zone_socket(const struct division *division,
						 const struct zone *zone)
{
	if (!zone || !zone->node || gputopo__set_is_empty(zone->node->cpus))
		return NULL;
	return gputopo_group_of(division->job->topology, GPUTOPO_GROUP_SOCKET,
				gputopo__set_first(zone->node->cpus));
}

struct seat *gputopo__seat_in(struct division *division, struct member *member, struct zone *zone)
{
	struct seat *seat;

	list_for_each(seat, &member->seats)
		if (seat->zone == zone)
			return seat;
	seat = gputopo__list_new(division->arena, &zone->seats, sizeof(*seat));
	if (!seat)
		return NULL;
	*seat = (struct seat){ .member = member, .zone = zone };
	return gputopo__list_add(division->arena, &member->seats, seat) ? seat : NULL;
}

void gputopo__resize_seat(struct seat *seat, int change)
{
	seat->count += change;
	seat->member->cores += change;
	seat->zone->spare -= change;
}

void gputopo__move_in(struct division *division, struct member *member, struct zone *zone)
{
	struct seat *seat = gputopo__seat_in(division, member, zone);

	if (seat && !seat->is_home) {
		seat->is_home = true;
		seat->place = zone->residents++;
	}
	if (!member->home)
		member->home = zone;
}
