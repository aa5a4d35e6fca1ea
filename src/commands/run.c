/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo run. Wrong options stop it, and a machine or launcher that makes no sense does not. */
#include "commands/commands.h"
#include "placement/placement.h"
#include "render/words.h"
#include "support/driver.h"

#include <gputopo/settings.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct run_options {
	int rank;
	bool dry_run;
	bool no_driver;
};

static const struct option_spec specs[] = {
	{ "rank", "R", "this process's rank on this machine, in place of the launcher's",
	  FILLS_COUNT(run_options, rank, 0, GPUTOPO_MAX_RANKS - 1), COMMAND_LINE_ONLY },
	{ "dry-run", NULL, "print the placement, and neither bind nor execute",
	  FILLS_FLAG(run_options, dry_run), COMMAND_LINE_ONLY },
	{ "no-driver", NULL, "never ask CUDA or NVML, even where only they know the ordinals",
	  FILLS_FLAG(run_options, no_driver) },
	{ 0 },
};

static bool is_dry(const struct arguments *arguments)
{
	const struct run_options *options = arguments->own;

	return options->dry_run || arguments->common->from;
}

static _Noreturn void execute(const struct arguments *arguments,
			      const struct gputopo_plan_options *options)
{
	enforce_strict(arguments, options);
	execvp(arguments->operands[0], arguments->operands);

	int error = errno;
	inform("cannot execute %s: %s", arguments->operands[0], strerror(error));
	exit(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE);
}

static _Noreturn void execute_unplaced(const struct arguments *arguments,
				       const struct gputopo_plan_options *options,
				       const struct gputopo_error *error)
{
	if (is_dry(arguments))
		fail(EXIT_RUN_FAILED, "%s", error->message);
	report_warning("not-placed", "%s; the command runs where it is", error->message);
	execute(arguments, options);
}

static struct gputopo_plan_options *read_run_options(const struct arguments *arguments)
{
	const struct run_options *own = arguments->own;
	struct gputopo_plan_options *options = read_plan_options(arguments);

	if (own->rank != COUNT_NOT_GIVEN)
		gputopo_plan_options_set_rank(options, own->rank);
	check_memory(gputopo_plan_options_set(options, "keep-policy", NULL, NULL));
	check_memory(gputopo_plan_options_set(options, "for-command", NULL, NULL));
	return options;
}

static void find_rank(const struct arguments *arguments, const struct gputopo_plan_options *options)
{
	struct gputopo_launcher launcher;
	struct gputopo_error error;

	if (gputopo_plan_options_launcher(options, &launcher, &error) < 0) {
		/* If the launcher's variables make sense, then it is the options that do not. */
		if (gputopo_launcher_detect(&launcher, NULL) == 0)
			fail_with(&error);
		execute_unplaced(arguments, options, &error);
	}
	if (!arguments->common->verbose)
		return;
	if (launcher.variable)
		inform("rank %d, from %s of %s", launcher.rank, launcher.variable, launcher.name);
	else if (launcher.name || launcher.size != 1)
		inform("rank %d, from --rank", launcher.rank);
	else
		inform("no launcher is seen, so this is the only rank");
}

static void bind_rank(const struct arguments *arguments, const struct gputopo_topology *topology,
		      const struct gputopo_rank *rank)
{
	struct gputopo_binding *binding;
	struct gputopo_error error;

	/* Only this thread outlives the exec. */
	if (gputopo_bind(topology, rank, GPUTOPO_BIND_THREAD, &binding, &error) < 0) {
		report_warning("bind-failed", "%s", error.message);
		return;
	}
	hold(binding);
	if (rank->cpus && !gputopo_set_includes(binding->cpus, rank->cpus))
		report_warning("bind-failed", "the kernel allows only CPUs %s of the planned %s",
			       gputopo_set_text(binding->cpus), gputopo_set_text(rank->cpus));
	if (binding->memory_status < 0)
		report_warning(
			"mem-policy-refused", "cannot set the memory policy: %s; %s",
			strerror(-binding->memory_status),
			binding->memory_status == -EPERM
				? "a container needs CAP_SYS_NICE for that, or give --mem none"
				: "--mem none does without one");
	if (arguments->common->verbose)
		inform("%s", PHRASE(", ", labelled("GPU", rank_gpus_text(rank, true)),
				    labelled("CPUs", gputopo_set_text(binding->cpus)),
				    labelled("memory", memory_text(binding->memory_policy,
								   binding->memory_nodes)),
				    labelled("NICs", rank_nics_text(rank))));
}

