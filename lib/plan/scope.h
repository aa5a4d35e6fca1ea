/* SPDX-License-Identifier: Apache-2.0 */
/* From seats to CPUs: a member's own cores, or the L3 group, node or socket around them. */
#ifndef LIB_PLAN_SCOPE_H
#define LIB_PLAN_SCOPE_H

#include "plan/zones.h"

/* The CPUs of a member's seats, as wide as the job's scope asks. */
const struct gputopo_set *gputopo__member_cpus(struct division *division,
					       const struct member *member);

/* The threads that fit there, while those who have the same CPUs take their part too. */
int gputopo__member_threads(struct division *division, const struct member *member);

/* Whether the scope gives a member more than its own cores. */
bool gputopo__scope_is_wide(const struct job *job);

#endif
