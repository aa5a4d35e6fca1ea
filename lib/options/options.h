/* SPDX-License-Identifier: Apache-2.0 */
/* A plan's options, as the caller set them. */
#ifndef LIB_OPTIONS_OPTIONS_H
#define LIB_OPTIONS_OPTIONS_H

#include "base/environment.h"

#include <gputopo/place.h>

enum option {
	OPTION_RANK,
	OPTION_RANKS,
	OPTION_CPUS,
	OPTION_MEMS,
	OPTION_SCOPE,
	OPTION_MEM,
	OPTION_ASSIGN,
	OPTION_GPU,
	OPTION_GPUS_PER_RANK,
	OPTION_VISIBLE,
	OPTION_VISIBLE_AS,
	OPTION_NO_SMT,
	OPTION_RESERVE,
	OPTION_FILL,
	OPTION_SET_ENV,
	OPTION_REBIND,
	OPTION_VIEW,
	OPTION_MIN_CORES,
	OPTION_TOP_UP,
	OPTION_STRICT,
	OPTION_PEDANTIC,
	OPTION_JOB_GPUS,
	OPTION_RANK_GPUS,
	OPTION_LOAD,
	/* The rest describe the caller, so a later run does not inherit them. */
	OPTION_KEEP_POLICY,
	OPTION_FOR_COMMAND,
	OPTION_COUNT
};

/* Where a value came from. A later origin wins over an earlier one. */
enum origin {
	ORIGIN_NONE,
	ORIGIN_DEFAULT,
	ORIGIN_EARLIER_RUN,
	ORIGIN_CALLER,
};

struct setting {
	enum origin origin;
	bool is_undone;	  /* it only keeps values of earlier origins from counting */
	int number;	  /* a count, a choice, a flag, or a bit for each word */
	const char *text; /* a set, a list of GPUs, or any text */
};

struct gputopo_plan_options {
	struct setting settings[OPTION_COUNT];
	struct environment environment;
};

/* Keeps a copy of the setting, unless the option has one of a later origin. -ENOMEM. */
int gputopo__option_store(struct gputopo_plan_options *options, enum option option,
			  struct setting setting);

/* Whether a list that is joined by commas has an empty entry. */
bool gputopo__has_empty_entry(const char *list);

#endif
