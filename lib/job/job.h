/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What one process can learn of its job. It first looks around, which gives a struct process, and
 * then draws its conclusions, which give a struct job. docs/placement.md has the rule.
 */
#ifndef LIB_JOB_JOB_H
#define LIB_JOB_JOB_H

#include "model/model.h"
#include "options/options.h"

/* devices.c: what the runtime gives an ordinal. That is a GPU, or a part of one. */

struct device {
	struct visible visible;
	const struct gputopo_node *node; /* NULL if it is unknown */
	size_t index;			 /* among all of the machine's */
	int ordinal;			 /* UNKNOWN if the runtime would not show it now */
	bool is_unlisted;		 /* a MIG instance whose siblings are unknown */
};

/* Lists of struct device. Each device is one object, so pointers can be compared. */
struct devices {
	struct list all; /* in the order of the bus */
	struct list openable;
	struct list visible; /* by ordinal, as they were before an earlier run changed them */
};

struct job;
struct process;

void gputopo__list_devices(struct process *process);
int gputopo__count_usable_gpus(const struct gputopo_topology *topology);

/* Adds the devices that ordinals, addresses, UUIDs or "minor:N" name. */
int gputopo__find_devices(const struct process *process, struct list names, bool must_be_usable,
			  struct list *devices, struct gputopo_error *error);

/* A list of devices as text, and back. Reading gives an empty list if a device is not there. */
const char *gputopo__devices_text(struct arena *arena, const struct list *devices);
struct list gputopo__read_devices(const struct process *process, const char *text);

/* lists.c: lists that have each item once. */

bool gputopo__has_all(const struct list *whole, const struct list *part);
void gputopo__add_once(struct arena *arena, struct list *list, const void *item);
void gputopo__add_all(struct arena *arena, struct list *list, const struct list *items);
struct list gputopo__in_bus_order(const struct process *process, const struct list *devices);
void gputopo__add_seat(struct arena *arena, struct list *seats, int rank, struct list devices);

/* The nodes that have any of the CPUs. */
struct list gputopo__nodes_of(struct arena *arena, const struct gputopo_topology *topology,
			      const struct gputopo_set *cpus);

/* launcher.c: which launcher started this process, and as which rank. */

enum launcher_kind {
	LAUNCHER_NONE,
	LAUNCHER_TORCHRUN, /* and DeepSpeed: their ranks inherit the mask, unless told otherwise */
	LAUNCHER_MPI,	   /* and Flux: they may bind each rank */
	LAUNCHER_SLURM,
};

/*
 * Finds the launcher as gputopo_launcher_detect() does. A rank or a number of ranks in the request
 * wins over the launcher, whose errors count only where it is needed. It fails with -ENOMSG if
 * there are several ranks, and nobody says which this is.
 */
int gputopo__find_rank(const struct request *request, struct gputopo_launcher *launcher,
		       struct gputopo_error *error);

/* Whether no rank on any machine comes before this one, as far as the launcher tells. */
bool gputopo__is_first_of_job(const struct environment *environment);

enum launcher_kind gputopo__launcher_kind(const struct gputopo_launcher *launcher);

/* parent.c: the launcher's own process, which is among the ancestors of its ranks. */

struct parent {
	const struct gputopo_set *cpus; /* NULL if it cannot be found */
	struct list words;		/* of its command line */
	struct environment environment; /* no entries if it cannot be read */
};

struct parent gputopo__find_parent(const struct process *process);

/* binding.c: whether the user told a launcher other than Slurm how to bind its ranks. */
bool gputopo__user_chose_binding(const struct process *process);

/* slurm.c: what Slurm tells a job in its variables. */

/* The kinds of --gpu-bind. --gpus-per-task implies per_task, and --ntasks-per-gpu single. */
enum gpu_binding {
	GPU_BIND_NONE,
	GPU_BIND_PER_TASK,
	GPU_BIND_SINGLE,
	GPU_BIND_CLOSEST,
	GPU_BIND_LISTED,
};

