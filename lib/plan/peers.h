/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The other tasks of a Slurm step that binds GPUs. A task cannot see theirs, but the kind of
 * binding and the tasks' masks mostly tell which of them have the same GPUs as it has.
 */
#ifndef LIB_PLAN_PEERS_H
#define LIB_PLAN_PEERS_H

#include "plan/job.h"

/* Sets the job's `peers`. With a least number of cores, it drops the GPUs that no task gets. */
void gputopo__find_peers(struct job *job);

#endif
