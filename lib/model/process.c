/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#include <gputopo/process.h>

const char *gputopo_verdict_name(enum gputopo_verdict verdict)
{
	static const char *const names[] = { "unknown", "local", "unbound", "remote" };

	return (size_t)verdict < ARRAY_SIZE(names) ? names[verdict] : NULL;
}

size_t gputopo_process_count(const struct gputopo_topology *topology)
{
	return topology->processes.count;
}

const struct gputopo_process *gputopo_process_at(const struct gputopo_topology *topology,
						 size_t index)
{
	return gputopo__list_at(&topology->processes, index);
}

size_t gputopo_process_unreadable_count(const struct gputopo_topology *topology)
{
	return topology->unreadable_processes;
}
