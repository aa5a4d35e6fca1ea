/* SPDX-License-Identifier: Apache-2.0 */
/* Placement: find this process's rank, and make a plan for <gputopo/bind.h> to apply. */
#ifndef GPUTOPO_PLACE_H
#define GPUTOPO_PLACE_H

#include <gputopo/bind.h>
#include <gputopo/host.h>
#include <gputopo/interconnect.h>
#include <gputopo/memory.h>

/* This process's place among the ranks of its machine. */
struct gputopo_launcher {
	const char *name;     /* "torchrun", "Open MPI", "Slurm" and so on; NULL if there is none */
	const char *variable; /* the environment variable that gave the rank */
	int rank;
	int size; /* -ENODATA if the launcher does not say */
};

/*
 * Finds the launcher in the environment of the process. With no launcher, the process is rank 0 of
 * 1. Returns 0, -EINVAL if the launcher's variables make no sense, or -E2BIG if they pass
 * GPUTOPO_MAX_RANKS.
 */
GPUTOPO_API int gputopo_launcher_detect(struct gputopo_launcher *launcher,
					struct gputopo_error *error);

struct gputopo_plan_options;

/* Makes options of which none is given. Returns 0 or -ENOMEM. */
GPUTOPO_API int gputopo_plan_options_new(struct gputopo_plan_options **options);

/* Frees the options, which may be NULL. Plans that were made with them stay valid. */
GPUTOPO_API void gputopo_plan_options_free(struct gputopo_plan_options *options);

/*
 * Sets any placement option of `gputopo run` from text. `name` is its long name without the dashes,
 * such as "scope" or "set-env". A flag takes NULL, "yes" or "no". Any other option is undone by
 * a name such as "no-scope" with NULL, so that a default or an outer run no longer gives it a
 * value. These options are for the library alone:
 *
 *   keep-policy   gputopo_plan_self() keeps a memory policy of the calling thread that includes the
 *                 GPU's node, as `run` does. The row's policy is then GPUTOPO_MEMORY_NONE.
 *   for-command   The caller will set the row's variables and execute a command. So ordinals count
 *                 among the GPUs that an outer run saw, before it hid any.
 *   job-gpus      All the job's GPUs on this machine, in the launcher's order, joined by commas.
 *                 Only these have a share. This process need not be able to open them.
 *   rank-gpus     Each rank's GPUs, as "A,B+C" for a rank with A and one with B and C. It is for
 *                 ranks that have gathered each other's PCI addresses or UUIDs.
 *   count-threads The row's variables have OMP_NUM_THREADS, if it has at most one GPU.
 *   unasked       The job has not asked to be placed, so a Slurm task moves as little as it can.
 *
 * Returns 0, -ENOENT if there is no such option, -EINVAL for a wrong value, -E2BIG for one past a
 * limit, or -ENOMEM. The error's message is fit to show to a user. Since 1.1.
 */
GPUTOPO_API int gputopo_plan_options_set(struct gputopo_plan_options *options, const char *name,
					 const char *value, struct gputopo_error *error);

/*
 * The same for a site's or a user's default. It loses to a value from any other setter, in
 * whichever order they are called, and to one that an outer run had. Since 1.1.
 */
GPUTOPO_API int gputopo_plan_options_set_default(struct gputopo_plan_options *options,
						 const char *name, const char *value,
						 struct gputopo_error *error);

/*
 * Gets the value with which gputopo_plan_self() would plan, which may be an outer run's. The caller
 * frees it with free(). Returns 0, -ENOENT if there is no such option, -ENODATA if it has no value,
 * or -ENOMEM. Since 1.1.
 */
GPUTOPO_API int gputopo_plan_options_get(const struct gputopo_plan_options *options,
					 const char *name, char **value);

/*
 * Finds the rank and the size that gputopo_plan_self() would use. `variable` is NULL where the
 * options give the rank. It fails as gputopo_launcher_detect() does, and with -EINVAL if there are
 * several ranks and nothing says which this is. Since 1.1.
 */
