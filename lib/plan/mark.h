/* SPDX-License-Identifier: Apache-2.0 */
/* The variables by which a later run knows that this rank has been placed, and from what. */
#ifndef LIB_PLAN_MARK_H
#define LIB_PLAN_MARK_H

#include "plan/exports.h"

/* Adds them, after all the rank's other variables. */
void gputopo__export_mark(struct exports *exports);

#endif
