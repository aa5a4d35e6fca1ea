/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The bookkeeping of dividing CPUs. A zone is one node's allowed cores, a member is whoever gets
 * some, and a seat is a run of one zone's cores that one member gets.
 */
#ifndef LIB_PLAN_ZONES_H
#define LIB_PLAN_ZONES_H

#include "model/group.h"
#include "model/node.h"
#include "plan/job.h"

struct zone {
	const struct gputopo_node *node; /* NULL for the CPUs of no node */
	const struct gputopo_set *cpus;
	int *cores; /* each one's lowest allowed CPU, with those of an L3 group together */
	int core_count;
	int whole_count; /* the node's cores, allowed or not */
	int residents;	 /* members that are at home here */
	int spare;	 /* cores in no seat */
	int next_shared; /* how many members have joined another on a core */
	struct list seats;
};

struct member {
	struct zone *home; /* the first of them; NULL if it gets no cores */
	struct list seats;
	int cores;
	int least;	 /* it is topped up to this many */
	int fair;	 /* the cores that it can ask for */
	int local_cores; /* those that it had before it was topped up */
};

struct seat {
	struct member *member;
	struct zone *zone;
	bool is_home;
	int place; /* among the zone's residents; UNKNOWN for a piece of a GPU's share */
	int first;
	int count;
};

struct division {
	struct job *job;
	struct arena *arena;
	struct zone *zones; /* by node index, and one more */
	size_t zone_count;
	int core_count;
	struct member *members;
	size_t member_count;
	bool may_borrow; /* from other nodes, which needs all ranks to make the same division */
	bool has_groups; /* neighbouring members belong to one rank, as its several GPUs do */
};

#define for_each_zone(zone, division)                                                         \
	for ((zone) = (division)->zones; (zone) < (division)->zones + (division)->zone_count; \
	     (zone)++)
#define for_each_member(member, division)    \
	for ((member) = (division)->members; \
	     (member) < (division)->members + (division)->member_count; (member)++)

/* Makes the zones of the job's CPUs, and members with no home yet. False if there is no core. */
bool gputopo__division_begin(struct division *division, struct job *job, size_t member_count);

/* The zone whose CPUs serve a GPU; NULL if that is unknown. */
struct zone *gputopo__zone_of(const struct division *division, const struct gputopo_gpu *gpu);

/* Whether each of these offers has such a zone. */
bool gputopo__has_known_nodes(const struct division *division, const struct list *offers);

/* Whether a zone has no GPU, not even another job's, and nobody is at home there. */
bool gputopo__zone_is_gpu_less(const struct division *division, const struct zone *zone);

/* The nearest zone that passes a test, or NULL. */
struct zone *gputopo__nearest_zone(const struct division *division, const struct zone *from,
				   bool (*is_fit)(const struct zone *zone));

/* The L3 group of a zone's nth core, and the zone's socket. NULL if they are unknown. */
const struct gputopo_group *gputopo__zone_l3(const struct division *division,
					     const struct zone *zone, int core);
const struct gputopo_group *gputopo__zone_socket(const struct division *division,
						 const struct zone *zone);

/* The member's seat in the zone, which is added if it has none. */
struct seat *gputopo__seat_in(struct division *division, struct member *member, struct zone *zone);

/* Gives a seat more or fewer of its zone's spare cores. */
void gputopo__resize_seat(struct seat *seat, int change);

/* Makes the zone one of the member's homes. */
void gputopo__move_in(struct division *division, struct member *member, struct zone *zone);

#endif
