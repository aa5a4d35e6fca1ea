/* SPDX-License-Identifier: Apache-2.0 */
/* No default stops a job: one that is wrong, or does not fit this machine, costs only itself. */
#include "self/self.h"

int gputopo_plan_options_read_defaults(struct gputopo_plan_options *options, const char *user)
{
	if (gputopo__read_defaults(options, user) < 0)
		return -ENOMEM;
	if (strcmp(user, "run") != 0)
		return 0;

	struct request request = gputopo__own_request(&options->arena, options);
	memcpy(options->settings, request.settings, sizeof(options->settings));
	return options->arena.failed ? -ENOMEM : 0;
}

static bool is_default(const struct setting *setting)
{
	return setting->setter == SET_BY_DEFAULT && has_value(setting);
}

static int try_with_defaults(struct task *task, struct gputopo_error *error)
{
	struct gputopo_plan_options *options = &task->options;
	struct setting wanted[OPTION_COUNT];
	struct gputopo_error cause;
	int status = gputopo__attempt(task, error);
	bool has_default = false;

	/* No option could have caused these two failures. */
	if (status == 0 || status == -ENOMEM || status == -ETIMEDOUT)
		return status;
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		wanted[option] = options->settings[option];
		has_default |= is_default(&wanted[option]);
		if (is_default(&wanted[option]))
			options->settings[option] = (struct setting){ 0 };
	}

	/* If it fails without any default too, the fault is the caller's own. */
	if (has_default)
		status = gputopo__attempt(task, error);
	if (status < 0)
		return status;
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		if (!is_default(&wanted[option]))
			continue;
		options->settings[option] = wanted[option];
		status = gputopo__attempt(task, &cause);
		if (status == -ENOMEM)
			return FAIL_NO_MEMORY(error);
		if (status == 0)
			continue;
		options->settings[option] = (struct setting){ 0 };
		gputopo__warn_of_default(options, wanted[option].origin, cause.message);
	}
	return status == 0 ? 0 : gputopo__attempt(task, error);
}

int gputopo__do_task(struct task *task, struct gputopo_error *error)
{
	/* A load tells of all mistakes in the defaults, and a plan of those that it has found. */
	size_t first = task->load ? 0 : task->options.warnings.count;
	int status = try_with_defaults(task, error);

	if (status < 0)
		return status;

	struct arena *arena = task->load ? &task->loaded->arena : &task->plan->arena;
	struct list *warnings = task->load ? &task->loaded->warnings : &task->plan->warnings;
	gputopo__carry_warnings(arena, warnings, &task->options.warnings, first);
	return arena->failed || task->options.arena.failed ? FAIL_NO_MEMORY(error) : 0;
}

int gputopo__enforce_strict(const struct setting *strict, const struct list *warnings,
			    struct gputopo_error *error)
{
	const char *origin = strict->origin ? strict->origin : "";

	list_for_each(const struct gputopo_warning *, warning, warnings)
		if (strict->number && !warning->blames_default)
			return FAIL(error, -ECANCELED, "--strict%s%s makes this a failure: %s",
				    *origin ? " from " : "", origin, warning->message);
	return 0;
}

int gputopo_load_with(const struct gputopo_options *load,
		      const struct gputopo_plan_options *options,
		      struct gputopo_topology **topology, struct gputopo_error *error)
{
	struct task task = { .load = load, .options = gputopo__borrow_options(options) };
	int status = gputopo__do_task(&task, error);

	if (status == 0)
		*topology = task.loaded;
	return gputopo__end_task(&task, status);
}

static int make_plan(const struct gputopo_topology *topology,
		     const struct gputopo_plan_options *options, bool is_self,
		     struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct task task = { .topology = topology,
			     .options = gputopo__borrow_options(options),
			     .is_self = is_self };
	const struct setting *strict = &task.options.settings[OPTION_STRICT];
	int status = gputopo__do_task(&task, error);

	if (status == 0)
		status = gputopo__enforce_strict(strict, &topology->warnings, error);
	if (status == 0)
		status = gputopo__enforce_strict(strict, &task.plan->warnings, error);
	if (status == 0)
		*plan = task.plan;
	return gputopo__end_task(&task, status);
}

int gputopo_plan_new(const struct gputopo_topology *topology,
		     const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		     struct gputopo_error *error)
{
	return make_plan(topology, options, false, plan, error);
}

int gputopo_plan_self(const struct gputopo_topology *topology,
		      const struct gputopo_plan_options *options, struct gputopo_plan **plan,
		      struct gputopo_error *error)
{
	return make_plan(topology, options, true, plan, error);
}
