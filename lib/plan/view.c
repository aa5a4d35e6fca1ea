/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/view.h"

#include "job/launcher.h"
#include "plan/peers.h"

static int compare_minors(const void *a, const void *b)
{
	return gputopo_gpu_minor(a) - gputopo_gpu_minor(b);
}

/* Slurm numbers GPUs by their device files, which need not be in the order of the bus. */
static void list_every_gpu(struct job *job)
{
	const struct gputopo_gpu *gpu;
	bool has_minors = true;

	for_each_gpu(gpu, job->topology) {
		if (!gputopo__is_driven(gpu))
			continue;
		gputopo__list_add(job->arena, &job->gpus, gpu);
		if (gputopo_gpu_minor(gpu) < 0)
			has_minors = false;
	}
	if (has_minors)
		gputopo__list_sort(&job->gpus, compare_minors);
}

static void find_jobs_gpus(struct job *job)
{
	struct slurm *slurm = &job->slurm;

	if (job->gpus.count) {
		if (slurm->gpu_count < (int)job->gpus.count)
			slurm->gpu_count = (int)job->gpus.count;
		return;
	}
	if (slurm->gpu_count > 0 &&
	    (size_t)slurm->gpu_count >= gputopo__count_devices(job->topology))
		list_every_gpu(job);
}

/* Whether Slurm gave the task around this process only some of the step's GPUs. */
static bool task_has_part(const struct job *job)
{
	int seen = (int)job->devices.count;

	if (job->slurm.binding == BINDING_NONE && !job->request.job_gpus)
		return false;
	return seen > 0 && seen < job->slurm.gpu_count;
}

/* Other launchers' variables may repeat Slurm's numbers, as Cray's and containers' do. */
static bool is_slurm_task(const struct job *job)
{
	const struct environment *environment = job->request.environment;

	if (job->only_rank != job->slurm.task || job->ranks != job->slurm.tasks)
		return false;
	if (gputopo__variable(environment, "TORCHELASTIC_RUN_ID"))
		return false;
	return !gputopo__slurm_may_be_worker(environment);
}

/* Whether this rank sees what Slurm gave, with nobody having chosen among that for it. */
static bool sees_what_slurm_gave(const struct job *job)
{
	const struct slurm *slurm = &job->slurm;
	int seen = (int)job->devices.count;

	if (job->request.job_gpus && job->offers.count == job->gpus.count)
		return true;
	if (job->offers.count != job->devices.count)
		return false;
	if (slurm->binding == BINDING_PER_TASK && seen == slurm->binding_number)
		return true;
	return seen == slurm->gpu_count;
}

static bool sees_one_ranks_worth(const struct job *job)
{
	size_t seen = job->offers.count;
	size_t each = job->request.gpus_per_rank ? (size_t)job->request.gpus_per_rank : 1;

	return seen > 0 && seen <= each && gputopo__count_devices(job->topology) > seen;
}

static enum gputopo_view view_of(const struct job *job)
{
	if (job->ranks == UNKNOWN)
		return GPUTOPO_VIEW_UNCLEAR;
	if (job->ranks == 1)
		return GPUTOPO_VIEW_ALONE;
	if (job->request.sees_whole_job || job->offers.count == 0)
		return GPUTOPO_VIEW_WHOLE;
	if (task_has_part(job) && is_slurm_task(job))
		return GPUTOPO_VIEW_PART;
	if (sees_one_ranks_worth(job) && !sees_what_slurm_gave(job))
		return GPUTOPO_VIEW_UNCLEAR;
	return GPUTOPO_VIEW_WHOLE;
}

/* MPICH starts its ranks inside one task, and that task gets the GPUs meant for one rank. */
static void check_step_of_one_task(struct job *job)
{
	size_t seen = job->devices.count;

	if (job->slurm.tasks != 1 || !task_has_part(job) || !sees_what_slurm_gave(job))
		return;
	if (job->ranks > (int)seen)
		PLAN_WARN(job, "gpus-idle",
			  "all %d ranks run inside one Slurm task, which has %zu of the job's %d "
			  "GPUs; ask for them with --gpus-per-node, not --gpus-per-task",
			  job->ranks, seen, job->slurm.gpu_count);
}

/*
 * A script may have given each rank its own few GPUs. That looks like a whole view of those few,
 * except that the numbers would then use the machine exactly, and now do not come out even.
 */
static void check_for_own_gpus(struct job *job)
{
	size_t ranks = (size_t)job->ranks;
	size_t seen = job->devices.count;

	if (job->view != GPUTOPO_VIEW_WHOLE || job->request.sees_whole_job)
		return;
	if (job->request.gpus_per_rank || job->request.gpus || job->request.no_gpu)
		return;
	if (job->request.rank_gpus || job->request.job_gpus)
		return;
	if (sees_what_slurm_gave(job) || job->has_other_tasks)
		return;

	/* torchrun and DeepSpeed leave their own GPUs to the ranks, as they do their mask. */
	if (gputopo__launcher_seldom_binds(&job->launcher))
		return;
	if (seen != ranks && seen * ranks == gputopo__count_devices(job->topology))
		PLAN_WARN(job, "gpus-idle",
			  "this rank sees %zu of the machine's GPUs, and is placed as if all %zu "
			  "ranks saw the same ones; give --gpus-per-rank %zu --scope gpu if each "
			  "has its own, or --view whole if not",
			  seen, ranks, seen);
}

void gputopo__find_view(struct job *job)
{
	find_jobs_gpus(job);
	job->view = view_of(job);
	job->has_other_tasks = task_has_part(job) && job->slurm.tasks > 1;
	if (job->view == GPUTOPO_VIEW_PART)
		gputopo__find_peers(job);
	check_step_of_one_task(job);
	check_for_own_gpus(job);
}
