/* SPDX-License-Identifier: Apache-2.0 */
/* The planner's steps in their order, and what a finished plan offers. */
#include "plan/plan.h"

static void divide(const struct planner *planner, struct division *division)
{
	const struct request *request = planner->request;
	const struct job *job = planner->job;
	bool has_nothing_to_go_by = !job->cpus || (job->gpus.count == 0 && !request->no_gpu);

	if (has_nothing_to_go_by || division->seats.count == 0 || request->scope == SCOPE_GIVEN)
		return;
	if (request->is_unasked) {
		gputopo__divide_unasked(planner, division);
	} else if (!job->stays_in_mask) {
		gputopo__divide_shares(planner, division);
	} else {
		gputopo__divide_masks(planner, division);
		if (job->gpus_follow_masks && job->masks.count)
			gputopo__match_gpus(planner, division);
	}
}

void gputopo__plan_job(const struct planner *planner, struct list seats)
{
	const struct job *job = planner->job;
	struct division division = { .seats = seats, .leaves_all = job->process->confusion };
	struct gputopo_plan *plan = planner->plan;

	plan->view = job->view;
	plan->has_earlier_rank = job->process->kind != LAUNCHER_NONE && job->rank > 0;
	gputopo__explain_job(planner);
	if (!division.leaves_all)
		divide(planner, &division);
	if (job->seats.count == 0 &&
	    (job->gpus_follow_masks || planner->request->assignment == ASSIGN_SPREAD))
		division.chose_gpus = true;
	if (!plan->arena.failed)
		gputopo__add_rows(planner, &division);
	if (!plan->arena.failed && !division.leaves_all)
		gputopo__add_variables(planner, &division);
	gputopo__add_all(&plan->arena, &plan->warnings, &plan->common_warnings);

	/* A job that has not asked to be placed is not told what could be better. */
	if (planner->request->is_unasked) {
		gputopo__add_all(&plan->arena, &plan->notes, &plan->warnings);
		plan->warnings.count = 0;
	}
}

void gputopo_plan_free(struct gputopo_plan *plan)
{
	if (!plan)
		return;
	gputopo__arena_free(&plan->arena);
	free(plan);
}

enum gputopo_view gputopo_plan_view(const struct gputopo_plan *plan)
{
	return plan->view;
}

size_t gputopo_plan_rank_count(const struct gputopo_plan *plan)
{
	return plan->rows.count;
}

const struct gputopo_rank *gputopo_plan_rank_at(const struct gputopo_plan *plan, size_t index)
{
	return gputopo__list_at(&plan->rows, index);
}

size_t gputopo_plan_warning_count(const struct gputopo_plan *plan)
{
	return plan->warnings.count;
}

const struct gputopo_warning *gputopo_plan_warning_at(const struct gputopo_plan *plan, size_t index)
{
	return gputopo__list_at(&plan->warnings, index);
}

/* These concern the machine, which is the same for all of its ranks. */
static const char common_codes[] = "bad-default bad-file hints-mismatch mem-policy-refused "
				   "numa-doubtful numa-unknown other-vendor topology-inconsistent";

bool gputopo__repeats(const struct gputopo_plan *plan, const struct gputopo_warning *warning)
{
	if (!plan->has_earlier_rank)
		return false;
	list_for_each(const struct gputopo_warning *, common, &plan->common_warnings)
		if (strcmp(common->message, warning->message) == 0)
			return true;
	return gputopo__place_of_word(common_codes, warning->code) >= 0;
}

size_t gputopo_plan_note_count(const struct gputopo_plan *plan)
{
	return plan->notes.count;
}

const struct gputopo_warning *gputopo_plan_note_at(const struct gputopo_plan *plan, size_t index)
{
	return gputopo__list_at(&plan->notes, index);
}
