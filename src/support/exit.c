/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

static void (*leave)(int code) = exit;
static char **last_resort;

void override_exit(void (*function)(int code))
{
	leave = function;
}

void exit_failed(enum exit_code code)
{
	leave((int)code);
	abort();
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
