/* SPDX-License-Identifier: Apache-2.0 */
/* Threads' CPU masks, of any size. Thread 0 is the caller. Each gives 0 or a negative errno. */
#ifndef LIB_BASE_AFFINITY_H
#define LIB_BASE_AFFINITY_H

#include "base/set.h"

#include <sys/types.h>

int gputopo__affinity_get(struct arena *arena, pid_t thread, const struct gputopo_set **cpus);
int gputopo__affinity_set(struct arena *arena, pid_t thread, const struct gputopo_set *cpus);

#endif
