/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <unistd.h>

/* Starting CUDA on a large machine without persistence mode can take tens of seconds. */
#define DEFAULT_MILLISECONDS 60000

/* A job is waiting, and can do without the answer. */
#define RUN_MILLISECONDS 10000

#define NAME_SIZE 32

static int timeout_milliseconds;

/* The drivers share one kernel module, so a second one would only double the wait. */
static char hung_driver[NAME_SIZE];

void set_driver_timeout(const struct arguments *arguments)
{
	int usual = arguments->command->starts_command ? RUN_MILLISECONDS : DEFAULT_MILLISECONDS;

	timeout_milliseconds = option_number(arguments, "driver-timeout", usual);
}

static void answer_question(const void *data)
{
	const struct gputopo_question *question = data;
	char *answer;

	on_lack_of_memory(NULL);
	environ = (char **)question->environment;

	int status = gputopo_driver_answer(question->text, &answer);
	finish_child(status, status < 0 ? strerror(-status) : answer);
}

static int explain(struct gputopo_error *error, int code, const char *message)
{
	snprintf(error->message, sizeof(error->message), "%s", message);
	return code;
}

int ask_in_child(const struct gputopo_question *question, char **answer,
		 struct gputopo_error *error, void *data)
{
	(void)data;
	if (question->loads_library)
		hand_over();
	if (*hung_driver)
		return explain(error, -ECONNRESET,
			       format("it was not asked, since %s hangs", hung_driver));

	struct child_result result = run_in_child(answer_question, question, timeout_milliseconds);
	if (result.end == CHILD_TIMED_OUT) {
		snprintf(hung_driver, NAME_SIZE, "%s", question->driver);
		return explain(error, -ETIMEDOUT, result.cause);
	}
	if (result.end == CHILD_DIED)
		return explain(error, -ECONNRESET, result.cause);
	if (result.end == CHILD_NOT_STARTED)
		return explain(error, -EIO, result.cause);
	if (result.code < 0)
		return explain(error, -EIO, result.text);
	*answer = strdup(result.text);
	return *answer ? 0 : -ENOMEM;
}

struct call {
	int (*command)(const struct arguments *arguments);
	const struct arguments *arguments;
};

static void finish_command(int code)
{
	finish_child(code, "");
}

static void make_call(const void *data)
{
	const struct call *call = data;

	override_exit(finish_command);
	finish_command(call->command(call->arguments));
}

int run_with_cuda(int (*command)(const struct arguments *arguments),
		  const struct arguments *arguments)
{
	struct call call = { command, arguments };
	struct child_result result = run_in_child(make_call, &call, timeout_milliseconds);

	if (result.end == CHILD_NOT_STARTED)
		fail(EXIT_FAILED, "the driver did not answer: %s", result.cause);
	if (result.end != CHILD_FINISHED)
		fail(EXIT_FAILED, "the driver did not answer: %s (driver-hung)", result.cause);
	fputs(result.output, stdout);
	return result.code;
}
