/* SPDX-License-Identifier: Apache-2.0 */
/* The binder: it sets CPUs and memory policy, reads them back, and remembers what was before. */
#ifndef LIB_BIND_BIND_H
#define LIB_BIND_BIND_H

#include "bind/policy.h"
#include "bind/threads.h"

struct binding {
	struct gputopo_binding public;
	struct arena arena;
	struct list warnings;
	struct threads threads;
	bool has_old_policy;
	struct policy old_policy;

	/* What gputopo_bind_self() made, and the binding frees. */
	struct gputopo_topology *own_topology;
	struct gputopo_plan *own_plan;
};

struct bind_request {
	const struct gputopo_topology *topology;
	const struct gputopo_rank *rank;
	const struct gputopo_plan *plan; /* whose warnings the binding carries; may be NULL */
	unsigned int flags;
	bool carries_load_warnings;
	bool keeps_policy; /* the present one is reported, and not replaced */
	/* The process's CPUs, if the calling thread is about to leave them. */
	const struct gputopo_set *abandoned_cpus;
};

/* gputopo_bind() with everything that its variants can ask for. */
int gputopo__bind(const struct bind_request *request, struct gputopo_binding **binding,
		  struct gputopo_error *error);

#endif
