/* SPDX-License-Identifier: Apache-2.0 */
#include "task.h"

#include "message.h"
#include "request.h"

#include <gputopo.h>
#include <gputopo/settings.h>

struct task {
	spank_t spank;
	const struct step_gpus *gpus;
	bool was_asked;
	struct choices choices;
	struct gputopo_topology *topology;
	struct gputopo_plan *plan;
};

bool is_first_task(spank_t spank)
{
	int id;

	return spank_get_item(spank, S_TASK_ID, &id) != ESPANK_SUCCESS || id == 0;
}

static void read_defaults(struct task *task, const struct gputopo_settings *settings)
{
	bool speaks = is_first_task(task->spank);
	struct gputopo_error error;

	for (size_t i = 0; speaks && i < gputopo_settings_warning_count(settings); i++)
		report_warning("%s", gputopo_settings_warning_at(settings, i)->message);
	for (size_t i = 0; i < gputopo_settings_count(settings); i++) {
		const struct gputopo_setting *setting = gputopo_settings_at(settings, i);
		int status = choose(&task->choices, setting->name, setting->value, setting->origin,
				    &error);

		/* The file has defaults for other commands too. */
		if (status < 0 && status != -ENOENT && speaks)
			report_warning("%s: %s", setting->origin, error.message);
	}
}

static int set_step_options(const struct task *task, struct gputopo_plan_options *options,
			    struct gputopo_error *error)
{
	static const char *const flags[] = { "keep-policy", "for-command", NULL };
	int status = 0;

	if (task->gpus->addresses)
		status =
			gputopo_plan_options_set(options, "job-gpus", task->gpus->addresses, error);
	for (const char *const *flag = flags; *flag && status == 0; flag++)
		status = gputopo_plan_options_set(options, *flag, NULL, error);
	if (status == 0 && !task->was_asked)
		status = gputopo_plan_options_set(options, "unasked", NULL, error);
	if (status == 0)
		status = gputopo_plan_options_set(options, "vendor",
						  gputopo_vendor_name(task->gpus->vendor), error);
	return status;
}

static int load_and_plan(struct task *task, struct gputopo_options *load,
			 struct gputopo_plan_options *plan, struct gputopo_error *error)
{
	char *const *environment = step_environment(task->spank);

	if (gputopo_options_set_environment(load, environment) < 0 ||
	    gputopo_plan_options_set_environment(plan, environment) < 0)
		return set_memory_error(error);

	int status = set_step_options(task, plan, error);
	if (status == 0)
		status = apply_choices(&task->choices, plan, error);
	if (status < 0)
		return status;

	/* No flag allows a driver, since a wedged one would hang the task before its program
	 * starts. */
	gputopo_options_set_flags(load, 0);
	return gputopo_load_and_plan(load, plan, &task->topology, &task->plan, error);
}

static void forget_plan(struct task *task)
{
	gputopo_plan_free(task->plan);
	gputopo_free(task->topology);
	task->plan = NULL;
	task->topology = NULL;
}

static int make_plan(struct task *task, struct gputopo_error *error)
{
	struct gputopo_plan_options *plan = NULL;
	struct gputopo_options *load = NULL;
	int status;

	forget_plan(task);
	if (gputopo_options_new(&load) < 0 || gputopo_plan_options_new(&plan) < 0)
		status = set_memory_error(error);
	else
		status = load_and_plan(task, load, plan, error);
	gputopo_plan_options_free(plan);
	gputopo_options_free(load);
	return status;
}

/*
 * One file may serve machines of several kinds, so a default may not fit this one. This drops all
 * defaults, and then takes back each one with which there is still a plan.
 */
static int plan_without_misfits(struct task *task, struct gputopo_error *error)
{
	struct choices wanted = task->choices;

	for (size_t i = 0; i < CHOICE_COUNT; i++)
		if (wanted.all[i].origin)
			task->choices.all[i].value = NULL;

	int status = make_plan(task, error);
	for (size_t i = 0; i < CHOICE_COUNT && status == 0; i++) {
		if (!wanted.all[i].origin || !wanted.all[i].value)
			continue;
		task->choices.all[i] = wanted.all[i];
		if (make_plan(task, error) == 0)
			continue;
		if (is_first_task(task->spank))
			report_warning("%s: %s", wanted.all[i].origin, error->message);
		task->choices.all[i].value = NULL;
	}
	return make_plan(task, error);
}

static void warn_once(const struct task *task, const struct gputopo_warning *warning)
{
	if (!gputopo_plan_repeats(task->plan, warning))
		report_warning("%s", warning->message);
}

static void report_plan(const struct task *task)
{
	for (size_t i = 0; i < gputopo_warning_count(task->topology); i++)
		warn_once(task, gputopo_warning_at(task->topology, i));
	for (size_t i = 0; i < gputopo_plan_warning_count(task->plan); i++)
		warn_once(task, gputopo_plan_warning_at(task->plan, i));
	if (!is_verbose(&task->choices))
		return;
	for (size_t i = 0; i < gputopo_plan_note_count(task->plan); i++)
		inform("%s", gputopo_plan_note_at(task->plan, i)->message);
}

static const char *text_or_none(const struct gputopo_set *set)
{
	const char *text = gputopo_set_text(set);

	return text && *text ? text : "none";
}

static int bind_task(const struct task *task, const struct gputopo_rank *rank,
		     struct gputopo_error *error)
{
	struct gputopo_binding *binding;

	/* Only this thread outlives the exec. */
	int status = gputopo_bind(task->topology, rank, GPUTOPO_BIND_THREAD, &binding, error);
	if (status < 0)
		return status;
	for (size_t i = 0; i < gputopo_binding_warning_count(binding); i++)
		warn_once(task, gputopo_binding_warning_at(binding, i));
	if (is_verbose(&task->choices))
		inform("task %d: GPU node %s, CPUs %s, memory node %s", rank->rank,
		       text_or_none(rank->nodes), text_or_none(binding->cpus),
		       text_or_none(binding->memory_nodes));
	gputopo_binding_free(binding);
	return 0;
}

static void export_variables(spank_t spank, const struct gputopo_rank *rank)
{
	for (size_t i = 0; i < rank->variable_count; i++) {
		const struct gputopo_variable *variable = rank->variables[i];

		if (!variable->value)
			spank_unsetenv(spank, variable->name);
		else if (spank_setenv(spank, variable->name, variable->value, 1) != ESPANK_SUCCESS)
			report_warning("cannot set %s", variable->name);
	}
}

static int place(struct task *task, char *request, struct gputopo_error *error)
{
	int status = request ? read_request(request, &task->choices, error) : 0;

	if (status < 0)
		return status;
	if (make_plan(task, error) < 0)
		status = plan_without_misfits(task, error);
	if (status < 0)
		return status;
	report_plan(task);

	const struct gputopo_rank *rank = gputopo_plan_rank_at(task->plan, 0);
	status = bind_task(task, rank, error);
	if (status == 0)
		export_variables(task->spank, rank);
	return status;
}

void place_task(spank_t spank, char *request, const struct step_gpus *gpus)
{
	struct task task = { .spank = spank, .gpus = gpus, .was_asked = request };
	struct gputopo_settings *settings;
	struct gputopo_error error;

	if (gputopo_settings_load(step_environment(spank), 0, &settings) < 0) {
		report_warning("out of memory; the task runs where Slurm put it");
		return;
	}
	read_defaults(&task, settings);
	if (place(&task, request, &error) < 0)
		report_warning("%s; the task runs where Slurm put it", error.message);
	forget_plan(&task);
	gputopo_settings_free(settings);
}
