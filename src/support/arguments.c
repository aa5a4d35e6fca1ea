/* SPDX-License-Identifier: Apache-2.0 */
#include "support/arguments.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define HELP_COLUMN 26

/* One option that the command takes, and the last that the command line says of it. */
struct slot {
	struct given_option option;
	void *values;
	bool is_mentioned;
};

static const struct option_spec common_specs[] = {
	{ "from", "SOURCE",
	  "another machine: folder, archive, XML, nvidia-smi topo -m, sample:NAME",
	  FILLS_TEXT(common_options, from), COMMAND_LINE_ONLY },
	{ "hints", "FILE", "NCCL topology XML with the locality that a hypervisor hides",
	  FILLS_TEXT(common_options, hints) },
	{ "vendor", "auto|nvidia|amd", "whose GPUs to describe (default: auto)",
	  FILLS_CHOICE(common_options, vendor) },
	{ "nics", "LIST", "the NICs to use: names, patterns or fabrics; ^LIST for all others",
	  FILLS_TEXT(common_options, nics) },
	{ "nic-map", "MAP", "give GPUs their NICs by hand: GPU=NIC,GPU=NIC+NIC",
	  FILLS_TEXT(common_options, nic_map) },
	{ "driver-timeout", "SECONDS", "how long a driver may take (default: 60, and 10 for run)",
	  FILLS_SECONDS(common_options, driver_timeout) },
	{ "json", NULL, "print one JSON object", FILLS_FLAG(common_options, json) },
	{ "verbose", NULL, "say where each default came from, and what run decides",
	  FILLS_FLAG(common_options, verbose) },
	{ "no-defaults", NULL, "ignore gputopo.conf and GPUTOPO_OPTIONS",
	  FILLS_FLAG(common_options, no_defaults), COMMAND_LINE_ONLY },
	{ "help", NULL, "print this help", FILLS_FLAG(common_options, help), COMMAND_LINE_ONLY },
	{ 0 },
};

const struct option_table common_table = { common_specs, sizeof(struct common_options) };

void fail_usage(const struct arguments *arguments, const char *pattern, ...)
{
	va_list values;

	va_start(values, pattern);
	const char *message = vformat(pattern, values);
	va_end(values);
	fail(EXIT_USAGE, "%s (see 'gputopo %s --help')", message, arguments->command->name);
}

static void print_option(const struct option_spec *spec)
{
	int width = printf("  --%s", spec->name);

	if (spec->argument)
		width += printf(" %s", spec->argument);
	if (width > HELP_COLUMN - 2) {
		putchar('\n');
		width = 0;
	}
	printf("%*s%s\n", HELP_COLUMN - width, "", spec->help);
}

static _Noreturn void print_help(const struct command *command, const struct vector *slots)
{
	printf("Usage: gputopo %s [OPTIONS]", command->name);
	if (command->operands)
		printf(" %s", command->operands);
	printf("\n%s.\n\nOptions:\n", command->summary);
	for (size_t i = 0; i < slots->count; i++) {
		const struct slot *slot = slots->items[i];

		print_option(slot->option.spec);
	}
	if (command->print_more_help)
		command->print_more_help();
	flush_output();
	exit(EXIT_DONE);
}

/* Returns the struct that the table's options fill. */
static void *add_slots(struct vector *slots, const struct option_table *table)
{
	if (!table || !table->specs)
		return NULL;

	void *values = new_option_values(table);
	for (const struct option_spec *spec = table->specs; spec->name; spec++) {
		struct slot *slot = push_new(slots, sizeof(*slot));

		slot->option = (struct given_option){ .table = table, .spec = spec };
		slot->values = values;
	}
	return values;
}

/* The slot for an option's name, or else for its opposite. NULL if there is none. */
static struct slot *find_slot(const struct vector *slots, const char *name)
{
	struct slot *opposite = NULL;

	for (size_t i = 0; i < slots->count; i++) {
		struct slot *slot = slots->items[i];

		if (strcmp(slot->option.spec->name, name) == 0)
			return slot;
		if (is_name_of(slot->option.spec, name))
			opposite = slot;
	}
	return opposite;
}

/* The name in "--name" or "--name=value", or "" for any other word. */
static const char *name_in(const char *word)
{
	if (strcmp(word, "-h") == 0)
		return "help";
	if (strncmp(word, "--", 2) != 0)
		return "";
	return format("%.*s", (int)strcspn(word + 2, "="), word + 2);
}

static void store(const struct arguments *arguments, const struct given_option *option,
		  void *values)
{
	const char *complaint = store_option(option->spec, option->text, values);

	if (complaint)
		fail_usage(arguments, "%s", complaint);
}

