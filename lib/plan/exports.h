/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's list of variables, while it is being written. */
#ifndef LIB_PLAN_EXPORTS_H
#define LIB_PLAN_EXPORTS_H

#include "plan/job.h"

struct exports {
	struct job *job;
	const struct gputopo_rank *rank;
	enum gputopo_variable_kind kind; /* of those that are added next */
	struct list variables;
};

/* Sets a variable, or unsets it for a NULL value. */
void gputopo__export(struct exports *exports, const char *name, const char *value);

/* Whether a variable is set, and not by an outer run. */
bool gputopo__is_users(const struct exports *exports, const char *name);

/* Whether a variable is in the list already. */
bool gputopo__is_exported(const struct exports *exports, const char *name);

/* Sets a variable, unless the value is NULL or the user has set it. */
void gputopo__suggest(struct exports *exports, const char *name, const char *value);

#endif
