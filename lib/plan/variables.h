/* SPDX-License-Identifier: Apache-2.0 */
/* The variables that tell a rank's command, and its libraries, where it is. */
#ifndef LIB_PLAN_VARIABLES_H
#define LIB_PLAN_VARIABLES_H

#include "plan/job.h"

/* Sets the variables of a row that is otherwise complete. */
void gputopo__add_variables(struct job *job, struct row *row);

#endif
