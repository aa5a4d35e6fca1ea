/* SPDX-License-Identifier: Apache-2.0 */
/* A process looks around: at its options, an earlier run, its launcher, its devices and CPUs. */
#include "base/join.h"
#include "job/job.h"

#include <string.h>

/* Names this process's rank, and its job: another step is another job, whatever its ranks are. */
static const char *identity_of(struct arena *arena, const struct request *request)
{
	const struct environment *environment = request->environment;
	struct gputopo_launcher launcher;
	struct list parts = { 0 };

	gputopo__find_rank(request, &launcher, NULL);
	if (launcher.size > 0)
		gputopo__list_add(arena, &parts,
				  gputopo__format(arena, "%d/%d", launcher.rank, launcher.size));
	else
		gputopo__list_add(arena, &parts, gputopo__format(arena, "%d/-", launcher.rank));
	gputopo__list_add(arena, &parts, launcher.variable);
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_JOB_ID"));
	gputopo__list_add(arena, &parts, gputopo__variable(environment, "SLURM_STEP_ID"));
	return gputopo__join(arena, &parts, " ");
}

/* The outer run's options may be what gave the rank, so they count in the comparison. */
static bool was_for_this_rank(struct arena *arena, const struct gputopo_plan_options *options,
			      const struct record *outer)
{
	if (!outer || !outer->identity)
		return false;

	struct request merged = gputopo__request_of(arena, options, outer->settings);
	return strcmp(identity_of(arena, &merged), outer->identity) == 0;
}

struct request gputopo__own_request(struct arena *arena, const struct gputopo_plan_options *options)
{
	const struct environment *environment = options ? &options->environment : NULL;
	const struct record *outer = gputopo__read_record(arena, environment);

	if (was_for_this_rank(arena, options, outer))
		return gputopo__request_of(arena, options, outer->settings);
	return gputopo__request_of(arena, options, NULL);
}

/* A process that has been given other GPUs since was not placed for them. */
static bool sees_what_outer_left(const struct process *process)
{
	const struct list no_changes = { 0 };
	const char *shown = gputopo__device_choice(process->arena, process->topology->vendor,
						   process->request.environment, &no_changes);

	return process->outer->shown && strcmp(shown, process->outer->shown) == 0;
}

static void adopt_outer_run(struct process *process, const struct gputopo_plan_options *options)
{
	struct request *request = &process->request;
	const struct record *outer = gputopo__read_record(process->arena, request->environment);

	process->outer = outer;
	if (was_for_this_rank(process->arena, options, outer) && sees_what_outer_left(process)) {
		process->earlier = outer;
		*request = gputopo__request_of(process->arena, options, outer->settings);
		return;
	}

	/* The outer run counted threads for all the ranks that its command has started. */
	if (gputopo__change_of(outer, "OMP_NUM_THREADS") && !(request->set_env & SET_ENV_OPENMP)) {
		request->set_env |= outer->settings[OPTION_SET_ENV].number & SET_ENV_OPENMP;
		request->counts_threads = true;
	}
}

const char *gputopo__value_before_run(const struct process *process, const char *name)
{
	const struct change *change = gputopo__change_of(process->earlier, name);

	return change ? change->old_value : gputopo__variable(process->request.environment, name);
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
	int status = gputopo__find_rank(&process->request, &launcher, error);

	if (status < 0)
		return status;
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

int gputopo__observe_self(struct process *process, const struct gputopo_plan_options *options,
			  struct gputopo_error *error)
{
	process->is_self = true;
	process->request = gputopo__request_of(process->arena, options, NULL);
	adopt_outer_run(process, options);
	process->identity = identity_of(process->arena, &process->request);
	process->devices = gputopo__list_devices(process);

	int status = find_launcher(process, error);
	if (status < 0)
		return status;
	return gputopo__find_cpus(process, error);
}

int gputopo__imagine_job(struct process *process, const struct gputopo_plan_options *options,
			 struct gputopo_error *error)
{
	process->request = gputopo__request_of(process->arena, options, NULL);
	process->request.all_see_the_same = true;
	process->rank = process->request.rank;
	process->size = process->request.ranks ? process->request.ranks : UNKNOWN;
	process->slurm.task = UNKNOWN;
	process->devices = gputopo__list_devices(process);
	return gputopo__find_cpus(process, error);
}
