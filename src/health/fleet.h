/* SPDX-License-Identifier: Apache-2.0 */
/* Sorting many machines into groups of equal ones. */
#ifndef SRC_HEALTH_FLEET_H
#define SRC_HEALTH_FLEET_H

#include "health/description.h"

struct member {
	const char *source;
	struct description *description;
};

struct group {
	struct vector sources;		 /* in the order in which they were given */
	struct description *description; /* all that any of its machines knows */
};

/*
 * Takes a vector of struct member, and changes their descriptions. Returns a vector of struct
 * group, the largest first. Of two of one size, that with the earlier source comes first.
 */
struct vector sort_into_groups(const struct vector *members);

#endif
