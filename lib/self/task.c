/* SPDX-License-Identifier: Apache-2.0 */
/* From options to a plan: load the machine, observe the job, and plan it. */
#include "self/self.h"

static void observe_policy(struct process *process)
{
	const struct record *outer = process->outer;
	struct policy policy = { 0 };

	if (!process->request.keeps_policy || !process->topology->is_this_machine ||
	    gputopo__policy_get(&policy) < 0)
		return;
	process->memory_nodes = gputopo__policy_nodes(process->arena, &policy);
	if (!outer || !outer->memory_nodes ||
	    !gputopo__set_equal(outer->memory_nodes, process->memory_nodes))
		return;

	/* An outer run's policy was meant for another rank, or for other options. */
	bool is_host = outer->memory_policy == GPUTOPO_MEMORY_HOST;
	if (gputopo__policy_kind(&policy) == (is_host ? GPUTOPO_MEMORY_BIND : outer->memory_policy))
		process->memory_nodes = NULL;
}

static int fill_plan(const struct task *task, struct gputopo_error *error)
{
	struct arena *arena = &task->plan->arena;
	struct process process = { .arena = arena,
				   .topology = task->topology,
				   .is_self = task->is_self,
				   .chosen_gpu = task->chosen_gpu,
				   .drives_several = task->drives_several };
	struct job job;
	int status = gputopo__observe(&process, &task->options, error);

	if (status < 0 || arena->failed)
		return status;
	if (task->is_self)
		observe_policy(&process);
	if (task->loaded)
		gputopo__read_cores_of_job(task->loaded, &process);
	status = gputopo__job_of(&process, &job, error);
	if (status < 0 || arena->failed)
		return status;

	struct planner planner = { .plan = task->plan,
				   .arena = arena,
				   .topology = process.topology,
				   .request = &process.request,
				   .job = &job };
	struct list seats = gputopo__assign_gpus(&planner);
	if (task->loaded)
		gputopo__read_cores_of_row(task, &job, &seats);
	if (!arena->failed)
		gputopo__plan_job(&planner, seats);
	return 0;
}

static void forget(struct task *task)
{
	gputopo_plan_free(task->plan);
	gputopo_free(task->loaded);
	task->plan = NULL;
	task->loaded = NULL;
}

int gputopo__attempt(struct task *task, struct gputopo_error *error)
{
	forget(task);
	if (task->options.arena.failed)
		return FAIL_NO_MEMORY(error);

	int status = task->load ? gputopo__load_for(task, error) : 0;
	if (status < 0 || (task->load && !task->is_self))
		return status;
	task->plan = calloc(1, sizeof(*task->plan));
	if (task->plan)
		status = fill_plan(task, error);
	if (!task->plan || task->plan->arena.failed || task->topology->arena.failed)
		return FAIL_NO_MEMORY(error);
	return status;
}

int gputopo__end_task(struct task *task, int status)
{
	gputopo__arena_free(&task->options.arena);
	if (status < 0)
		forget(task);
	return status;
}
