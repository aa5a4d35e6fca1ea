/* SPDX-License-Identifier: Apache-2.0 */
/* The one function that divides cores: among GPUs, among ranks and among threads. */
#include "plan/plan.h"

#include <sys/param.h>

struct list gputopo__cores_among(const struct planner *planner, const struct list *known,
				 const struct gputopo_set *cpus)
{
	struct list run = gputopo__run_of_cores(known, cpus);

	return run.count ? run : gputopo__cores_in(planner->arena, planner->topology, cpus);
}

struct list gputopo__cores_on(const struct list *cores, const struct gputopo_node *node)
{
	struct list run = { 0 };
	const struct core *core;

	list_for_each(core, cores) {
		if (run.count == 0)
			run.items = cores->items + core_index;
		run.count += core->node == node;
	}
	return run;
}

struct list gputopo__threads_of(struct arena *arena, const struct list *cores)
{
	struct list threads = { 0 };
	const struct core *core;

	list_for_each(core, cores) {
		gputopo_set_for_each(cpu, core->cpus) {
			struct core *thread = gputopo__list_new(arena, &threads, sizeof(*thread));

			if (!thread)
				return threads;
			*thread = *core;
			thread->cpus = gputopo__set_single(arena, cpu);
		}
	}
	return threads;
}

const struct gputopo_set **gputopo__new_parts(struct arena *arena, size_t count)
{
	const struct gputopo_set **parts =
		gputopo__alloc(arena, MAX(count, 1), sizeof(const struct gputopo_set *));

	for (size_t i = 0; parts && i < count; i++)
		parts[i] = &gputopo__empty_set;
	return parts;
}

/* The part of a core's threads that one of its takers gets. With too few, it shares one. */
static const struct gputopo_set *threads_for(struct arena *arena, const struct core *core,
					     size_t taker, size_t takers)
{
	struct set_builder builder = { .arena = arena };
	size_t count = (size_t)gputopo_set_count(core->cpus);
	size_t first = taker * count / takers;
	size_t end = MAX((taker + 1) * count / takers, first + 1);
	size_t place = 0;

	gputopo_set_for_each(cpu, core->cpus) {
		if (place >= first && place < end)
			gputopo__set_add_range(&builder, cpu, cpu);
		place++;
	}
	return gputopo__set_finish(&builder);
}

/* The core that would leave its takers the most threads if it had one more. */
static size_t roomiest_core(const struct list *cores, const size_t *takers)
{
	size_t best = 0;

	for (size_t i = 1; i < cores->count; i++) {
		const struct core *core = cores->items[i];
		const struct core *best_core = cores->items[best];
		size_t room = (size_t)gputopo_set_count(core->cpus) * (takers[best] + 1);

		if (room > (size_t)gputopo_set_count(best_core->cpus) * (takers[i] + 1))
			best = i;
	}
	return best;
}

static void split_threads(struct arena *arena, const struct list *cores, size_t count,
			  const struct gputopo_set **parts)
{
	size_t *takers = gputopo__alloc(arena, cores->count, sizeof(*takers));

	if (!takers)
		return;
	for (size_t i = 0; i < cores->count; i++)
		takers[i] = 1;
	for (size_t left = count - cores->count; left > 0; left--)
		takers[roomiest_core(cores, takers)]++;
	for (size_t i = 0; i < cores->count; i++)
		for (size_t taker = 0; taker < takers[i]; taker++)
			*parts++ = threads_for(arena, cores->items[i], taker, takers[i]);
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

static void add_run(struct arena *arena, const struct gputopo_set **part, const struct list *cores,
		    size_t first, size_t count)
{
	struct set_builder builder = { .arena = arena };

	if (count == 1 && *part == &gputopo__empty_set) {
		*part = ((const struct core *)cores->items[first])->cpus;
		return;
	}
	gputopo__set_add(&builder, *part);
	for (size_t i = first; i < first + count; i++) {
		const struct core *core = cores->items[i];

		gputopo__set_add(&builder, core->cpus);
	}
	*part = gputopo__set_finish(&builder);
}

/* Earlier parts take the spare cores, unless a part would then reach across a boundary. */
static void split_at_boundaries(struct arena *arena, const struct list *cores, size_t count,
				const struct gputopo_set **parts)
{
	size_t each = cores->count / count;
	size_t spares = cores->count % count;
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		size_t end = first + each;
		bool may_decline = each > 0 && spares > 0 && spares < count - i;
		bool declines = may_decline &&
				boundary_before(cores, end) > boundary_before(cores, end + 1);

		if (spares > 0 && !declines) {
			spares--;
			end++;
		}
		add_run(arena, &parts[i], cores, first, end - first);
		first = end;
	}
}

/* The spare cores go round, starting at `first_taker`, so that the totals stay even too. */
static void split_in_turn(struct arena *arena, const struct list *cores, size_t count,
			  size_t first_taker, const struct gputopo_set **parts)
{
	size_t first = 0;

	for (size_t i = 0; i < count; i++) {
		size_t turn = (i + count - first_taker) % count;
		size_t size = cores->count / count + (turn < cores->count % count);

		add_run(arena, &parts[i], cores, first, size);
		first += size;
	}
}

static bool are_alike(const struct core *a, const struct core *b, const struct gputopo_node *home)
{
	if (home && (a->node == home) != (b->node == home))
		return false;
	return a->kind == b->kind;
}

static bool are_all_alike(const struct list *cores, const struct gputopo_node *home)
{
	const struct core *core;

	list_for_each(core, cores)
		if (!are_alike(core, cores->items[0], home))
			return false;
	return true;
}

/* Takes the cores that are like the first one at home, or else the first, out of the list. */
static struct list take_one_kind(struct arena *arena, struct list *cores,
				 const struct gputopo_node *home)
{
	const struct core *model = cores->items[0];
	struct list alike = { 0 };
	struct list rest = { 0 };
	const struct core *core;

	list_for_each(core, cores)
		if (core->node == home && model->node != home)
			model = core;
	list_for_each(core, cores)
		gputopo__list_add(arena, are_alike(core, model, home) ? &alike : &rest, core);
	*cores = rest;
	return alike;
}

const struct gputopo_set **gputopo__split_cores(struct arena *arena, const struct list *cores,
						size_t count, const struct gputopo_node *home,
						bool keeps_cores_whole)
{
	const struct gputopo_set **parts = gputopo__new_parts(arena, count);
	struct list left = *cores;
	size_t given = 0;

	if (!parts || count == 0 || cores->count == 0)
		return parts;
	if (cores->count < count && !keeps_cores_whole) {
		split_threads(arena, cores, count, parts);
		return parts;
	}
	if (are_all_alike(cores, home)) {
		split_at_boundaries(arena, cores, count, parts);
		return parts;
	}
	while (left.count) {
		struct list alike = take_one_kind(arena, &left, home);

		split_in_turn(arena, &alike, count, given % count, parts);
		given += alike.count;
	}
	return parts;
}
