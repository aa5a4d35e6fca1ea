/* SPDX-License-Identifier: Apache-2.0 */
/* Whether a binding ended near its GPUs. */
#ifndef LIB_BIND_OUTCOME_H
#define LIB_BIND_OUTCOME_H

#include "bind/policy.h"

/* 1 or 0, or UNKNOWN without a GPU or a GPU's node. `policy` is the one that is in force. */
int gputopo__ended_near(struct arena *arena, const struct gputopo_topology *topology,
			const struct gputopo_rank *rank, const struct gputopo_set *cpus,
			const struct policy *policy);

#endif
