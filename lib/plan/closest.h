/* SPDX-License-Identifier: Apache-2.0 */
/* Which GPUs Slurm takes to be near a task, and so gives it under --gpu-bind=closest. */
#ifndef LIB_PLAN_CLOSEST_H
#define LIB_PLAN_CLOSEST_H

#include "plan/job.h"

/* By default, Slurm counts a GPU's whole socket as near it. */
bool gputopo__slurm_finds_near(const struct gputopo_gpu *gpu, const struct gputopo_set *mask);

/* This task's place among those that have its GPUs. The count is 0 if the masks do not tell. */
struct slice gputopo__peers_under_closest(const struct job *job);

#endif
