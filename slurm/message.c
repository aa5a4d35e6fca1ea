/* SPDX-License-Identifier: Apache-2.0 */
#include "plugin.h"

#include <slurm/spank.h>
#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_SIZE 1024

static void print(const char *prefix, const char *pattern, va_list arguments)
{
	char text[MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), pattern, arguments);
	gputopo__make_printable(text);
	slurm_spank_log("gputopo: %s%s", prefix, text);
}

void inform(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	print("", pattern, arguments);
	va_end(arguments);
}

void report_warning(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	print("warning: ", pattern, arguments);
	va_end(arguments);
}
