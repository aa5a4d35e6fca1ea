/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/rebind.h"

#include "base/text.h"
#include "model/ancestor.h"
#include "plan/isolation.h"

#include <string.h>

/* How the names of the processes start that start ranks on a machine. */
static const char *const mpi_processes[] = { "mpirun",	"mpiexec", "orted",	      "orterun",
					     "prterun", "prted",   "hydra_pmi_proxy", NULL };
static const char *const torchrun_processes[] = { "pt_elastic", "torchrun", NULL };
static const char *const deepspeed_processes[] = { "python", NULL };

static const struct gputopo_set *mask_of_nearest(const struct job *job, const char *const *names)
{
	const struct ancestor *ancestor;

	list_for_each(ancestor, &job->topology->ancestors)
		for (const char *const *name = names; *name; name++)
			if (gputopo__after(ancestor->name, *name))
				return ancestor->cpus;
	return NULL;
}

const struct gputopo_set *gputopo__python_launchers_mask(const struct job *job)
{
	if (gputopo__launcher_is_deepspeed(&job->launcher))
		return mask_of_nearest(job, deepspeed_processes);
	return mask_of_nearest(job, torchrun_processes);
}

/* The mask of the batch script or the task that Slurm started, if that is an ancestor. */
static const struct gputopo_set *mask_from_slurm(const struct job *job)
{
	const struct gputopo_set *below = NULL;
	const struct ancestor *ancestor;

	list_for_each(ancestor, &job->topology->ancestors) {
		if (strcmp(ancestor->name, SLURM_STEP_PROCESS) == 0)
			return below;
		below = ancestor->cpus;
	}
	return NULL;
}

static const struct gputopo_set *within(struct job *job, const struct gputopo_set *cpus,
					const struct gputopo_set *bound)
{
	if (!gputopo_set_overlap(cpus, bound))
		return cpus;
	return gputopo__set_and(job->arena, cpus, bound);
}

static const struct gputopo_set *cpuset_of(const struct job *job)
{
	return job->topology->cpuset ? job->topology->cpuset : job->topology->cpus;
}

/* What Slurm has allotted, where a mask tells. Slurm may bind a job and give it no cpuset. */
static const struct gputopo_set *allotted_cpus(struct job *job)
{
	const struct slurm *slurm = &job->slurm;

	if (slurm->masks.count)
		return gputopo__set_union(job->arena, &slurm->masks);
	if (!slurm->is_in_job)
		return NULL;

	const struct gputopo_set *script = mask_from_slurm(job);
	return script ? script : mask_of_nearest(job, mpi_processes);
}

/* Whether Slurm says that the job has fewer CPUs than the machine, and nothing says which. */
static bool may_leave_allotment(struct job *job)
{
	const struct gputopo_set *cpuset = cpuset_of(job);

	if (job->slurm.cpu_count <= 0 || allotted_cpus(job))
		return false;
	if (!gputopo_set_includes(cpuset, job->topology->cpus))
		return false;
	return job->slurm.cpu_count < gputopo_set_count(cpuset);
}

static bool was_bound_blindly(const struct job *job)
{
	if (job->request.cpus || job->request.assignment == GPUTOPO_ASSIGN_NEAREST)
		return false;
	return gputopo__launcher_bound_blindly(&job->launcher, job->request.environment);
}

static const struct gputopo_set *find_job_cpus(struct job *job)
{
	const struct gputopo_set *cpus = cpuset_of(job);
	bool is_asked_anew = job->request.settings[OPTION_REBIND].origin == ORIGIN_CALLER;

	if (job->earlier && job->earlier->job_cpus && !is_asked_anew)
		return within(job, cpus, job->earlier->job_cpus);

	const struct gputopo_set *chosen = allotted_cpus(job);
	cpus = within(job, cpus, chosen);

	/* Unless the user asks for more, a job has what its mpirun was left. */
	const struct gputopo_set *launchers = mask_of_nearest(job, mpi_processes);
	bool rank_is_inside = gputopo_set_includes(launchers, job->mask) || was_bound_blindly(job);
	if (launchers && job->launcher.name && rank_is_inside && !job->request.rebind) {
		cpus = within(job, cpus, launchers);
		chosen = launchers;
	}

	/* A blind binding may lie on isolated CPUs without anybody having chosen them. */
	if (!chosen && !was_bound_blindly(job))
		chosen = job->mask;
	return without_isolated(job, cpus, chosen);
}

/* Why the mask is replaced though nobody asked for that, or NULL. */
static const char *reason_to_rebind(struct job *job)
{
	if (was_bound_blindly(job))
		return "Open MPI's default binding ignores GPUs, so it is replaced";
	if (job->request.cpus || !job->slurm.is_in_job)
		return NULL;

	const struct gputopo_set *allotted = mask_of_nearest(job, mpi_processes);
	if (allotted && !gputopo_set_includes(allotted, job->mask) &&
	    !gputopo_set_includes(job->job_cpus, job->mask))
		return "the launcher has bound this rank outside its Slurm job, so that is "
		       "replaced";
	return NULL;
}

/*
 * Under --gpu-bind=single, Slurm has chosen each task's GPU to fit its mask. A plugin rebinds only
 * by default, and could not do better, since it would have to guess which tasks share a GPU.
 */
static bool gpu_was_chosen_by_mask(const struct job *job)
{
	const struct slurm *slurm = &job->slurm;

	if (!job->request.job_gpus || slurm->binding != BINDING_SINGLE || slurm->masks.count < 2)
		return false;
	return !gputopo_set_overlap(slurm->masks.items[0], slurm->masks.items[1]);
}

static void rebind_if_wanted(struct job *job)
{
	const char *reason = reason_to_rebind(job);

	if (!job->request.rebind && !reason)
		return;
	if (gpu_was_chosen_by_mask(job))
		return;
	if (may_leave_allotment(job)) {
		PLAN_NOTE(job, "mask-kept",
			  "which CPUs the Slurm job has is unknown, so the rank is not rebound");
		return;
	}
	if (!job->request.rebind && !gputopo__set_equal(job->job_cpus, job->cpus))
		PLAN_NOTE(job, "rebound", "%s", reason);
	job->cpus = job->job_cpus;
}

/* Whether somebody has changed the mask since the earlier run, and this run is to respect that. */
static bool was_moved_since(const struct job *job)
{
	const struct record *earlier = job->earlier;
	const struct gputopo_set *now = job->topology->allowed_cpus;
	const struct setting *settings = job->request.settings;

	if (!earlier || !earlier->cpus || !earlier->mask || !now)
		return false;
	if (settings[OPTION_CPUS].origin == ORIGIN_CALLER)
		return false;
	if (job->request.rebind && settings[OPTION_REBIND].origin == ORIGIN_CALLER)
		return false;
	return !gputopo__set_equal(now, earlier->cpus) && !gputopo_set_includes(now, earlier->mask);
}

void gputopo__choose_start(struct job *job)
{
	const struct gputopo_set *cpuset = cpuset_of(job);

	job->mask = job->cpus;
	if (!job->cpus || !cpuset)
		return;
	if (job->earlier && job->earlier->mask && !job->request.cpus)
		job->mask = within(job, cpuset, job->earlier->mask);
	job->job_cpus = find_job_cpus(job);
	if (was_moved_since(job)) {
		job->cpus = job->topology->allowed_cpus;
		job->mask_kind = MASK_OWN;
		job->mask_sharers = 1;
		return;
	}
	job->cpus = job->mask;
	rebind_if_wanted(job);
}
