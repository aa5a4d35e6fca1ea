/* SPDX-License-Identifier: Apache-2.0 */
/* What slurmstepd knows of a whole step, before it narrows each task's view. */
#ifndef SLURM_STEP_H
#define SLURM_STEP_H

#include <gputopo/vendor.h>
#include <slurm/spank.h>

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

#endif