static void export_variables(const struct gputopo_rank *rank)
{
	for (size_t i = 0; i < rank->variable_count; i++) {
		const struct gputopo_variable *variable = rank->variables[i];

		check_memory(variable->value ? setenv(variable->name, variable->value, 1)
					     : unsetenv(variable->name));
	}
}

static unsigned int load_flags(const struct arguments *arguments)
{
	const struct run_options *own = arguments->own;
	unsigned int flags = own->no_driver ? 0 : LOAD_DRIVERS_IF_NEEDED;

	/* A row that is shown has its threads. */
	if (is_dry(arguments) || arguments->common->verbose)
		flags |= GPUTOPO_LOAD_CORES;
	return flags;
}

static bool is_users_mistake(const struct arguments *arguments, const struct gputopo_error *error)
{
	if (error->code == -EINVAL || error->code == -ENODEV)
		return true;
	return arguments->common->hints && error->code != -ENOMEM;
}

/* What concerns the whole job is printed once on each machine, unless it stops this rank. */
static void warn_once(const struct arguments *arguments, const struct gputopo_plan_options *options,
		      const struct gputopo_plan *plan, const struct gputopo_warning *warning)
{
	if (is_dry(arguments) || !gputopo_plan_repeats(plan, warning) || is_strict(options))
		report_warning(warning->code, "%s", warning->message);
}

static const struct gputopo_plan *plan_for(const struct arguments *arguments,
					   const struct gputopo_plan_options *options,
					   const struct gputopo_topology **loaded)
{
	struct gputopo_options *load =
		source_options(arguments->common->from, load_flags(arguments));
	struct gputopo_topology *topology;
	struct gputopo_error error;
	struct gputopo_plan *plan;

	if (gputopo_load_and_plan(load, options, &topology, &plan, &error) < 0) {
		if (is_users_mistake(arguments, &error))
			fail(EXIT_RUN_FAILED, "%s", error.message);
		execute_unplaced(arguments, options, &error);
	}
	*loaded = hold(topology);
	hold(plan);
	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		warn_once(arguments, options, plan, gputopo_warning_at(topology, i));
	for (size_t i = 0; i < gputopo_plan_warning_count(plan); i++)
		warn_once(arguments, options, plan, gputopo_plan_warning_at(plan, i));
	return plan;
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

static void explain(const struct gputopo_plan *plan)
{
	inform("view of the job: %s", gputopo_view_name(gputopo_plan_view(plan)));
	for (size_t i = 0; i < gputopo_plan_note_count(plan); i++)
		inform("%s", gputopo_plan_note_at(plan, i)->message);
}

static int run(const struct arguments *arguments)
{
	struct gputopo_plan_options *options = read_run_options(arguments);

	if (!is_dry(arguments) && !arguments->operands[0])
		fail_usage(arguments, "run needs a command, or --dry-run");
	if (!is_dry(arguments) && arguments->common->json)
		fail_usage(arguments,
			   "--json goes with --dry-run: otherwise the output is the command's");
	if (!is_dry(arguments) && gputopo_settings_disabled(NULL))
		execute(arguments, options);
	set_driver_timeout(arguments);
	find_rank(arguments, options);

	const struct gputopo_topology *topology;
	const struct gputopo_plan *plan = plan_for(arguments, options, &topology);
	if (!is_dry(arguments) && arguments->common->verbose)
		explain(plan);
	else if (!is_dry(arguments))
		tell_of_share(plan);
	enforce_strict(arguments, options);
	if (is_dry(arguments)) {
		print_plan(arguments, plan);
		return EXIT_DONE;
	}
	bind_rank(arguments, topology, gputopo_plan_rank_at(plan, 0));
	export_variables(gputopo_plan_rank_at(plan, 0));
	execute(arguments, options);
}

const struct command run_command = {
	.name = "run",
	.operands = "-- COMMAND...",
	.most_operands = SIZE_MAX,
	.summary = "Bind this rank near its GPU, and execute a command",
	.options = { specs, sizeof(struct run_options) },
	.placement = &placement_table,
	.starts_command = true,
	.run = run,
};
