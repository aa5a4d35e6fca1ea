/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

/*
 * Higher wins. A GPU's runtime knows the device best. Nodes are the kernel's own invention, so
 * there the kernel goes first, and then a file that somebody wrote for this machine.
 */
/* clang-format off */
static const int ranks[][2] = {
	/*                           device, node */
	[GPUTOPO_SOURCE_NONE]    = { 0, 0 },
	[GPUTOPO_SOURCE_ASSUMED] = { 1, 1 },
	[GPUTOPO_SOURCE_TABLE]   = { 2, 2 },
	[GPUTOPO_SOURCE_HINTS]   = { 3, 5 },
	[GPUTOPO_SOURCE_MATRIX]  = { 4, 4 },
	[GPUTOPO_SOURCE_NVML]    = { 4, 4 },
	[GPUTOPO_SOURCE_HWLOC]   = { 5, 6 },
	[GPUTOPO_SOURCE_SYSFS]   = { 6, 7 },
	[GPUTOPO_SOURCE_PROCFS]  = { 6, 7 },
	[GPUTOPO_SOURCE_CUDA]    = { 7, 3 },
};
/* clang-format on */

bool gputopo__outranks(enum fact_topic topic, enum gputopo_source source, enum gputopo_source known)
{
	return ranks[source][topic] >= ranks[known][topic];
}
