/* SPDX-License-Identifier: Apache-2.0 */
/* What differs between two machines that should be alike. */
#ifndef SRC_HEALTH_DIFFERENCES_H
#define SRC_HEALTH_DIFFERENCES_H

#include "health/description.h"

enum difference_kind {
	DIFFERENCE_IN_VALUE,
	DIFFERENCE_B_IS_BETTER, /* such as a port that is up only there */
	DIFFERENCE_ONLY_IN_A,
	DIFFERENCE_ONLY_IN_B,
};

struct difference {
	enum difference_kind kind;
	const char *subject;
	const char *property;
	const char *a;
	const char *b;
};

/* A vector of struct difference. What either side does not know is no difference. */
struct vector find_differences(const struct description *a, const struct description *b);

/* Whether that vector would be empty. It allocates nothing. */
bool are_alike(const struct description *a, const struct description *b);

/* Adds to a description what only another, which must be alike, knows. */
void fill_unknowns(struct description *description, const struct description *other);

/* A value for people: an empty list is "none". */
const char *or_none(const char *value);

#endif
