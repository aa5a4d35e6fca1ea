/* SPDX-License-Identifier: Apache-2.0 */
/* How near a GPU is to some CPUs. */
#ifndef LIB_PLAN_NEARNESS_H
#define LIB_PLAN_NEARNESS_H

#include "model/gpu.h"

/*
 * Higher is nearer, and UNKNOWN means that the GPU's node is unknown. The value is above INT32_MAX
 * if some of the CPUs are the GPU's own, and then it grows in step with their number.
 */
int64_t gputopo__nearness(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus);

#endif
