/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The Slurm plugin moves as little as it can. No job asked for it, and a wrapper may still choose
 * the GPU after it.
 */
#include "plan/plan.h"

/* Tasks that see only their own GPUs are placed as by `run`, unless that is of doubtful use. */
static void divide_with_own_gpus(const struct planner *planner, struct division *division)
{
	gputopo__divide_shares(planner, division);
	if (!planner->job->has_own_masks)
		return;
	list_for_each(const struct seat *, seat, &division->seats) {
		if (gputopo__furthest(planner->topology, seat->cpus, &seat->devices) >= FAR_AWAY) {
			gputopo__keep_masks(planner, division);
			division->leaves_memory = true;
			return;
		}
	}
}

/* Such tasks never leave their masks. If they are as many as the GPUs, the GPUs come to them. */
static void divide_with_same_gpus(const struct planner *planner, struct division *division)
{
	const struct request *request = planner->request;
	const struct job *job = planner->job;
	bool has_one_gpu_each =
		(size_t)job->size == job->gpus.count && !request->gpus && !request->gpus_per_rank;
	bool are_masks_narrow = true;

	list_for_each(const struct gputopo_set *, mask, &job->masks)
		are_masks_narrow &=
			gputopo__nodes_of(planner->arena, planner->topology, mask).count <= 1;
	if (are_masks_narrow)
		gputopo__divide_masks(planner, division);
	else
		gputopo__keep_masks(planner, division);
	if (job->gpus_follow_masks || (are_masks_narrow && has_one_gpu_each))
		gputopo__match_gpus(planner, division);
	division->leaves_memory = request->keeps_policy;
}

void gputopo__divide_unasked(const struct planner *planner, struct division *division)
{
	const struct job *job = planner->job;
	const struct slurm *slurm = &job->process->slurm;

	if (job->masks.count == 0 || slurm->binding_is_off || slurm->masks_are_users)
		division->leaves_all = true;
	else if (job->seats.count == 0)
		divide_with_same_gpus(planner, division);
	else if (job->stays_in_mask)
		gputopo__divide_masks(planner, division);
	else
		divide_with_own_gpus(planner, division);
}
