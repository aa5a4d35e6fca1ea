/* SPDX-License-Identifier: Apache-2.0 */
/* What follows from a rank's GPUs and CPUs: its nodes, NICs, memory and threads. */
#ifndef LIB_PLAN_ROW_H
#define LIB_PLAN_ROW_H

#include "plan/job.h"

/* Fills in all of a row but its variables. A row that got no CPUs keeps the job's. */
void gputopo__complete_row(struct job *job, struct row *row);

#endif
