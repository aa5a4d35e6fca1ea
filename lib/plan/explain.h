/* SPDX-License-Identifier: Apache-2.0 */
/* The warnings and notes that say why a rank's cores are not all that it could wish. */
#ifndef LIB_PLAN_EXPLAIN_H
#define LIB_PLAN_EXPLAIN_H

#include "plan/zones.h"

/* Warns if a row's cores lie away from its GPU. Returns whether all of them do. */
bool gputopo__explain_distance(struct division *division, const struct member *member,
			       const struct row *row);

/* Warns that a member has a core together with another, and says what is short. */
void gputopo__explain_shortage(struct division *division, const struct member *member);

/* Notes the allowed CPUs that no member has got, and the option that would deal them. */
void gputopo__explain_idle_cores(struct division *division);

#endif
