/* SPDX-License-Identifier: Apache-2.0 */
#include "source/source.h"

int gputopo__driver_answer(const struct driver *driver, const char *question, char **answer)
{
	struct arena scratch = { 0 };
	struct bytes text = { 0 };
	FILE *out = gputopo__bytes_open(&text);

	if (!out)
		return -ENOMEM;
	driver->answer(&scratch, question, out);

	bool is_whole = gputopo__bytes_close(out) == 0 && !scratch.failed;
	gputopo__arena_free(&scratch);
	if (!is_whole || !text.data) {
		free(text.data);
		return -ENOMEM;
	}
	*answer = text.data;
	return 0;
}

int gputopo__ask(struct load *load, const struct driver *driver, const char *text,
		 const char **answer, struct gputopo_error *error)
{
	const struct gputopo_options *options = load->options;
	const struct gputopo_question question = {
		.driver = driver->name,
		.text = gputopo__format(load->arena, "driver: %s\nin-child: %d\n%s", driver->name,
					options->ask != NULL, text),
		.environment = gputopo__environment_entries(load->environment),
		.loads_library = driver->unavailable_code != NULL,
	};
	char *given = NULL;
	int status = options->ask ? options->ask(&question, &given, error, options->ask_data)
				  : gputopo__driver_answer(driver, question.text, &given);

	if (status < 0)
		return status;
	*answer = gputopo__format(load->arena, "%s", given ? given : "");
	free(given);
	return 0;
}

static const char *live_answer(struct load *load, const struct driver *driver, const char *question)
{
	struct gputopo_error error = { .message = "the driver callback does not say why" };
	const char *answer = "";
	int status = gputopo__ask(load, driver, question, &answer, &error);
	bool is_hung = status == -ETIMEDOUT || status == -ECONNRESET;

	if (status == -ENOMEM)
		load->arena->failed = true;
	if (status < 0) {
		gputopo__make_printable(error.message);
		answer = gputopo__format(load->arena, "failure: %s\nmessage: %s\n",
					 is_hung ? "hung" : "unavailable", error.message);
	}
	gputopo__root_record(&load->reader->root, driver->file, answer);
	return answer;
}

struct list gputopo__driver_records(struct load *load, const struct driver *driver,
				    const char *question)
{
	const char *answer = load->is_live
				     ? live_answer(load, driver, question)
				     : gputopo__read(load->reader, OPTIONAL, "%s", driver->file);
	char *record = answer ? gputopo__copy(load->arena, answer, strlen(answer)) : NULL;
	struct list records = { 0 };

	while (record) {
		char *gap = strstr(record, "\n\n");

		gputopo__list_add(load->arena, &records, record);
		if (!gap)
			break;
		*gap = '\0';
		record = gap + 2;
	}
	return records;
}

int64_t gputopo__number_in(struct load *load, const char *record, const char *key, int64_t most)
{
	return gputopo__parse_number(gputopo__field(load->arena, record, key), 10, most);
}

bool gputopo__driver_failed(struct load *load, const struct driver *driver, const char *record,
			    const char *loss, bool is_expected)
{
	const char *failure = gputopo__field(load->arena, record, "failure");
	const char *message = gputopo__field(load->arena, record, "message");

	if (!failure || !message)
		return false;

	bool is_hung = strcmp(failure, "hung") == 0;
	if (strcmp(failure, "mismatch") == 0)
		WARN(load->topology, "driver-mismatch",
		     "the %s library does not match the kernel module, so %s: %s", driver->name,
		     loss, message);
	else if (is_hung || !is_expected)
		WARN(load->topology, is_hung ? "driver-hung" : driver->unavailable_code,
		     "%s did not answer, so %s: %s", driver->name, loss, message);
	return true;
}
