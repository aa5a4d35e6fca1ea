/* SPDX-License-Identifier: Apache-2.0 */
/* Placing one task, in its own process and with its user's rights. */
#include "plugin.h"

#define MESSAGE_SIZE 1024

void inform(const char *pattern, ...)
{
	char text[MESSAGE_SIZE];
	va_list arguments;

	va_start(arguments, pattern);
	vsnprintf(text, sizeof(text), pattern, arguments);
	va_end(arguments);
	gputopo__make_printable(text);
	slurm_spank_log("gputopo: %s", text);
}

static void print_warning(const struct gputopo_warning *warning, void *data)
{
	(void)data;
	inform("warning: %s", warning->message);
}

static int set_options(spank_t spank, char *request, const struct step_gpus *gpus,
		       struct gputopo_plan_options *options, struct gputopo_error *error)
{
	int status = gputopo_plan_options_set(options, "for-command", NULL, error);

	if (status == 0)
		status = gputopo_plan_options_set(options, "vendor",
						  gputopo_vendor_name(gpus->vendor), error);
	if (status == 0 && *gpus->addresses)
		status = gputopo_plan_options_set(options, "job-gpus", gpus->addresses, error);
	if (status == 0 && request)
		status = read_request(request, options, error);
	else if (status == 0)
		status = gputopo_plan_options_set(options, "unasked", NULL, error);
	if (status < 0)
		return status;
	if (gputopo_plan_options_set_environment(options, step_environment(spank)) < 0 ||
	    gputopo_plan_options_read_defaults(options, "slurm") < 0)
		return FAIL_NO_MEMORY(error);
	return 0;
}

static const char *text_or_none(const struct gputopo_set *set)
{
	return gputopo_set_count(set) > 0 ? gputopo_set_text(set) : "none";
}

static void explain(const struct gputopo_binding *binding)
{
	for (size_t i = 0; i < gputopo_plan_note_count(binding->plan); i++)
		inform("%s", gputopo_plan_note_at(binding->plan, i)->message);
	inform("task %d: GPU node %s, CPUs %s, memory node %s", binding->rank->rank,
	       text_or_none(binding->rank->nodes), text_or_none(binding->cpus),
	       text_or_none(binding->memory_nodes));
}

static int place(spank_t spank, struct gputopo_options *load,
		 const struct gputopo_plan_options *options, struct gputopo_error *error)
{
	struct gputopo_value verbose = { 0 };
	struct gputopo_binding *binding;

	/* No flag allows a driver, since a wedged one would keep the program from starting. */
	gputopo_options_set_flags(load, 0);
	gputopo_options_set_log(load, print_warning, NULL);
	if (gputopo_options_set_environment(load, step_environment(spank)) < 0)
		return FAIL_NO_MEMORY(error);

	/* Only this thread outlives the exec. */
	int status = gputopo_place_self(load, options, GPUTOPO_BIND_THREAD, &binding, error);
	if (status < 0)
		return status;
	gputopo_plan_options_get(options, "verbose", &verbose);
	if (verbose.number)
		explain(binding);
	for (size_t i = 0; i < binding->rank->variable_count; i++) {
		const struct gputopo_variable *variable = binding->rank->variables[i];

		if (!variable->value)
			spank_unsetenv(spank, variable->name);
		else if (spank_setenv(spank, variable->name, variable->value, 1) != ESPANK_SUCCESS)
			inform("warning: cannot set %s", variable->name);
	}
	gputopo_binding_free(binding);
	return 0;
}

void place_task(spank_t spank, char *request, const struct step_gpus *gpus)
{
	struct gputopo_plan_options *options = NULL;
	struct gputopo_options *load = NULL;
	struct gputopo_error error;
	int status;

	if (gputopo_options_new(&load) < 0 || gputopo_plan_options_new(&options) < 0)
		status = FAIL_NO_MEMORY(&error);
	else
		status = set_options(spank, request, gpus, options, &error);
	if (status == 0)
		status = place(spank, load, options, &error);
	if (status < 0)
		inform("warning: %s; the task runs where Slurm put it", error.message);
	gputopo_plan_options_free(options);
	gputopo_options_free(load);
}
