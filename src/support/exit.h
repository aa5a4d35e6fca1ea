/* SPDX-License-Identifier: Apache-2.0 */
/* Exit codes, and the ways to end the program that need no memory. */
#ifndef SRC_SUPPORT_EXIT_H
#define SRC_SUPPORT_EXIT_H

enum exit_code {
	EXIT_DONE = 0,
	EXIT_FAILED = 1, /* or a check found a fault */
	EXIT_USAGE = 2,	 /* or no such GPU */
	EXIT_UNKNOWN = 3,
	/* run's own, as env(1) has them */
	EXIT_RUN_FAILED = 125,
	EXIT_CANNOT_EXECUTE = 126,
	EXIT_NOT_FOUND = 127,
};

/* From now on, every failure exits with this code. */
void override_failure_code(enum exit_code code);

/* From now on, every failure ends the process through `leave`. */
void override_exit(void (*leave)(int code));

/* Exits with `code`, or with the one that overrides it. */
_Noreturn void exit_failed(enum exit_code code);

/* From now on, a lack of memory executes this command, where the process is. NULL undoes that. */
void on_lack_of_memory(char **command);

_Noreturn void fail_for_memory(void);

/* Ends the program if a call whose only failure is -ENOMEM had it. */
void check_memory(int status);

#endif
