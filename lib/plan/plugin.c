/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The Slurm plugin moves as little as it can. No job asked for it, and a wrapper may still choose
 * the GPU after it.
 */
#include "plan/plan.h"

static bool is_left_alone(const struct job *job)
{
	const struct slurm *slurm = &job->process->slurm;

	return job->masks.count == 0 || slurm->binding_is_off || slurm->masks_are_users;
}

static bool leaves_one_far(const struct planner *planner, const struct division *division)
{
	for (size_t i = 0; division->parts && i < division->seats.count; i++) {
		const struct seat *seat = division->seats.items[i];

		if (gputopo__furthest(planner->topology, division->parts[i], &seat->devices) >=
		    FAR_AWAY)
			return true;
	}
	return false;
}

static struct division leave_in_masks(const struct planner *planner, struct list seats)
{
	struct division division = gputopo__keep_masks(planner, seats);

	division.leaves_memory = true;
	return division;
}

/* Tasks that see only their own GPUs are placed as by `run`, unless that is of doubtful use. */
static struct division divide_with_own_gpus(const struct planner *planner, struct list seats)
{
	struct division division;

	if (planner->job->stays_in_mask)
		return gputopo__divide_masks(planner, seats);
	division = gputopo__divide_shares(planner, seats);
	if (planner->job->has_own_masks && leaves_one_far(planner, &division))
		return leave_in_masks(planner, seats);
	return division;
}

static bool each_mask_lies_in_one_node(const struct planner *planner)
{
	const struct gputopo_set *mask;

	list_for_each(mask, &planner->job->masks)
		if (gputopo__nodes_of(planner->arena, planner->topology, mask).count > 1)
			return false;
	return true;
}

/* Such tasks never leave their masks. If they are as many as the GPUs, the GPUs come to them. */
static struct division divide_with_same_gpus(const struct planner *planner, struct list seats)
{
	const struct job *job = planner->job;
	bool are_masks_narrow = each_mask_lies_in_one_node(planner);
	bool has_one_gpu_each = (size_t)job->size == job->gpus.count && !planner->request->gpus &&
				!planner->request->gpus_per_rank;
	struct division division;

	if (are_masks_narrow)
		division = gputopo__divide_masks(planner, seats);
	else
		division = gputopo__keep_masks(planner, seats);
	if (job->gpus_follow_masks || (are_masks_narrow && has_one_gpu_each))
		gputopo__match_gpus(planner, &division);
	division.leaves_memory = !has_value(&planner->request->settings[OPTION_MEM]);
	return division;
}

struct division gputopo__divide_unasked(const struct planner *planner, struct list seats)
{
	if (is_left_alone(planner->job))
		return (struct division){ .seats = seats,
					  .leaves_memory = true,
					  .leaves_variables = true };
	if (planner->job->seats.count)
		return divide_with_own_gpus(planner, seats);
	return divide_with_same_gpus(planner, seats);
}
