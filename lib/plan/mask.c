/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/mask.h"

#include "plan/deal.h"
#include "plan/isolation.h"
#include "plan/rebind.h"

/* This rank's row in a job that differs from the real one. Nothing is warned of. */
static const struct row *try_row(struct job trial)
{
	struct gputopo_plan unheard = { 0 };

	trial.plan = &unheard;
	gputopo__deal(&trial);
	return gputopo__list_at(&unheard.rows, 0);
}

static bool would_get_its_mask(const struct job *job, enum gputopo_scope scope)
{
	struct job trial = *job;

	trial.cpus = job->job_cpus;
	trial.request.scope = scope;

	/* The mask was made by another program, which knew none of these. */
	trial.request.no_smt = false;
	trial.request.reserve = 0;
	trial.request.fill = false;
	trial.request.least_cores = 0;

	const struct row *row = try_row(trial);
	return row && row->public.cpus && gputopo__set_equal(row->public.cpus, job->cpus);
}

static bool is_its_share_already(const struct job *job)
{
	return would_get_its_mask(job, GPUTOPO_SCOPE_GPU) ||
	       would_get_its_mask(job, GPUTOPO_SCOPE_EXCLUSIVE);
}

/* Whether Slurm lists this mask as the task's, and as no other's. */
static bool slurm_says_it_is_own(const struct job *job)
{
	const struct slurm *slurm = &job->slurm;
	const struct gputopo_set *own = gputopo__slurm_mask(slurm, slurm->task);

	if (!own || slurm->tasks != job->ranks || slurm->task != job->only_rank)
		return false;
	for (int task = 0; task < slurm->tasks; task++)
		if (task != slurm->task &&
		    gputopo_set_overlap(own, gputopo__slurm_mask(slurm, task)))
			return false;
	return gputopo_set_includes(own, job->cpus);
}

/* How many ranks must have each CPU, if all have masks of this size within the job's CPUs. */
static int least_sharers(const struct job *job)
{
	int64_t wanted = (int64_t)job->ranks * gputopo_set_count(job->cpus);
	int64_t cpus = gputopo_set_count(job->job_cpus);

	if (job->ranks == UNKNOWN || cpus <= 0)
		return 1;

	int64_t sharers = (wanted + cpus - 1) / cpus;
	return sharers < job->ranks ? (int)sharers : job->ranks;
}

static bool covers_node(struct job *job, const struct gputopo_gpu *gpu)
{
	if (!gputopo_set_overlap(job->cpus, gpu->cpus))
		return false;
	if (gputopo_set_includes(job->cpus, without_isolated(job, gpu->cpus, NULL)))
		return true;

	/* A job's small part of a node may be one rank's own. */
	const struct gputopo_set *part = gputopo__set_and(job->arena, gpu->cpus, job->job_cpus);
	return gputopo_set_includes(job->cpus, part) && least_sharers(job) > 1;
}

static bool covers_own_nodes(struct job *job)
{
	struct job trial = *job;
	const struct offer *offer;

	trial.mask_kind = MASK_OWN;

	const struct row *row = try_row(trial);
	if (!row || row->offers.count == 0)
		return false;
	list_for_each(offer, &row->offers)
		if (!covers_node(job, offer->device->gpu))
			return false;
	return true;
}

static bool reaches_every_offer(const struct job *job)
{
	const struct offer *offer;

	list_for_each(offer, &job->offers)
		if (!gputopo_set_overlap(offer->device->gpu->cpus, job->cpus))
			return false;
	return true;
}

/* torchrun binds only when it is told to. Otherwise all ranks have inherited its own mask. */
static enum mask_kind kind_under_torchrun(struct job *job)
{
	const struct gputopo_set *launchers = gputopo__python_launchers_mask(job);

	if (covers_own_nodes(job))
		return reaches_every_offer(job) ? MASK_OF_JOB : MASK_OF_NODE;
	if (launchers && !gputopo__set_equal(launchers, job->cpus))
		return MASK_OWN;
	return is_its_share_already(job) ? MASK_OWN : MASK_OF_JOB;
}

/* A lone process keeps a mask that it was given for its GPU, and does not cut a share out of it. */
static enum mask_kind kind_when_alone(struct job *job)
{
	struct gputopo_launcher real = { .size = 1 };

	if (job->request.scope != GPUTOPO_SCOPE_GPU || covers_own_nodes(job))
		return MASK_OF_JOB;
	gputopo__detect_launcher(job->request.environment, &real, NULL);

	bool was_bound_as_rank = real.size != 1 && !gputopo__launcher_seldom_binds(&real);
	if (was_bound_as_rank || would_get_its_mask(job, GPUTOPO_SCOPE_GPU))
		return MASK_OWN;

	/* An outer run has placed this process as one of several ranks. */
	const struct record *outer = job->earlier ? NULL : job->outer;
	if (real.size != 1 && outer && outer->cpus && gputopo_set_includes(outer->cpus, job->cpus))
		return MASK_OWN;
	return MASK_OF_JOB;
}

static enum mask_kind kind_of_mask(struct job *job)
{
	if (!job->cpus || !job->job_cpus || gputopo_set_includes(job->cpus, job->job_cpus))
		return MASK_OF_JOB;
	if (job->request.sees_whole_job)
		return MASK_OF_JOB;
	if (job->view == GPUTOPO_VIEW_ALONE)
		return kind_when_alone(job);
	if (slurm_says_it_is_own(job))
		return MASK_OWN;
	if (gputopo__launcher_seldom_binds(&job->launcher) && job->view != GPUTOPO_VIEW_PART)
		return kind_under_torchrun(job);
	if (covers_own_nodes(job))
		return MASK_OF_NODE;
	return least_sharers(job) > 1 ? MASK_SHARED : MASK_OWN;
}

void gputopo__judge_mask(struct job *job)
{
	if (keeps_mask(job))
		return;
	job->mask_kind = kind_of_mask(job);
	if (job->mask_kind == MASK_OWN)
		job->mask_sharers = 1;
	if (job->mask_kind == MASK_SHARED)
		job->mask_sharers = least_sharers(job);
}
