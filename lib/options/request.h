/* SPDX-License-Identifier: Apache-2.0 */
/* What a plan is asked for: the options as typed values, worked out once. */
#ifndef LIB_OPTIONS_REQUEST_H
#define LIB_OPTIONS_REQUEST_H

#include "job/launcher.h"
#include "job/record.h"

enum visible_choice {
	VISIBLE_KEEP,
	VISIBLE_FIRST,
	VISIBLE_ONLY,
};

/* The words of --set-env. */
enum set_env {
	SET_ENV_THREADS = 1 << 0,
	SET_ENV_OMP = 1 << 1,
	SET_ENV_UCX = 1 << 2,
	SET_ENV_NCCL = 1 << 3,
};

/* Both set the number of threads. */
#define SET_ENV_OPENMP (SET_ENV_THREADS | SET_ENV_OMP)

/* An option that was not given is zero or NULL, except for `rank`. */
struct request {
	const struct environment *environment;
	struct setting settings[OPTION_COUNT]; /* from which the rest comes */
	int rank;
	int ranks;
	const struct gputopo_set *cpus;
	const struct gputopo_set *nodes;
	enum gputopo_scope scope;
	enum gputopo_memory_policy memory;
	enum gputopo_assignment assignment;
	const char *gpus;
	bool no_gpu;
	const char *job_gpus;
	const char *rank_gpus;
	int gpus_per_rank;
	enum visible_choice visible;
	bool visible_by_index;
	bool no_smt;
	int reserve;
	bool fill;
	int least_cores;
	unsigned int set_env;
	bool rebind;
	bool sees_whole_job;
	bool keeps_policy;
	bool is_for_command;
};

/*
 * The options over those of an earlier run. Either may be NULL, and the request borrows from both.
 */
struct request gputopo__request_of(struct arena *arena, const struct gputopo_plan_options *options,
				   const struct record *earlier);

/*
 * The request for this process's own row. Sets `earlier` to the record of an outer run for the same
 * rank, or to NULL.
 */
struct request gputopo__own_request(struct arena *arena, const struct gputopo_plan_options *options,
				    const struct record **earlier);

/* Names this process's rank, and its job: another step is another job, whatever its ranks are. */
const char *gputopo__identity(struct arena *arena, const struct request *request);

#endif
