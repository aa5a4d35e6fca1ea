/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Our sets to and from the C library's cpu_set_t, for calls such as pthread_setaffinity_np():
 *
 *	cpu_set_t mask;
 *
 *	if (gputopo_set_to_cpu_set(cpus, sizeof(mask), &mask) == 0)
 *		pthread_setaffinity_np(thread, sizeof(mask), &mask);
 *
 * `size` is in bytes: sizeof(cpu_set_t), or CPU_ALLOC_SIZE() for a mask from CPU_ALLOC().
 */
#ifndef GPUTOPO_CPUSET_H
#define GPUTOPO_CPUSET_H

#include <gputopo/base.h>
#include <sched.h>

/* Replaces the content of a mask. Fails with -ENODATA for NULL, or -ERANGE if it is too small. */
GPUTOPO_API int gputopo_set_to_cpu_set(const struct gputopo_set *set, size_t size, cpu_set_t *mask);

/* Makes a set of the ids in a mask. Fails with -E2BIG for an id of GPUTOPO_MAX_CPUS or more. */
GPUTOPO_API int gputopo_set_from_cpu_set(size_t size, const cpu_set_t *mask,
					 struct gputopo_set **set);

#endif
