/* SPDX-License-Identifier: Apache-2.0 */
/* A machine as a list of subjects with properties, which is all that a comparison needs of it. */
#ifndef SRC_HEALTH_DESCRIPTION_H
#define SRC_HEALTH_DESCRIPTION_H

#include "support/memory.h"

#include <gputopo.h>

enum comparison {
	COMPARE_TEXT,
	COMPARE_MEMORY, /* by `amount`, with a tolerance */
	COMPARE_RANKED, /* as text, and the greater `amount` is the healthier */
};

struct property {
	const char *name;
	const char *value; /* NULL if it is unknown */
	enum comparison comparison;
	int64_t amount;
};

/* Subjects of one kind have the same properties, in the same order. */
struct subject {
	const char *name; /* "host", "node 1", "GPU 0000:1a:00.0" */
	bool is_optional; /* some sources do not show it, so its absence is no difference */
	struct vector properties;
};

struct description {
	struct vector subjects;
};

enum description_scope {
	DESCRIBE_ALL,
	/* Leaves out software, firmware, and what changes by itself on a healthy machine. */
	DESCRIBE_HARDWARE,
};

/* It borrows nothing, so the topology may be freed. */
struct description *describe(const struct gputopo_topology *topology, enum description_scope scope);

/* A GPU's NVLinks to any far end, without C2C links; -ENODATA if they are unknown. */
int count_all_nvlinks(const struct gputopo_gpu *gpu);

#endif
