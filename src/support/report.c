/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

static const char *end_of_failures;
static struct list all_warnings;
static struct index times_warned;

char *printable(const char *text)
{
	char *copy = format("%s", text);

	gputopo__make_printable(copy);
	return copy;
}

void inform(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	const char *line = format("gputopo: %s\n", printable(vformat(pattern, arguments)));
	va_end(arguments);
	write_to_standard_error(line, strlen(line));
}

void add_to_failures(const char *text)
{
	end_of_failures = text;
}

void fail(enum exit_code code, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	const char *message = vformat(pattern, arguments);
	va_end(arguments);

	if (end_of_failures)
		message = format("%s; %s", message, end_of_failures);
	inform("%s", message);
	exit_failed(code);
}

void fail_with(const struct gputopo_error *error)
{
	if (error->code == -ENOMEM)
		fail_for_memory();
	fail(error->code == -ENODATA ? EXIT_UNKNOWN : EXIT_USAGE, "%s", error->message);
}

void load_library(struct library *library)
{
	struct gputopo_error error;

	if (gputopo__library_load(library, &error) < 0)
		fail(EXIT_FAILED, "this needs a library that is not installed: %s", error.message);
}

void report_warning(const char *code, const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	const char *message = printable(vformat(pattern, arguments));
	va_end(arguments);
	if (!is_new(&times_warned, message))
		return;
	push(&all_warnings,
	     NEW(struct gputopo_warning, .code = format("%s", code), .message = message));
	inform("warning: %s", message);
}

void log_warning(const struct gputopo_warning *warning, void *data)
{
	(void)data;
	report_warning(warning->code, "%s", warning->message);
}

const struct list *warnings(void)
{
	return &all_warnings;
}

bool use_colour(void)
{
	const char *no_colour = getenv("NO_COLOR"), *terminal = getenv("TERM");

	return isatty(STDOUT_FILENO) && !(no_colour && *no_colour) && !is_same(terminal, "dumb");
}

void flush_output(void)
{
	if (fflush(stdout) != 0 || ferror(stdout))
		fail(EXIT_FAILED, "cannot write the output: %s", strerror(errno));
}
