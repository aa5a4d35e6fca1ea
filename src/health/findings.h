/* SPDX-License-Identifier: Apache-2.0 */
/* The checks of `doctor`. They read a topology and print nothing. */
#ifndef SRC_HEALTH_FINDINGS_H
#define SRC_HEALTH_FINDINGS_H

#include "health/rules.h"
#include "support/memory.h"

#include <gputopo.h>

/* What the checks need of a load, besides a driver. */
#define EXAM_LOAD_FLAGS (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS)

struct finding {
	const char *code;
	enum severity severity;
	const char *subject;
	const char *message; /* the evidence */
	const char *remedy;
};

struct exam_options {
	bool is_deep;				 /* the load has read ACS */
	const struct gputopo_topology *expected; /* a good machine of the same type, or NULL */
	struct vector ignored_codes;
};

/* A vector of struct finding, the gravest first. */
struct vector examine(const struct gputopo_topology *topology, const struct exam_options *options);

int count_findings(const struct vector *findings, enum severity severity);

#endif
