/* SPDX-License-Identifier: Apache-2.0 */
/* A process looks around: at its options, an earlier run, its launcher, its devices and CPUs. */
#include "job/job.h"

/* Names this process's rank, and its job: another step is another job, whatever its ranks are. */
static const char *identity_of(struct arena *arena, const struct environment *environment,
			       const struct gputopo_launcher *launcher)
{
	const char *size = launcher->size > 0 ? gputopo__format(arena, "%d", launcher->size) : "-";
	struct list parts = { 0 };

	gputopo__list_add(arena, &parts, gputopo__format(arena, "%d/%s", launcher->rank, size));
	gputopo__list_add(arena, &parts, launcher->variable);
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_JOB_ID"));
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_STEP_ID"));
	return gputopo__join(arena, &parts, " ");
}

static void adopt_outer_run(struct process *process, const struct gputopo_plan_options *options)
{
	struct request *request = &process->request;
	struct arena *arena = process->arena;
	const struct record *outer =
		gputopo__read_record(arena, options ? &options->environment : NULL);
	enum heir heir = NO_HEIR;

	/* The outer run's options may be what gave the rank, so they count in the comparison. */
	if (outer) {
		struct gputopo_launcher launcher;

		*request = gputopo__request_of(arena, options, outer->settings, SAME_GPUS);
		gputopo__find_rank(request, &launcher, NULL);

		/* A process that has been given other GPUs since was not placed for them. */
		const char *identity = identity_of(arena, request->environment, &launcher);
		if (strcmp(identity, outer->identity) == 0)
			heir = outer->has_other_devices ? SAME_RANK : SAME_GPUS;
	}
	*request = gputopo__request_of(arena, options, heir ? outer->settings : NULL, heir);
	process->outer = outer;
	process->earlier = heir == SAME_GPUS ? outer : NULL;
	if (!outer || process->earlier)
		return;

	/* The outer run counted threads for all the ranks that its command has started. */
	if (gputopo__change_of(outer, "OMP_NUM_THREADS") && !(request->set_env & SET_ENV_OPENMP)) {
		request->set_env |= outer->settings[OPTION_SET_ENV].number & SET_ENV_OPENMP;
		request->counts_threads = true;
	}
}

struct request gputopo__own_request(struct arena *arena, const struct gputopo_plan_options *options)
{
	struct process process = { .arena = arena };

	adopt_outer_run(&process, options);
	return process.request;
}

/* Other launchers' variables may only repeat Slurm's numbers, as Cray's and containers' do. */
static bool is_slurm_task(const struct process *process)
{
	const struct environment *environment = process->request.environment;

	if (process->rank != process->slurm.task || process->size != process->slurm.tasks)
		return false;
	if (process->parent.cpus || gputopo__variable(environment, "TORCHELASTIC_RUN_ID"))
		return false;
	return process->kind == LAUNCHER_SLURM || !gputopo__slurm_may_be_worker(environment);
}

static int find_launcher(struct process *process, struct gputopo_error *error)
{
	struct gputopo_launcher launcher;
	struct gputopo_error cause;
	int status = gputopo__find_rank(&process->request, &launcher, &cause);

	process->identity = identity_of(process->arena, process->request.environment, &launcher);
	process->has_outers_rank =
		process->outer && strcmp(process->outer->identity, process->identity) == 0;
	if (status == -ENOMSG)
		return FAIL(error, -EINVAL, "%s", cause.message);

	/* No job stops for its launcher's variables. The process is then left where it is. */
	if (status < 0) {
		process->confusion = gputopo__format(process->arena, "%s", cause.message);
		process->size = 1;
		return 0;
	}
	process->rank = launcher.rank;
	process->size = launcher.size;
	process->kind = gputopo__launcher_kind(&launcher);
	process->slurm = gputopo__read_slurm(process->arena, process->request.environment);
	process->parent = gputopo__find_parent(process);

	/* A task that gives other numbers than Slurm's has started ranks of its own. */
	if (is_slurm_task(process))
		process->kind = LAUNCHER_SLURM;
	else if (process->kind == LAUNCHER_SLURM)
		process->kind = LAUNCHER_NONE;
	return 0;
}

/* An old table of nvidia-smi has each GPU's CPUs, and no nodes. Those sets then serve as nodes. */
static void imply_nodes(struct process *process)
{
	struct arena *arena = process->arena;

	if (process->topology->nodes.count)
		return;

	struct gputopo_topology *copy = gputopo__alloc(arena, 1, sizeof(*copy));
	if (!copy)
		return;
	*copy = *process->topology;
	copy->nodes = (struct list){ 0 };
	process->topology = copy;
	for_each_gpu(gpu, copy) {
		size_t index = copy->nodes.count;
		struct gputopo_node node = { .id = (int)index + 1,
					     .index = index,
					     .cpus = gpu->cpus };

		if (!gputopo__set_is_empty(gpu->cpus) &&
		    !gputopo__nodes_of(arena, copy, gpu->cpus).count)
			gputopo__list_copy(arena, &copy->nodes, &node, sizeof(node));
	}
}

int gputopo__observe(struct process *process, const struct gputopo_plan_options *options,
		     struct gputopo_error *error)
{
	int status = 0;

	imply_nodes(process);
	process->slurm.task = UNKNOWN;
	if (process->is_self) {
		adopt_outer_run(process, options);
		status = find_launcher(process, error);
	} else {
		process->request = gputopo__request_of(process->arena, options, NULL, NO_HEIR);
		process->request.all_see_the_same = true;
		process->rank = process->request.rank;
		process->size = process->request.ranks ? process->request.ranks : UNKNOWN;
	}
	gputopo__list_devices(process);
	return status < 0 ? status : gputopo__find_cpus(process, error);
}
