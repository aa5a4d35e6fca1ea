/* SPDX-License-Identifier: Apache-2.0 */
/* Isolated CPUs are kept from all work but that which is put there on purpose. */
#ifndef LIB_PLAN_ISOLATION_H
#define LIB_PLAN_ISOLATION_H

#include "plan/job.h"

/* The CPUs without the isolated ones, except those in `chosen`. All of them if none is left. */
static inline const struct gputopo_set *without_isolated(const struct job *job,
							 const struct gputopo_set *cpus,
							 const struct gputopo_set *chosen)
{
	const struct gputopo_set *isolated = job->topology->isolated_cpus;

	if (!isolated)
		return cpus;
	if (chosen)
		isolated = gputopo__set_minus(job->arena, isolated, chosen);

	const struct gputopo_set *rest = gputopo__set_minus(job->arena, cpus, isolated);
	return gputopo__set_is_empty(rest) ? cpus : rest;
}

#endif
