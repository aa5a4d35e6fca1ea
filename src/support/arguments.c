/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <getopt.h>

#define HELP_COLUMN 26

/* What getopt_long() returns for a word that is no option, if its letters begin with "-". */
#define OPERAND 1

void fail_usage(const struct arguments *arguments, const char *pattern, ...)
{
	va_list values;

	va_start(values, pattern);
	const char *message = vformat(pattern, values);
	va_end(values);
	fail(EXIT_USAGE, "%s (see 'gputopo %s --help')", message, arguments->command->name);
}

static struct gputopo_value value_of(const struct arguments *arguments, const char *name,
				     int otherwise)
{
	struct gputopo_value value = { .number = otherwise };

	if (gputopo_plan_options_get(arguments->options, name, &value) == -ENOENT)
		abort();
	return value;
}

bool flag(const struct arguments *arguments, const char *name)
{
	return value_of(arguments, name, false).number;
}

const char *option_text(const struct arguments *arguments, const char *name)
{
	return value_of(arguments, name, 0).text;
}

int option_number(const struct arguments *arguments, const char *name, int otherwise)
{
	return value_of(arguments, name, otherwise).number;
}

const char *default_origin(const struct arguments *arguments, const char *name)
{
	return value_of(arguments, name, 0).origin;
}

bool is_given(const struct arguments *arguments, const char *name)
{
	struct gputopo_value value = value_of(arguments, name, 0);

	return !value.origin && (value.text || value.number);
}

bool holds_against(const struct arguments *arguments, const char *name, const char *rival)
{
	return is_given(arguments, rival) ? is_given(arguments, name) : flag(arguments, name);
}

const char *first_placement_option(const struct arguments *arguments)
{
	const struct gputopo_option *option = NULL;

	while ((option = gputopo_option_after(arguments->command->name, option)))
		if (option->group == GPUTOPO_OPTION_PLACEMENT && is_given(arguments, option->name))
			return option->name;
	return NULL;
}

static void print_option(const struct gputopo_option *option, bool with_details)
{
	int width = printf("  --%s", option->name);

	if (option->argument)
		width += printf(" %s", option->argument);
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", option->help);
	if (with_details && option->details)
		printf("%*s%s\n", HELP_COLUMN, "", option->details);
}

static _Noreturn void print_help(const struct arguments *arguments)
{
	const struct command *command = arguments->command;
	const struct gputopo_option *option = NULL;

	printf("Usage: gputopo %s [OPTIONS]", command->name);
	if (command->operands)
		printf(" %s", command->operands);
	printf("\n%s.\n\nOptions:\n", command->summary);
	while ((option = gputopo_option_after(command->name, option)))
		print_option(option, flag(arguments, "verbose"));
	if (command->print_more_help)
		command->print_more_help();
	flush_output();
	exit(EXIT_DONE);
}

/* "no-fill" undoes "fill", and "smt" undoes "no-smt". */
static const char *opposite_of(const char *name)
{
	return gputopo__after(name, "no-") ? name + 3 : format("no-%s", name);
}

static struct option *list_long_options(const struct command *command)
{
	const struct gputopo_option *option = NULL;
	struct list options = { 0 };

	while ((option = gputopo_option_after(command->name, option)))
		push(&options, option);

	struct option *list = allocate(2 * options.count + 1, sizeof(*list));
	for (size_t i = 0; i < options.count; i++) {
		option = options.items[i];
		list[2 * i].name = option->name;
		list[2 * i].has_arg = option->argument ? required_argument : no_argument;
		list[2 * i + 1].name = opposite_of(option->name);
	}
	return list;
}

/* The option whose whole name a word has, as in "--name" or "--name=value". NULL if none does. */
static const struct option *option_in(const struct option *list, const char *word)
{
	if (!gputopo__after(word, "--"))
		return NULL;

	size_t length = strcspn(word + 2, "=");
	for (; list->name; list++)
		if (strlen(list->name) == length && strncmp(list->name, word + 2, length) == 0)
			return list;
	return NULL;
}

