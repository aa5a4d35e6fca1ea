/* SPDX-License-Identifier: Apache-2.0 */
/* A plan is begun, adjusted by whoever knows more of the job, and finished. */
#ifndef LIB_PLAN_PLAN_H
#define LIB_PLAN_PLAN_H

#include "plan/job.h"

/* Starts a job with the options alone. It must be finished even if this fails. */
int gputopo__job_begin(struct job *job, const struct gputopo_topology *topology,
		       const struct gputopo_plan_options *options, struct gputopo_error *error);

/* Checks the request against the machine, and finds its CPUs, nodes and offers. */
int gputopo__job_check(struct job *job);

/* Hands the plan over, or frees it if `status` is an error already. */
int gputopo__job_finish(struct job *job, int status, struct gputopo_plan **plan);

/* Plans one rank on one GPU in any state, within `cpus` or, for NULL, the allowed CPUs. */
int gputopo__plan_near(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
		       struct gputopo_plan **plan, struct gputopo_error *error);

#endif
