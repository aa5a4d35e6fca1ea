/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What a run planned from and what it changed. It leaves this in its command's environment, so that
 * a second run for the same rank can plan again from the same start.
 */
#ifndef LIB_JOB_RECORD_H
#define LIB_JOB_RECORD_H

#include "base/set.h"
#include "options/options.h"

#define MARK_VARIABLE "GPUTOPO_PLACED"
#define RECORD_VARIABLE "GPUTOPO_PLACED_FROM"

/* A variable that a run set or unset. NULL stands for unset. */
struct change {
	const char *name;
	const char *old_value;
	const char *value;
};

/* Any member may be missing, since the text comes from the environment. */
struct record {
	const char *identity;		    /* of the rank and its job */
	const char *shown;		    /* the variables that choose devices, as it left them */
	const struct gputopo_set *mask;	    /* that it inherited */
	const struct gputopo_set *job_cpus; /* to which it could rebind */
	const struct gputopo_set *cpus;	    /* that it gave */
	const char *devices;		    /* that it saw, if it hid or reordered any */
	enum gputopo_memory_policy memory_policy;
	const struct gputopo_set *memory_nodes;
	struct setting settings[OPTION_COUNT];
	struct list changes;
};

/* The record in an environment, or NULL. It has only the changes that still stand. */
const struct record *gputopo__read_record(struct arena *arena,
					  const struct environment *environment);

const char *gputopo__record_text(struct arena *arena, const struct record *record);

/* What the run did to a variable. NULL if nothing, or if the record is NULL. */
const struct change *gputopo__change_of(const struct record *record, const char *name);

#endif
