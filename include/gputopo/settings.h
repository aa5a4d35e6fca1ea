/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The defaults of a site or a user: the file gputopo.conf, and the variable GPUTOPO_OPTIONS.
 *
 * A setting has the name of one of the program's long options. gputopo_bind_self() follows the
 * defaults by itself. These functions are for a program that wants to look at them.
 *
 * An `environment` is an array of "NAME=VALUE" that ends with NULL, or NULL for the variables of
 * the process. A set-uid program ignores all three variables that are named here.
 */
#ifndef GPUTOPO_SETTINGS_H
#define GPUTOPO_SETTINGS_H

#include <gputopo/base.h>

/* A larger file is not read, and gives a warning. */
#define GPUTOPO_MAX_SETTINGS_SIZE 65536

/* An immutable list of settings, with the mistakes that were found in them. */
struct gputopo_settings;

/* One line of the file, or one option of the variable. The library allocates these. */
struct gputopo_setting {
	const char *name;   /* in lower case and without the leading "--", such as "no-smt" */
	const char *value;  /* NULL if there is none; never empty */
	const char *origin; /* for messages: "/etc/gputopo.conf:3" or "GPUTOPO_OPTIONS" */
	const char *file;   /* NULL for the variable */
	int line;	    /* counted from 1; 0 for the variable */
};

enum gputopo_settings_flag {
	/* Leaves out this machine's own file. One that GPUTOPO_CONFIG names is still read. */
	GPUTOPO_SETTINGS_OTHER_MACHINE = 1 << 0,
};

/*
 * Reads this machine's file, or the one that GPUTOPO_CONFIG names, and then GPUTOPO_OPTIONS.
 * A mistake in them, such as a name that no option has, is no failure: that one setting is left
 * out, with the warning "bad-default". Returns 0, -EINVAL for an unknown flag, or -ENOMEM.
 */
GPUTOPO_API int gputopo_settings_load(char *const *environment, unsigned int flags,
				      struct gputopo_settings **settings);

/* Frees the settings, and all that they have handed out. */
GPUTOPO_API void gputopo_settings_free(struct gputopo_settings *settings);

/* Returns a setting, or NULL past the end. They are in the order of reading. A later one wins. */
GPUTOPO_API const struct gputopo_setting *
gputopo_settings_at(const struct gputopo_settings *settings, size_t index);

/* Returns a mistake, or NULL past the end. Its message begins with its origin. */
GPUTOPO_API const struct gputopo_warning *
gputopo_settings_warning_at(const struct gputopo_settings *settings, size_t index);

/* Returns whether GPUTOPO_DISABLE is 1, yes, true or on, which asks that no process be moved. */
GPUTOPO_API bool gputopo_settings_disabled(char *const *environment);

#endif
