/* SPDX-License-Identifier: Apache-2.0 */
/* Which cores a row depends on, so that a load can leave the others unread. */
#ifndef LIB_PLAN_REACH_H
#define LIB_PLAN_REACH_H

#include "plan/zones.h"

/*
 * Sets the plan's `reach` for a member's row. The answer is the same whether or not the division
 * knew which CPUs share a core.
 */
void gputopo__find_reach(struct division *division, const struct member *member);

#endif
