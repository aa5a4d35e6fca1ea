/* SPDX-License-Identifier: Apache-2.0 */
/* Dealing GPUs and cores to a job's ranks, in the way that its view allows. */
#ifndef LIB_PLAN_DEAL_H
#define LIB_PLAN_DEAL_H

#include "plan/job.h"

/* Adds the kept rows to the plan, with their offers and, where locality is known, their CPUs. */
void gputopo__deal(struct job *job);

#endif
