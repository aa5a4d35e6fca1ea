/* SPDX-License-Identifier: Apache-2.0 */
/* Binding any thread or process to a set of CPUs: either wholly, or not at all. */
#include "bind/bind.h"

#include <gputopo/bind.h>

static int bind_exactly(pid_t id, const struct gputopo_set *cpus, bool is_process)
{
	struct threads threads = { .process = is_process && id != getpid() ? id : 0 };
	SCRATCH struct arena scratch = { 0 };
	const struct gputopo_set *granted;

	if (gputopo__set_is_empty(cpus))
		return -EINVAL;

	int status = gputopo__affinity_get(&scratch, id, &threads.usual_cpus);
	if (status == 0 && is_process)
		gputopo__threads_remember(&scratch, &threads);
	if (status == 0)
		status = scratch.failed ? -ENOMEM : gputopo__affinity_set(&scratch, id, cpus);
	if (status < 0)
		return status;

	/* The kernel leaves out CPUs that are offline or outside the cpuset, and yet succeeds. */
	status = gputopo__affinity_get(&scratch, id, &granted);
	if (status == 0 && !gputopo__set_equal(granted, cpus))
		status = -EINVAL;

	bool binds_others = status == 0 && is_process;
	if (binds_others)
		status = gputopo__threads_bind(&scratch, &threads, cpus);
	if (status < 0)
		gputopo__affinity_set(&scratch, id, threads.usual_cpus);
	if (status < 0 && binds_others)
		gputopo__threads_restore(&scratch, &threads);
	return status;
}

int gputopo_bind_thread(pid_t thread, const struct gputopo_set *cpus)
{
	return bind_exactly(thread, cpus, false);
}

int gputopo_bind_process(pid_t process, const struct gputopo_set *cpus)
{
	return bind_exactly(process, cpus, true);
}
