/* SPDX-License-Identifier: Apache-2.0 */
/* From what a process sees to its job: who has a share, what was asked, and who may move. */
#include "job/job.h"

static bool is_whole_nodes(const struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	for_each_node(node, topology)
		if (gputopo_set_overlap(cpus, node->cpus) &&
		    !gputopo_set_includes(cpus, node->cpus))
			return false;
	return true;
}

static bool lies_in_one_node(const struct gputopo_topology *topology,
			     const struct gputopo_set *cpus)
{
	for_each_node(node, topology)
		if (gputopo_set_includes(node->cpus, cpus))
			return true;
	return false;
}

/* Whether this job's launcher is a Slurm task that has CPUs and GPUs of its own. */
static bool is_below_own_task(const struct process *process)
{
	const struct slurm *slurm = &process->slurm;

	if (process->kind == LAUNCHER_SLURM || slurm->task < 0 || process->request.rebinds)
		return false;
	return slurm->masks_are_disjoint || (slurm->tasks == 1 && slurm->gpus_per_task);
}

/* A container that lacks some GPUs, and a mask, are sized for one job up to this much. */
#define CONTAINER_QUARTERS 3
#define MASK_QUARTERS 2

/* Whether CPUs lie on at most so many quarters of the cores. No other core need be known. */
static bool are_few(const struct process *process, const struct gputopo_set *cpus, int quarters)
{
	const char *given = gputopo__variable(process->request.environment, "GPUTOPO_CPUSET");
	const struct gputopo_topology *topology = process->topology;
	int64_t count = 0;

	/* gputopo-runc gives a container its GPUs' whole nodes, and those have other GPUs too. */
	if (!cpus || (given && strcmp(given, gputopo_set_text(cpus)) == 0))
		return false;
	gputopo_set_for_each(cpu, cpus) {
		const struct gputopo_group *core =
			gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);

		if (gputopo__leads_core(topology, cpus, cpu))
			count += core ? gputopo_set_count(core->cpus) : 1;
	}
	return 4 * count <= quarters * (int64_t)gputopo_set_count(topology->cpus);
}

/* The outer run's GPUs if this job runs below it, on those alone. All its ranks answer alike. */
static struct list gpus_of_run_above(const struct job *job)
{
	const struct process *process = job->process;
	struct list used = job->gpus;

	if (!process->may_be_below_outer)
		return (struct list){ 0 };

	struct list outers = gputopo__read_devices(process, process->outer->gpus);
	size_t taken = (size_t)job->size * process->request.width;
	if (job->size > 1 && job->seats.count == 0)
		used.count = MIN(used.count, taken);
	return gputopo__has_all(&outers, &used) ? outers : (struct list){ 0 };
}

/* The GPUs for which CPUs were sized. A run that made this mask has noted them. */
static struct list driven_gpus(const struct job *job)
{
	const struct process *process = job->process;
	const struct record *run =
		gputopo__read_record(process->arena, process->request.environment);

	if (run && run->cpus && gputopo__set_equal(run->cpus, job->cpus))
		return gputopo__read_devices(process, run->gpus);
	return process->devices.visible;
}

/* Question 2: which GPUs divide the job's CPUs? */
static void find_sharers(struct job *job)
{
	const struct process *process = job->process;
	const struct devices *devices = &process->devices;
	bool lacks_some_gpus = devices->openable.count < devices->all.count;
	struct list above = gpus_of_run_above(job);
	struct list allotted = gputopo__allotted_gpus(process);
	struct list sharers;

	job->cpu_kind = CPUS_ALLOTTED;
	if (above.count) {
		job->cpus = process->outer->cpus;
		sharers = above;
	} else if (is_below_own_task(process)) {
		sharers = job->others == OTHERS_ASSUMED ? job->gpus : devices->visible;
	} else if (allotted.count) {
		sharers = allotted;
	} else if (process->slurm.gpu_count > 0) {
		sharers = devices->all;
	} else if (lacks_some_gpus &&
		   are_few(process, process->topology->cpuset, CONTAINER_QUARTERS)) {
		sharers = devices->openable;
	} else if (!is_whole_nodes(process->topology, job->cpus) &&
		   are_few(process, job->cpus, MASK_QUARTERS)) {
		job->cpu_kind = CPUS_SIZED;
		sharers = process->drives_several ? driven_gpus(job) : job->gpus;
	} else {
		job->cpu_kind = CPUS_OPEN;
		sharers = devices->all;
	}

	/* The job's own GPUs always have a share, and a processor's graphics has none otherwise. */
	list_for_each(const struct device *, device, &devices->all)
		if (gputopo__list_has(&job->gpus, device) ||
		    (gputopo__list_has(&sharers, device) && !device->visible.gpu->is_display_only))
			gputopo__list_add(process->arena, &job->sharers, device);
}

/* A job that has only some of the GPUs that came with its CPUs gets just their shares. */
static bool has_every_share(const struct job *job)
{
	if (job->others == OTHERS_UNKNOWN || job->gpus_follow_masks)
		return false;
	if (job->process->kind == LAUNCHER_SLURM && job->size > 1)
		return true;
	return gputopo__has_all(&job->gpus, &job->sharers);
}

