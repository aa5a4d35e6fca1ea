/* SPDX-License-Identifier: Apache-2.0 */
/* The checks of `doctor`. They read a topology and print nothing. */
#ifndef SRC_CHECK_FINDINGS_H
#define SRC_CHECK_FINDINGS_H

#include "support/memory.h"

#include <gputopo.h>

enum severity {
	SEVERITY_FAULT,
	SEVERITY_WARNING,
	SEVERITY_NOTE
};

struct finding {
	const char *code;
	enum severity severity;
	const char *subject;
	const char *message; /* the evidence */
	const char *remedy;
};

/* A vector of struct finding, the gravest first. `is_deep` says that ACS was asked for. */
struct vector examine(const struct gputopo_topology *topology, bool is_deep);

#endif
