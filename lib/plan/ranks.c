/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Question 5: what does a rank get? The job's ranks on each node divide the shares that the job has
 * there. The nearest free cores then bring a rank up to what was asked for it.
 */
#include "plan/plan.h"

#include <sys/param.h>

/* What the owner of a CPU is where no one seat has it. */
#define NOBODY SIZE_MAX
#define SEVERAL (SIZE_MAX - 1)

/* What stays the same while the cores are divided. */
struct terms {
	const struct planner *planner;
	struct list seats;
	const struct gputopo_set *cpus;
	struct list cores; /* of those */
	const struct gputopo_set **shares;
	const struct gputopo_set *usable; /* the job's shares, and what is in nobody's */
	int asked;			  /* CPUs for each rank */
	int seats_per_rank;
	int even_part; /* CPUs that each seat takes while they are free, if some GPU has none near
			*/
	bool keeps_apart; /* a seat takes a far core before it takes half of a near one */
};

/* The CPUs that a seat must have, even if it shares them. A rank's seats are mostly neighbours. */
static int need_of(const struct terms *terms, size_t seat)
{
	int place = (int)(seat % (size_t)terms->seats_per_rank);
	int has_spare = place < terms->asked % terms->seats_per_rank;

	return MAX(terms->asked / terms->seats_per_rank + has_spare, 1);
}

/* Those that it takes while they are free. */
static int want_of(const struct terms *terms, size_t seat)
{
	return MAX(need_of(terms, seat), terms->even_part);
}

static const struct gputopo_set *shares_of(const struct terms *terms, const struct list *devices)
{
	const struct device *device;
	struct list sets = { 0 };

	list_for_each(device, devices)
		gputopo__list_add(terms->planner->arena, &sets, terms->shares[device->index]);
	if (sets.count == 1)
		return sets.items[0];
	return gputopo__set_union(terms->planner->arena, &sets);
}

static struct list pieces_in(const struct terms *terms, const struct gputopo_set *cpus,
			     bool as_threads)
{
	struct list cores = gputopo__cores_among(terms->planner, &terms->cores, cpus);

	return as_threads ? gputopo__threads_of(terms->planner->arena, &cores) : cores;
}

static bool has_known_nodes(const struct seat *seat)
{
	const struct device *device;

	list_for_each(device, &seat->devices)
		if (!device->node)
			return false;
	return seat->devices.count > 0;
}

/* Whether the ranks of two devices divide both shares. */
static bool are_divided_together(const struct terms *terms, const struct device *a,
				 const struct device *b)
{
	if (terms->planner->request->scope == SCOPE_GPU)
		return a == b;
	return a->node == b->node;
}

static bool sits_with(const struct terms *terms, const struct seat *seat,
		      const struct device *other)
{
	const struct device *device;

	list_for_each(device, &seat->devices)
		if (are_divided_together(terms, device, other))
			return has_known_nodes(seat);
	return false;
}

/* Divides the shares of some devices, which lie on one node, among their seats. */
static void divide_among_seats(const struct terms *terms, const struct list *devices,
			       bool as_threads, bool keeps_whole, const struct gputopo_set **parts)
{
	const struct planner *planner = terms->planner;
	const struct device *first = devices->items[0];
	struct list pieces = pieces_in(terms, shares_of(terms, devices), as_threads);
	struct list takers = { 0 };

	for (size_t i = 0; i < terms->seats.count; i++)
		if (sits_with(terms, terms->seats.items[i], first))
			gputopo__list_add(planner->arena, &takers, &parts[i]);

	const struct gputopo_set **cut = gputopo__split_cores(planner->arena, &pieces, takers.count,
							      first->node, keeps_whole);
	for (size_t i = 0; cut && i < takers.count; i++) {
		const struct gputopo_set **part = takers.items[i];

		if (gputopo__set_is_empty(*part))
			*part = cut[i];
		else
			*part = gputopo__set_or(planner->arena, *part, cut[i]);
	}
}

static void divide_own_shares(const struct terms *terms, bool as_threads, bool keeps_whole,
			      const struct gputopo_set **parts)
{
	struct arena *arena = terms->planner->arena;
	struct list left = terms->planner->job->gpus;

	while (left.count) {
		const struct device *first = left.items[0];
		struct list together = { 0 };
		struct list rest = { 0 };
		const struct device *device;

		list_for_each(device, &left)
			gputopo__list_add(arena,
					  are_divided_together(terms, device, first) ? &together
										     : &rest,
					  device);
		if (first->node && together.count)
			divide_among_seats(terms, &together, as_threads, keeps_whole, parts);
		left = rest;
	}
}

