/* SPDX-License-Identifier: Apache-2.0 */
/* Dividing the allowed cores among members: evenly on each node, then mending what is unfair. */
#ifndef LIB_PLAN_DIVIDE_H
#define LIB_PLAN_DIVIDE_H

#include "plan/zones.h"

/* Gives cores to each member that has moved in. */
void gputopo__divide(struct division *division);

/* The size of one of `count` parts, chosen so that every run of parts is as even as can be. */
int gputopo__even_part(int total, int index, int count);

/*
 * Whether there were so few cores that another member has one of this member's too.
 * Not for groups.
 */
bool gputopo__shares_a_core(const struct member *member);

#endif
