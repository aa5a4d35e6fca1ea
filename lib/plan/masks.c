/* SPDX-License-Identifier: Apache-2.0 */
/* Ranks that may not leave their masks. Those that share one divide it, where they can tell. */
#include "plan/plan.h"

/* Ranks that are in the order of their GPUs then get cores near them. */
static struct list cores_in_order_of_gpus(const struct planner *planner,
					  const struct gputopo_set *mask)
{
	struct list cores = gputopo__cores_in(planner->arena, planner->topology, mask);
	struct list nodes = { 0 };
	struct list ordered = { 0 };
	const struct device *device;
	const struct core *core;

	list_for_each(device, &planner->job->process->devices.all) {
		if (!device->node || gputopo__list_has(&nodes, device->node))
			continue;
		gputopo__list_add(planner->arena, &nodes, device->node);
		list_for_each(core, &cores)
			if (core->node == device->node)
				gputopo__list_add(planner->arena, &ordered, core);
	}
	list_for_each(core, &cores)
		if (!gputopo__list_has(&nodes, core->node))
			gputopo__list_add(planner->arena, &ordered, core);
	return ordered;
}

/* A mask that has none of the job's CPUs must be left over from another machine. */
static const struct gputopo_set *mask_of(const struct planner *planner, size_t rank)
{
	const struct job *job = planner->job;
	const struct gputopo_set *mask = job->masks.items[rank];

	if (gputopo_set_includes(job->cpus, mask))
		return mask;
	if (gputopo_set_overlap(job->cpus, mask))
		return gputopo__set_and(planner->arena, job->cpus, mask);
	return job->cpus;
}

/* Divides the mask of rank `first` among all the ranks that have it, in their order. */
static void divide_mask(const struct planner *planner, size_t first, struct division *division)
{
	const struct list *masks = &planner->job->masks;
	const struct gputopo_set *mask = gputopo__without_reserve(planner, mask_of(planner, first));
	struct list cores = cores_in_order_of_gpus(planner, mask);
	size_t end = planner->job->has_own_masks ? first + 1 : masks->count;
	size_t count = 0;

	for (size_t rank = first; rank < end; rank++)
		count += gputopo__set_equal(masks->items[rank], masks->items[first]);

	const struct gputopo_set **cut =
		gputopo__split_cores(planner->arena, &cores, count, NULL, false);
	for (size_t rank = first; cut && rank < end; rank++)
		if (gputopo__set_equal(masks->items[rank], masks->items[first]))
			division->parts[rank] =
				gputopo__widen(planner, division->seats.items[rank], *cut++, mask);
}

/* One seat for each rank, which has all of that rank's GPUs that are known. */
static struct list seat_each_rank(const struct planner *planner, const struct list *seats)
{
	struct list ranks = { 0 };
	const struct device *device;
	const struct seat *seat;

	for (int rank = 0; rank < planner->job->size; rank++) {
		struct seat *own = gputopo__list_new(planner->arena, &ranks, sizeof(*own));

		if (own)
			own->rank = rank;
	}
	list_for_each(seat, seats) {
		struct seat *own = gputopo__list_at(&ranks, (size_t)seat->rank);

		list_for_each(device, &seat->devices)
			if (own)
				gputopo__list_add(planner->arena, &own->devices, device);
	}
	return ranks;
}

static struct division begin_with_listed_masks(const struct planner *planner,
					       const struct list *seats)
{
	struct division division = { .is_complete = true };

	division.seats = seat_each_rank(planner, seats);
	division.parts = gputopo__new_parts(planner->arena, division.seats.count);
	return division;
}

struct division gputopo__keep_masks(const struct planner *planner, struct list seats)
{
	if (planner->job->masks.count == 0)
		return (struct division){ .seats = seats };

	struct division division = begin_with_listed_masks(planner, &seats);
	if (planner->arena->failed)
		return division;
	for (size_t rank = 0; rank < division.seats.count; rank++)
		division.parts[rank] = mask_of(planner, rank);
	return division;
}

static bool lies_in_own_mask(const struct planner *planner, const struct division *division)
{
	const struct job *job = planner->job;

	for (size_t i = 0; division->parts && i < division->seats.count; i++) {
		const struct seat *seat = division->seats.items[i];

		if (seat->rank == job->rank &&
		    !gputopo_set_includes(job->process->mask, division->parts[i]))
			return false;
	}
	return true;
}

/* Nothing says who else has the mask, except that their shares lie in it. */
static struct division divide_unlisted_mask(const struct planner *planner, struct list seats)
{
	if (planner->job->size == 1 || planner->job->has_own_masks)
		return gputopo__keep_masks(planner, seats);

	struct division division = gputopo__divide_shares(planner, seats);
	if (!lies_in_own_mask(planner, &division))
		return gputopo__keep_masks(planner, seats);
	division.is_complete = false;
	return division;
}

struct division gputopo__divide_masks(const struct planner *planner, struct list seats)
{
	if (planner->job->masks.count == 0)
		return divide_unlisted_mask(planner, seats);

	struct division division = begin_with_listed_masks(planner, &seats);
	for (size_t rank = 0; rank < division.seats.count && !planner->arena->failed; rank++)
		if (gputopo__set_is_empty(division.parts[rank]))
			divide_mask(planner, rank, &division);
	return division;
}