/* `found` is what getopt_long() has returned for the word. */
static void take_option(const struct arguments *arguments, const struct option *list,
			const char *word, int found)
{
	const struct option *option = option_in(list, strcmp(word, "-h") == 0 ? "--help" : word);
	struct gputopo_error error;

	if (!option)
		fail_usage(arguments, "unknown option %s", word);
	if (found == '?' && option->has_arg == no_argument)
		fail_usage(arguments, "--%s takes no value", option->name);

	int status = gputopo_plan_options_set(arguments->options, option->name,
					      found == 0 ? optarg : NULL, &error);
	if (status == -ENOMEM)
		fail_for_memory();
	if (status < 0)
		fail_usage(arguments, "%s", error.message);
}

static void take_words(struct arguments *arguments, char **words)
{
	const char *letters = arguments->command->starts_command ? "+:h" : "-:h";
	struct list operands = { 0 };
	static const struct option none[1];
	const struct option *list = none;
	int count = 1;

	while (words[count])
		count++;

	/* Most ranks are started with no option, and need not pay for the list. */
	if (count > 1 && strcmp(words[1], "--") != 0)
		list = list_long_options(arguments->command);
	for (;;) {
		const char *word = words[optind];
		int found = getopt_long(count, words, letters, list, NULL);

		if (found == -1)
			break;
		if (found == OPERAND)
			push(&operands, optarg);
		else
			take_option(arguments, list, word, found);
	}
	while (optind < count)
		push(&operands, words[optind++]);
	arguments->operand_count = operands.count;
	push(&operands, NULL);
	arguments->operands = (char **)operands.items;
}

struct arguments parse_arguments(const struct command *command, char **words)
{
	struct arguments arguments = { .command = command };

	check_memory(gputopo_plan_options_new(&arguments.options));
	hold(arguments.options);
	take_words(&arguments, words);
	if (flag(&arguments, "help"))
		print_help(&arguments);
	if (arguments.operand_count < command->least_operands)
		fail_usage(&arguments, "%s needs %s", command->name, command->operands);
	if (arguments.operand_count > command->most_operands)
		fail_usage(&arguments, "unexpected argument \"%s\"",
			   arguments.operands[command->most_operands]);
	arguments.from = option_text(&arguments, "from");
	return arguments;
}

/* Such as "--mem bind from /etc/gputopo.conf:3". */
static struct list describe_defaults(const struct arguments *arguments)
{
	const struct gputopo_option *option = NULL;
	struct list texts = { 0 };

	while ((option = gputopo_option_after(arguments->command->name, option))) {
		struct gputopo_value value = value_of(arguments, option->name, 0);

		if (value.origin && value.text)
			push(&texts,
			     format("--%s %s from %s", option->name, value.text, value.origin));
		else if (value.origin)
			push(&texts, format("--%s from %s",
					    value.number ? option->name : opposite_of(option->name),
					    value.origin));
	}
	return texts;
}

void tell_of_defaults(const struct arguments *arguments)
{
	const struct gputopo_warning *mistake;

	if (flag(arguments, "verbose")) {
		struct list texts = describe_defaults(arguments);

		for (size_t i = 0; i < texts.count; i++)
			inform("default: %s", (const char *)texts.items[i]);
	}

	/* The output of `run` is its command's, and the library tells it of the mistakes. */
	if (arguments->command->starts_command)
		return;
	for (size_t i = 0; (mistake = gputopo_plan_options_warning_at(arguments->options, i)); i++)
		log_warning(mistake, NULL);

	struct list texts = describe_defaults(arguments);
	if (texts.count)
		add_to_failures(format("the defaults in effect are %s", join(texts, ", ")));
}

int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most)
{
	bool is_number = *text && !text[strspn(text, "0123456789")];
	long number = is_number ? strtol(text, NULL, 10) : -1;

	if (number > most)
		fail_usage(arguments, "%s %s exceeds the limit of %d", what, text, most);
	if (number < least)
		fail_usage(arguments, "%s takes a whole number of %d or more, not \"%s\"", what,
			   least, text);
	return (int)number;
}
