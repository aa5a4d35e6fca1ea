/* SPDX-License-Identifier: Apache-2.0 */
/* The one way in: read the defaults, inherit from an outer run, load, observe, plan and bind. */
#ifndef LIB_SELF_SELF_H
#define LIB_SELF_SELF_H

#include "bind/bind.h"
#include "plan/plan.h"

/* A load, a plan, or for this process both. It owns what it has made. */
struct task {
	const struct gputopo_options *load; /* NULL where `topology` is given */
	const struct gputopo_topology *topology;
	struct gputopo_plan_options options; /* borrowed, but for their arena */
	bool is_self;
	const struct gputopo_gpu *chosen_gpu;
	bool drives_several;
	const struct gputopo_set *earlier_cpus; /* of an earlier call in this process, or NULL */

	struct gputopo_topology *loaded;
	struct gputopo_plan *plan;
	struct gputopo_binding *binding;
};

/* defaults.c */

/*
 * One file may serve machines of several kinds, so a default may not fit this one. This does the
 * task, and drops from the options each default that makes it fail, with a warning.
 */
int gputopo__do_task(struct task *task, struct gputopo_error *error);

/* Fails with -ECANCELED if the option "strict" holds and one of the warnings counts. */
int gputopo__enforce_strict(const struct setting *strict, const struct list *warnings,
			    struct gputopo_error *error);

/* earlier.c: the latest placement of this whole process. */

/* Gives 0 or -ENOMEM. */
int gputopo__remember_placement(const struct gputopo_rank *rank);

/* If it still holds, this puts its record into the task's environment, and sets its CPUs. */
void gputopo__recall_placement(struct task *task);

/* load.c: a load for this process's row lacks its cores, unless it is another machine's. */
int gputopo__load_for(struct task *task, struct gputopo_error *error);

/* cores.c: the second step of such a load. */

/* Reads the cores that tell how the job came by its CPUs. */
void gputopo__read_cores_of_job(struct gputopo_topology *topology, const struct process *process);

/* Reads those on which this rank's row depends, and its own if the task's load asks for cores. */
void gputopo__read_cores_of_row(const struct task *task, const struct job *job,
				const struct list *seats);

/* task.c */

/* Tries the task once, and first frees what an earlier attempt has made. */
int gputopo__attempt(struct task *task, struct gputopo_error *error);

/* Frees the arena of the options, and all else too if `status` is negative. Returns that. */
int gputopo__end_task(struct task *task, int status);

#endif
