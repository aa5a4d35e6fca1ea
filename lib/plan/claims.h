/* SPDX-License-Identifier: Apache-2.0 */
/* Which GPUs have a claim on their node's allowed cores. Any process can work that out alone. */
#ifndef LIB_PLAN_CLAIMS_H
#define LIB_PLAN_CLAIMS_H

#include "plan/job.h"

bool gputopo__has_claim(struct job *job, const struct gputopo_gpu *gpu);

/* The GPUs on the nodes of some offers, other than those offers' own. */
struct neighbours {
	int with_claim;
	int without_claim;
};

struct neighbours gputopo__neighbours_of(struct job *job, const struct list *offers);

#endif