GPUTOPO_API int gputopo_plan_options_launcher(const struct gputopo_plan_options *options,
					      struct gputopo_launcher *launcher,
					      struct gputopo_error *error);

/*
 * Gives planning its own environment: a copy of `variables`, which has the form of `environ`. The
 * launcher is found there, and so are the variables that the user has set. NULL restores the
 * default, which is the environment of the process at the time of planning. Returns 0 or -ENOMEM.
 * Since 1.1.
 */
GPUTOPO_API int gputopo_plan_options_set_environment(struct gputopo_plan_options *options,
						     char *const *variables);

/*
 * Sets the number of ranks on this machine. The default is one for each GPU. Returns 0, -EINVAL
 * below 1, or -E2BIG above GPUTOPO_MAX_RANKS.
 */
GPUTOPO_API int gputopo_plan_options_set_ranks(struct gputopo_plan_options *options, int ranks);

/*
 * Keeps only this rank's row of the plan, and only the warnings that concern it. Returns 0, -EINVAL
 * below 0, or -E2BIG from GPUTOPO_MAX_RANKS on.
 *
 * In gputopo_plan_self(), a launcher's number of ranks then counts only if it can include this
 * rank, and Slurm's only if this is the rank of one of several tasks.
 */
GPUTOPO_API int gputopo_plan_options_set_rank(struct gputopo_plan_options *options, int rank);

/*
 * Returns the load flags that a plan needs with these options, which may be NULL. They start no
 * driver. Since 1.1.
 */
GPUTOPO_API unsigned int gputopo_plan_needs(const struct gputopo_plan_options *options);

/*
 * Gives a load the vendor, hints and rules for NICs of an outer run for the same rank, if there is
 * one. Without them, a second plan could undo the first. `plan` may be NULL. Call this before
 * setting values that are to win. Returns 0 or -ENOMEM. Since 1.1.
 */
GPUTOPO_API int gputopo_options_inherit(struct gputopo_options *options,
					const struct gputopo_plan_options *plan);

struct gputopo_plan;

/* Why a rank's command gets a variable. */
enum gputopo_variable_kind {
	GPUTOPO_VARIABLE_ASKED = 0,  /* it chooses its GPUs, threads or NICs */
	GPUTOPO_VARIABLE_ALWAYS = 1, /* it tells the command where it is */
	/* It tells a later plan for the same rank what this one was made from. */
	GPUTOPO_VARIABLE_MARK = 2,
};

/* An environment variable of a rank's command. The library allocates these. Since 1.1. */
struct gputopo_variable {
	const char *name;
	const char *value; /* NULL means that it is to be unset */
	enum gputopo_variable_kind kind;
};

/* One rank's row of a plan. The library allocates these. */
struct gputopo_rank {
	int rank;
	const struct gputopo_gpu *const *gpus;
	const int *ordinals; /* of those GPUs; -ENODATA where the order is unknown */
	size_t gpu_count;
	const struct gputopo_set *cpus; /* NULL only if the source names no CPUs */
	bool exclusive; /* no other rank, and no process on another GPU, gets its cores */
	/* Its part of its cores, capped by its part of a CPU quota. -ENODATA without cores. */
	int threads;
	const struct gputopo_set *nodes; /* its GPUs' host nodes or, for "none", its cores' */
	enum gputopo_memory_policy memory_policy;
	const struct gputopo_set *memory_nodes;
	const struct gputopo_nic *const *nics;
	size_t nic_count;
	/* What `gputopo run` sets for its command. The library sets none of them. Since 1.1. */
	const struct gputopo_variable *const *variables;
	size_t variable_count;
};

/*
 * Plans a job. It reads nothing but its arguments, so every rank computes the same plan. NULL
 * options are the defaults. The topology must outlive the plan, and should be loaded with the flags
 * of gputopo_plan_needs() or with the default ones.
 *
 * Awkward machines and masks give warnings. Returns 0, -EINVAL or -ENODEV for options that do not
 * fit the machine, -ENODATA if the allowed CPUs or an ordinal are unknown, or -ENOMEM.
 */
