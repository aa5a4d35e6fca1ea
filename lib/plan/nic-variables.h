/* SPDX-License-Identifier: Apache-2.0 */
/* The variables that name a rank's NICs. */
#ifndef LIB_PLAN_NIC_VARIABLES_H
#define LIB_PLAN_NIC_VARIABLES_H

#include "plan/exports.h"

/* Suggests the variables of UCX and NCCL, as far as the options ask for them. */
void gputopo__suggest_nics(struct exports *exports);

/* The rank's NICs, joined by commas. NULL if it has no GPU, and so no NIC is known to be near. */
const char *gputopo__nic_names(struct exports *exports);

#endif
