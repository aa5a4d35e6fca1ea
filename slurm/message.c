/* SPDX-License-Identifier: Apache-2.0 */
#include "plugin.h"

#include <slurm/spank.h>
#include <stdarg.h>
#include <stdio.h>

#define MESSAGE_SIZE 1024

/* Users' text must neither command a terminal nor forge a line of the log. */
static void keep_printable_ascii(char *text)
{
	for (unsigned char *byte = (unsigned char *)text; *byte; byte++)
		if (*byte < ' ' || *byte > '~')
			*byte = '?';
}

static void print(const char *prefix, const char *pattern, va_list arguments)
{
	char text[MESSAGE_SIZE];

	vsnprintf(text, sizeof(text), pattern, arguments);
	keep_printable_ascii(text);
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

int set_error(struct gputopo_error *error, int code, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	vsnprintf(error->message, sizeof(error->message), pattern, arguments);
	va_end(arguments);
	error->code = code;
	return code;
}

int set_memory_error(struct gputopo_error *error)
{
	return set_error(error, -ENOMEM, "out of memory");
}
