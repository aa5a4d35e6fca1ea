/* SPDX-License-Identifier: Apache-2.0 */
/* Judging running processes against their GPUs. */
#ifndef LIB_DERIVE_VERDICT_H
#define LIB_DERIVE_VERDICT_H

#include "model/topology.h"

#include <gputopo/process.h>

void gputopo__judge_processes(struct gputopo_topology *topology);

/*
 * Whether some CPUs are near some GPUs. They are local if they lie in the GPUs' sockets, include
 * some that those GPUs can have in their shares, and leave out some node of a machine with several.
 */
enum gputopo_verdict gputopo__judge_cpus(const struct gputopo_gpu *const *gpus, size_t count,
					 const struct gputopo_set *cpus);

#endif
