/* SPDX-License-Identifier: Apache-2.0 */
/* The one path from the defaults to a binding, which every front end takes. */
#include "bind/bind.h"
#include "cuda/driver.h"
#include "self/self.h"
#include "source/source.h"

#include <gputopo/settings.h>
#include <stdio.h>
#include <string.h>

/* A runtime goes on to split its cores, to size its tiles and to allocate staging memory. */
#define RUNTIME_FLAGS (GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_CACHES | GPUTOPO_LOAD_HOST)

struct placing {
	const struct gputopo_options *load;
	struct gputopo_plan_options options;
	const struct gputopo_set *earlier_cpus; /* of an earlier call in this process, or NULL */
	struct task task;
	struct binding *binding;
};

int gputopo_bind_plan(const struct gputopo_topology *topology, const struct gputopo_plan *plan,
		      unsigned int flags, struct gputopo_binding **binding,
		      struct gputopo_error *error)
{
	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.warnings = { &plan->warnings },
		.flags = flags,
	};

	if (gputopo_plan_rank_count(plan) != 1)
		return FAIL(error, -EINVAL,
			    "the plan has %zu ranks; its options must say which one this is",
			    gputopo_plan_rank_count(plan));
	return gputopo__bind(&request, binding, error);
}

static void forget_plan(struct task *task)
{
	gputopo_plan_free(task->plan);
	gputopo_free(task->unfinished);
	task->plan = NULL;
	task->unfinished = NULL;
}

static int load_and_plan(void *data, const struct gputopo_plan_options *options,
			 struct gputopo_error *error)
{
	struct placing *placing = data;
	struct task *task = &placing->task;

	forget_plan(task);

	int status = gputopo__load_for_row(placing->load, options, &task->unfinished, error);
	if (status < 0)
		return status;
	task->topology = task->unfinished;

	/* The main thread may have pinned itself since, as one of the workers. */
	if (gputopo_set_includes(placing->earlier_cpus, task->topology->allowed_cpus))
		task->unfinished->allowed_cpus = placing->earlier_cpus;
	return gputopo__make_plan(task, options, error);
}

static int make_plan(struct placing *placing, struct gputopo_error *error)
{
	struct gputopo_plan_options *options = &placing->options;

	if (gputopo__read_defaults(options, "run") < 0)
		return FAIL_NO_MEMORY(error);

	int status = gputopo__try_with_defaults(options, load_and_plan, placing, error);
	if (status < 0)
		return status;

	struct gputopo_topology *topology = placing->task.unfinished;
	gputopo__carry_warnings(&topology->arena, &topology->warnings, &options->warnings, 0);
	return topology->arena.failed ? FAIL_NO_MEMORY(error) : 0;
}

static int bind(struct placing *placing, unsigned int flags, struct gputopo_error *error)
{
	const struct gputopo_plan *plan = placing->task.plan;
	struct bind_request request = {
		.topology = placing->task.topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.warnings = { &placing->task.topology->warnings, &plan->warnings },
		.flags = flags | GPUTOPO_BIND_BEST_EFFORT,
	};
	struct gputopo_binding *binding;
	int status = gputopo__bind(&request, &binding, error);

	if (status == 0)
		placing->binding = (struct binding *)binding;
	return status;
}

/* What concerns the whole job is told once on each machine, unless it may stop this rank. */
static void log_warnings(const struct placing *placing, bool tells_all)
{
	const struct gputopo_options *load = placing->load;
	const struct gputopo_warning *warning;

	list_for_each(warning, &placing->binding->warnings)
		if (load->log && (tells_all || !gputopo__repeats(placing->task.plan, warning)))
			load->log(warning, load->log_data);
}

static int judge_warnings(struct placing *placing, unsigned int flags, struct gputopo_error *error)
{
	struct request request = gputopo__own_request(&placing->options.arena, &placing->options);
	const struct setting *strict = &request.settings[OPTION_STRICT];
	bool is_dry = flags & GPUTOPO_BIND_DRY;

	log_warnings(placing, strict->number);

	int status = gputopo__enforce_strict(strict, &placing->binding->warnings, error);
	if (placing->options.arena.failed)
		status = FAIL_NO_MEMORY(error);
	if (status < 0 && !is_dry)
		gputopo_binding_restore(&placing->binding->public);
	return status;
}

/* The caller still gets a topology and a rank, since its code may need them. */
static int stay(struct placing *placing, unsigned int flags, struct gputopo_error *error)
{
	struct gputopo_plan_options *options = &placing->options;
	int status = make_plan(placing, error);

	/* Under `run`, not even a GPU that does not exist would stop the command. */
	if (status < 0 && status != -ENOMEM) {
		memset(options->settings, 0, sizeof(options->settings));
		status = gputopo_plan_options_set(options, "gpu", "none", error);
		if (status == 0)
			status = make_plan(placing, error);
	}
	if (status == 0)
		status = bind(placing, flags | GPUTOPO_BIND_DRY, error);
	if (status == 0)
		placing->binding->warnings.count = 0;
	return status;
}

static int place(struct placing *placing, unsigned int flags, struct gputopo_error *error)
{
	bool is_disabled = gputopo_settings_disabled(placing->options.environment.entries);

	if (is_disabled && !(flags & GPUTOPO_BIND_DRY))
		return stay(placing, flags, error);

	int status = make_plan(placing, error);
	if (status == 0)
		status = bind(placing, flags, error);
	if (status == 0)
		status = judge_warnings(placing, flags, error);
	if (status < 0 || (flags & (GPUTOPO_BIND_DRY | GPUTOPO_BIND_THREAD)))
		return status;
	if (gputopo__remember_placement(gputopo_plan_rank_at(placing->task.plan, 0)) == 0)
		return 0;
	gputopo_binding_restore(&placing->binding->public);
	return FAIL_NO_MEMORY(error);
}

static int place_after_earlier(struct placing *placing, unsigned int flags,
			       struct gputopo_error *error)
{
	struct environment environment = { 0 };
	int status = gputopo__environment_copy(&environment, placing->options.environment.entries);

	if (status == 0)
		status = gputopo__recall_placement(&environment, &placing->earlier_cpus);
	placing->options.environment = environment;
	status = status < 0 ? FAIL_NO_MEMORY(error) : place(placing, flags, error);
	gputopo__environment_free(&environment);
	return status;
}

int gputopo_place_self(const struct gputopo_options *load,
		       const struct gputopo_plan_options *options, unsigned int flags,
		       struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct placing placing = { .load = load, .options = gputopo__borrow_options(options) };

	placing.task.is_self = true;
	placing.task.wants_own_cores = load->flags & GPUTOPO_LOAD_CORES;

	int status = place_after_earlier(&placing, flags, error);
	gputopo__arena_free(&placing.options.arena);
	if (status < 0 || !binding) {
		if (placing.binding)
			gputopo_binding_free(&placing.binding->public);
		forget_plan(&placing.task);
		return status;
	}
	placing.binding->own_topology = placing.task.unfinished;
	placing.binding->own_plan = placing.task.plan;
	*binding = &placing.binding->public;
	(*binding)->topology = placing.task.topology;
	(*binding)->plan = placing.task.plan;
	(*binding)->rank = gputopo_plan_rank_at(placing.task.plan, 0);
	return 0;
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

	int status = gputopo_plan_options_set(&options, "gpu", name, error);
	if (status == 0)
		status = gputopo_place_self(&load, &options, flags, binding, error);
	gputopo__arena_free(&options.arena);
	return status;
}
