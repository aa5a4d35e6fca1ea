/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <unistd.h>

static enum exit_code failure_code;
static void (*leave_first)(int code);
static char **last_resort;

void override_failure_code(enum exit_code code)
{
	failure_code = code;
}

void override_exit(void (*leave)(int code))
{
	leave_first = leave;
}

void exit_failed(enum exit_code code)
{
	if (failure_code)
		code = failure_code;
	if (leave_first)
		leave_first((int)code);
	exit((int)code);
}

void on_lack_of_memory(char **command)
{
	last_resort = command;
}

void fail_for_memory(void)
{
	const char *message = "gputopo: out of memory\n";

	write_to_standard_error(message, strlen(message));
	if (last_resort)
		execvp(last_resort[0], last_resort);
	exit_failed(EXIT_FAILED);
}

void check_memory(int status)
{
	if (status < 0)
		fail_for_memory();
}
