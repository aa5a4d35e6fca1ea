/* SPDX-License-Identifier: Apache-2.0 */
/* Dealing out the cores of nodes that have no GPU. */
#ifndef LIB_PLAN_FILL_H
#define LIB_PLAN_FILL_H

#include "plan/zones.h"

/* Gives each such node's cores to the members that are at home in its socket. */
void gputopo__fill_sockets(struct division *division);

#endif