/* The first half of question 5: how many CPUs were asked for each rank? */
static void find_what_was_asked(struct job *job)
{
	const struct process *process = job->process;
	const struct gputopo_topology *topology = process->topology;
	bool has_part_of_machine = !gputopo_set_includes(job->cpus, topology->cpus);
	int64_t even_part = gputopo_set_count(job->cpus) / job->size;
	int64_t for_each_task = MAX(process->slurm.cpus_per_task, 0);
	int64_t asked = 0;

	/* Ranks below one task divide what was asked for it. */
	int tasks = is_below_own_task(process) ? 1 : MAX(process->slurm.tasks, 1);

	if (has_every_share(job) && job->cpu_kind != CPUS_OPEN && has_part_of_machine)
		asked = even_part;
	else if (process->kind == LAUNCHER_SLURM && job->size > 1)
		asked = for_each_task;
	else if (has_every_share(job))
		asked = for_each_task * tasks / job->size;
	if (topology->cpu_quota >= 0) {
		int64_t part = topology->cpu_quota / 1000 / job->size;

		job->quota = (int)MIN(MAX(part, 1), GPUTOPO_MAX_CPUS);
		asked = MAX(asked, part);
	}
	job->asked = (int)MIN(asked, even_part);
}

/* Only Slurm lists the masks. Under other launchers, a rank has only the size of its own. */
static bool has_own_masks(const struct job *job)
{
	const struct process *process = job->process;
	int room = gputopo_set_count(job->cpus) / MAX(gputopo_set_count(process->mask), 1);

	if (job->masks.count)
		return process->slurm.masks_are_disjoint;
	if (process->kind == LAUNCHER_TORCHRUN && !process->mask_is_chosen)
		return false;
	return job->size > 1 && job->size <= room;
}

/* Slurm gives a task without -c one core, or one of its threads. */
static bool has_just_what_tasks_asked(const struct job *job)
{
	const struct process *process = job->process;
	const struct gputopo_group *core = gputopo_group_of(process->topology, GPUTOPO_GROUP_CORE,
							    gputopo__set_first(job->cpus));
	int64_t each = MAX(process->slurm.cpus_per_task, core ? gputopo_set_count(core->cpus) : 1);

	return process->kind == LAUNCHER_SLURM && gputopo_set_count(job->cpus) <= job->size * each;
}

/* A rank that cannot know the others' GPUs moves only where its GPU's share is sure to be free. */
static void decide_without_the_others(struct job *job)
{
	const struct process *process = job->process;

	if (job->has_own_masks) {
		bool outnumber_gpus = (size_t)job->size > gputopo__count_launchers_gpus(process);

		job->stays_in_mask = job->cpu_kind != CPUS_OPEN || outnumber_gpus;
		return;
	}
	if (job->size_is_guessed)
		return;

	/* Within one node, any part is as near as any other. */
	bool is_steps_own = job->cpu_kind == CPUS_ALLOTTED && process->kind == LAUNCHER_SLURM;
	bool is_one_piece = (job->cpu_kind == CPUS_SIZED || is_steps_own) &&
			    lies_in_one_node(process->topology, job->cpus);
	job->stays_in_mask = is_one_piece || has_just_what_tasks_asked(job);
	if (job->stays_in_mask && job->masks.count == 0)
		for (int rank = 0; rank < job->size; rank++)
			gputopo__list_add(process->arena, &job->masks, job->cpus);
}

static void decide_who_stays(struct job *job)
{
	const struct process *process = job->process;
	const struct request *request = &process->request;
	bool is_given = request->scope == SCOPE_GIVEN;

	if (process->kind == LAUNCHER_SLURM && !is_given && (request->rebinds || !request->cpus))
		job->masks = process->slurm.masks;
	job->has_own_masks = has_own_masks(job);
	if (request->assignment == ASSIGN_NEAREST && job->seats.count == 0)
		job->gpus_follow_masks = true;

	/* Under "single", as under "closest", Slurm has chosen each task's GPUs to fit its mask. */
	bool is_single = process->slurm.gpu_binding == GPU_BIND_SINGLE;
	if (process->mask_is_chosen || is_given)
		job->stays_in_mask = true;
	else if (job->gpus_follow_masks || (is_single && job->seats.count && job->has_own_masks))
		job->stays_in_mask = !gputopo_set_includes(process->mask, job->cpus);
	else if (job->others == OTHERS_UNKNOWN)
		decide_without_the_others(job);
}

static enum gputopo_view view_of(const struct job *job)
{
	const struct process *process = job->process;
	bool has_own_gpus = job->seats.count || job->gpus_follow_masks;

	if (job->size_is_guessed)
		return GPUTOPO_VIEW_UNCLEAR;
	if (job->size == 1)
		return GPUTOPO_VIEW_ALONE;
	if (!has_own_gpus || process->request.rank_gpus)
		return GPUTOPO_VIEW_WHOLE;
	if (process->kind == LAUNCHER_SLURM && process->slurm.gpu_binding != GPU_BIND_NONE)
		return GPUTOPO_VIEW_PART;
	return GPUTOPO_VIEW_UNCLEAR;
}

int gputopo__job_of(const struct process *process, struct job *job, struct gputopo_error *error)
{
	*job = (struct job){ .process = process, .rank = process->rank, .cpus = process->cpus };

	int status = gputopo__find_gpus(job, error);
	if (status < 0)
		return status;
	job->view = view_of(job);
	gputopo__observe_network(job);
	if (!job->cpus || job->size == 0)
		return 0;
	find_sharers(job);
	find_what_was_asked(job);
	decide_who_stays(job);
	return 0;
}
