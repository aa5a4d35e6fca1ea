/* SPDX-License-Identifier: Apache-2.0 */
#include "support/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 26

struct given_option {
	const struct option_spec *spec;
	const char *value;
};

static const struct option_spec common_options[] = {
	{ "from", "SOURCE", "another machine: folder, archive, hwloc or NCCL XML, sample:NAME" },
	{ "hints", "FILE", "NCCL topology XML with the locality that a hypervisor hides" },
	{ "json", NULL, "print one JSON object" },
	{ "help", NULL, "print this help" },
	{ 0 },
};

void fail_usage(const struct arguments *arguments, const char *pattern, ...)
{
	va_list values;

	va_start(values, pattern);
	const char *message = vformat(pattern, values);
	va_end(values);
	fail(EXIT_USAGE, "%s (see 'gputopo %s --help')", message, arguments->command->name);
}

static void print_options(const struct option_spec *spec)
{
	for (; spec && spec->name; spec++) {
		int width = printf("  --%s%s%s", spec->name, spec->argument ? " " : "",
				   spec->argument ? spec->argument : "");

		if (width > HELP_COLUMN - 2)
			printf("\n%*s%s\n", HELP_COLUMN, "", spec->help);
		else
			printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
	}
}

static _Noreturn void print_help(const struct command *command)
{
	printf("Usage: gputopo %s [OPTIONS]%s%s\n%s.\n\nOptions:\n", command->name,
	       command->operands ? " " : "", command->operands ? command->operands : "",
	       command->summary);
	for (size_t i = 0; i < ARRAY_SIZE(command->options); i++)
		print_options(command->options[i]);
	print_options(common_options);
	if (command->print_more_help)
		command->print_more_help();
	flush_output();
	exit(EXIT_DONE);
}

static const struct option_spec *find_spec(const struct command *command, const char *name,
					   size_t length)
{
	const struct option_spec *tables[] = { command->options[0], command->options[1],
					       common_options };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++)
		for (const struct option_spec *spec = tables[i]; spec && spec->name; spec++)
			if (strlen(spec->name) == length && strncmp(spec->name, name, length) == 0)
				return spec;
	return NULL;
}

static int choice_index(const char *choices, const char *value)
{
	for (int index = 0; *choices; index++) {
		size_t length = strcspn(choices, "|");

		if (strlen(value) == length && strncmp(choices, value, length) == 0)
			return index;
		choices += length + (choices[length] == '|');
	}
	return -1;
}

/* Returns the last word that the option took. */
static char **take_option(struct arguments *arguments, char **word)
{
	const char *name = strcmp(*word, "-h") == 0 ? "help" : *word + 2,
		   *value = strchr(name, '=');
	const struct option_spec *spec = find_spec(arguments->command, name, strcspn(name, "="));

	if (!spec || ((*word)[1] != '-' && name == *word + 2))
		fail_usage(arguments, "unknown option %s", *word);
	if (value && !spec->argument)
		fail_usage(arguments, "--%s takes no value", spec->name);
	value = value ? value + 1 : spec->argument ? *++word : "";
	if (!value || (spec->argument && !*value))
		fail_usage(arguments, "--%s needs a value: %s", spec->name, spec->argument);
	if (spec->argument && strchr(spec->argument, '|') &&
	    choice_index(spec->argument, value) < 0)
		fail_usage(arguments, "--%s takes %s, not \"%s\"", spec->name, spec->argument,
			   value);

	struct given_option *given = push_new(&arguments->given, sizeof(*given));
	*given = (struct given_option){ spec, value };
	return word;
}

struct arguments parse_arguments(const struct command *command, char **words)
{
	struct arguments arguments = { .command = command };
	struct vector operands = { 0 };
	bool takes_options = true;

	for (char **word = words; *word; word++) {
		if (takes_options && strcmp(*word, "--") == 0) {
			takes_options = false;
		} else if (takes_options && (*word)[0] == '-' && (*word)[1]) {
			word = take_option(&arguments, word);
		} else {
			push(&operands, *word);
			takes_options = takes_options && !command->starts_command;
		}
	}
	arguments.operand_count = operands.count;
	push(&operands, NULL);
	arguments.operands = (char **)operands.items;

	if (option(&arguments, "help"))
		print_help(command);
	if (arguments.operand_count < command->least_operands)
		fail_usage(&arguments, "%s needs %s", command->name, command->operands);
	if (arguments.operand_count > command->most_operands)
		fail_usage(&arguments, "unexpected argument \"%s\"",
			   arguments.operands[command->most_operands]);
	return arguments;
}

static const struct given_option *find_given(const struct arguments *arguments, const char *name)
{
	for (size_t i = arguments->given.count; i--;) {
		const struct given_option *given = arguments->given.items[i];

		if (strcmp(given->spec->name, name) == 0)
			return given;
	}
	return NULL;
}

const char *option(const struct arguments *arguments, const char *name)
{
	const struct given_option *given = find_given(arguments, name);

	return given ? given->value : NULL;
}

int option_choice(const struct arguments *arguments, const char *name)
{
	const struct given_option *given = find_given(arguments, name);

	return given ? choice_index(given->spec->argument, given->value) : 0;
}

int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most)
{
	bool is_number = *text && !text[strspn(text, "0123456789")];
	long count = is_number ? strtol(text, NULL, 10) : -1;

	if (count > most)
		fail_usage(arguments, "%s %s passes the limit of %d", what, text, most);
	if (count < least)
		fail_usage(arguments, "%s takes a whole number of %d or more, not \"%s\"", what,
			   least, text);
	return (int)count;
}
