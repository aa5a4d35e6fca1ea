/* SPDX-License-Identifier: Apache-2.0 */
/* Whose mask a rank has, where it is narrower than the job's CPUs. */
#ifndef LIB_PLAN_MASK_H
#define LIB_PLAN_MASK_H

#include "plan/job.h"

/* Sets the job's `mask_kind` and `mask_sharers`, once its view and its numbers are settled. */
void gputopo__judge_mask(struct job *job);

#endif
