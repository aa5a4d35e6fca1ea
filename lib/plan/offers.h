/* SPDX-License-Identifier: Apache-2.0 */
/* The devices that a job's ranks can be given. */
#ifndef LIB_PLAN_OFFERS_H
#define LIB_PLAN_OFFERS_H

#include "plan/job.h"

/* Finds the job's devices, its offers, and its GPUs where options name them. Fails for a name. */
int gputopo__gather_offers(struct job *job);

/* Adds an offer of a GPU in any state. */
void gputopo__offer_gpu(struct job *job, struct list *offers, const struct gputopo_gpu *gpu);

#endif
