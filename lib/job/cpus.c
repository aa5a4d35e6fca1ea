/* SPDX-License-Identifier: Apache-2.0 */
/* Question 1: which CPUs does the job have? Those that its innermost launcher could use here. */
#include "job/job.h"

const struct gputopo_set *gputopo__within(struct arena *arena, const struct gputopo_set *cpus,
					  const struct gputopo_set *bound)
{
	return gputopo_set_overlap(cpus, bound) ? gputopo__set_and(arena, cpus, bound) : cpus;
}

/* Isolated CPUs are kept from all work but that which is put there on purpose. */
static const struct gputopo_set *without_isolated(const struct process *process,
						  const struct gputopo_set *cpus,
						  const struct gputopo_set *chosen)
{
	const struct gputopo_set *isolated = process->topology->isolated_cpus;

	if (!isolated)
		return cpus;
	if (chosen)
		isolated = gputopo__set_minus(process->arena, isolated, chosen);
	return gputopo__within(process->arena, cpus,
			       gputopo__set_minus(process->arena, cpus, isolated));
}

/* The cpuset, as far as it is known to be the job's. */
static void start_from_cpuset(struct process *process, const struct gputopo_set *cpuset)
{
	const struct gputopo_set *machine = process->topology->cpus;
	bool has_whole_step = process->kind == LAUNCHER_SLURM || process->request.rebinds;
	const struct slurm *slurm = &process->slurm;
	struct arena *arena = process->arena;

	/* Slurm may bind a job and give it no cpuset. A launcher below a task has only its mask. */
	if (slurm->masks.count) {
		const struct gputopo_set *listed =
			gputopo__list_at(&slurm->masks, (size_t)slurm->task);

		if (has_whole_step || !listed)
			listed = gputopo__set_union(arena, &slurm->masks);
		process->cpus = gputopo__within(arena, cpuset, listed);
		return;
	}

	/* A launcher's binding may lie on isolated CPUs without anybody having chosen them. */
	process->cpus = without_isolated(process, cpuset,
					 process->kind == LAUNCHER_MPI ? NULL : process->mask);

	/* Slurm may also say that the job has fewer CPUs than the machine, but not which. */
	if (slurm->cpu_count > 0 && slurm->cpu_count < gputopo_set_count(machine) &&
	    gputopo_set_includes(cpuset, machine)) {
		if (process->parent.cpus)
			process->cpus = gputopo__within(arena, cpuset, process->parent.cpus);
		else
			process->mask_is_chosen = true;
	}
}

static void start_from_launcher(struct process *process, const struct gputopo_set *cpuset)
{
	bool may_be_bound = process->kind != LAUNCHER_TORCHRUN;

	if (process->kind == LAUNCHER_NONE)
		may_be_bound = process->size != 1 && process->request.assignment == ASSIGN_NEAREST;
	if (process->parent.cpus)
		process->cpus = gputopo__within(process->arena, cpuset, process->parent.cpus);
	else if (may_be_bound)
		start_from_cpuset(process, cpuset);
	else
		process->cpus = process->mask;

	if (process->request.assignment == ASSIGN_NEAREST)
		process->mask_is_chosen = true;
	else if (process->kind == LAUNCHER_SLURM)
		process->mask_is_chosen |= process->slurm.masks_are_users;
	else if (!gputopo_set_includes(process->mask, process->cpus))
		process->mask_is_chosen |= gputopo__user_chose_binding(process);
}

/* Whether the mask of this process or of its launcher is still the one that the outer run made. */
static bool has_outer_runs_mask(const struct process *process)
{
	const struct record *outer = process->outer;

	if (!outer || !outer->cpus || !outer->mask || !outer->job_cpus)
		return false;
	if (process->has_outers_rank)
		return gputopo__set_equal(process->mask, outer->cpus);

	/* A new step has new CPUs. */
	if (process->kind == LAUNCHER_SLURM)
		return false;
	return gputopo__set_equal(process->parent.cpus ? process->parent.cpus : process->mask,
				  outer->cpus);
}

