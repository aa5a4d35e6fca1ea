/* SPDX-License-Identifier: Apache-2.0 */
/* Placement: find this process's rank, and make a plan for <gputopo/bind.h> to apply. */
#ifndef GPUTOPO_PLACE_H
#define GPUTOPO_PLACE_H

#include <gputopo/bind.h>
#include <gputopo/host.h>
#include <gputopo/interconnect.h>
#include <gputopo/memory.h>
#include <gputopo/options.h>
#include <gputopo/process.h>

/* This process's place among the ranks of its machine. */
struct gputopo_launcher {
	const char *name;     /* "torchrun", "Open MPI", "Slurm" and so on; NULL if there is none */
	const char *variable; /* the environment variable that gave the rank */
	int rank;
	int size; /* -ENODATA if the launcher does not say */
};

/*
 * Finds the launcher in the environment of the process, which without one is rank 0 of 1. Fails
 * with -EINVAL if the launcher's variables make no sense, or -E2BIG past GPUTOPO_MAX_RANKS.
 */
GPUTOPO_API int gputopo_launcher_detect(struct gputopo_launcher *launcher,
					struct gputopo_error *error);

/* Returns the load flags that a plan needs. They start no driver. `options` may be NULL. */
GPUTOPO_API unsigned int gputopo_plan_needs(const struct gputopo_plan_options *options);

/*
 * Gives a load the vendor, hints and rules for NICs of an outer run for the same rank, if there is
 * one. Without them, a second plan could undo the first. `plan` may be NULL. Call this before
 * setting values that are to win. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_options_inherit(struct gputopo_options *options,
					const struct gputopo_plan_options *plan);

/*
 * Loads as gputopo_load() does, with the vendor, hints and rules for NICs of `options` or of an
 * outer run. A default among them that does not fit the machine is left out, with a warning.
 */
GPUTOPO_API int gputopo_load_with(const struct gputopo_options *load,
				  const struct gputopo_plan_options *options,
				  struct gputopo_topology **topology, struct gputopo_error *error);

struct gputopo_plan;

/* Why a rank's command gets a variable. */
enum gputopo_variable_kind {
	GPUTOPO_VARIABLE_ASKED = 0,  /* it chooses its GPUs, threads or NICs */
	GPUTOPO_VARIABLE_ALWAYS = 1, /* it tells the command where it is */
	/* It tells a later plan for the same rank what this one was made from. */
	GPUTOPO_VARIABLE_RECORD = 2,
};

/* An environment variable of a rank's command. The library allocates these. */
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
	/* What `gputopo run` sets for its command. The library sets none of them. */
	const struct gputopo_variable *const *variables;
	size_t variable_count;
};

/*
 * Plans a job. It reads nothing but its arguments, so every rank computes the same plan. NULL
 * options are the defaults. The topology must outlive the plan, and should be loaded with the flags
 * of gputopo_plan_needs() or with the default ones.
 *
 * Awkward machines and masks give warnings, and so does a default that does not fit. Returns 0,
 * -EINVAL or -ENODEV for other options that do not fit the machine, -ECANCELED for a warning under
 * the option "strict", -ENODATA if the allowed CPUs or an ordinal are unknown, or -ENOMEM.
 */
GPUTOPO_API int gputopo_plan_new(const struct gputopo_topology *topology,
				 const struct gputopo_plan_options *options,
				 struct gputopo_plan **plan, struct gputopo_error *error);

/*
 * Plans this process's row alone, as `gputopo run` does. It takes from the launcher what the
 * options leave open. If the launcher's variables make no sense, the row keeps its mask, with a
 * warning. It fails as gputopo_plan_new() does.
 *
 * If the environment has the GPUTOPO_VARIABLE_RECORD variables of an earlier plan for the same
 * rank, it starts from that plan's CPUs, GPUs and options, with these options over them. So nothing
 * is divided twice.
 */
GPUTOPO_API int gputopo_plan_self(const struct gputopo_topology *topology,
				  const struct gputopo_plan_options *options,
				  struct gputopo_plan **plan, struct gputopo_error *error);

/* How much of its job a process can see. */
enum gputopo_view {
	GPUTOPO_VIEW_WHOLE = 0,	  /* several ranks see the same GPUs */
	GPUTOPO_VIEW_PART = 1,	  /* the launcher gave this rank some of the job's GPUs */
	GPUTOPO_VIEW_ALONE = 2,	  /* there is no launcher, or one rank */
	GPUTOPO_VIEW_UNCLEAR = 3, /* the number of ranks, or their GPUs, cannot be told */
};

/* Returns the view in which the plan was made. */
GPUTOPO_API enum gputopo_view gputopo_plan_view(const struct gputopo_plan *plan);

/* Frees a plan, which may be NULL, with its rows, warnings and notes. */
GPUTOPO_API void gputopo_plan_free(struct gputopo_plan *plan);

/* The rows, in the order of their ranks. There is just one where only one rank was planned. */
GPUTOPO_API size_t gputopo_plan_rank_count(const struct gputopo_plan *plan);
GPUTOPO_API const struct gputopo_rank *gputopo_plan_rank_at(const struct gputopo_plan *plan,
							    size_t index);

/* The warnings. They say why the plan is not what the options asked for. */
GPUTOPO_API size_t gputopo_plan_warning_count(const struct gputopo_plan *plan);
GPUTOPO_API const struct gputopo_warning *gputopo_plan_warning_at(const struct gputopo_plan *plan,
								  size_t index);

/* The notes. They explain decisions that are right but may surprise. */
GPUTOPO_API size_t gputopo_plan_note_count(const struct gputopo_plan *plan);
GPUTOPO_API const struct gputopo_warning *gputopo_plan_note_at(const struct gputopo_plan *plan,
							       size_t index);

/* Where this process is now. The library allocates it, and it owns all that it points to. */
struct gputopo_place {
	const char *host;
	int rank;      /* on this machine */
	bool is_first; /* of the whole job, on all its machines */
	/*
	 * The GPU that an unmodified program takes, which is device `rank mod count`. Where an
	 * option or an outer run says which GPUs the program takes, they are those.
	 */
	const struct gputopo_gpu *const *gpus;
	const int *ordinals;
	size_t gpu_count;
	const struct gputopo_set *cpus;		  /* that any of its threads may use */
	enum gputopo_memory_policy memory_policy; /* of the calling thread */
	const struct gputopo_set *memory_nodes;	  /* NULL without a policy */
	/* As for `gputopo ps`, but memory is judged by its policy, and not by its pages. */
	enum gputopo_verdict verdict;
	const struct gputopo_rank *planned; /* by `gputopo run`; NULL under GPUTOPO_DISABLE=1 */
	const struct gputopo_topology *topology;
};

/*
 * Says what `gputopo where` says. It changes nothing, and calls no driver. Returns 0, or a failure
 * of gputopo_bind_self(). The second form is for front ends, as gputopo_place_self() is.
 */
GPUTOPO_API int gputopo_where(struct gputopo_place **place, struct gputopo_error *error);
GPUTOPO_API int gputopo_where_with(const struct gputopo_options *load,
				   const struct gputopo_plan_options *options,
				   struct gputopo_place **place, struct gputopo_error *error);

/* Frees a place, which may be NULL. */
GPUTOPO_API void gputopo_place_free(struct gputopo_place *place);

#endif
