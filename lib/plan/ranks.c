/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Question 5: what does a rank get? The job's ranks on each node divide the shares that the job has
 * there. The nearest free cores then bring a rank up to what was asked for it.
 */
#include "plan/plan.h"

/* A seat whose GPUs' nodes are known. */
struct taker {
	const struct gputopo_set *cpus; /* first, for gputopo__split_cores() */
	struct seat *seat;
	size_t index;
	int need; /* the CPUs that it must have, even if it shares them */
	int want; /* those that it takes while they are free */
};

/* The owner of a CPU that several have. It has none to spare. */
static struct taker several = { .cpus = &gputopo__empty_set };

struct terms {
	const struct planner *planner;
	size_t seat_count;
	struct list takers;
	const struct gputopo_set *cpus;
	struct list cores; /* of those */
	const struct gputopo_set **shares;
	const struct gputopo_set *usable; /* the job's shares, and what is in nobody's */
	bool keeps_apart; /* a seat takes a far core before it takes half of a near one */
	bool divides_threads;
};

static const struct gputopo_set *shares_of(const struct terms *terms, const struct list *devices)
{
	struct list sets = { 0 };

	list_for_each(const struct device *, device, devices)
		gputopo__list_add(terms->planner->arena, &sets, terms->shares[device->index]);
	return sets.count == 1 ? sets.items[0] : gputopo__set_union(terms->planner->arena, &sets);
}

static struct list pieces_in(const struct terms *terms, const struct gputopo_set *cpus)
{
	struct list cores = gputopo__run_of_cores(&terms->cores, cpus);

	if (cores.count == 0)
		cores = gputopo__cores_in(terms->planner->arena, terms->planner->topology, cpus);
	return terms->divides_threads ? gputopo__threads_of(terms->planner->arena, &cores) : cores;
}

/* Those of the devices whose ranks divide their shares together with the ranks of `other`. */
static struct list divided_with(const struct terms *terms, const struct list *devices,
				const struct device *other)
{
	bool is_by_gpu = terms->planner->request->scope == SCOPE_GPU;
	struct list together = { 0 };

	list_for_each(const struct device *, device, devices)
		if (is_by_gpu ? device == other : device->node == other->node)
			gputopo__list_add(terms->planner->arena, &together, device);
	return together;
}

static void divide_own_shares(const struct terms *terms)
{
	const struct planner *planner = terms->planner;
	bool keeps_whole =
		terms->keeps_apart && pieces_in(terms, terms->usable).count >= terms->seat_count;
	struct list done = { 0 };

	list_for_each(struct taker *, taker, &terms->takers)
		taker->cpus = &gputopo__empty_set;
	list_for_each(const struct device *, device, &planner->job->gpus) {
		if (!device->node || gputopo__list_has(&done, device))
			continue;

		struct list together = divided_with(terms, &planner->job->gpus, device);
		struct list pieces = pieces_in(terms, shares_of(terms, &together));
		struct list takers = { 0 };

		list_for_each(struct taker *, taker, &terms->takers)
			if (divided_with(terms, &taker->seat->devices, device).count)
				gputopo__list_add(planner->arena, &takers, taker);
		gputopo__split_cores(planner->arena, &pieces, &takers, device->node, keeps_whole);
		gputopo__add_all(planner->arena, &done, &together);
	}
}

static struct taker *owner_of(const struct core *piece, struct taker *const *owners)
{
	struct taker *owner = owners[gputopo__set_first(piece->cpus)];

	gputopo_set_for_each(cpu, piece->cpus)
		if (owners[cpu] != owner)
			return &several;
	return owner;
}

/* Among the nearest, that is the first that nobody has, or else the last that a seat can spare. */
static const struct core *nearest_free(const struct gputopo_topology *topology,
				       const struct seat *seat, const struct list *pieces,
				       struct taker *const *owners)
{
	const struct taker *best_owner = NULL;
	const struct core *best = NULL;
	int least = INT32_MAX;

