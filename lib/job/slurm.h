/* SPDX-License-Identifier: Apache-2.0 */
/* What Slurm tells a task in its environment. */
#ifndef LIB_JOB_SLURM_H
#define LIB_JOB_SLURM_H

#include "base/environment.h"
#include "base/set.h"

/* False in batch scripts and in salloc's shell, though they have SLURM_LOCALID too. */
bool gputopo__slurm_is_in_step(const struct environment *environment);

/* The nth number of a list in which "2(x3),1" means 2, 2, 2 and 1. -ENODATA if it has none. */
int gputopo__slurm_tasks_on_node(const char *list, int node);

/* The kinds of --gpu-bind. --gpus-per-task implies per_task, and --ntasks-per-gpu single. */
enum gpu_binding {
	BINDING_NONE,
	BINDING_PER_TASK,
	BINDING_SINGLE,
	BINDING_CLOSEST,
	BINDING_MAP,
	BINDING_MASK,
};

/* The job or step around this process, as far as it lies on this machine. */
struct slurm {
	bool is_in_job;
	int task;	   /* -ENODATA outside a step */
	int tasks;	   /* the same */
	int cpu_count;	   /* -ENODATA where Slurm does not say */
	int cpus_per_task; /* the same */
	int gpu_count;	   /* the same */
	struct list masks; /* which the tasks take in turn; empty if Slurm lists none */
	enum gpu_binding binding;
	int binding_number;	  /* of per_task and single */
	const char *binding_list; /* of map_gpu and mask_gpu */
};

struct slurm gputopo__slurm_read(struct arena *arena, const struct environment *environment);

/* A task's CPUs, or NULL if Slurm does not list them. */
const struct gputopo_set *gputopo__slurm_mask(const struct slurm *slurm, int task);

/* The sets in a list like "0x3*2,0xc", or with `are_ids` like "0*2,1". Empty if it is garbled. */
struct list gputopo__slurm_sets(struct arena *arena, const char *list, bool are_ids);

/*
 * Whether LOCAL_RANK may number the workers that a task has started for its several GPUs. Hooks
 * for containers also set it in the task itself, to the task's own number.
 */
bool gputopo__slurm_may_be_worker(const struct environment *environment);

#endif
