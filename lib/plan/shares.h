/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A GPU's share is its part of its node's allowed cores. Processes that have never heard of each
 * other work out the same shares, and so get disjoint cores.
 */
#ifndef LIB_PLAN_SHARES_H
#define LIB_PLAN_SHARES_H

#include "plan/job.h"

/*
 * Gives each kept row the shares of its claims. Rows that are on one device divide its share. A row
 * gets no CPUs if none of its GPUs has a share, or if the node of one is unknown.
 */
void gputopo__give_shares(struct job *job, struct row *rows, size_t count);

#endif
