/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Drivers answer in text: records of "key: value" lines, with an empty line between records. A
 * capture stores this same text, and a child process can pass it on, so neither can differ from an
 * answer that was given in this process. docs/captures.md lists the keys.
 */
#ifndef LIB_SOURCE_ANSWERS_H
#define LIB_SOURCE_ANSWERS_H

#include "source/context.h"

#include <stdio.h>

struct driver {
	const char *name;
	const char *file;	      /* where a capture keeps its answer */
	const char *unavailable_code; /* of the warning that it did not answer */

	/* Starts the driver in this process. The question is one record. */
	void (*answer)(struct arena *scratch, const char *question, FILE *out);
};

/* Gives the driver's answer in memory that the caller frees. -ENOMEM. */
int gputopo__driver_answer(const struct driver *driver, const char *question, char **answer);

/* Asks on this machine, through the load's asker if it has one. The caller frees the answer. */
int gputopo__ask(struct load *load, const struct driver *driver, const char *text, char **answer,
		 struct gputopo_error *error);

/* A driver's records: its answer to `question` on a live machine, or else the recorded one. */
struct list gputopo__driver_records(struct load *load, const struct driver *driver,
				    const char *question);

/*
 * Whether a record tells of a failure. If so it warns, with `loss` as the consequence. With
 * `is_expected`, a driver that is merely unavailable gives no warning.
 */
bool gputopo__driver_failed(struct load *load, const struct driver *driver, const char *record,
			    const char *loss, bool is_expected);

#endif
