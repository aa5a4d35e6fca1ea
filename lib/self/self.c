/* SPDX-License-Identifier: Apache-2.0 */
/* Planning for this process: what its launcher says, and how much of the job it can see. */
#include "plan/assign.h"
#include "plan/mask.h"
#include "plan/plan.h"
#include "plan/rebind.h"
#include "plan/view.h"

#include <string.h>

/* A process that has been given other GPUs since was not placed for them. */
static bool has_same_gpus(struct job *job, const struct record *earlier)
{
	const struct list no_changes = { 0 };
	const char *shown = gputopo__device_choice(job->arena, job->topology,
						   job->request.environment, &no_changes);

	if (!shown || !earlier->shown)
		return shown == earlier->shown;
	return strcmp(shown, earlier->shown) == 0;
}

static void adopt_outer_run(struct job *job, const struct gputopo_plan_options *options)
{
	job->request = gputopo__own_request(job->arena, options, &job->earlier);
	job->outer = gputopo__read_record(job->arena, job->request.environment);
	if (!job->earlier || has_same_gpus(job, job->earlier))
		return;
	job->earlier = NULL;
	job->request = gputopo__request_of(job->arena, options, NULL);
}

static void note_mps(struct job *job)
{
	if (job->topology->vendor->id != GPUTOPO_VENDOR_NVIDIA)
		return;
	if (gputopo__variable(job->request.environment, "CUDA_MPS_PIPE_DIRECTORY"))
		PLAN_NOTE(
			job, "mps",
			"under MPS, ordinals count among the daemon's GPUs, which may not be "
			"these; list UUIDs in CUDA_VISIBLE_DEVICES for the daemon and its clients");
}

static int look_around(struct job *job, const struct gputopo_plan_options *options)
{
	const struct request *request = &job->request;

	job->is_self = true;
	adopt_outer_run(job, options);

	int status = gputopo__job_check(job);
	if (status < 0)
		return status;
	status = gputopo__find_rank(request->environment, request->rank, request->ranks,
				    &job->launcher, job->error);
	if (status < 0)
		return status;
	job->only_rank = job->launcher.rank;
	job->ranks = job->launcher.size;
	status = gputopo__settle_ranks(job);
	if (status < 0 || job->arena->failed)
		return status;

	job->slurm = gputopo__slurm_read(job->arena, request->environment);
	gputopo__choose_start(job);
	gputopo__find_view(job);
	gputopo__judge_mask(job);
	note_mps(job);
	return 0;
}

int gputopo_plan_self(const struct gputopo_topology *topology,
		      const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		      struct gputopo_error *error)
{
	struct job job;
	int status = gputopo__job_begin(&job, topology, options, error);

	if (status == 0)
		status = look_around(&job, options);
	return gputopo__job_finish(&job, status, plan);
}
