/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Our sets to and from libnuma's struct bitmask, for programs that use libnuma themselves. A mask
 * may hold CPUs or nodes.
 */
#ifndef GPUTOPO_LIBNUMA_H
#define GPUTOPO_LIBNUMA_H

#include <gputopo/cpuset.h>
#include <numa.h>

/* Private. Like a cpu_set_t, a mask is an array of whole words. */
static inline size_t gputopo_bitmask_bytes_(const struct bitmask *mask)
{
	const size_t word = sizeof(*mask->maskp);

	return (mask->size + 8 * word - 1) / (8 * word) * word;
}

/* Replaces the content of a mask. Fails with -ENODATA for NULL, or -ERANGE if it is too small. */
static inline int gputopo_set_to_bitmask(const struct gputopo_set *set, struct bitmask *mask)
{
	gputopo_set_for_each(id, set)
		if ((unsigned long)id >= mask->size)
			return -ERANGE;
	return gputopo_set_to_cpu_set(set, gputopo_bitmask_bytes_(mask), (cpu_set_t *)mask->maskp);
}

/* Makes a set of the ids in a mask. Fails with -E2BIG for an id of GPUTOPO_MAX_CPUS or more. */
static inline int gputopo_set_from_bitmask(const struct bitmask *mask, struct gputopo_set **set)
{
	return gputopo_set_from_cpu_set(gputopo_bitmask_bytes_(mask),
					(const cpu_set_t *)mask->maskp, set);
}

#endif
