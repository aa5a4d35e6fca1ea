/* SPDX-License-Identifier: Apache-2.0 */
/* From options to a plan: load the machine, observe the job, and plan. */
#include "self/self.h"

#include "bind/bind.h"
#include "source/request.h"

#include <stdlib.h>
#include <string.h>

/* What a plan is to be made of. */
struct task {
	const struct gputopo_topology *topology;
	const struct gputopo_plan_options *options;
	bool is_self;
	const struct gputopo_gpu *chosen_gpu;
	struct gputopo_topology
		*unfinished; /* the same topology, if its cores are yet to be read */
	bool wants_own_cores;
};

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

static int observe(const struct task *task, struct process *process, struct gputopo_error *error)
{
	if (!task->is_self)
		return gputopo__imagine_job(process, task->options, error);

	int status = gputopo__observe_self(process, task->options, error);
	if (status < 0)
		return status;
	observe_policy(process);
	if (task->unfinished)
		gputopo__read_cores_of_job(task->unfinished, process);
	return 0;
}

static int fill_plan(const struct task *task, struct gputopo_plan *plan,
		     struct gputopo_error *error)
{
	struct process process = { .arena = &plan->arena,
				   .topology = task->topology,
				   .chosen_gpu = task->chosen_gpu };
	struct job job;
	int status = observe(task, &process, error);

	if (status < 0 || plan->arena.failed)
		return status;
	status = gputopo__job_of(&process, &job, error);
	if (status < 0 || plan->arena.failed)
		return status;

	struct planner planner = gputopo__planner(plan, &job);
	struct list seats = gputopo__assign_gpus(&planner);
	if (task->unfinished)
		gputopo__read_cores_of_row(task->unfinished, &job, &seats, task->wants_own_cores);
	if (!plan->arena.failed)
		gputopo__plan_job(&planner, seats);
	return 0;
}

static int make_plan(const struct task *task, struct gputopo_plan **plan,
		     struct gputopo_error *error)
{
	struct gputopo_plan *made = calloc(1, sizeof(*made));

	if (!made)
		return FAIL_NO_MEMORY(error);

	int status = fill_plan(task, made, error);
	if (made->arena.failed || task->topology->arena.failed)
		status = FAIL_NO_MEMORY(error);
	if (status < 0)
		gputopo_plan_free(made);
	else
		*plan = made;
	return status;
}

int gputopo_plan_new(const struct gputopo_topology *topology,
		     const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		     struct gputopo_error *error)
{
	return make_plan(&(struct task){ .topology = topology, .options = options }, plan, error);
}

int gputopo_plan_self(const struct gputopo_topology *topology,
		      const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		      struct gputopo_error *error)
{
	struct task task = { .topology = topology, .options = options, .is_self = true };

	return make_plan(&task, plan, error);
}

int gputopo__plan_near(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
		       struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct gputopo_plan_options options = { 0 };
	struct task task = { .topology = gpu->topology, .options = &options, .chosen_gpu = gpu };

	options.settings[OPTION_RANKS].number = 1;
	options.settings[OPTION_CPUS].text = gputopo_set_text(cpus);
	options.settings[OPTION_TOP_UP].setter = SET_BY_CALLER;
	return make_plan(&task, plan, error);
}

/* Only NVML knows which GPU a MIG instance belongs to. */
static unsigned int flags_for(const struct request *request, unsigned int callers)
{
	unsigned int flags = callers | gputopo__load_flags_for(request);
	bool names_instance = request->gpus && strstr(request->gpus, "MIG-");

	if (names_instance && (flags & GPUTOPO_LOAD_NVML_IF_NEEDED))
		flags |= GPUTOPO_LOAD_NVML;
	return flags;
}

static int load_for(const struct gputopo_options *callers, const struct request *request,
		    struct gputopo_topology **topology, struct gputopo_error *error)
{
	struct gputopo_options *load;

	if (gputopo__options_copy(callers, &load) < 0)
		return FAIL_NO_MEMORY(error);
	load->flags = flags_for(request, load->flags);
	load->defers_cores = true;

	int status = gputopo__set_load_options(load, request, error);
	if (status == 0)
		status = gputopo_load(load, topology, error);
	gputopo_options_free(load);
	return status;
}

int gputopo_load_and_plan(const struct gputopo_options *load,
			  const struct gputopo_plan_options *options,
			  struct gputopo_topology **topology, struct gputopo_plan **plan,
			  struct gputopo_error *error)
{
	struct gputopo_options plain = { 0 };
	struct task task = { .options = options, .is_self = true };
	struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, options);
	int status = scratch.failed ? FAIL_NO_MEMORY(error) : 0;

	if (options)
		plain.environment = options->environment;
	if (!load)
		load = &plain;
	if (status == 0)
		status = load_for(load, &request, &task.unfinished, error);
	gputopo__arena_free(&scratch);
	if (status < 0)
		return status;

	task.topology = task.unfinished;
	task.wants_own_cores = load->flags & GPUTOPO_LOAD_CORES;
	status = make_plan(&task, plan, error);
	if (status < 0)
		gputopo_free(task.unfinished);
	else
		*topology = task.unfinished;
	return status;
}
