/* SPDX-License-Identifier: Apache-2.0 */
/*
 * An OpenMP runtime that was told to pin its threads chooses their CPUs when it starts, which for
 * GNU's is before main(). It puts every new thread there, however the process was bound since.
 */
#ifndef LIB_BIND_OPENMP_H
#define LIB_BIND_OPENMP_H

#include "base/set.h"

/* The variable that asks OpenMP to pin its threads, or NULL if none does. */
const char *gputopo__openmp_pinning_variable(void);

/* The CPUs that this process's runtime pins threads to. NULL if there is none, or it pins none. */
const struct gputopo_set *gputopo__openmp_cpus(struct arena *arena);

#endif
