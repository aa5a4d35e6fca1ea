/* SPDX-License-Identifier: Apache-2.0 */
/* Checks of what this process may use, and of the kernel's settings that affect it. */
#ifndef SRC_HEALTH_PROCESS_H
#define SRC_HEALTH_PROCESS_H

#include "health/exam.h"

void check_allowed_near(struct exam *exam, const struct gputopo_gpu *gpu);
void check_process(struct exam *exam);

#endif
