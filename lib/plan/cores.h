/* SPDX-License-Identifier: Apache-2.0 */
/* Dealing cores to ranks. Each function sets the CPUs of the kept rows whose locality is known. */
#ifndef LIB_PLAN_CORES_H
#define LIB_PLAN_CORES_H

#include "plan/job.h"

/* Divides the job's CPUs among all its ranks. */
void gputopo__divide_among_ranks(struct job *job, struct row *rows, size_t count);

/* Divides CPUs that lie in one node among the ranks by their numbers, wherever their GPUs are. */
void gputopo__divide_by_number(struct job *job, struct row *row);

/* Gives one row the allowed CPUs of its GPUs' nodes. Returns whether it has warned of distance. */
bool gputopo__take_nodes(struct job *job, struct row *row);

#endif
