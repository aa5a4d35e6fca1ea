/* SPDX-License-Identifier: Apache-2.0 */
#include "bind/bind.h"

#include <linux/mempolicy.h>
#include <sys/syscall.h>
#include <unistd.h>

/* Older headers lack these. */
#define PREFERRED_MANY 5
#define WEIGHTED_INTERLEAVE 6
/* The bits above these are flags. */
#define MODE_MASK 0xff

int gputopo__policy_get(struct policy *policy)
{
	if (syscall(SYS_get_mempolicy, &policy->mode, policy->nodes, POLICY_NODE_BITS, NULL, 0UL) <
	    0)
		return -errno;
	return 0;
}

int gputopo__policy_put(const struct policy *policy)
{
	if (syscall(SYS_set_mempolicy, (long)policy->mode, policy->nodes, POLICY_NODE_BITS) < 0)
		return -errno;
	return 0;
}

static void add_node(struct policy *policy, int node)
{
	size_t word = (size_t)node / BITS_PER_WORD;
	size_t bit = (size_t)node % BITS_PER_WORD;

	if (word < ARRAY_SIZE(policy->nodes))
		policy->nodes[word] |= 1UL << bit;
}

static int mode_of(enum gputopo_memory_policy kind, int node_count)
{
	switch (kind) {
	case GPUTOPO_MEMORY_PREFERRED:
		return node_count > 1 ? PREFERRED_MANY : MPOL_PREFERRED;
	case GPUTOPO_MEMORY_INTERLEAVE:
		return MPOL_INTERLEAVE;
	default:
		return MPOL_BIND;
	}
}

int gputopo__policy_set(enum gputopo_memory_policy kind, const struct gputopo_set *nodes)
{
	struct policy policy = { .mode = mode_of(kind, gputopo_set_count(nodes)) };

	gputopo_set_for_each(node, nodes)
		add_node(&policy, node);

	/*
	 * Before Linux 5.15, only one node can be preferred, which would starve the other nodes'
	 * GPUs. The default policy, first touch, comes closest.
	 */
	int status = gputopo__policy_put(&policy);
	if (status == -EINVAL && policy.mode == PREFERRED_MANY)
		status = gputopo__policy_put(&(struct policy){ .mode = MPOL_DEFAULT });
	return status;
}

struct policy gputopo__policy_for_node(enum gputopo_memory_policy kind, int node)
{
	struct policy policy = { .mode = mode_of(kind, 1) };

	add_node(&policy, node);
	return policy;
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
