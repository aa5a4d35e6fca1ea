/* SPDX-License-Identifier: Apache-2.0 */
/* The processes that use GPUs, and whether they run near them. Needs GPUTOPO_LOAD_PROCESSES. */
#ifndef GPUTOPO_PROCESS_H
#define GPUTOPO_PROCESS_H

#include <gputopo/gpu.h>

enum gputopo_verdict {
	GPUTOPO_VERDICT_UNKNOWN = 0,
	GPUTOPO_VERDICT_LOCAL = 1,
	GPUTOPO_VERDICT_UNBOUND = 2, /* may run near its GPUs, and elsewhere too */
	GPUTOPO_VERDICT_REMOTE = 3,  /* cannot run near them, or most of its memory is elsewhere */
};

/* Returns "unknown", "local", "unbound" or "remote", or NULL for a value that is no verdict. */
GPUTOPO_API const char *gputopo_verdict_name(enum gputopo_verdict verdict);

/*
 * A process. The library allocates these. The amounts of memory leave out shared file pages, since
 * no process decides where those lie.
 */
struct gputopo_process {
	int pid;
	const char *command;
	const struct gputopo_gpu *const *gpus;
	size_t gpu_count;
	const struct gputopo_set *cpus;		/* that any of its threads may use */
	const struct gputopo_set *home_cpus;	/* the CPUs of its GPUs */
	const struct gputopo_set *home_nodes;	/* the host memory nearest its GPUs */
	const struct gputopo_set *remote_nodes; /* other host nodes that hold its pages */
	int64_t local_memory;
	int64_t remote_memory;
	enum gputopo_verdict verdict;
	/*
	 * 1 if the GPU processes that are bound within its CPUs outnumber the cores there, while
	 * other cores of that node stay free. 0 if not, or -ENODATA.
	 */
	int crowded;
};

/*
 * Makes the load examine one process, whether or not it uses a GPU. `gpu` may be NULL, or may name
 * the GPU that the process should be near. If there is no such process, the load fails with -ESRCH.
 * This call returns 0, -EINVAL if `pid` is not positive, or -ENOMEM.
 */
GPUTOPO_API int gputopo_options_set_process(struct gputopo_options *options, int pid,
					    const char *gpu);

/* The processes that the load found, in order of pid. */
GPUTOPO_API size_t gputopo_process_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_process *
gputopo_process_at(const struct gputopo_topology *topology, size_t index);

/* Returns the number of processes that vanished during the load, or that could not be read. */
GPUTOPO_API size_t gputopo_process_unreadable_count(const struct gputopo_topology *topology);

#endif