/* Whether somebody has narrowed the mask since an earlier run for this rank. */
static bool was_moved_since(const struct process *process)
{
	const struct record *earlier = process->earlier;
	const struct setting *settings = process->request.settings;

	if (!earlier || !earlier->cpus || !earlier->mask || has_outer_runs_mask(process))
		return false;
	if (settings[OPTION_CPUS].setter == SET_BY_CALLER)
		return false;
	if (process->request.rebinds && settings[OPTION_REBIND].setter == SET_BY_CALLER)
		return false;
	return !gputopo_set_includes(process->mask, earlier->mask);
}

static void find_own_cpus(struct process *process)
{
	const struct gputopo_topology *topology = process->topology;
	const struct gputopo_set *cpuset = topology->cpuset ? topology->cpuset : topology->cpus;
	const struct request *request = &process->request;
	const struct record *outer = process->outer;
	bool is_placed = has_outer_runs_mask(process);

	if (was_moved_since(process)) {
		process->cpus = process->mask;
		process->request.scope = SCOPE_GIVEN;
		return;
	}

	/* A mask that gputopo made is never taken for the user's choice. */
	if (is_placed && gputopo__set_equal(process->mask, outer->cpus))
		process->mask = gputopo__within(process->arena, cpuset, outer->mask);

	if (request->rebinds) {
		start_from_cpuset(process, cpuset);
	} else if (request->cpus) {
		process->mask = gputopo__set_and(process->arena, request->cpus, topology->cpus);
		process->cpus = process->mask;
		if (request->assignment == ASSIGN_NEAREST && process->size != 1) {
			process->cpus = gputopo__set_or(process->arena, cpuset, process->mask);
			process->mask_is_chosen = true;
		}
	} else {
		start_from_launcher(process, cpuset);
		if (!is_placed || process->kind == LAUNCHER_SLURM)
			return;
		process->cpus = gputopo__within(process->arena, cpuset, outer->job_cpus);
		process->may_be_below_outer = !process->has_outers_rank;
	}
}

/* A chosen mask counts only where it lies within the job's CPUs, and leaves others some of them. */
static void check_chosen_mask(struct process *process)
{
	if (process->request.all_see_the_same && process->mask_is_chosen &&
	    !process->slurm.masks.count)
		process->cpus = gputopo__within(process->arena, process->cpus, process->mask);
	if (!gputopo_set_overlap(process->mask, process->cpus))
		process->mask = process->cpus;
	if (gputopo_set_includes(process->mask, process->cpus) && !process->slurm.masks_are_users)
		process->mask_is_chosen = false;
	process->mask = gputopo__within(process->arena, process->mask, process->cpus);
}

static int check_sets(const struct process *process, struct gputopo_error *error)
{
	const struct gputopo_topology *topology = process->topology;
	const struct request *request = &process->request;

	if (request->cpus && topology->cpus && !gputopo_set_overlap(request->cpus, topology->cpus))
		return FAIL(error, -EINVAL, "none of CPUs %s is online; this machine has %s",
			    gputopo_set_text(request->cpus), gputopo_set_text(topology->cpus));
	if (topology->cpus && !topology->allowed_cpus && !request->cpus)
		return FAIL(error, -ENODATA,
			    "the allowed CPUs are unknown: load with GPUTOPO_LOAD_ALLOWED, or give "
			    "them");
	gputopo_set_for_each(id, request->nodes)
		if (topology->nodes.count && !gputopo__node_find(topology, id))
			return FAIL(error, -EINVAL, "there is no node %d", id);
	return 0;
}

int gputopo__find_cpus(struct process *process, struct gputopo_error *error)
{
	const struct gputopo_topology *topology = process->topology;
	const struct request *request = &process->request;
	int status = check_sets(process, error);

	if (status < 0)
		return status;
	if (gputopo__set_is_empty(topology->cpus)) {
		process->mask = request->cpus;
		process->cpus = request->cpus;
		return 0;
	}
	process->mask = gputopo__within(process->arena, topology->cpus, topology->allowed_cpus);
	if (process->is_self) {
		find_own_cpus(process);
	} else {
		if (request->cpus)
			process->mask =
				gputopo__set_and(process->arena, request->cpus, topology->cpus);
		process->cpus = process->mask;
		if (request->rebinds && topology->cpuset)
			process->cpus = without_isolated(process, topology->cpuset, process->mask);
	}
	if (process->request.scope == SCOPE_GIVEN)
		process->cpus = process->mask;
	check_chosen_mask(process);
	return 0;
}
