/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The bookkeeping of dividing CPUs. A zone is one node's allowed cores, a member is a rank, and a
 * seat is a run of one zone's cores that one member gets.
 */
#ifndef LIB_PLACE_ZONES_H
#define LIB_PLACE_ZONES_H

#include "place/planner.h"

struct zone {
	const struct gputopo_node *node; /* NULL for the CPUs of no node */
	const struct gputopo_set *cpus;
	int *cores; /* each one's lowest allowed CPU, with those of an L3 group together */
	int core_count;
	int whole_count; /* the node's cores, allowed or not */
	int residents;	 /* members whose GPUs are here */
	int spare;	 /* cores in no seat */
	int next_shared;
	struct list seats;
};

struct member {
	struct gputopo_rank *row;
	struct zone *home; /* its first GPU's */
	struct list seats;
	int cores;
	int fair;
	int local_cores;
};

struct seat {
	struct member *member;
	struct zone *zone;
	bool is_home;
	int place; /* among the zone's residents */
	int first;
	int count;
};

struct division {
	struct job *job;
	struct arena *arena;
	struct zone *zones; /* by node index, and one more */
	size_t zone_count;
	int core_count;
};

/* zones.c */
bool gputopo__make_zones(struct division *division);
/* The zone whose CPUs serve a GPU; NULL if that is unknown. */
struct zone *gputopo__zone_of(const struct division *division, const struct gputopo_gpu *gpu);
int gputopo__zone_remoteness(const struct division *division, const struct zone *from,
			     const struct zone *to);
/* The member's seat in the zone, which is added if it has none. */
struct seat *gputopo__seat_in(struct division *division, struct member *member, struct zone *zone);
const struct gputopo_group *gputopo__zone_l3(const struct division *division,
					     const struct zone *zone, int core);

/* scope.c: turns a member's seats into its CPUs, as wide as the scope asks. */
const struct gputopo_set *gputopo__member_cpus(struct division *division,
					       const struct member *member);

#endif
