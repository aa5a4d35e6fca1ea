/* SPDX-License-Identifier: Apache-2.0 */
/* Binding every thread of a process, and giving each its old CPUs back. */
#ifndef LIB_BIND_THREADS_H
#define LIB_BIND_THREADS_H

#include "base/set.h"

#include <sys/types.h>

struct threads {
	pid_t process; /* 0 for this one */
	/*
	 * What the process had before.
	 * Threads that start during or after the binding return to it.
	 */
	const struct gputopo_set *usual_cpus;
	bool spares_pinned; /* leave alone the threads that lack some of those CPUs */
	struct list known;
};

/* Records each thread's CPUs. Do this before any of them changes. */
void gputopo__threads_remember(struct arena *arena, struct threads *threads);

/* These go on past a thread that fails, and give 0 or the last negative errno. */
int gputopo__threads_bind(struct arena *arena, struct threads *threads,
			  const struct gputopo_set *cpus);
int gputopo__threads_restore(struct arena *arena, const struct threads *threads);

#endif
