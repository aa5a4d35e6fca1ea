/* SPDX-License-Identifier: Apache-2.0 */
/* The one path from the defaults to a binding, which every front end takes. */
#include "cuda/driver.h"
#include "self/self.h"
#include "source/source.h"

/* A runtime goes on to split its cores, to size its tiles and to allocate staging memory. */
#define RUNTIME_FLAGS (GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_CACHES | GPUTOPO_LOAD_HOST)

int gputopo_bind_plan(const struct gputopo_topology *topology, const struct gputopo_plan *plan,
		      unsigned int flags, struct gputopo_binding **binding,
		      struct gputopo_error *error)
{
	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.plan_warnings = &plan->warnings,
		.flags = flags,
	};

	if (gputopo_plan_rank_count(plan) != 1)
		return FAIL(error, -EINVAL,
			    "the plan has %zu ranks; its options must say which one this is",
			    gputopo_plan_rank_count(plan));
	return gputopo__bind(&request, binding, error);
}

static int plan_and_bind(struct task *task, unsigned int flags, struct gputopo_error *error)
{
	if (gputopo__read_defaults(&task->options, "run") < 0)
		return FAIL_NO_MEMORY(error);

	int status = gputopo__do_task(task, error);
	if (status < 0)
		return status;

	struct bind_request request = {
		.topology = task->topology,
		.rank = gputopo_plan_rank_at(task->plan, 0),
		.load_warnings = &task->topology->warnings,
		.plan_warnings = &task->plan->warnings,
		.flags = flags | GPUTOPO_BIND_BEST_EFFORT,
	};
	return gputopo__bind(&request, &task->binding, error);
}

/* The caller still gets a topology and a rank, since its code may need them. */
static int stay(struct task *task, unsigned int flags, struct gputopo_error *error)
{
	int status = plan_and_bind(task, flags | GPUTOPO_BIND_DRY, error);

	/* Under `run`, not even a GPU that does not exist would stop the command. */
	if (status < 0 && status != -ENOMEM) {
		memset(task->options.settings, 0, sizeof(task->options.settings));
		task->options.settings[OPTION_GPU] =
			(struct setting){ .setter = SET_BY_CALLER, .text = "none" };
		status = plan_and_bind(task, flags | GPUTOPO_BIND_DRY, error);
	}
	if (status == 0)
		((struct binding *)task->binding)->warnings.count = 0;
	return status;
}

/* What concerns the whole job is told once on each machine, unless it may stop this rank. */
static int judge_warnings(struct task *task, struct gputopo_error *error)
{
	const struct request request = gputopo__own_request(&task->options.arena, &task->options);
	const struct list *warnings = &((struct binding *)task->binding)->warnings;
	const struct setting *strict = &request.settings[OPTION_STRICT];

	list_for_each(const struct gputopo_warning *, warning, warnings)
		if (task->load->log && (strict->number || !gputopo__repeats(task->plan, warning)))
			task->load->log(warning, task->load->log_data);
	if (task->options.arena.failed)
		return FAIL_NO_MEMORY(error);
	return gputopo__enforce_strict(strict, warnings, error);
}

static int place(struct task *task, unsigned int flags, struct gputopo_error *error)
{
	int status = plan_and_bind(task, flags, error);

	if (status < 0)
		return status;
	status = judge_warnings(task, error);
	if (status == 0 && !(flags & (GPUTOPO_BIND_DRY | GPUTOPO_BIND_THREAD)) &&
	    gputopo__remember_placement(gputopo_plan_rank_at(task->plan, 0)) < 0)
		status = FAIL_NO_MEMORY(error);
	if (status < 0 && !(flags & GPUTOPO_BIND_DRY))
		gputopo_binding_restore(task->binding);
	return status;
}

int gputopo_place_self(const struct gputopo_options *load,
		       const struct gputopo_plan_options *options, unsigned int flags,
		       struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct task task = { .load = load,
			     .options = gputopo__borrow_options(options),
			     .is_self = true };
	bool stays = !(flags & GPUTOPO_BIND_DRY) &&
		     gputopo_settings_disabled(task.options.environment.entries);

	gputopo__recall_placement(&task);

	int status = gputopo__end_task(&task, stays ? stay(&task, flags, error)
						    : place(&task, flags, error));
	if (status == 0) {
		task.binding->topology = task.loaded;
		task.binding->plan = task.plan;
		task.binding->rank = gputopo_plan_rank_at(task.plan, 0);
	}
	if (status == 0 && binding)
		*binding = task.binding;
	else
		gputopo_binding_free(task.binding);
	return status;
}

int gputopo_bind_self(const struct gputopo_plan_options *options, unsigned int flags,
		      struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct gputopo_options load = { .flags = RUNTIME_FLAGS };

	if (options)
		load.environment = options->environment;
	return gputopo_place_self(&load, options, flags, binding, error);
}

int gputopo_bind_device(int ordinal, unsigned int flags, struct gputopo_binding **binding,
			struct gputopo_error *error)
{
	struct gputopo_options load = { .flags = RUNTIME_FLAGS };
	struct gputopo_plan_options options = { 0 };
	char name[sizeof("2147483647")];

	if (ordinal < 0)
		return FAIL(error, -EINVAL, "there is no device %d", ordinal);
	if (gputopo__cuda_is_running())
		load.flags |= GPUTOPO_LOAD_CUDA_FOR_ORDER;
	snprintf(name, sizeof(name), "%d", ordinal);
	options.settings[OPTION_GPU] = (struct setting){ .setter = SET_BY_CALLER, .text = name };
	return gputopo_place_self(&load, &options, flags, binding, error);
}
