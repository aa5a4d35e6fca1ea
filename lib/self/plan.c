/* SPDX-License-Identifier: Apache-2.0 */
/* From a topology and options to a plan: observe the job, and plan it. */
#include "bind/bind.h"
#include "self/self.h"

#include <stdlib.h>

/* An outer run's policy was meant for another rank, or for other options. */
static bool is_outer_runs(const struct record *outer, enum gputopo_memory_policy kind,
			  const struct gputopo_set *nodes)
{
	if (!outer || !outer->memory_nodes || !gputopo__set_equal(outer->memory_nodes, nodes))
		return false;
	if (outer->memory_policy == GPUTOPO_MEMORY_HOST)
		return kind == GPUTOPO_MEMORY_BIND;
	return kind == outer->memory_policy;
}

static void observe_policy(struct process *process)
{
	struct policy policy = { 0 };

	if (!process->request.keeps_policy || !process->topology->is_this_machine)
		return;
	if (gputopo__policy_get(&policy) < 0)
		return;

	const struct gputopo_set *nodes = gputopo__policy_nodes(process->arena, &policy);
	if (!is_outer_runs(process->outer, gputopo__policy_kind(&policy), nodes))
		process->memory_nodes = nodes;
}

static int observe(const struct task *task, const struct gputopo_plan_options *options,
		   struct process *process, struct gputopo_error *error)
{
	int status = gputopo__observe(process, options, error);

	if (status < 0 || !task->is_self)
		return status;
	observe_policy(process);
	if (task->unfinished)
		gputopo__read_cores_of_job(task->unfinished, process);
	return 0;
}

static int fill_plan(const struct task *task, const struct gputopo_plan_options *options,
		     struct gputopo_plan *plan, struct gputopo_error *error)
{
	struct process process = { .arena = &plan->arena,
				   .topology = task->topology,
				   .is_self = task->is_self,
				   .chosen_gpu = task->chosen_gpu,
				   .drives_several = task->drives_several };
	struct job job;
	int status = observe(task, options, &process, error);

	if (status < 0 || plan->arena.failed)
		return status;
	status = gputopo__job_of(&process, &job, error);
	if (status < 0 || plan->arena.failed)
		return status;

	struct planner planner = { plan, &plan->arena, process.topology, &process.request, &job };
	struct list seats = gputopo__assign_gpus(&planner);
	if (task->unfinished)
		gputopo__read_cores_of_row(task->unfinished, &job, &seats, task->wants_own_cores);
	if (!plan->arena.failed)
		gputopo__plan_job(&planner, seats);
	return 0;
}

int gputopo__make_plan(void *data, const struct gputopo_plan_options *options,
		       struct gputopo_error *error)
{
	struct task *task = data;

	gputopo_plan_free(task->plan);
	task->plan = calloc(1, sizeof(*task->plan));
	if (!task->plan)
		return FAIL_NO_MEMORY(error);

	int status = fill_plan(task, options, task->plan, error);
	if (task->plan->arena.failed || task->topology->arena.failed)
		return FAIL_NO_MEMORY(error);
	return status;
}

static int check_warnings(const struct task *task, const struct gputopo_plan_options *options,
			  struct gputopo_error *error)
{
	const struct setting *strict = &options->settings[OPTION_STRICT];
	int status = gputopo__enforce_strict(strict, &task->topology->warnings, error);

	if (task->plan->arena.failed)
		return FAIL_NO_MEMORY(error);
	return status < 0 ? status : gputopo__enforce_strict(strict, &task->plan->warnings, error);
}

static int plan_with_defaults(struct task *task, const struct gputopo_plan_options *options,
			      struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct gputopo_plan_options fitting = gputopo__borrow_options(options);
	size_t known_mistakes = fitting.warnings.count;
	int status = gputopo__try_with_defaults(&fitting, gputopo__make_plan, task, error);

	if (status == 0) {
		gputopo__carry_warnings(&task->plan->arena, &task->plan->warnings,
					&fitting.warnings, known_mistakes);
		status = check_warnings(task, &fitting, error);
	}
	if (status == 0)
		*plan = task->plan;
	else
		gputopo_plan_free(task->plan);
	gputopo__arena_free(&fitting.arena);
	return status;
}

int gputopo_plan_new(const struct gputopo_topology *topology,
		     const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		     struct gputopo_error *error)
{
	struct task task = { .topology = topology };

	return plan_with_defaults(&task, options, plan, error);
}

int gputopo_plan_self(const struct gputopo_topology *topology,
		      const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		      struct gputopo_error *error)
{
	struct task task = { .topology = topology, .is_self = true };

	return plan_with_defaults(&task, options, plan, error);
}
