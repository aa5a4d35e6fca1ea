/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Our sets to and from libnuma's struct bitmask, for programs that use libnuma themselves. A mask
 * may hold CPUs or nodes.
 */
#ifndef GPUTOPO_LIBNUMA_H
#define GPUTOPO_LIBNUMA_H

#include <gputopo/base.h>
#include <numa.h>

/*
 * Replaces the content of a mask with the set. Returns 0, -ENODATA for an unknown set, or -ERANGE
 * if the mask is too small for its highest id.
 */
GPUTOPO_API int gputopo_set_to_bitmask(const struct gputopo_set *set, struct bitmask *mask);

/*
 * Makes a set of the ids in a mask. Free it with gputopo_set_free(). Returns 0, -E2BIG for an id of
 * GPUTOPO_MAX_CPUS or more, or -ENOMEM.
 */
GPUTOPO_API int gputopo_set_from_bitmask(const struct bitmask *mask, struct gputopo_set **set);

#endif