GPUTOPO_API int gputopo_plan_new(const struct gputopo_topology *topology,
				 const struct gputopo_plan_options *options,
				 struct gputopo_plan **plan, struct gputopo_error *error);

/*
 * Plans this process's row alone, as `gputopo run` does. It takes from the launcher what the
 * options leave open, and gives the row cores that no other rank gets, or a warning that says why
 * it cannot. It fails as gputopo_plan_new() and gputopo_launcher_detect() do.
 *
 * If the environment has the GPUTOPO_VARIABLE_MARK variables of an earlier plan for the same rank,
 * it starts from that plan's CPUs, GPUs and options, with these options over them. So nothing is
 * divided twice.
 */
GPUTOPO_API int gputopo_plan_self(const struct gputopo_topology *topology,
				  const struct gputopo_plan_options *options,
				  struct gputopo_plan **plan, struct gputopo_error *error);

/*
 * Loads just what this process's row depends on, and plans that row as gputopo_plan_self() does. So
 * a rank starts as fast on a large machine as on a small one, and the topology may lack the cores
 * of other nodes. The options "vendor", "hints", "nics" and "nic-map" apply to the load.
 *
 * `load` may be NULL. Its flags add to those that the plan needs: they may allow a driver to be
 * asked, and GPUTOPO_LOAD_CORES makes sure that the row's own cores and its `threads` are known.
 * Returns 0, or a failure of gputopo_load() or gputopo_plan_self().
 */
GPUTOPO_API int gputopo_load_and_plan(const struct gputopo_options *load,
				      const struct gputopo_plan_options *options,
				      struct gputopo_topology **topology,
				      struct gputopo_plan **plan, struct gputopo_error *error);

/* How much of its job a process can see. Since 1.1. */
enum gputopo_view {
	GPUTOPO_VIEW_WHOLE = 0,	  /* several ranks see the same GPUs */
	GPUTOPO_VIEW_PART = 1,	  /* the launcher gave this rank some of the job's GPUs */
	GPUTOPO_VIEW_ALONE = 2,	  /* there is no launcher, or one rank */
	GPUTOPO_VIEW_UNCLEAR = 3, /* the number of ranks, or their GPUs, cannot be told */
};

/* Returns the view in which the plan was made. Since 1.1. */
GPUTOPO_API enum gputopo_view gputopo_plan_view(const struct gputopo_plan *plan);

/* Returns "whole", "part" and so on, or NULL for an unknown value. Since 1.1. */
GPUTOPO_API const char *gputopo_view_name(enum gputopo_view view);

/* Frees a plan, which may be NULL, with its rows, warnings and notes. */
GPUTOPO_API void gputopo_plan_free(struct gputopo_plan *plan);

/* Returns the number of rows, which is 1 where only one rank was planned. */
GPUTOPO_API size_t gputopo_plan_rank_count(const struct gputopo_plan *plan);

/* Returns a row, or NULL past the last one. Rows are in the order of their ranks. */
GPUTOPO_API const struct gputopo_rank *gputopo_plan_rank_at(const struct gputopo_plan *plan,
							    size_t index);

/* Returns the number of warnings. They say why the plan is not what the options asked for. */
GPUTOPO_API size_t gputopo_plan_warning_count(const struct gputopo_plan *plan);

/* Returns a warning, or NULL past the last one. */
GPUTOPO_API const struct gputopo_warning *gputopo_plan_warning_at(const struct gputopo_plan *plan,
								  size_t index);

/*
 * Returns whether a warning of the plan, its load or its binding is best left to another process to
 * print. That is so where every rank of the machine has it, and this rank is not the first.
 */
GPUTOPO_API bool gputopo_plan_repeats(const struct gputopo_plan *plan,
				      const struct gputopo_warning *warning);

/* Returns the number of notes. They explain decisions that are right but may surprise. */
GPUTOPO_API size_t gputopo_plan_note_count(const struct gputopo_plan *plan);

/* Returns a note, or NULL past the last one. */
GPUTOPO_API const struct gputopo_warning *gputopo_plan_note_at(const struct gputopo_plan *plan,
							       size_t index);

#endif
