/* SPDX-License-Identifier: Apache-2.0 */
/* The Slurm plugin. Functions that may fail return 0 or a negative errno. */
#ifndef SLURM_PLUGIN_H
#define SLURM_PLUGIN_H

#include "common.h"

#include <gputopo.h>
#include <gputopo/place.h>
#include <gputopo/vendor.h>
#include <slurm/spank.h>

/* request.c */

/* Sets the request's options, and cuts its text into pieces. */
int read_request(char *request, struct gputopo_plan_options *options, struct gputopo_error *error);

/* Fails if the request is wrong on any machine. */
int check_request(const char *request, struct gputopo_error *error);

/* step.c */

/* The variables of the step, or in a task those of the task. Changing one may free the others. */
char *const *step_environment(spank_t spank);

/* Returns NULL for a variable that is unset or empty. */
const char *step_variable(spank_t spank, const char *name);

/* The GPUs that the step has on this node. */
struct step_gpus {
	struct arena arena;
	enum gputopo_vendor vendor;
	const char *addresses; /* on the PCI bus, joined by commas; empty if they cannot be told */
};

int find_step_gpus(spank_t spank, struct step_gpus *gpus, struct gputopo_error *error);

/* task.c */

/* A message for the user's terminal and Slurm's log. */
void inform(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* `request` is that of --gputopo, or NULL, and it is cut into pieces. A failure is a warning. */
void place_task(spank_t spank, char *request, const struct step_gpus *gpus);

#endif
