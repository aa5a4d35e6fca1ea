/* SPDX-License-Identifier: Apache-2.0 */
/* The one function that divides cores: among GPUs, among ranks and among threads. */
#include "plan/plan.h"

struct list gputopo__cores_on(const struct list *cores, const struct gputopo_node *node)
{
	struct list run = { 0 };

	for (size_t i = 0; i < cores->count; i++) {
		if (run.count == 0)
			run.items = &cores->items[i];
		run.count += ((const struct core *)cores->items[i])->node == node;
	}
	return run;
}

struct list gputopo__threads_of(struct arena *arena, const struct list *cores)
{
	struct list threads = { 0 };

	list_for_each(const struct core *, core, cores) {
		gputopo_set_for_each(cpu, core->cpus) {
			struct core thread = *core;

			thread.cpus = gputopo__set_single(arena, cpu);
			gputopo__list_copy(arena, &threads, &thread, sizeof(thread));
		}
	}
	return threads;
}

static void give_run(struct arena *arena, const struct gputopo_set **taker,
		     const struct list *cores, size_t first, size_t count)
{
	struct set_builder builder = { .arena = arena };
	const struct core *core = NULL;

	for (size_t i = first; i < first + count; i++) {
		core = cores->items[i];
		if (count > 1)
			gputopo__set_add(&builder, core->cpus);
	}

	const struct gputopo_set *run = count == 1 ? core->cpus : gputopo__set_finish(&builder);
	*taker = *taker ? gputopo__set_or(arena, *taker, run) : run;
}

/* A core with its threads, or a node with its cores. */
struct room {
	struct list pieces;
	size_t takers;
};

/* Each further taker goes to the room that then leaves each of its takers the most pieces. */
static void fill_rooms(const struct list *rooms, size_t takers)
{
	for (size_t i = 0; rooms->count && i < takers; i++) {
		struct room *best = rooms->items[0];

		list_for_each(struct room *, room, rooms)
			if (room->pieces.count * (best->takers + 1) >
			    best->pieces.count * (room->takers + 1))
				best = room;
		best->takers++;
	}
}

/* Where a core has too few threads for its takers, they share one. */
static void split_threads(struct arena *arena, const struct list *cores, const struct list *takers)
{
	struct list rooms = { 0 };
	size_t next = 0;

	for (size_t i = 0; i < cores->count; i++) {
		struct list core = { .items = &cores->items[i], .count = 1 };
		struct room made = { gputopo__threads_of(arena, &core), .takers = 1 };

		gputopo__list_copy(arena, &rooms, &made, sizeof(made));
	}
	fill_rooms(&rooms, takers->count - cores->count);
	list_for_each(struct room *, room, &rooms) {
		for (size_t i = 0; i < room->takers && !arena->failed; i++) {
			size_t first = i * room->pieces.count / room->takers;
			size_t end = (i + 1) * room->pieces.count / room->takers;

			give_run(arena, takers->items[next++], &room->pieces, first,
				 MAX(end - first, 1));
		}
	}
}

/* 2 if a node ends before that core, 1 if an L3 cache does, and otherwise 0. */
static int boundary_before(const struct list *cores, size_t index)
{
	const struct core *before = gputopo__list_at(cores, index - 1);
	const struct core *after = gputopo__list_at(cores, index);

	if (!before || !after || before->node != after->node)
		return 2;
	return before->l3 != after->l3;
}

/* Earlier takers get the spare cores, unless a part would then reach across a boundary. */
static void split_at_boundaries(struct arena *arena, const struct list *cores,
				const struct list *takers)
{
	size_t each = cores->count / takers->count;
	size_t spares = cores->count % takers->count;
	size_t first = 0;

	for (size_t i = 0; i < takers->count; i++) {
		size_t end = first + each;
		bool may_decline = each > 0 && spares > 0 && spares < takers->count - i;
		bool declines = may_decline &&
				boundary_before(cores, end) > boundary_before(cores, end + 1);

		if (spares > 0 && !declines) {
			spares--;
			end++;
		}
		give_run(arena, takers->items[i], cores, first, end - first);
		first = end;
	}
}

/* The spare cores go round, starting at `first_taker`, so that the totals stay even too. */
static void split_in_turn(struct arena *arena, const struct list *cores, const struct list *takers,
			  size_t first_taker)
{
	size_t count = takers->count;
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		size_t turn = (i + count - first_taker) % count;
		size_t size = cores->count / count + (turn < cores->count % count);

		give_run(arena, takers->items[i], cores, first, size);
		first += size;
	}
}

static bool are_alike(const struct core *a, const struct core *b, const struct gputopo_node *home)
{
	if (home && (a->node == home) != (b->node == home))
		return false;
	return a->kind == b->kind;
}

/* Takes the cores that are like the first one at home, or else the first, out of the list. */
static struct list take_one_kind(struct arena *arena, struct list *cores,
				 const struct gputopo_node *home)
{
	const struct core *model = cores->items[0];
	struct list alike = { 0 };
	struct list rest = { 0 };

	list_for_each(const struct core *, core, cores)
		if (core->node == home && model->node != home)
			model = core;
	list_for_each(const struct core *, core, cores)
		gputopo__list_add(arena, are_alike(core, model, home) ? &alike : &rest, core);
	*cores = rest;
	return alike;
}

void gputopo__split_cores(struct arena *arena, const struct list *cores, const struct list *takers,
			  const struct gputopo_node *home, bool keeps_cores_whole)
{
	struct list left = *cores;
	bool are_all_alike = true;

	if (takers->count == 0 || cores->count == 0)
		return;
	list_for_each(const struct core *, core, cores)
		are_all_alike &= are_alike(core, cores->items[0], home);
	if (cores->count < takers->count && !keeps_cores_whole) {
		split_threads(arena, cores, takers);
	} else if (are_all_alike) {
		split_at_boundaries(arena, cores, takers);
	} else {
		while (left.count) {
			size_t given = cores->count - left.count;
			struct list alike = take_one_kind(arena, &left, home);

			split_in_turn(arena, &alike, takers, given % takers->count);
		}
	}
}

void gputopo__spread_over_nodes(struct arena *arena, const struct list *cores,
				const struct list *takers)
{
	struct list part = { .items = takers->items };
	struct list rooms = { 0 };

	for (size_t next = 0; next < cores->count;) {
		const struct core *first = cores->items[next];
		struct room made = { .pieces = gputopo__cores_on(cores, first->node) };

		gputopo__list_copy(arena, &rooms, &made, sizeof(made));
		next += made.pieces.count;
	}
	if (takers->count < rooms.count) {
		gputopo__split_cores(arena, cores, takers, NULL, false);
		return;
	}
	fill_rooms(&rooms, takers->count);
	list_for_each(struct room *, room, &rooms) {
		part.count = room->takers;
		gputopo__split_cores(arena, &room->pieces, &part, NULL, false);
		part.items += part.count;
	}
}
