/* SPDX-License-Identifier: Apache-2.0 */
/* Memory policies. Each is one system call, made directly, so that binding needs only libc. */
#ifndef LIB_BIND_POLICY_H
#define LIB_BIND_POLICY_H

#include "base/set.h"

#include <gputopo/place.h>

/* The size of a policy's mask for the kernel, which reads one bit fewer than it is told. */
#define POLICY_NODE_BITS ((unsigned long)GPUTOPO_MAX_NODES + 1)

/* A policy as the kernel has it. */
struct policy {
	int mode;
	unsigned long nodes[GPUTOPO_MAX_NODES / BITS_PER_WORD];
};

/* These concern the calling thread, and give 0 or a negative errno. */
int gputopo__policy_get(struct policy *policy);
int gputopo__policy_put(const struct policy *policy);
int gputopo__policy_set(enum gputopo_memory_policy kind, const struct gputopo_set *nodes);

struct policy gputopo__policy_for_node(enum gputopo_memory_policy kind, int node);

enum gputopo_memory_policy gputopo__policy_kind(const struct policy *policy);
const struct gputopo_set *gputopo__policy_nodes(struct arena *arena, const struct policy *policy);

#endif
