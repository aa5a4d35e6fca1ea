/* SPDX-License-Identifier: Apache-2.0 */
/* Checks of the NICs: whether they are up, fast and near. */
#ifndef SRC_HEALTH_NICS_H
#define SRC_HEALTH_NICS_H

#include "health/exam.h"

void check_nic(struct exam *exam, const struct gputopo_nic *nic);
void check_gpu_nics(struct exam *exam, const struct gputopo_gpu *gpu);

#endif
