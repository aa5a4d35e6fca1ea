/* SPDX-License-Identifier: Apache-2.0 */
/* Checks of a GPU itself: its state, its node's memory and its NVLinks. */
#ifndef SRC_HEALTH_GPUS_H
#define SRC_HEALTH_GPUS_H

#include "health/exam.h"

void check_gpu(struct exam *exam, const struct gputopo_gpu *gpu);

#endif
