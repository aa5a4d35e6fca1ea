/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Options by the names that `gputopo run` has for them:
 *
 *	gputopo_plan_options_set(options, "scope", "node", &error);
 */
#ifndef GPUTOPO_OPTIONS_H
#define GPUTOPO_OPTIONS_H

#include <gputopo/base.h>

struct gputopo_plan_options;

/* Makes options of which none is given. Returns 0 or -ENOMEM. */
GPUTOPO_API int gputopo_plan_options_new(struct gputopo_plan_options **options);

/* Frees the options, which may be NULL. Plans that were made with them stay valid. */
GPUTOPO_API void gputopo_plan_options_free(struct gputopo_plan_options *options);

/*
 * Sets an option from text. `name` is its long name without the dashes, such as "scope" or
 * "set-env". A flag takes NULL, "yes" or "no". A name such as "no-scope" with NULL undoes an
 * option, so that a default or an outer run no longer gives it a value. These are for the library
 * alone:
 *
 *   job-gpus      All the job's GPUs on this machine, joined by commas. Only these have a share.
 *                 This process need not be able to open them.
 *   rank-gpus     Each rank's GPUs, as "A,B+C" for a rank with A and one with B and C. It is for
 *                 ranks that have gathered each other's PCI addresses or UUIDs.
 *   for-command   The caller will set the row's variables and execute a command. So ordinals count
 *                 among the GPUs that an outer run saw, before it hid any.
 *   count-threads The row's variables have OMP_NUM_THREADS, if it has at most one GPU.
 *   unasked       The job has not asked to be placed, so a Slurm task moves as little as it can.
 *
 * Returns 0, -ENOENT if there is no such option, -EINVAL for a wrong value, -E2BIG for one past a
 * limit, or -ENOMEM. The error's message is fit to show to a user.
 */
GPUTOPO_API int gputopo_plan_options_set(struct gputopo_plan_options *options, const char *name,
					 const char *value, struct gputopo_error *error);

/*
 * Set the number of ranks on this machine, and this process's rank among them. With a rank, a plan
 * has only that row. They return 0, -EINVAL for too small a number, or -E2BIG past
 * GPUTOPO_MAX_RANKS.
 */
GPUTOPO_API int gputopo_plan_options_set_ranks(struct gputopo_plan_options *options, int ranks);
GPUTOPO_API int gputopo_plan_options_set_rank(struct gputopo_plan_options *options, int rank);

/*
 * Gives the options their own environment: a copy of `variables`, which has the form of `environ`.
 * The launcher and the defaults are found there, and so are the variables that the user has set.
 * NULL stands for the environment of the process at the time of use. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_plan_options_set_environment(struct gputopo_plan_options *options,
						     char *const *variables);

/*
 * The rest is for front ends. A `user` is the name of one of the program's commands, "python",
 * "slurm" or "runc".
 */

enum gputopo_option_group {
	GPUTOPO_OPTION_OF_COMMAND = 0,
	GPUTOPO_OPTION_PLACEMENT = 1,
	GPUTOPO_OPTION_COMMON = 2,
};

/* An option as the help describes it. The library allocates these. */
struct gputopo_option {
	const char *name;
	const char *argument; /* such as "FILE" or "a|b"; NULL for a flag */
	enum gputopo_option_group group;
	const char *help;
	const char *details; /* whole sentences, or NULL */
};

/* Returns the next option that a user takes, or NULL past the last. NULL asks for the first. */
GPUTOPO_API const struct gputopo_option *
gputopo_option_after(const char *user, const struct gputopo_option *previous);

/*
 * Adds those of the site's and the user's defaults that `user` takes, unless the option
 * "no-defaults" is set. They lose to any value of the caller's, whenever that is set. For "run", it
 * also adds the options of an outer run for the same rank. gputopo_bind_self() does all this by
 * itself. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_plan_options_read_defaults(struct gputopo_plan_options *options,
						   const char *user);

/* Returns a mistake that was found in the defaults, or NULL past the last. */
GPUTOPO_API const struct gputopo_warning *
gputopo_plan_options_warning_at(const struct gputopo_plan_options *options, size_t index);

/* An option's value. Its texts live as long as the options. */
struct gputopo_value {
	const char *text;   /* NULL for a flag */
	int number;	    /* a flag's 0 or 1, a count, milliseconds, or the place of a choice */
	const char *origin; /* of a default, such as "/etc/gputopo.conf:3"; otherwise NULL */
};

/* Returns 0, -ENOENT if there is no such option, or -ENODATA if it has no value. */
GPUTOPO_API int gputopo_plan_options_get(const struct gputopo_plan_options *options,
					 const char *name, struct gputopo_value *value);

#endif
