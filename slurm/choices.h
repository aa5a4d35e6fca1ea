/* SPDX-License-Identifier: Apache-2.0 */
/* The options of `gputopo run` that the plugin takes, and the values that were chosen for them. */
#ifndef SLURM_CHOICES_H
#define SLURM_CHOICES_H

#include <gputopo/place.h>
#include <gputopo/vendor.h>

#define CHOICE_COUNT 15

/* The texts are borrowed. */
struct choice {
	const char *value;  /* "yes" for a flag; NULL if nothing is chosen */
	const char *origin; /* a default's file and line, or variable; NULL for --gputopo */
};

struct choices {
	struct choice all[CHOICE_COUNT];
};

/* Whether a name sets or undoes one of the options, as "fill" and "no-fill" do. */
bool is_option_name(const char *name);

/*
 * Sets or undoes an option. Returns 0, -ENOENT if the plugin has no such option, or another
 * negative errno for a wrong value. A failure changes nothing.
 */
int choose(struct choices *choices, const char *name, const char *value, const char *origin,
	   struct gputopo_error *error);

bool is_verbose(const struct choices *choices);

/* Hands the choices to the library. Returns 0 or a negative errno. */
int apply_choices(const struct choices *choices, struct gputopo_plan_options *plan,
		  struct gputopo_error *error);

#endif
