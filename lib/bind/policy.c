/* SPDX-License-Identifier: Apache-2.0 */
/* Memory policies. The system calls are made directly, so that binding needs only libc. */
#include "bind/bind.h"

/* Older headers lack these. */
#define PREFERRED_MANY 5
#define WEIGHTED_INTERLEAVE 6
/* The bits above these are flags. */
#define MODE_MASK 0xff

/* The kernel reads one bit fewer than it is told. */
#define NODE_BITS (GPUTOPO_MAX_NODES + 1UL)

static int status_of(long result)
{
	return result < 0 ? -errno : 0;
}

int gputopo__policy_get(struct policy *policy)
{
	return status_of(
		syscall(SYS_get_mempolicy, &policy->mode, policy->nodes, NODE_BITS, NULL, 0UL));
}

int gputopo__policy_put(const struct policy *policy)
{
	return status_of(syscall(SYS_set_mempolicy, (long)policy->mode, policy->nodes, NODE_BITS));
}

static void add_node(struct policy *policy, size_t node)
{
	if (node < GPUTOPO_MAX_NODES)
		policy->nodes[node / BITS_PER_WORD] |= 1UL << (node % BITS_PER_WORD);
}

int gputopo__policy_set(enum gputopo_memory_policy kind, const struct gputopo_set *nodes)
{
	struct policy policy = { .mode = kind == GPUTOPO_MEMORY_INTERLEAVE ? MPOL_INTERLEAVE
									   : MPOL_BIND };

	if (kind == GPUTOPO_MEMORY_PREFERRED)
		policy.mode = gputopo_set_count(nodes) > 1 ? PREFERRED_MANY : MPOL_PREFERRED;
	gputopo_set_for_each(node, nodes)
		add_node(&policy, (size_t)node);

	/*
	 * Before Linux 5.15, only one node can be preferred, which would starve the other nodes'
	 * GPUs. The default policy, first touch, comes closest.
	 */
	int status = gputopo__policy_put(&policy);
	if (status == -EINVAL && policy.mode == PREFERRED_MANY)
		status = gputopo__policy_put(&(struct policy){ .mode = MPOL_DEFAULT });
	return status;
}

int gputopo__policy_of_range(void *start, size_t size, int mode, int node, long flags)
{
	struct policy policy = { 0 };

	add_node(&policy, (size_t)node);
	return status_of(
		syscall(SYS_mbind, start, size, (long)mode, policy.nodes, NODE_BITS, flags));
}

enum gputopo_memory_policy gputopo__policy_kind(const struct policy *policy)
{
	switch (policy->mode & MODE_MASK) {
	case MPOL_PREFERRED:
	case PREFERRED_MANY:
		return GPUTOPO_MEMORY_PREFERRED;
	case MPOL_BIND:
		return GPUTOPO_MEMORY_BIND;
	case MPOL_INTERLEAVE:
	case WEIGHTED_INTERLEAVE:
		return GPUTOPO_MEMORY_INTERLEAVE;
	default:
		return GPUTOPO_MEMORY_NONE;
	}
}

const struct gputopo_set *gputopo__policy_nodes(struct arena *arena, const struct policy *policy)
{
	return gputopo__set_from_bits(arena, policy->nodes, ARRAY_SIZE(policy->nodes));
}
