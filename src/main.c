/* SPDX-License-Identifier: Apache-2.0 */
/* The gputopo command: it finds the subcommand and runs it. */
#include "commands/commands.h"

#include <gputopo/settings.h>

static const struct command *const commands[] = {
	&show_command,
	&get_command,
	&plan_command,
	&run_command,
	&where_command,
	&matrix_command,
	&pick_command,
	&tree_command,
	&doctor_command,
	&ps_command,
	&bench_command,
	&capture_command,
	&diff_command,
	&export_command,
	&cuda_command,
	&arch_command,
	NULL,
};

static void print_overview(void)
{
	puts("Usage: gputopo [COMMAND] [OPTIONS]\n"
	     "Map GPUs to their NUMA nodes, CPUs and NICs, and place ranks near "
	     "them.\n\nCommands:");
	for (size_t i = 0; commands[i]; i++)
		printf("  %-9s%s\n", commands[i]->name, commands[i]->summary);
	puts("\nWith no command it is show. Every command takes --from, --hints, --json and "
	     "--help.\n"
	     "No GPU here? Try: gputopo --from sample:server");
	printf("Defaults come from %s and GPUTOPO_OPTIONS. --no-NAME undoes one.\n", SETTINGS_PATH);
}

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; commands[i]; i++)
		if (is_same(name, commands[i]->name))
			return commands[i];
	fail(EXIT_USAGE, "unknown command \"%s\" (see 'gputopo --help')", name);
}

/* What follows the first "--", or NULL. */
static char **command_in(char **words)
{
	while (*words && !is_same(*words, "--"))
		words++;
	return *words && words[1] ? words + 1 : NULL;
}

/* Otherwise the need for a library would show too late, after output or the reading of a pipe. */
static bool may_hand_over_later(const struct arguments *arguments)
{
	if (arguments->from || option_text(arguments, "hints"))
		return false;
	if (flag(arguments, "json") || flag(arguments, "verbose") || flag(arguments, "dry-run"))
		return false;
	return !gputopo_plan_options_warning_at(arguments->options, 0);
}

static void exit_as_run(int code)
{
	(void)code;
	exit(EXIT_RUN_FAILED);
}

static int run(const struct arguments *arguments)
{
	int code = arguments->command->run(arguments);

	if (arguments->json)
		doc_print(arguments->json, arguments->command->prints_one_line);
	return code;
}

/* The word before `words` is the program's name. */
static int dispatch(char **words)
{
	if (is_same(*words, "--help") || is_same(*words, "-h") || is_same(*words, "help")) {
		print_overview();
		return EXIT_DONE;
	}
	if (is_same(*words, "--version")) {
		printf("gputopo %s\n", gputopo_version());
		return EXIT_DONE;
	}

	const struct command *command = &show_command;
	if (*words && **words != '-')
		command = find_command(*words++);
	if (!command->needs_only_libc)
		hand_over();
	if (command->starts_command) {
		override_exit(exit_as_run);
		never_wait_for_standard_error();
		on_lack_of_memory(command_in(words));
	}

	struct arguments arguments = parse_arguments(command, words - 1);
	bool is_disabled = command->starts_command && gputopo_settings_disabled(NULL);

	if (!is_disabled)
		check_memory(gputopo_plan_options_read_defaults(arguments.options, command->name));
	if (!may_hand_over_later(&arguments))
		hand_over();
	tell_of_defaults(&arguments);
	if (command->starts_command ? is_given(&arguments, "json") : flag(&arguments, "json"))
		arguments.json = doc_begin();
	return command->calls_cuda ? run_with_cuda(run, &arguments) : run(&arguments);
}

int main(int argc, char **argv)
{
	remember_command_line(argv);

	int code = argc > 0 ? dispatch(argv + 1) : EXIT_USAGE;
	flush_output();
	return code;
}
