/* SPDX-License-Identifier: Apache-2.0 */
/* Commands and their command lines. The library's table of options drives the parser and the help.
 */
#ifndef SRC_SUPPORT_ARGUMENTS_H
#define SRC_SUPPORT_ARGUMENTS_H

#include "support/report.h"

#include <gputopo/options.h>

/* A command line, parsed. */
struct arguments {
	const struct command *command;
	struct gputopo_plan_options *options;
	char **operands; /* NULL follows the last */
	size_t operand_count;
	const char *from;
	bool json;
};

struct command {
	const char *name;
	const char *operands; /* for the usage line */
	size_t least_operands;
	size_t most_operands;
	const char *summary;
	bool starts_command; /* its first operand ends the options */
	void (*print_more_help)(void);
	int (*run)(const struct arguments *arguments);
};

/*
 * Exits on wrong usage, and after --help. Options match whole, since a prefix would break when the
 * next option is added. An option's last value counts. `words` begins with the command's name.
 */
struct arguments parse_arguments(const struct command *command, char **words);

/* Adds the defaults of the site and the user. */
void add_defaults(struct arguments *arguments);

/* An option's value, or false, NULL or `otherwise` if it has none. */
bool flag(const struct arguments *arguments, const char *name);
const char *option_text(const struct arguments *arguments, const char *name);
int option_number(const struct arguments *arguments, const char *name, int otherwise);

/* Where the default came from that gives an option its value. NULL if none does. */
const char *default_origin(const struct arguments *arguments, const char *name);

/* Whether a flag is on, unless it is only a default and the command line has its rival. */
bool holds_against(const struct arguments *arguments, const char *name, const char *rival);

/* The name of the first placement option on the command line, or NULL. */
const char *first_placement_option(const struct arguments *arguments);

_Noreturn void fail_usage(const struct arguments *arguments, const char *pattern, ...)
	PRINTF_LIKE(2, 3);

/* An operand as a whole number from `least` to `most`. `what` names it in the error. */
int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most);

#endif
