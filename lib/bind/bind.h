/* SPDX-License-Identifier: Apache-2.0 */
/* The system calls of placement: CPUs, threads, memory policies and pages. */
#ifndef LIB_BIND_BIND_H
#define LIB_BIND_BIND_H

#include "derive/derive.h"

#include <gputopo/place.h>
#include <linux/mempolicy.h>
#include <sys/mman.h>
#include <sys/syscall.h>

/* policy.c */

/* A policy as the kernel has it. */
struct policy {
	int mode;
	unsigned long nodes[GPUTOPO_MAX_NODES / BITS_PER_WORD];
};

/* These concern the calling thread, and give 0 or a negative errno. */
int gputopo__policy_get(struct policy *policy);
int gputopo__policy_put(const struct policy *policy);
int gputopo__policy_set(enum gputopo_memory_policy kind, const struct gputopo_set *nodes);

/* As mbind() for one node. */
int gputopo__policy_of_range(void *start, size_t size, int mode, int node, long flags);

enum gputopo_memory_policy gputopo__policy_kind(const struct policy *policy);
const struct gputopo_set *gputopo__policy_nodes(struct arena *arena, const struct policy *policy);

/* threads.c */

struct threads {
	pid_t process;				/* 0 for this one */
	const struct gputopo_set *usual_cpus;	/* its old ones, to which later threads return */
	const struct gputopo_set *process_cpus; /* the same, before its threads were pinned */
	const struct gputopo_set *spared_cpus;	/* leave alone the threads that lie within these */
	bool spares_pinned; /* leave alone the threads that lack some of the usual CPUs */
	struct list known;
};

/* The CPUs that any thread of this process may use, or NULL. */
const struct gputopo_set *gputopo__process_cpus(struct arena *arena);

/* Records each thread's CPUs. Do this before any of them changes. */
void gputopo__threads_remember(struct arena *arena, struct threads *threads);

/* These go on past a thread that fails, and give 0 or the last negative errno. */
int gputopo__threads_bind(struct arena *arena, struct threads *threads,
			  const struct gputopo_set *cpus);
int gputopo__threads_restore(struct arena *arena, const struct threads *threads);

/* pages.c */

size_t gputopo__page_size(void);

/* Has the pages that hold a range prefer a node, and moves them there. -EIO if some stay. */
int gputopo__pages_move(void *memory, size_t size, int node);

/* openmp.c */

/* Keeps the threads and children that OpenMP starts from now on within these CPUs. */
int gputopo__openmp_confine(struct arena *arena, const struct gputopo_set *cpus);

/* outcome.c */

/* 1 or 0, or UNKNOWN without a GPU or a GPU's node. `policy` is the one that is in force. */
int gputopo__ended_near(struct arena *arena, const struct gputopo_topology *topology,
			const struct gputopo_rank *rank, const struct gputopo_set *cpus,
			const struct policy *policy);

/* bind.c */

struct binding {
	struct gputopo_binding public;
	struct arena arena;
	struct list warnings;
	struct threads threads;
	bool has_old_policy;
	struct policy old_policy;
};

struct bind_request {
	const struct gputopo_topology *topology;
	const struct gputopo_rank *rank;
	const struct list *load_warnings; /* which the binding carries; may be NULL */
	const struct list *plan_warnings; /* the same */
	unsigned int flags;
	bool keeps_policy; /* the present one is reported, and not replaced */
};

/* gputopo_bind() with everything that its variants can ask for. */
int gputopo__bind(const struct bind_request *request, struct gputopo_binding **binding,
		  struct gputopo_error *error);

#endif
