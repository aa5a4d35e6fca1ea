/* SPDX-License-Identifier: Apache-2.0 */
/* How many ranks there are, and which GPUs each of them drives. */
#ifndef LIB_PLAN_ASSIGN_H
#define LIB_PLAN_ASSIGN_H

#include "plan/job.h"

/* Fills in the number of ranks where it is open. Fails if the numbers do not fit the GPUs. */
int gputopo__settle_ranks(struct job *job);

/* Notes what is surprising about the numbers of ranks and GPUs. */
void gputopo__explain_numbers(struct job *job);

/* Puts the offers in the order in which ranks take them. */
void gputopo__arrange_offers(struct job *job);

/* Sets the row's offers and claims. */
void gputopo__assign_gpus(struct job *job, struct row *row);

#endif
