/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo run. Wrong options stop it, and a machine or launcher that makes no sense does not. */
#include "commands/commands.h"
#include "placement/placement.h"

#include <gputopo/settings.h>

static bool is_dry(const struct arguments *arguments)
{
	return flag(arguments, "dry-run") || arguments->from;
}

static _Noreturn void execute(char **command)
{
	execvp(command[0], command);

	int error = errno;
	on_lack_of_memory(NULL);
	inform("cannot execute %s: %s", command[0], strerror(error));
	exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

static bool is_users_mistake(const struct arguments *arguments, const struct gputopo_error *error)
{
	if (error->code == -EINVAL || error->code == -ENODEV)
		return true;
	return is_given(arguments, "hints") && error->code != -ENOMEM && error->code != -ETIMEDOUT;
}

static _Noreturn void go_on_unplaced(const struct arguments *arguments,
				     const struct gputopo_error *error)
{
	if (is_dry(arguments) || flag(arguments, "strict") || is_users_mistake(arguments, error))
		fail(EXIT_RUN_FAILED, "%s", error->message);
	report_warning("not-placed", "%s; the command runs where it is", error->message);
	execute(arguments->operands);
}

static const struct gputopo_binding *place(const struct arguments *arguments)
{
	struct gputopo_binding *binding;
	struct gputopo_error error;

	/* Only this thread outlives the exec. */
	unsigned int flags = is_dry(arguments) ? GPUTOPO_BIND_DRY : GPUTOPO_BIND_THREAD;

	/* A row that is shown has its threads. */
	bool is_shown = is_dry(arguments) || flag(arguments, "verbose");
	struct gputopo_options *load =
		rank_load_options(arguments, is_shown ? GPUTOPO_LOAD_CORES : 0);

	check_memory(gputopo_plan_options_set(arguments->options, "for-command", NULL, NULL));
	if (gputopo_place_self(load, arguments->options, flags, &binding, &error) < 0)
		go_on_unplaced(arguments, &error);
	return hold(binding);
}

static void tell_of_rank(const struct arguments *arguments)
{
	int rank = option_number(arguments, "rank", -1);
	struct gputopo_launcher launcher;

	if (rank >= 0)
		inform("rank %d, from --rank", rank);
	else if (gputopo_launcher_detect(&launcher, NULL) == 0 && launcher.name)
		inform("rank %d, from %s of %s", launcher.rank, launcher.variable, launcher.name);
	else
		inform("no launcher is seen, so this is the only rank");
}

static void explain(const struct gputopo_binding *binding)
{
	struct list gpus = gpu_addresses(binding->rank->gpus, binding->rank->gpu_count);

	inform("view of the job: %s", view_name(binding->plan));
	for (size_t i = 0; i < gputopo_plan_note_count(binding->plan); i++)
		inform("%s", gputopo_plan_note_at(binding->plan, i)->message);
	inform("%s", PHRASE(", ", labelled("GPU", join(gpus, ",")),
			    labelled("CPUs", gputopo_set_text(binding->cpus)),
			    labelled("memory",
				     memory_text(binding->memory_policy, binding->memory_nodes)),
			    labelled("NICs", join(rank_nics(binding->rank), ","))));
}

/* Somebody who tries one process by hand may expect it to get the whole node. */
static void tell_of_share(const struct gputopo_plan *plan)
{
	for (size_t i = 0; i < gputopo_plan_note_count(plan); i++) {
		const struct gputopo_warning *note = gputopo_plan_note_at(plan, i);

		if (strcmp(note->code, "gpu-share") == 0 && isatty(STDERR_FILENO))
			inform("%s", note->message);
	}
}

static void export_variables(const struct gputopo_rank *rank)
{
	for (size_t i = 0; i < rank->variable_count; i++) {
		const struct gputopo_variable *variable = rank->variables[i];

		check_memory(variable->value ? setenv(variable->name, variable->value, 1)
					     : unsetenv(variable->name));
	}
}

static int run(const struct arguments *arguments)
{
	bool is_verbose = flag(arguments, "verbose");

	if (!is_dry(arguments) && !arguments->operands[0])
		fail_usage(arguments, "run needs a command, or --dry-run");
	if (!is_dry(arguments) && arguments->json)
		fail_usage(arguments,
			   "--json goes with --dry-run: otherwise the output is the command's");
	if (!is_dry(arguments) && gputopo_settings_disabled(NULL))
		execute(arguments->operands);
	on_lack_of_memory(is_dry(arguments) || flag(arguments, "strict") ? NULL
									 : arguments->operands);
	if (is_verbose)
		tell_of_rank(arguments);

	const struct gputopo_binding *binding = place(arguments);
	if (is_dry(arguments)) {
		/* Whoever tries one rank also wants to hear what is left to the first. */
		for (size_t i = 0; i < gputopo_binding_warning_count(binding); i++)
			log_warning(gputopo_binding_warning_at(binding, i), NULL);
		print_plan(arguments, binding->plan);
		return EXIT_DONE;
	}
	if (is_verbose)
		explain(binding);
	else
		tell_of_share(binding->plan);
	export_variables(binding->rank);
	execute(arguments->operands);
}

const struct command run_command = {
	.name = "run",
	.operands = "-- COMMAND...",
	.most_operands = SIZE_MAX,
	.summary = "Bind this rank near its GPU, and execute a command",
	.starts_command = true,
	.needs_only_libc = true,
	.run = run,
};
