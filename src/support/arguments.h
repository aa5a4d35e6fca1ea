/* SPDX-License-Identifier: Apache-2.0 */
/* Commands and their options. One table for each drives both the parser and the help. */
#ifndef SRC_SUPPORT_ARGUMENTS_H
#define SRC_SUPPORT_ARGUMENTS_H

#include "support/report.h"

struct option_spec {
	const char *name;     /* without the dashes; NULL ends a table */
	const char *argument; /* NULL for a flag; "a|b" lists the only choices */
	const char *help;
};

struct arguments {
	const struct command *command;
	struct vector given; /* struct given_option */
	char **operands;     /* NULL follows the last */
	size_t operand_count;
};

struct command {
	const char *name;
	const char *operands; /* for the usage line */
	size_t least_operands;
	size_t most_operands;
	const char *summary;
	const struct option_spec *options[2];
	bool starts_command; /* its first operand ends the options */
	void (*print_more_help)(void);
	int (*run)(const struct arguments *arguments);
};

/* Exits on wrong usage, and after --help. Options match whole: a prefix would break with the next
 * one. */
struct arguments parse_arguments(const struct command *command, char **words);

_Noreturn void fail_usage(const struct arguments *arguments, const char *pattern, ...)
	PRINTF_LIKE(2, 3);

/* The option's last value; "" for a flag; NULL if it was not given. */
const char *option(const struct arguments *arguments, const char *name);

/* Its place among its choices; 0 if it was not given. */
int option_choice(const struct arguments *arguments, const char *name);

/* A whole number from `least` to `most`. `what` names it in the error. */
int parse_count(const struct arguments *arguments, const char *what, const char *text, int least,
		int most);

#endif
