/* SPDX-License-Identifier: Apache-2.0 */
/* The options: their table, their values, the defaults, and what a plan is asked for. */
#ifndef LIB_OPTIONS_OPTIONS_H
#define LIB_OPTIONS_OPTIONS_H

#include "base/base.h"

#include <gputopo/place.h>
#include <gputopo/settings.h>

#define NO_RANK (-1)

/* table.c */

/* In the order of the help. */
enum option {
	OPTION_RANK,
	OPTION_DRY_RUN,
	OPTION_CUDA,
	OPTION_NVML,
	OPTION_HWLOC,
	OPTION_EXPLAIN,
	OPTION_FROM_GPUS,
	OPTION_WITH,
	OPTION_SVG,
	OPTION_NO_ANONYMIZE,
	OPTION_FORCE,
	OPTION_EXPECT,
	OPTION_IGNORE,
	OPTION_FAIL_ON,
	OPTION_DEEP,
	OPTION_PID,
	OPTION_TIME,
	OPTION_HOST,
	OPTION_ATTRIBUTES,
	OPTION_PEERS,
	OPTION_NO_DRIVER,
	OPTION_RANKS,
	OPTION_GPU,
	OPTION_GPUS_PER_RANK,
	OPTION_ASSIGN,
	OPTION_VIEW,
	OPTION_SCOPE,
	OPTION_CPUS,
	OPTION_REBIND,
	OPTION_NO_SMT,
	OPTION_RESERVE,
	OPTION_FILL,
	OPTION_MIN_CORES,
	OPTION_TOP_UP,
	OPTION_MEM,
	OPTION_MEMS,
	OPTION_VISIBLE,
	OPTION_VISIBLE_AS,
	OPTION_SET_ENV,
	OPTION_STRICT,
	OPTION_FROM,
	OPTION_HINTS,
	OPTION_VENDOR,
	OPTION_NICS,
	OPTION_NIC_MAP,
	OPTION_DRIVER_TIMEOUT,
	OPTION_JSON,
	OPTION_VERBOSE,
	OPTION_NO_DEFAULTS,
	OPTION_HELP,
	OPTION_RUNTIME,
	OPTION_JOB_GPUS,
	OPTION_RANK_GPUS,
	OPTION_FOR_COMMAND,
	OPTION_COUNT_THREADS,
	OPTION_UNASKED,
	OPTION_COUNT
};

enum option_kind {
	KIND_FLAG,
	KIND_COUNT,
	KIND_SECONDS,
	KIND_CHOICE, /* one of the words of its argument */
	KIND_WORDS,
	KIND_SET,
	KIND_GPUS,
	KIND_TEXT,
};

/* Which later run inherits an option's value. */
enum heir {
	NO_HEIR,
	SAME_GPUS, /* one for the same rank, if that still sees the same GPUs */
	SAME_RANK,
};

struct option_row {
	struct gputopo_option public;
	const char *users;
	enum option_kind kind;
	const char *words; /* of KIND_WORDS, as "a|b" in the order of their bits */
	int least;
	int most;
	bool has_no_default; /* it changes what a command does, so no file may give it */
	enum heir heir;
};

extern const struct option_row gputopo__options[OPTION_COUNT];

/* These give OPTION_COUNT if there is none. "no-fill" undoes "fill", and "smt" undoes "no-smt". */
enum option gputopo__option_named(const char *name);
enum option gputopo__option_undone_by(const char *name);

#define WORD_SEPARATORS "| "

/* The place of a word in "a|b" or "a b", in any letter case, or -1. */
int gputopo__place_of_word(const char *words, const char *word);

bool gputopo__is_option_for(enum option option, const char *user);

/* values.c */

/* Who gave a value. A later one wins over an earlier one. */
enum setter {
	SET_BY_NOBODY,
	SET_BY_DEFAULT,
	SET_BY_EARLIER_RUN,
	SET_BY_CALLER,
};

struct setting {
	enum setter setter;
	bool is_undone;	    /* it only keeps the values of earlier setters from counting */
	int number;	    /* a count, a choice, a flag, or a bit for each word */
	const char *text;   /* NULL for a flag */
	const char *origin; /* of a default */
};

static inline bool has_value(const struct setting *setting)
{
	return setting->setter != SET_BY_NOBODY && !setting->is_undone;
}

/* 1 for yes, 0 for no, or -EINVAL. */
int gputopo__parse_truth(const char *text);

/*
 * Reads an option such as "scope", or one that undoes it such as "no-scope". `value` may be NULL.
 * -ENOENT, -EINVAL, -E2BIG or -ENOMEM.
 */
int gputopo__read_option(struct arena *arena, const char *name, const char *value,
			 enum option *option, struct setting *setting, struct gputopo_error *error);

/* Text that reads back as the same value, or NULL if there is none. */
const char *gputopo__setting_text(struct arena *arena, enum option option,
				  const struct setting *setting);

/* options.c */

struct gputopo_plan_options {
	struct arena arena;
	struct setting settings[OPTION_COUNT];
	struct environment environment;
	bool has_defaults;
	struct list warnings; /* about those */
};

/* A copy that may be changed, and of which only the arena is to be freed. `options` may be NULL. */
struct gputopo_plan_options gputopo__borrow_options(const struct gputopo_plan_options *options);

/* Adds the defaults that a user takes, unless the options have them already. -ENOMEM. */
int gputopo__read_defaults(struct gputopo_plan_options *options, const char *user);

void gputopo__warn_of_default(struct gputopo_plan_options *options, const char *origin,
			      const char *mistake);

/* settings-syntax.c: a file with one setting on each line, and words as on a command line. */

struct gputopo_settings {
	struct arena arena;
	struct list entries;
	struct list warnings;
};

/* These add what they can read to `settings`, and a warning for each mistake. */
void gputopo__settings_parse_file(struct gputopo_settings *settings, const char *path,
				  const char *text, size_t size);
void gputopo__settings_parse_variable(struct gputopo_settings *settings, const char *variable,
				      const char *text);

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
	size_t width; /* the same, but at least 1 */
	enum assignment assignment;
	bool all_see_the_same;

	const struct gputopo_set *cpus;
	enum scope scope;
	bool has_wide_scope; /* one in which ranks are meant to overlap */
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

/* The options over what `heir` inherits of a run's settings. It borrows both, and takes NULL. */
struct request gputopo__request_of(struct arena *arena, const struct gputopo_plan_options *options,
				   const struct setting *earlier, enum heir heir);

#endif