	list_for_each(const struct core *, piece, pieces) {
		const struct taker *owner = owner_of(piece, owners);

		if (owner &&
		    gputopo_set_count(owner->cpus) - gputopo_set_count(piece->cpus) < owner->want)
			continue;

		int distance = gputopo__distance(topology, piece->node, &seat->devices);
		bool wins_tie = best_owner && (!owner || owner->index <= best_owner->index);
		if (!best || distance < least || (distance == least && wins_tie)) {
			best = piece;
			best_owner = owner;
			least = distance;
		}
	}
	return best;
}

/* Moves the nearest pieces that nobody needs to the seats that have too few CPUs. */
static void top_up(const struct terms *terms)
{
	const struct gputopo_topology *topology = terms->planner->topology;
	struct arena *arena = terms->planner->arena;
	struct list pieces = pieces_in(terms, terms->usable);
	struct taker **owners =
		gputopo__alloc(arena, (size_t)gputopo__set_last(terms->cpus) + 1, sizeof(void *));

	if (!owners)
		return;
	list_for_each(struct taker *, taker, &terms->takers)
		gputopo_set_for_each(cpu, taker->cpus)
			owners[cpu] = owners[cpu] ? &several : taker;
	list_for_each(struct taker *, taker, &terms->takers) {
		while (!arena->failed && gputopo_set_count(taker->cpus) < taker->want) {
			const struct core *piece =
				nearest_free(topology, taker->seat, &pieces, owners);

			if (!piece)
				return;

			struct taker *owner = owner_of(piece, owners);
			if (owner)
				owner->cpus = gputopo__set_minus(arena, owner->cpus, piece->cpus);
			taker->cpus = gputopo__set_or(arena, taker->cpus, piece->cpus);
			gputopo_set_for_each(cpu, piece->cpus)
				owners[cpu] = taker;
		}
	}
}

/* Returns whether every seat has what it needs. */
static bool divide(const struct terms *terms)
{
	bool is_enough = true;

	divide_own_shares(terms);
	list_for_each(const struct taker *, taker, &terms->takers)
		is_enough &= gputopo_set_count(taker->cpus) >= taker->want;
	if (!is_enough)
		top_up(terms);
	list_for_each(const struct taker *, taker, &terms->takers)
		if (gputopo_set_count(taker->cpus) < taker->need)
			return false;
	return true;
}

/* Where too few cores are free, a seat shares its own nodes, and then the nearest others. */
static void share_nearest_nodes(const struct terms *terms, struct seat *seat, int need)
{
	const struct gputopo_topology *topology = terms->planner->topology;
	struct arena *arena = terms->planner->arena;
	const struct gputopo_set *more = gputopo__home_cpus(arena, &seat->devices);

	while (more && !arena->failed) {
		int least = INT32_MAX;

		seat->cpus = gputopo__set_or(arena, seat->cpus,
					     gputopo__set_and(arena, more, terms->cpus));
		if (gputopo_set_count(seat->cpus) >= need)
			return;
		more = NULL;
		for_each_node(node, topology) {
			int distance = gputopo__distance(topology, node, &seat->devices);
			int there = gputopo_set_overlap(node->cpus, terms->cpus);

			if (distance < least &&
			    there != gputopo_set_overlap(node->cpus, seat->cpus)) {
				more = node->cpus;
				least = distance;
			}
		}
	}
	seat->cpus = terms->cpus;
}

/* The CPUs that were asked for each rank, which is never more than an even part. */
static int asked_for_each_rank(const struct terms *terms)
{
	const struct planner *planner = terms->planner;
	const struct request *request = planner->request;
	int64_t cpus = gputopo_set_count(terms->cpus);
	int64_t asked = request->least_cores * cpus / (int64_t)MAX(terms->cores.count, 1);

	if (request->tops_up && request->scope == SCOPE_EXCLUSIVE)
		asked = MAX(asked, planner->job->asked);
	return (int)MIN(asked, cpus / planner->job->size);
}

