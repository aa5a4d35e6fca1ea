/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#include <inttypes.h>
#include <string.h>

struct sample {
	const char *labels;
	int64_t value;
};

const char *label(const char *name, const char *value)
{
	if (!value)
		return NULL;

	char *escaped = allocate(2 * strlen(value) + 1, 1);
	char *end = escaped;
	for (; *value; value++) {
		if (*value == '\n')
			end = stpcpy(end, "\\n");
		else if (*value == '\\')
			end = stpcpy(end, "\\\\");
		else if (*value == '"')
			end = stpcpy(end, "\\\"");
		else
			*end++ = *value;
	}
	return format("%s=\"%s\"", name, escaped);
}

/* The node exporter drops a sample that is there twice, and logs an error at every scrape. */
static struct sample *sample_of(struct metric *metric, const char *labels, int64_t first_value)
{
	const char *braced = labels ? format("{%s}", labels) : "";
	int64_t *place = index_entry(&metric->places, braced);

	if (*place == 0) {
		struct sample *sample = push_new(&metric->samples, sizeof(*sample));

		*sample = (struct sample){ braced, first_value };
		*place = (int64_t)metric->samples.count;
	}
	return metric->samples.items[*place - 1];
}

void add_sample(struct metric *metric, const char *labels, int64_t value)
{
	if (value >= 0)
		sample_of(metric, labels, value);
}

void count_sample(struct metric *metric, const char *labels)
{
	sample_of(metric, labels, 0)->value++;
}

static bool is_counter(const struct metric *metric)
{
	const char *last_word = strrchr(metric->name, '_');

	return last_word && strcmp(last_word, "_total") == 0;
}

void write_metric(FILE *out, const struct metric *metric)
{
	if (metric->samples.count == 0)
		return;
	fprintf(out, "# HELP %s %s\n", metric->name, metric->help);
	fprintf(out, "# TYPE %s %s\n", metric->name, is_counter(metric) ? "counter" : "gauge");
	for (size_t i = 0; i < metric->samples.count; i++) {
		const struct sample *sample = metric->samples.items[i];

		fprintf(out, "%s%s %" PRId64 "\n", metric->name, sample->labels, sample->value);
	}
}