/* The job or step around this process, as far as it lies on this machine. */
struct slurm {
	int task;	   /* UNKNOWN outside a step */
	int tasks;	   /* of the step or else the job; not positive where Slurm does not say */
	int cpu_count;	   /* the same */
	int cpus_per_task; /* the same */
	int gpu_count;	   /* the same */

	struct list masks; /* one for each task; empty if Slurm lists none */
	bool masks_are_disjoint;
	bool masks_are_users;
	bool binding_is_off;

	enum gpu_binding gpu_binding;
	int gpus_per_task;	/* of GPU_BIND_PER_TASK */
	struct list gpu_places; /* of GPU_BIND_LISTED: sets, which the tasks take in turn */
};

struct slurm gputopo__read_slurm(struct arena *arena, const struct environment *environment);

/* False in batch scripts and in salloc's shell, though they have SLURM_LOCALID too. */
bool gputopo__slurm_is_in_step(const struct environment *environment);

/* This machine's number in a list where "2(x3),1" means 2, 2, 2 and 1. UNKNOWN if it has none. */
int gputopo__slurm_tasks_here(const struct environment *environment, const char *list);

/*
 * Whether LOCAL_RANK may number the workers that a task has started for its several GPUs. Hooks
 * for containers also set it in the task itself, to the task's own number.
 */
bool gputopo__slurm_may_be_worker(const struct environment *environment);

/* record.c: what a run leaves in its command's environment for a later one. */

#define PLACED_VARIABLE "GPUTOPO_PLACED"
#define RECORD_VARIABLE "GPUTOPO_PLACED_FROM"

/* Any member but the first may be missing, since the text comes from the environment. */
struct record {
	const char *identity;		    /* of the rank and its job */
	const char *devices;		    /* that it saw, if it hid or reordered any */
	const char *gpus;		    /* that it gave */
	const struct gputopo_set *mask;	    /* that it inherited */
	const struct gputopo_set *job_cpus; /* that it started from */
	const struct gputopo_set *cpus;	    /* that it gave */
	enum gputopo_memory_policy memory_policy;
	const struct gputopo_set *memory_nodes;
	struct setting settings[OPTION_COUNT];
	struct list changes;	/* the variables that it set or unset, with their old values */
	bool has_other_devices; /* the variables that choose them are not as it left them */
};

/* The record in an environment, or NULL. It has only the changes that still stand. */
const struct record *gputopo__read_record(struct arena *arena,
					  const struct environment *environment);

/* The record of a rank that gets these devices and these struct gputopo_variable. */
const char *gputopo__record_text(const struct job *job, const struct gputopo_rank *rank,
				 const struct list *gpus, const struct list *variables,
				 bool has_changed_devices);

/* A variable as it was before the run. NULL if that left it alone, or if the record is NULL. */
const struct gputopo_variable *gputopo__change_of(const struct record *record, const char *name);

/* A variable's value before an earlier run for this rank changed it. */
const char *gputopo__value_before_run(const struct process *process, const char *name);
const struct gputopo_variable *gputopo__find_variable(const struct list *variables,
						      const char *name);

/* process.c */

/* All that a process can see. For the plan of a whole job, that is just the options. */
struct process {
	struct arena *arena;
	const struct gputopo_topology *topology;
	struct request request;
	bool is_self;
	struct devices devices;
	const struct gputopo_gpu *chosen_gpu; /* by the caller, in place of the visible ones */
	bool drives_several; /* so the chosen GPU is not the only one that has a share */

	enum launcher_kind kind; /* of the innermost launcher */
	int rank;		 /* NO_RANK for all */
	int size;		 /* UNKNOWN if nobody says */
	const char *confusion;	 /* why the launcher's variables make no sense, or NULL */
	struct parent parent;
	struct slurm slurm;

