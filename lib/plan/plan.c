/* SPDX-License-Identifier: Apache-2.0 */
/* The pure planner: it checks the options against the machine, and takes the steps in order. */
#include "plan/plan.h"

#include "model/node.h"
#include "plan/assign.h"
#include "plan/deal.h"
#include "plan/isolation.h"
#include "plan/offers.h"
#include "plan/row.h"
#include "plan/variables.h"

#include <stdlib.h>

static int check_sets(struct job *job)
{
	const struct gputopo_topology *topology = job->topology;
	const struct request *request = &job->request;

	if (request->cpus && topology->cpus && !gputopo_set_overlap(request->cpus, topology->cpus))
		return FAIL(job->error, -EINVAL, "none of CPUs %s is online; this machine has %s",
			    gputopo_set_text(request->cpus), gputopo_set_text(topology->cpus));
	if (!request->nodes || topology->nodes.count == 0)
		return 0;
	gputopo_set_for_each(id, request->nodes)
		if (!gputopo__node_find(topology, id))
			return FAIL(job->error, -EINVAL, "there is no node %d", id);
	return 0;
}

static int find_allowed_cpus(struct job *job)
{
	const struct gputopo_topology *topology = job->topology;
	const struct request *request = &job->request;
	const struct gputopo_set *cpus = request->cpus ? request->cpus : topology->allowed_cpus;

	if (request->rebind && request->cpus && topology->cpuset)
		PLAN_NOTE(job, "rebound",
			  "--rebind starts from the job's CPUs, so the given CPUs %s are not used",
			  gputopo_set_text(request->cpus));

	/* A process that plans for itself knows more of its job, and rebinds later. */
	if (request->rebind && topology->cpuset && !job->is_self)
		cpus = without_isolated(job, topology->cpuset, cpus);
	if (!cpus && topology->cpus)
		return FAIL(job->error, -ENODATA,
			    "the allowed CPUs are unknown: load with GPUTOPO_LOAD_ALLOWED, or give "
			    "them");
	if (topology->cpus)
		cpus = gputopo__set_and(job->arena, cpus, topology->cpus);
	job->cpus = gputopo__set_is_empty(cpus) ? NULL : cpus;
	return 0;
}

int gputopo__job_begin(struct job *job, const struct gputopo_topology *topology,
		       const struct gputopo_plan_options *options, struct gputopo_error *error)
{
	*job = (struct job){ .topology = topology, .error = error };
	job->plan = calloc(1, sizeof(*job->plan));
	if (!job->plan)
		return FAIL_NO_MEMORY(error);
	job->arena = &job->plan->arena;
	job->request = gputopo__request_of(job->arena, options, NULL);
	return 0;
}

int gputopo__job_check(struct job *job)
{
	const struct request *request = &job->request;

	job->ranks = request->ranks;
	job->only_rank = request->rank;
	job->nodes = request->nodes ? request->nodes : job->topology->allowed_nodes;

	int status = find_allowed_cpus(job);
	if (status < 0)
		return status;
	status = check_sets(job);
	if (status < 0)
		return status;
	return gputopo__gather_offers(job);
}

static void plan_rows(struct job *job)
{
	struct row *row;

	job->plan->view = job->view;
	gputopo__explain_numbers(job);
	gputopo__deal(job);
	list_for_each(row, &job->plan->rows)
		gputopo__complete_row(job, row);
	if (job->arena->failed)
		return;
	list_for_each(row, &job->plan->rows)
		gputopo__add_variables(job, row);
}

int gputopo__job_finish(struct job *job, int status, struct gputopo_plan **plan)
{
	if (status == 0 && !job->arena->failed)
		plan_rows(job);
	if (job->plan && job->arena->failed)
		status = FAIL_NO_MEMORY(job->error);
	if (status < 0)
		gputopo_plan_free(job->plan);
	else
		*plan = job->plan;
	return status;
}

/* Without a launcher's word, a job has all its ranks in view. */
static int settle_whole_job(struct job *job)
{
	int status = gputopo__settle_ranks(job);

	job->view = job->ranks == 1 ? GPUTOPO_VIEW_ALONE : GPUTOPO_VIEW_WHOLE;
	return status;
}

int gputopo_plan_new(const struct gputopo_topology *topology,
		     const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		     struct gputopo_error *error)
{
	struct job job;
	int status = gputopo__job_begin(&job, topology, options, error);

	if (status == 0)
		status = gputopo__job_check(&job);
	if (status == 0)
		status = settle_whole_job(&job);
	return gputopo__job_finish(&job, status, plan);
}

int gputopo__plan_near(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
		       struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct gputopo_plan_options options = { 0 };
	struct job job;

	options.settings[OPTION_RANKS].number = 1;
	options.settings[OPTION_CPUS].text = gputopo_set_text(cpus);

	int status = gputopo__job_begin(&job, gpu->topology, &options, error);
	if (status == 0)
		status = gputopo__job_check(&job);
	if (status == 0) {
		job.offers = (struct list){ 0 };
		gputopo__offer_gpu(&job, &job.offers, gpu);
		status = settle_whole_job(&job);
	}
	return gputopo__job_finish(&job, status, plan);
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

const struct gputopo_set *gputopo_plan_reach(const struct gputopo_plan *plan)
{
	return plan->reach;
}

const char *gputopo_view_name(enum gputopo_view view)
{
	static const char *const names[] = { "whole", "part", "alone", "unclear" };

	return (size_t)view < ARRAY_SIZE(names) ? names[view] : NULL;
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

size_t gputopo_plan_note_count(const struct gputopo_plan *plan)
{
	return plan->notes.count;
}

const struct gputopo_warning *gputopo_plan_note_at(const struct gputopo_plan *plan, size_t index)
{
	return gputopo__list_at(&plan->notes, index);
}
