/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

/* Starting CUDA on a large machine without persistence mode can take tens of seconds. */
#define DEFAULT_MILLISECONDS 60000

/* A job is waiting, and can do without the answer. */
#define RUN_MILLISECONDS 10000

bool errors_go_to_terminal;

static int (*work_of_child)(const struct arguments *arguments);

/* The drivers share one kernel module, so a second one would only double the wait. */
static const char *hung_driver;

static int timeout_of(const struct arguments *arguments)
{
	int usual = arguments->command->starts_command ? RUN_MILLISECONDS : DEFAULT_MILLISECONDS;

	return option_number(arguments, "driver-timeout", usual);
}

static void answer_question(const void *data)
{
	const struct gputopo_question *question = data;
	char *answer;

	on_lack_of_memory(NULL);
	environ = (char **)question->environment;

	int status = gputopo_driver_answer(question->text, &answer);
	finish_child(status < 0 ? -EIO : 0, status < 0 ? strerror(-status) : answer);
}

int ask_in_child(const struct gputopo_question *question, char **answer,
		 struct gputopo_error *error, void *data)
{
	const struct task task = { answer_question, question, timeout_of(data), false };
	const char *text;

	if (question->loads_library)
		hand_over();
	if (hung_driver)
		return FAIL(error, -ECONNRESET, "it was not asked, since %s hangs", hung_driver);

	int code = run_in_child(&task, &text);
	if (code == -ETIMEDOUT)
		hung_driver = format("%s", question->driver);
	if (code < 0)
		return FAIL(error, code, "%s", text);
	*answer = strdup(text);
	return *answer ? 0 : -ENOMEM;
}

static void finish_command(int code)
{
	finish_child(code, "");
}

static void make_call(const void *data)
{
	override_exit(finish_command);
	finish_command(work_of_child(data));
}

int run_with_cuda(int (*run)(const struct arguments *arguments), const struct arguments *arguments)
{
	const struct task task = { make_call, arguments, timeout_of(arguments), true };
	const char *name = arguments->command->name;
	const char *text;

	if (arguments->from)
		fail_usage(arguments, "%s asks this machine's driver, so it cannot take --from",
			   name);

	/* A site's default is meant for the other commands. */
	if (is_given(arguments, "vendor") &&
	    option_number(arguments, "vendor", 0) == GPUTOPO_VENDOR_AMD)
		fail_usage(arguments, "%s works through CUDA, so it cannot take --vendor amd",
			   name);
	work_of_child = run;
	errors_go_to_terminal = isatty(STDERR_FILENO);

	int code = run_in_child(&task, &text);
	if (code < 0)
		fail(EXIT_FAILED, "the driver did not answer: %s%s", text,
		     code == -EIO ? "" : " (driver-hung)");
	fputs(text, stdout);
	return code;
}