/* Returns the last word that the option took. */
static char **take_option(const struct arguments *arguments, const struct vector *slots,
			  char **word)
{
	const char *name = name_in(*word);
	struct slot *slot = find_slot(slots, name);
	const char *equals = strchr(*word, '=');

	if (!slot)
		fail_usage(arguments, "unknown option %s", *word);

	const struct option_spec *spec = slot->option.spec;
	bool undoes = strcmp(name, spec->name) != 0;
	slot->is_mentioned = true;
	if (undoes || spec->type == OPTION_FLAG) {
		if (equals)
			fail_usage(arguments, "--%s takes no value", name);
		slot->option.text = undoes ? NULL : "";
		store(arguments, &slot->option, slot->values);
		return word;
	}

	slot->option.text = equals ? equals + 1 : *++word;
	if (!slot->option.text || !*slot->option.text)
		fail_usage(arguments, "--%s needs a value: %s", spec->name, spec->argument);

	/*
	 * A wrong choice is always refused.
	 * Other values count only if no later one replaces them.
	 */
	if (spec->type == OPTION_CHOICE)
		store(arguments, &slot->option, slot->values);
	return word;
}

static bool is_option(const char *word)
{
	return word[0] == '-' && word[1] != '\0';
}

static void take_words(struct arguments *arguments, const struct vector *slots, char **words)
{
	struct vector operands = { 0 };
	bool takes_options = true;

	for (char **word = words; *word; word++) {
		if (takes_options && strcmp(*word, "--") == 0) {
			takes_options = false;
		} else if (takes_options && is_option(*word)) {
			word = take_option(arguments, slots, word);
		} else {
			push(&operands, *word);
			if (arguments->command->starts_command)
				takes_options = false;
		}
	}
	arguments->operand_count = operands.count;
	push(&operands, NULL);
	arguments->operands = (char **)operands.items;
}

static void check_operand_count(const struct arguments *arguments)
{
	const struct command *command = arguments->command;

	if (arguments->operand_count < command->least_operands)
		fail_usage(arguments, "%s needs %s", command->name, command->operands);
	if (arguments->operand_count > command->most_operands)
		fail_usage(arguments, "unexpected argument \"%s\"",
			   arguments->operands[command->most_operands]);
}

static void list_given(struct arguments *arguments, const struct vector *slots)
{
	for (size_t i = 0; i < slots->count; i++) {
		const struct slot *slot = slots->items[i];
		const struct given_option *option = &slot->option;
		bool is_placement = option->table == arguments->command->placement;

		if (slot->is_mentioned)
			push(&arguments->given, option);
		if (option->text && is_placement && !arguments->first_placement_option)
			arguments->first_placement_option = option->spec->name;
	}
}

/* A new struct with the given options of one table, or NULL if the command has no such table. */
static void *values_of(const struct arguments *arguments, const struct option_table *table)
{
	if (!table || !table->specs)
		return NULL;

	void *values = new_option_values(table);
	for (size_t i = 0; i < arguments->given.count; i++) {
		const struct given_option *option = arguments->given.items[i];

		if (option->table == table)
			store(arguments, option, values);
	}
	return values;
}

void store_given(struct arguments *arguments)
{
	arguments->own = values_of(arguments, &arguments->command->options);
	arguments->placement = values_of(arguments, arguments->command->placement);
	arguments->common = values_of(arguments, &common_table);
}

static const void *member_of(const struct arguments *arguments, const struct given_option *option)
{
	const void *values = arguments->own;

	if (option->table == &common_table)
		values = arguments->common;
	else if (option->table == arguments->command->placement)
		values = arguments->placement;
	return (const char *)values + option->spec->offset;
}

const char *default_origin(const struct arguments *arguments, const void *member)
{
	const char *origin = NULL;

	for (size_t i = 0; i < arguments->given.count; i++) {
		const struct given_option *option = arguments->given.items[i];

		if (member_of(arguments, option) == member)
			origin = option->origin;
	}
	return origin;
}

bool holds_against(const struct arguments *arguments, const bool *flag, const bool *rival)
{
	bool is_rival_given = *rival && !default_origin(arguments, rival);

	if (is_rival_given && default_origin(arguments, flag))
		return false;
	return *flag;
}

struct arguments parse_arguments(const struct command *command, char **words)
{
	struct arguments arguments = { .command = command };
	struct vector slots = { 0 };

	arguments.own = add_slots(&slots, &command->options);
	arguments.placement = add_slots(&slots, command->placement);
	arguments.common = add_slots(&slots, &common_table);
	take_words(&arguments, &slots, words);
	if (arguments.common->help)
		print_help(command, &slots);
	check_operand_count(&arguments);
	list_given(&arguments, &slots);
	store_given(&arguments);
	return arguments;
}

int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most)
{
	int count = 0;
	const char *complaint = read_count(what, text, least, most, &count);

	if (complaint)
		fail_usage(arguments, "%s", complaint);
	return count;
}
