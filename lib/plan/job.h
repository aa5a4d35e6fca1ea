/* SPDX-License-Identifier: Apache-2.0 */
/* A plan in the making, which all the planner's steps share. docs/placement.md has the rules. */
#ifndef LIB_PLAN_JOB_H
#define LIB_PLAN_JOB_H

#include "job/devices.h"
#include "job/slurm.h"
#include "options/request.h"

struct gputopo_plan {
	struct arena arena;
	struct list rows;
	struct list warnings;
	struct list notes;
	enum gputopo_view view;
	const struct gputopo_set *reach; /* the CPUs whose cores decide the rows; NULL for all */
};

/* A device that ranks can be given. */
struct offer {
	const struct visible *device;
	int ordinal; /* in the topology; UNKNOWN if it has none there */
};

struct row {
	struct gputopo_rank public;
	struct list offers; /* that the rank drives */
	struct list claims; /* the offers whose shares it gets: those, and any that nobody drives */
	struct slice on_gpu; /* its place among the ranks that drive the same offers */
	bool is_divided;  /* its CPUs were cut out of a node, which needs the cores to be known */
	bool may_overlap; /* which piece of a share is its own is unknown */
	int most_threads; /* where its CPUs are wider than its own cores; otherwise 0 */
	int sharers;	  /* the ranks that may be given the very same cores */
};

/* Who else has the mask that the plan starts from. */
enum mask_kind {
	MASK_OF_JOB,  /* all ranks do */
	MASK_OF_NODE, /* the ranks of this rank's node do */
	MASK_OWN,     /* nobody does */
	MASK_SHARED,  /* some ranks do, and which is unknown */
};

struct job {
	const struct gputopo_topology *topology;
	struct request request;
	struct gputopo_plan *plan;
	struct arena *arena; /* the plan's */
	struct gputopo_error *error;
	int ranks;			 /* UNKNOWN if the launcher does not say */
	int only_rank;			 /* NO_RANK for all */
	const struct gputopo_set *cpus;	 /* to be dealt; NULL if the source names none */
	const struct gputopo_set *nodes; /* NULL for all */

	struct list devices; /* struct visible, by ordinal */
	struct list offers;
	struct list offers_of_ranks; /* a list for each rank, where the caller knows them */
	struct list gpus;	     /* all the job's on this machine; empty if that is unknown */
	enum gputopo_view view;

	/* The rest is known only where a process plans for itself. */
	bool is_self;
	struct gputopo_launcher launcher;
	struct slurm slurm;
	const struct record *outer;	    /* of the nearest run around this process */
	const struct record *earlier;	    /* the same, if that was for this rank and these GPUs */
	const struct gputopo_set *mask;	    /* before any rebinding */
	const struct gputopo_set *job_cpus; /* of all the ranks */
	enum mask_kind mask_kind;
	int mask_sharers;     /* of a mask that is not divided; otherwise 0 */
	struct slice peers;   /* in a part view, among the ranks that see the same devices */
	bool has_other_tasks; /* in its Slurm step, with other GPUs and maybe the same CPUs */
};

#define PLAN_WARN(job, ...) gputopo__warn((job)->arena, &(job)->plan->warnings, __VA_ARGS__)
#define PLAN_NOTE(job, ...) gputopo__warn((job)->arena, &(job)->plan->notes, __VA_ARGS__)

/* Whether the plan will hold this row. */
static inline bool is_kept(const struct job *job, const struct row *row)
{
	return job->only_rank == NO_RANK || job->only_rank == row->public.rank;
}

/* Whether the one rank stays within its mask, and does not divide it. */
static inline bool keeps_mask(const struct job *job)
{
	return job->mask_kind == MASK_OWN || job->mask_kind == MASK_SHARED;
}

/* Whether the other ranks' rows can be worked out too, and are needed. */
static inline bool plans_every_rank(const struct job *job)
{
	return job->view == GPUTOPO_VIEW_WHOLE && !keeps_mask(job);
}

#endif
