/* SPDX-License-Identifier: Apache-2.0 */
/* The options of placement: as they were set, and as the typed values that a plan is asked for. */
#ifndef LIB_OPTIONS_OPTIONS_H
#define LIB_OPTIONS_OPTIONS_H

#include "base/environment.h"
#include "base/set.h"

#include <gputopo/place.h>

#define NO_RANK (-1)

enum option {
	OPTION_RANK,
	OPTION_RANKS,
	OPTION_CPUS,
	OPTION_MEMS,
	OPTION_SCOPE,
	OPTION_MEM,
	OPTION_ASSIGN,
	OPTION_GPU,
	OPTION_GPUS_PER_RANK,
	OPTION_VISIBLE,
	OPTION_VISIBLE_AS,
	OPTION_NO_SMT,
	OPTION_RESERVE,
	OPTION_FILL,
	OPTION_MIN_CORES,
	OPTION_TOP_UP,
	OPTION_SET_ENV,
	OPTION_REBIND,
	OPTION_VIEW,
	OPTION_STRICT,
	OPTION_JOB_GPUS,
	OPTION_RANK_GPUS,
	OPTION_VENDOR,
	OPTION_HINTS,
	OPTION_NICS,
	OPTION_NIC_MAP,
	/* The rest describe the caller, so a later run does not inherit them. */
	OPTION_KEEP_POLICY,
	OPTION_FOR_COMMAND,
	OPTION_COUNT_THREADS,
	OPTION_UNASKED,
	OPTION_COUNT
};

#define INHERITED_OPTIONS OPTION_KEEP_POLICY

/* Who gave a value. A later one wins over an earlier one. */
enum setter {
	SET_BY_NOBODY,
	SET_BY_DEFAULT,
	SET_BY_EARLIER_RUN,
	SET_BY_CALLER,
};

struct setting {
	enum setter setter;
	bool is_undone;	  /* it only keeps the values of earlier setters from counting */
	int number;	  /* a count, a choice, a flag, or a bit for each word */
	const char *text; /* a set, a list of GPUs, or any text */
};

struct gputopo_plan_options {
	struct setting settings[OPTION_COUNT];
	struct environment environment;
};

static inline bool has_value(const struct setting *setting)
{
	return setting->setter != SET_BY_NOBODY && !setting->is_undone;
}

/* table.c: the options' names, and how their values are spelled. */

/* OPTION_COUNT if no option has that name. */
enum option gputopo__option_named(const char *name);

const char *gputopo__option_name(enum option option);

/*
 * Reads an option such as "scope", or one that undoes it such as "no-scope". `value` may be NULL,
 * and the setting may borrow it. -ENOENT, -EINVAL, -E2BIG or -ENOMEM.
 */
int gputopo__read_option(struct arena *arena, const char *name, const char *value,
			 enum option *option, struct setting *setting, struct gputopo_error *error);

/* Text that reads back as the same value. */
const char *gputopo__setting_text(struct arena *arena, enum option option,
				  const struct setting *setting);

/* request.c */

/* The choices and words of options, in the order in which the table spells them. */
enum scope {
	SCOPE_EXCLUSIVE,
	SCOPE_L3,
	SCOPE_NODE,
	SCOPE_SOCKET,
	SCOPE_GPU,
	SCOPE_GIVEN,
};

enum assignment {
	ASSIGN_ROUND_ROBIN,
	ASSIGN_BLOCK,
	ASSIGN_SPREAD,
	ASSIGN_NEAREST,
};

enum visible_choice {
	VISIBLE_KEEP,
	VISIBLE_FIRST,
	VISIBLE_ONLY,
};

enum set_env {
	SET_ENV_THREADS = 1 << 0,
	SET_ENV_OMP = 1 << 1,
	SET_ENV_UCX = 1 << 2,
	SET_ENV_NCCL = 1 << 3,
};

/* Both set the number of threads. */
#define SET_ENV_OPENMP (SET_ENV_THREADS | SET_ENV_OMP)

/* An option that was not given is zero or NULL, unless a comment says otherwise. */
struct request {
	const struct environment *environment;
	struct setting settings[OPTION_COUNT]; /* from which the rest comes */
	int rank;			       /* or NO_RANK */
	int ranks;

	const char *gpus;
	bool no_gpu;
	const char *job_gpus;
	const char *rank_gpus;
	int gpus_per_rank;
	enum assignment assignment;
	bool all_see_the_same;

	const struct gputopo_set *cpus;
	enum scope scope;
	bool no_smt;
	int reserve;
	int least_cores;
	bool fills;   /* true unless it is turned off */
	bool tops_up; /* the same */
	bool rebinds;

	const struct gputopo_set *nodes;
	enum gputopo_memory_policy memory;
	bool keeps_policy;

	enum visible_choice visible;
	bool visible_by_index;
	bool may_reorder; /* true unless "visible" is given */
	unsigned int set_env;
	bool may_set_threads; /* true unless "set-env" is turned off */
	bool counts_threads;

	bool is_for_command;
	bool is_unasked;
};

/* The options over an earlier run's settings. Either may be NULL. The request borrows from both. */
struct request gputopo__request_of(struct arena *arena, const struct gputopo_plan_options *options,
				   const struct setting *earlier);

#endif
