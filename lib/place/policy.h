/* SPDX-License-Identifier: Apache-2.0 */
/* Memory policies, through libnuma's system call wrappers. Its other helpers print and exit. */
#ifndef LIB_PLACE_POLICY_H
#define LIB_PLACE_POLICY_H

#include "base/set.h"

#include <gputopo/place.h>

/* A thread's policy as the kernel has it. */
struct policy {
	int mode;
	unsigned long nodes[GPUTOPO_MAX_NODES / BITS_PER_WORD];
};

/* These concern the calling thread, and give 0 or a negative errno. */
int gputopo__policy_get(struct policy *policy);
int gputopo__policy_put(const struct policy *policy);
int gputopo__policy_set(enum gputopo_memory_policy kind, const struct gputopo_set *nodes);

enum gputopo_memory_policy gputopo__policy_kind(const struct policy *policy);

/* Maps pages under a policy of their own. */
int gputopo__map_with_policy(enum gputopo_memory_policy kind, int node, size_t size, void **memory);

#endif
