/* SPDX-License-Identifier: Apache-2.0 */
/* How much of its job a process can see. */
#ifndef LIB_PLAN_VIEW_H
#define LIB_PLAN_VIEW_H

#include "plan/job.h"

/* Sets the job's `view`, and what Slurm tells of its GPUs and its other tasks. */
void gputopo__find_view(struct job *job);

#endif
