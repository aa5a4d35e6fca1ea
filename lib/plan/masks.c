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

	list_for_each(const struct device *, device, &planner->job->process->devices.all)
		gputopo__add_once(planner->arena, &nodes, device->node);
	list_for_each(const struct gputopo_node *, node, &nodes)
		list_for_each(const struct core *, core, &cores)
			if (core->node == node)
				gputopo__list_add(planner->arena, &ordered, core);
	list_for_each(const struct core *, core, &cores)
		if (!gputopo__list_has(&nodes, core->node))
			gputopo__list_add(planner->arena, &ordered, core);
	return ordered;
}

/* Divides the mask of rank `first` among all the ranks that have it, in their order. */
static void divide_mask(const struct planner *planner, size_t first, const struct list *seats,
			const struct gputopo_set *mask)
{
	const struct list *masks = &planner->job->masks;
	size_t end = planner->job->has_own_masks ? first + 1 : masks->count;
	struct list cores = cores_in_order_of_gpus(planner, mask);
	struct list takers = { 0 };

	for (size_t rank = first; rank < end; rank++)
		if (gputopo__set_equal(masks->items[rank], masks->items[first]))
			gputopo__list_add(planner->arena, &takers, gputopo__list_at(seats, rank));
	gputopo__split_cores(planner->arena, &cores, &takers, NULL, false);
	gputopo__widen(planner, &takers, mask);
}

/* Gives each rank one seat with all its GPUs that are known, and its mask or its part of that. */
static void seat_in_listed_masks(const struct planner *planner, struct division *division,
				 bool divides)
{
	const struct job *job = planner->job;
	struct list ranks = { 0 };

	for (int rank = 0; rank < job->size; rank++)
		gputopo__add_seat(planner->arena, &ranks, rank, (struct list){ 0 });
	list_for_each(struct seat *, seat, &division->seats) {
		struct seat *own = gputopo__list_at(&ranks, (size_t)seat->rank);

		if (own)
			gputopo__add_all(planner->arena, &own->devices, &seat->devices);
	}
	*division = (struct division){ .seats = ranks, .is_complete = true };
	list_for_each(struct seat *, seat, &ranks) {
		const struct gputopo_set *mask =
			gputopo__within(planner->arena, job->cpus, job->masks.items[seat->rank]);

		if (!divides)
			seat->cpus = mask;
		else if (!seat->cpus)
			divide_mask(planner, (size_t)seat->rank, &ranks,
				    gputopo__without_reserve(planner, mask));
	}
}

void gputopo__keep_masks(const struct planner *planner, struct division *division)
{
	*division = (struct division){ .seats = division->seats };
	list_for_each(struct seat *, seat, &division->seats)
		seat->cpus = NULL;
	if (planner->job->masks.count)
		seat_in_listed_masks(planner, division, false);
}

void gputopo__divide_masks(const struct planner *planner, struct division *division)
{
	const struct job *job = planner->job;

	if (job->masks.count)
		seat_in_listed_masks(planner, division, true);
	if (job->masks.count || job->size == 1 || job->has_own_masks)
		return;

	/* Nothing says who else has the mask, except that their shares lie in it. */
	gputopo__divide_shares(planner, division);
	division->is_complete = false;
	list_for_each(const struct seat *, seat, &division->seats) {
		if (seat->rank == job->rank &&
		    !gputopo_set_includes(job->process->mask, seat->cpus)) {
			gputopo__keep_masks(planner, division);
			return;
		}
	}
}
