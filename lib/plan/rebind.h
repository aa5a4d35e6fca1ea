/* SPDX-License-Identifier: Apache-2.0 */
/* The CPUs that a process's plan starts from: its mask or, after rebinding, all its job's. */
#ifndef LIB_PLAN_REBIND_H
#define LIB_PLAN_REBIND_H

#include "plan/job.h"

/* Sets the job's `mask`, `job_cpus` and `cpus`. */
void gputopo__choose_start(struct job *job);

/* The mask of torchrun or DeepSpeed among this process's ancestors, or NULL. */
const struct gputopo_set *gputopo__python_launchers_mask(const struct job *job);

#endif
