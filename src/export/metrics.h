/* SPDX-License-Identifier: Apache-2.0 */
/* Prometheus's text format: a metric, and then its samples. */
#ifndef SRC_EXPORT_METRICS_H
#define SRC_EXPORT_METRICS_H

#include "support/index.h"
#include "support/memory.h"

#include <stdio.h>

struct metric {
	const char *name; /* one that ends in "_total" is a counter, and any other a gauge */
	const char *help;
	struct vector samples;
	struct index places; /* of the samples, from 1, by their labels */
};

/* Makes `name="value"`, escaped. NULL if the value is. PHRASE(",", ...) joins labels. */
const char *label(const char *name, const char *value);

/* Leaves out a negative value, which is unknown, and a second sample with the same labels. */
void add_sample(struct metric *metric, const char *labels, int64_t value);

/* Adds one to the sample with these labels, which starts at zero. */
void count_sample(struct metric *metric, const char *labels);

/* Writes nothing for a metric that has no sample. */
void write_metric(FILE *out, const struct metric *metric);

#endif