/* A rank's seats divide what was asked for it. They are mostly neighbours. */
static void list_takers(struct terms *terms, const struct list *seats, int asked,
			int seats_per_rank)
{
	int even_part = 0;

	/* If some GPU has no CPU near it, each seat takes an even part while that is free. */
	list_for_each(struct seat *, seat, seats) {
		const struct device *device = gputopo__list_at(&seat->devices, 0);

		if (device && device->node && !gputopo_set_overlap(device->node->cpus, terms->cpus))
			even_part = gputopo_set_count(terms->usable) / (int)seats->count;
	}
	for (size_t i = 0; i < seats->count; i++) {
		bool has_spare = (int)i % seats_per_rank < asked % seats_per_rank;
		int need = MAX(asked / seats_per_rank + has_spare, 1);
		struct taker taker = { .seat = seats->items[i],
				       .index = i,
				       .need = need,
				       .want = MAX(need, even_part) };

		if (gputopo__have_nodes(&taker.seat->devices))
			gputopo__list_copy(terms->planner->arena, &terms->takers, &taker,
					   sizeof(taker));
	}
}

static void divide_among_seats(struct terms *terms, const struct list *seats)
{
	int asked = asked_for_each_rank(terms);
	int seats_per_rank = 0;

	list_for_each(const struct seat *, seat, seats)
		seats_per_rank += seat->rank == terms->planner->job->rank;
	seats_per_rank = MAX(seats_per_rank, 1);
	list_takers(terms, seats, asked, seats_per_rank);

	int room = gputopo_set_count(terms->usable) / MAX((int)seats->count / seats_per_rank, 1);
	if (!divide(terms) && terms->keeps_apart && MAX(asked, seats_per_rank) <= room) {
		terms->divides_threads = true;
		divide(terms);
	}
	list_for_each(const struct taker *, taker, &terms->takers) {
		taker->seat->cpus = taker->cpus;
		if (gputopo_set_count(taker->cpus) < taker->need)
			share_nearest_nodes(terms, taker->seat, taker->need);
	}
}

static const struct gputopo_set *usable_cpus(const struct terms *terms)
{
	const struct job *job = terms->planner->job;
	struct arena *arena = terms->planner->arena;
	const struct gputopo_set *own = shares_of(terms, &job->gpus);

	if (job->others == OTHERS_UNKNOWN ||
	    (job->cpu_kind == CPUS_OPEN && !gputopo__set_is_empty(own)))
		return own;
	return gputopo__set_or(
		arena, own,
		gputopo__set_minus(arena, terms->cpus, shares_of(terms, &job->sharers)));
}

/* A process whose GPU has no share takes CPUs of the others, and nobody can tell which. */
static void note_strangers(const struct terms *terms, struct division *division)
{
	const struct job *job = terms->planner->job;
	struct list strangers = { 0 };

	division->is_complete = job->others == OTHERS_KNOWN;
	list_for_each(const struct device *, device, &job->sharers) {
		if (gputopo__list_has(&job->gpus, device))
			continue;
		gputopo__list_add(terms->planner->arena, &strangers, device);
		if (gputopo__set_is_empty(terms->shares[device->index]))
			division->is_complete = false;
	}
	division->strangers = shares_of(terms, &strangers);
}

void gputopo__divide_shares(const struct planner *planner, struct division *division)
{
	const struct list *seats = &division->seats;
	struct terms terms = { .planner = planner, .seat_count = seats->count };

	terms.keeps_apart = planner->job->cpu_kind != CPUS_OPEN || planner->job->has_own_masks;
	terms.cpus = gputopo__without_reserve(planner, planner->job->cpus);

	/* The job's cores are mostly a stretch of the machine's, if the load has listed those. */
	terms.cores = planner->topology->cores;
	terms.cores = pieces_in(&terms, terms.cpus);
	terms.shares = gputopo__find_shares(planner, &terms.cores);
	if (planner->arena->failed)
		return;
	note_strangers(&terms, division);
	if (planner->request->no_gpu) {
		gputopo__spread_over_nodes(planner->arena, &terms.cores, seats);
	} else {
		terms.usable = usable_cpus(&terms);
		divide_among_seats(&terms, seats);
		division->is_complete &= terms.takers.count == seats->count;
	}
	gputopo__widen(planner, seats, terms.cpus);
}
