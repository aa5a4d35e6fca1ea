/* SPDX-License-Identifier: Apache-2.0 */
/* Binding any thread or process to a set of CPUs: either wholly, or not at all. */
#include "bind/bind.h"

#include <gputopo/bind.h>
#include <unistd.h>

/* The kernel leaves out CPUs that are offline or outside the cpuset, and still reports success. */
static int bind_exactly(struct arena *arena, pid_t thread, const struct gputopo_set *cpus,
			const struct gputopo_set *old_cpus)
{
	const struct gputopo_set *granted;
	int status = gputopo__affinity_set(arena, thread, cpus);

	if (status < 0)
		return status;
	status = gputopo__affinity_get(arena, thread, &granted);
	if (status == 0 && !gputopo__set_equal(granted, cpus))
		status = -EINVAL;
	if (status < 0)
		gputopo__affinity_set(arena, thread, old_cpus);
	return status;
}

int gputopo_bind_thread(pid_t thread, const struct gputopo_set *cpus)
{
	struct arena scratch = { 0 };
	const struct gputopo_set *old_cpus;

	if (gputopo__set_is_empty(cpus))
		return -EINVAL;

	int status = gputopo__affinity_get(&scratch, thread, &old_cpus);
	if (status == 0)
		status = bind_exactly(&scratch, thread, cpus, old_cpus);
	gputopo__arena_free(&scratch);
	return status;
}

static int bind_all_threads(struct arena *arena, pid_t process, const struct gputopo_set *cpus)
{
	struct threads threads = { .process = process == getpid() ? 0 : process };
	int status = gputopo__affinity_get(arena, process, &threads.usual_cpus);

	if (status < 0)
		return status;
	gputopo__threads_remember(arena, &threads);
	if (arena->failed)
		return -ENOMEM;
	status = bind_exactly(arena, process, cpus, threads.usual_cpus);
	if (status < 0)
		return status;

	status = gputopo__threads_bind(arena, &threads, cpus);
	if (status < 0) {
		gputopo__affinity_set(arena, process, threads.usual_cpus);
		gputopo__threads_restore(arena, &threads);
	}
	return status;
}

int gputopo_bind_process(pid_t process, const struct gputopo_set *cpus)
{
	struct arena scratch = { 0 };

	if (gputopo__set_is_empty(cpus))
		return -EINVAL;

	int status = bind_all_threads(&scratch, process, cpus);
	gputopo__arena_free(&scratch);
	return status;
}
