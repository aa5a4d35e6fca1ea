/* SPDX-License-Identifier: Apache-2.0 */
/* Which launcher started this process, and as which rank. */
#ifndef LIB_JOB_LAUNCHER_H
#define LIB_JOB_LAUNCHER_H

#include "base/environment.h"

#include <gputopo/place.h>

#define NO_RANK (-1)

/* Finds the launcher, and fails as gputopo_launcher_detect() does. */
int gputopo__detect_launcher(const struct environment *environment,
			     struct gputopo_launcher *launcher, struct gputopo_error *error);

/*
 * The same, where options may give the rank, or NO_RANK, and the number of ranks, or 0. They win
 * over the launcher, whose errors count only where it is needed.
 */
int gputopo__find_rank(const struct environment *environment, int rank, int ranks,
		       struct gputopo_launcher *launcher, struct gputopo_error *error);

/* Whether the launcher leaves its own mask to the ranks, unless it is told to bind them. */
bool gputopo__launcher_seldom_binds(const struct gputopo_launcher *launcher);

bool gputopo__launcher_is_deepspeed(const struct gputopo_launcher *launcher);

/* Whether the launcher bound its ranks by default, and without regard to GPUs. */
bool gputopo__launcher_bound_blindly(const struct gputopo_launcher *launcher,
				     const struct environment *environment);

#endif
