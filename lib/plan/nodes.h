/* SPDX-License-Identifier: Apache-2.0 */
/* The nodes from which a rank takes its memory. */
#ifndef LIB_PLAN_NODES_H
#define LIB_PLAN_NODES_H

#include "plan/job.h"

/* Sets the memory policy and nodes of a row that has its CPUs and its `nodes`. */
void gputopo__choose_memory(struct job *job, struct gputopo_rank *rank);

#endif
