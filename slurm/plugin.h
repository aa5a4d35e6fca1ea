/* SPDX-License-Identifier: Apache-2.0 */
/* The Slurm plugin. */
#ifndef SLURM_PLUGIN_H
#define SLURM_PLUGIN_H

#include "common.h"

#include <gputopo/options.h>
#include <gputopo/vendor.h>
#include <slurm/spank.h>

/*
 * Messages for the user's terminal and Slurm's log.
 */

void inform(const char *pattern, ...) PRINTF_LIKE(1, 2);
void report_warning(const char *pattern, ...) PRINTF_LIKE(1, 2);

/*
 * The value of --gputopo: "off", "on", or options, as in "visible=only,set-env=threads,ucx".
 */

bool request_is_off(const char *request);

/* Sets the request's options, and cuts its text into pieces. Returns 0 or a negative errno. */
int read_request(char *request, struct gputopo_plan_options *options, struct gputopo_error *error);

/* Returns 0, or a negative errno if the value is wrong on any machine. */
int check_request(const char *request, struct gputopo_error *error);

/*
 * The plugin's arguments in plugstack.conf.
 */

struct site {
	bool is_on;		/* for a job that does not give --gputopo */
	const char *partitions; /* the only ones where it is, joined by commas; NULL for all */
	const char *mistake;	/* an argument that makes no sense */
};

/* The result points into the arguments. After a mistake, the plugin is off unless a job asks. */
struct site read_site(int count, char *const *arguments);

/* The partition is NULL where it is not known. */
bool site_is_on(const struct site *site, const char *partition);

/*
 * What slurmstepd knows of a whole step, before it narrows each task's view.
 */

/* The variables of the step, or in a task those of the task. Changing one may free the others. */
char *const *step_environment(spank_t spank);

/* Returns NULL for a variable that is unset or empty. */
const char *step_variable(spank_t spank, const char *name);

/* False for a batch script, salloc's shell, and the step that adopts logins. */
bool step_has_tasks(spank_t spank);

bool step_has_gpus(spank_t spank);

struct step_gpus {
	enum gputopo_vendor vendor;
	char *addresses; /* on the PCI bus, joined by commas; NULL if they cannot be told */
};

/* Finds the GPUs that the step has on this node. Returns 0 or a negative errno. */
int find_step_gpus(spank_t spank, struct step_gpus *gpus, struct gputopo_error *error);

/*
 * Placing one task, in its own process and with its user's rights.
 */

/* Whether this task says what all of its node's tasks could say. */
bool is_first_task(spank_t spank);

/* `request` is that of --gputopo, or NULL, and it is cut into pieces. A failure is a warning. */
void place_task(spank_t spank, char *request, const struct step_gpus *gpus);

#endif