/* For each CPU, the index of the seat that has it. */
static size_t *find_owners(const struct terms *terms, const struct gputopo_set **parts)
{
	size_t count = (size_t)gputopo__set_last(terms->cpus) + 1;
	size_t *owners = gputopo__alloc(terms->planner->arena, count, sizeof(*owners));

	if (!owners)
		return NULL;
	for (size_t cpu = 0; cpu < count; cpu++)
		owners[cpu] = NOBODY;
	for (size_t seat = 0; seat < terms->seats.count; seat++)
		gputopo_set_for_each(cpu, parts[seat])
			owners[cpu] = owners[cpu] == NOBODY ? seat : SEVERAL;
	return owners;
}

static size_t owner_of(const struct core *piece, const size_t *owners)
{
	size_t owner = owners[gputopo__set_first(piece->cpus)];

	gputopo_set_for_each(cpu, piece->cpus)
		if (owners[cpu] != owner)
			return SEVERAL;
	return owner;
}

static bool is_free(const struct terms *terms, const struct core *piece, size_t owner,
		    const struct gputopo_set **parts)
{
	if (owner == NOBODY || owner == SEVERAL)
		return owner == NOBODY;
	return gputopo_set_count(parts[owner]) - gputopo_set_count(piece->cpus) >=
	       want_of(terms, owner);
}

/* Among the nearest, that is the first that nobody has, or else the last that a seat can spare. */
static const struct core *nearest_free(const struct terms *terms, const struct seat *seat,
				       const struct list *pieces, const size_t *owners,
				       const struct gputopo_set **parts)
{
	const struct core *best = NULL;
	const struct core *piece;
	size_t best_owner = 0;
	int least = INT32_MAX;

	list_for_each(piece, pieces) {
		size_t owner = owner_of(piece, owners);

		if (!is_free(terms, piece, owner, parts))
			continue;

		int distance =
			gputopo__distance(terms->planner->topology, piece->node, &seat->devices);
		bool wins_tie = best_owner != NOBODY && (owner == NOBODY || owner <= best_owner);
		if (!best || distance < least || (distance == least && wins_tie)) {
			best = piece;
			best_owner = owner;
			least = distance;
		}
	}
	return best;
}

static bool is_short(const struct terms *terms, const struct gputopo_set **parts, size_t seat,
		     int cpus)
{
	return gputopo_set_count(parts[seat]) < cpus && has_known_nodes(terms->seats.items[seat]);
}

static bool is_any_short(const struct terms *terms, const struct gputopo_set **parts,
			 int (*cpus_of)(const struct terms *terms, size_t seat))
{
	for (size_t seat = 0; seat < terms->seats.count; seat++)
		if (is_short(terms, parts, seat, cpus_of(terms, seat)))
			return true;
	return false;
}

/* Moves the nearest pieces that nobody needs to the seats that have too few CPUs. */
static void top_up(const struct terms *terms, bool as_threads, const struct gputopo_set **parts)
{
	struct arena *arena = terms->planner->arena;
	struct list pieces = pieces_in(terms, terms->usable, as_threads);
	size_t *owners = find_owners(terms, parts);

	for (size_t seat = 0; seat < terms->seats.count; seat++) {
		while (!arena->failed && is_short(terms, parts, seat, want_of(terms, seat))) {
			const struct core *piece = nearest_free(terms, terms->seats.items[seat],
								&pieces, owners, parts);

			if (!piece)
				return;

			size_t owner = owner_of(piece, owners);
			if (owner != NOBODY)
				parts[owner] = gputopo__set_minus(arena, parts[owner], piece->cpus);
			parts[seat] = gputopo__set_or(arena, parts[seat], piece->cpus);
			gputopo_set_for_each(cpu, piece->cpus)
				owners[cpu] = seat;
		}
	}
}

static const struct gputopo_set **divide_into(const struct terms *terms, bool as_threads)
{
	const struct planner *planner = terms->planner;
	const struct gputopo_set **parts = gputopo__new_parts(planner->arena, terms->seats.count);
	bool keeps_whole = false;

	if (!parts)
		return NULL;
	if (terms->keeps_apart) {
		struct list pieces = pieces_in(terms, terms->usable, as_threads);

		keeps_whole = pieces.count >= terms->seats.count;
	}
	divide_own_shares(terms, as_threads, keeps_whole, parts);
	if (is_any_short(terms, parts, want_of))
		top_up(terms, as_threads, parts);
	return parts;
}

/* The node nearest a seat that has some of the job's CPUs which the part lacks, or NULL. */
static const struct gputopo_node *nearest_with_more(const struct terms *terms,
						    const struct seat *seat,
						    const struct gputopo_set *part)
{
	const struct gputopo_topology *topology = terms->planner->topology;
	const struct gputopo_node *nearest = NULL;
	const struct gputopo_node *node;
	int least = INT32_MAX;

	for_each_node(node, topology) {
		int distance = gputopo__distance(topology, node, &seat->devices);

		if (gputopo_set_overlap(node->cpus, terms->cpus) ==
		    gputopo_set_overlap(node->cpus, part))
			continue;
		if (distance < least) {
			nearest = node;
			least = distance;
		}
	}
	return nearest;
}

