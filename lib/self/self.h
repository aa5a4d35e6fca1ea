/* SPDX-License-Identifier: Apache-2.0 */
/* The one way in: it joins options, load, job, plan and binding. */
#ifndef LIB_SELF_SELF_H
#define LIB_SELF_SELF_H

#include "plan/plan.h"

/* request.c */

/* The load flags that a plan needs. */
unsigned int gputopo__load_flags_for(const struct request *request);

/* Sets the vendor, the hints and the rules for NICs, wherever the request says anything of them. */
int gputopo__set_load_options(struct gputopo_options *load, const struct request *request,
			      struct gputopo_error *error);

/* cores.c: the second step of a rank's load. */

/* Reads the cores that tell how the job came by its CPUs. */
void gputopo__read_cores_of_job(struct gputopo_topology *topology, const struct process *process);

/* Reads those on which this rank's row depends, and with `wants_own` its own in any case. */
void gputopo__read_cores_of_row(struct gputopo_topology *topology, const struct job *job,
				const struct list *seats, bool wants_own);

/* self.c */

/* Plans one rank on one GPU in any state, within `cpus` or, for NULL, the allowed CPUs. */
int gputopo__plan_near(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
		       struct gputopo_plan **plan, struct gputopo_error *error);

#endif
