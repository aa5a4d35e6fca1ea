/* SPDX-License-Identifier: Apache-2.0 */
/* The one way in: read the defaults, inherit from an outer run, load, observe, plan and bind. */
#ifndef LIB_SELF_SELF_H
#define LIB_SELF_SELF_H

#include "plan/plan.h"

/* defaults.c */

/* Does some work with these options. It frees what an earlier attempt has left in `data`. */
typedef int attempt_function(void *data, const struct gputopo_plan_options *options,
			     struct gputopo_error *error);

/*
 * One file may serve machines of several kinds, so a default may not fit this one. This makes the
 * attempt, and drops from the options each default that makes it fail, with a warning there.
 */
int gputopo__try_with_defaults(struct gputopo_plan_options *options, attempt_function *attempt,
			       void *data, struct gputopo_error *error);

/* Fails with -ECANCELED if the option "strict" holds and one of the warnings counts. */
int gputopo__enforce_strict(const struct setting *strict, const struct list *warnings,
			    struct gputopo_error *error);

/* earlier.c: the latest placement of this whole process. Each gives 0 or -ENOMEM. */

int gputopo__remember_placement(const struct gputopo_rank *rank);

/* If it still holds, this adds its record to an environment, and gives its CPUs. */
int gputopo__recall_placement(struct environment *environment, const struct gputopo_set **cpus);

/* load.c */

/* Loads for this process's row alone. The topology lacks its cores, unless it is another machine's.
 */
int gputopo__load_for_row(const struct gputopo_options *callers,
			  const struct gputopo_plan_options *options,
			  struct gputopo_topology **topology, struct gputopo_error *error);

/* cores.c: the second step of such a load. */

/* Reads the cores that tell how the job came by its CPUs. */
void gputopo__read_cores_of_job(struct gputopo_topology *topology, const struct process *process);

/* Reads those on which this rank's row depends, and with `wants_own` its own in any case. */
void gputopo__read_cores_of_row(struct gputopo_topology *topology, const struct job *job,
				const struct list *seats, bool wants_own);

/* plan.c */

/* What a plan is to be made of, and the plan once it is made. */
struct task {
	const struct gputopo_topology *topology;
	bool is_self;
	const struct gputopo_gpu *chosen_gpu;
	bool drives_several;
	struct gputopo_topology
		*unfinished; /* the same topology, if its cores are yet to be read */
	bool wants_own_cores;
	struct gputopo_plan *plan;
};

/* An attempt whose data is a struct task. */
attempt_function gputopo__make_plan;

#endif