/* Where too few cores are free, a seat shares its own nodes, and then the nearest others. */
static const struct gputopo_set *with_nearest_nodes(const struct terms *terms,
						    const struct seat *seat,
						    const struct gputopo_set *part, int need)
{
	struct arena *arena = terms->planner->arena;
	const struct gputopo_set *more = gputopo__home_cpus(arena, &seat->devices);

	while (!arena->failed) {
		part = gputopo__set_or(arena, part, gputopo__set_and(arena, more, terms->cpus));
		if (gputopo_set_count(part) >= need)
			break;

		const struct gputopo_node *node = nearest_with_more(terms, seat, part);
		if (!node)
			return terms->cpus;
		more = node->cpus;
	}
	return part;
}

static const struct gputopo_set **find_parts(const struct terms *terms)
{
	const struct gputopo_set **parts = divide_into(terms, false);
	int ranks = MAX((int)terms->seats.count / terms->seats_per_rank, 1);
	int room = gputopo_set_count(terms->usable) / ranks;
	bool threads_would_help =
		terms->keeps_apart && MAX(terms->asked, terms->seats_per_rank) <= room;

	if (parts && threads_would_help && is_any_short(terms, parts, need_of))
		parts = divide_into(terms, true);
	for (size_t i = 0; parts && i < terms->seats.count; i++) {
		if (is_short(terms, parts, i, need_of(terms, i)))
			parts[i] = with_nearest_nodes(terms, terms->seats.items[i], parts[i],
						      need_of(terms, i));
		if (!has_known_nodes(terms->seats.items[i]))
			parts[i] = NULL;
	}
	return parts;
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

static int count_own_seats(const struct terms *terms)
{
	const struct seat *seat;
	int count = 0;

	list_for_each(seat, &terms->seats)
		count += seat->rank == terms->planner->job->rank;
	return MAX(count, 1);
}

static bool has_seat_without_near_cpus(const struct terms *terms)
{
	const struct seat *seat;

	list_for_each(seat, &terms->seats) {
		const struct device *device = gputopo__list_at(&seat->devices, 0);

		if (device && device->node && !gputopo_set_overlap(device->node->cpus, terms->cpus))
			return true;
	}
	return false;
}

static void settle_terms(struct terms *terms)
{
	const struct job *job = terms->planner->job;
	struct arena *arena = terms->planner->arena;
	const struct gputopo_set *own = shares_of(terms, &job->gpus);
	bool has_rest = job->cpu_kind != CPUS_OPEN || gputopo__set_is_empty(own);

	terms->usable = own;
	if (job->others != OTHERS_UNKNOWN && has_rest) {
		const struct gputopo_set *shared = shares_of(terms, &job->sharers);

		terms->usable =
			gputopo__set_or(arena, own, gputopo__set_minus(arena, terms->cpus, shared));
	}
	terms->asked = asked_for_each_rank(terms);
	terms->seats_per_rank = count_own_seats(terms);
	if (has_seat_without_near_cpus(terms))
		terms->even_part = gputopo_set_count(terms->usable) / (int)terms->seats.count;
	terms->keeps_apart = job->cpu_kind != CPUS_OPEN || job->has_own_masks;
}

/* A process whose GPU has no share takes CPUs of the others, and nobody can tell which. */
static void note_strangers(const struct terms *terms, struct division *division)
{
	const struct job *job = terms->planner->job;
	const struct device *device;
	struct list strangers = { 0 };

	division->is_complete = job->others == OTHERS_KNOWN;
	list_for_each(device, &job->sharers) {
		if (gputopo__list_has(&job->gpus, device))
			continue;
		gputopo__list_add(terms->planner->arena, &strangers, device);
		if (gputopo__set_is_empty(terms->shares[device->index]))
			division->is_complete = false;
	}
	division->strangers = shares_of(terms, &strangers);
}

struct division gputopo__divide_shares(const struct planner *planner, struct list seats)
{
	struct division division = { .seats = seats };
	struct terms terms = { .planner = planner, .seats = seats };

	terms.cpus = gputopo__without_reserve(planner, planner->job->cpus);
	terms.cores = gputopo__cores_among(planner, &planner->topology->cores, terms.cpus);
	terms.shares = gputopo__find_shares(planner, &terms.cores);
	if (planner->arena->failed)
		return division;
	note_strangers(&terms, &division);
	if (planner->request->no_gpu) {
		division.parts =
			gputopo__spread_over_nodes(planner->arena, &terms.cores, seats.count);
	} else {
		settle_terms(&terms);
		division.parts = find_parts(&terms);
	}
	for (size_t i = 0; division.parts && i < seats.count; i++) {
		if (division.parts[i])
			division.parts[i] = gputopo__widen(planner, seats.items[i],
							   division.parts[i], terms.cpus);
		else
			division.is_complete = false;
	}
	return division;
}