	const char *identity;
	const struct record *outer;   /* of the nearest run around this process */
	const struct record *earlier; /* the same, if that was for this rank and these GPUs */
	bool has_outers_rank;
	bool may_be_below_outer; /* it was started on the CPUs that run gave to another */

	const struct gputopo_set *cpus; /* the job's; NULL if the source names none */
	const struct gputopo_set *mask; /* what it inherited from others than gputopo */
	bool mask_is_chosen;		/* by the user, so it may not be left */

	const struct gputopo_set *memory_nodes; /* of an inherited policy that may be kept */
};

/* The request for this process's own row, with the options of an earlier run for the same rank. */
struct request gputopo__own_request(struct arena *arena,
				    const struct gputopo_plan_options *options);

/* Fills a process of which only `arena`, `topology`, `is_self` and maybe `chosen_gpu` are set. */
int gputopo__observe(struct process *process, const struct gputopo_plan_options *options,
		     struct gputopo_error *error);

/* cpus.c: question 1. It sets `cpus`, `mask`, `mask_is_chosen` and `may_be_below_outer`. */
int gputopo__find_cpus(struct process *process, struct gputopo_error *error);

/* The CPUs within a bound. One that has none of them must be left over from another machine. */
const struct gputopo_set *gputopo__within(struct arena *arena, const struct gputopo_set *cpus,
					  const struct gputopo_set *bound);

/* job.c */

/* Who gets a part of the job's shares: a rank's GPUs, or one of them where ranks have their own. */
struct seat {
	const struct gputopo_set *cpus; /* first, for the planner; NULL where it keeps its mask */
	struct list devices;
	int rank; /* NO_RANK if it is some other rank's */
};

/* How the job came by its CPUs. */
enum cpu_kind {
	CPUS_ALLOTTED, /* together with some GPUs, by a scheduler or a container */
	CPUS_SIZED,    /* by somebody, for this job */
	CPUS_OPEN,     /* any process of the machine may have them */
};

/* What a rank knows of the other ranks' GPUs. */
enum others {
	OTHERS_KNOWN,
	OTHERS_ASSUMED,
	OTHERS_UNKNOWN,
};

struct job {
	const struct process *process;
	int rank; /* NO_RANK for all */
	int size;
	bool size_is_guessed;
	enum gputopo_view view;

	const struct gputopo_set *cpus;
	enum cpu_kind cpu_kind;
	struct list sharers; /* the devices that have a share of those */

	struct list gpus;  /* the job's devices, as far as they are known */
	struct list seats; /* empty where all ranks have the same GPUs, so the plan assigns them */
	enum others others;
	bool gpus_follow_masks; /* each rank is to take the GPU nearest its mask */

	int asked; /* CPUs for each rank */
	int quota; /* each rank's part, in CPUs; 0 if there is none */

	struct list masks;  /* every rank's, where they are known */
	bool has_own_masks; /* the launcher gave each rank its own CPUs */
	bool stays_in_mask;

	struct list unreachable_nics; /* those whose interfaces have no IP address */
	bool nccl_file_chooses_nics;
};

int gputopo__job_of(const struct process *process, struct job *job, struct gputopo_error *error);

/* gpus.c */

/* The GPUs that came with the CPUs of Slurm's job or step. Empty where Slurm hides some of them. */
struct list gputopo__allotted_gpus(const struct process *process);

/* How many GPUs the launcher had for its ranks. */
size_t gputopo__count_launchers_gpus(const struct process *process);

/* Question 4. It sets the job's `size`, `gpus`, `seats`, `others` and `gpus_follow_masks`. */
int gputopo__find_gpus(struct job *job, struct gputopo_error *error);

/* network.c: it sets what the job must know to choose NICs for UCX and NCCL. */
#define NCCL_NICS_VARIABLE "NCCL_IB_HCA"
void gputopo__observe_network(struct job *job);

#endif
