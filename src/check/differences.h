/* SPDX-License-Identifier: Apache-2.0 */
/* What differs between two machines that should be alike. */
#ifndef SRC_CHECK_DIFFERENCES_H
#define SRC_CHECK_DIFFERENCES_H

#include "support/memory.h"

#include <gputopo.h>

struct difference {
	const char *subject; /* "host", "node 1", "GPU 0000:1a:00.0" */
	const char *property;
	const char *a;
	const char *b;
};

/* A vector of struct difference. What either source does not know is no difference. */
struct vector find_differences(const struct gputopo_topology *a, const struct gputopo_topology *b);

#endif
