/* SPDX-License-Identifier: Apache-2.0 */
#include "bind/bind.h"

#include "model/model.h"

#include <stdlib.h>

#define KNOWN_FLAGS                                                                          \
	((unsigned int)(GPUTOPO_BIND_THREAD | GPUTOPO_BIND_SPARE_PINNED | GPUTOPO_BIND_DRY | \
			GPUTOPO_BIND_BEST_EFFORT))

#define BIND_WARN(binding, ...) gputopo__warn(&(binding)->arena, &(binding)->warnings, __VA_ARGS__)

static bool is_dry(const struct bind_request *request)
{
	return request->flags & GPUTOPO_BIND_DRY;
}

static void carry_warnings(struct binding *binding, const struct bind_request *request)
{
	if (request->carries_load_warnings)
		gputopo__carry_warnings(&binding->arena, &binding->warnings,
					&request->topology->warnings, 0);
	if (request->plan_warnings)
		gputopo__carry_warnings(&binding->arena, &binding->warnings, request->plan_warnings,
					0);
	if (request->abandoned_cpus)
		BIND_WARN(binding, "cores-overlap",
			  "this thread left its process's CPUs %s, which are far from the GPU, for "
			  "cores that may be another rank's",
			  gputopo_set_text(request->abandoned_cpus));
}

/* The process has these CPUs already, so the threads that are pinned within them stay so. */
static int bind_again(struct binding *binding)
{
	struct threads *threads = &binding->threads;

	threads->spared_cpus = threads->process_cpus;
	binding->public.cpus = threads->process_cpus;
	binding->public.cpu_status =
		gputopo__threads_bind(&binding->arena, threads, threads->process_cpus);
	return 0;
}

static int bind_cpus(struct binding *binding, const struct bind_request *request)
{
	const struct gputopo_set *cpus = request->rank->cpus;
	bool is_whole_process = !(request->flags & GPUTOPO_BIND_THREAD);
	struct threads *threads = &binding->threads;
	struct arena *arena = &binding->arena;
	int status = gputopo__affinity_get(arena, 0, &threads->usual_cpus);

	binding->public.cpus = threads->usual_cpus;
	if (status < 0 || !cpus || is_dry(request))
		return status;
	threads->spares_pinned = request->flags & GPUTOPO_BIND_SPARE_PINNED;
	if (is_whole_process)
		gputopo__threads_remember(arena, threads);
	if (arena->failed)
		return -ENOMEM;
	if (is_whole_process && gputopo__set_equal(cpus, threads->process_cpus))
		return bind_again(binding);

	status = gputopo__affinity_set(arena, 0, cpus);
	if (status < 0 && status != -ENOMEM && (request->flags & GPUTOPO_BIND_BEST_EFFORT)) {
		BIND_WARN(binding, "bind-failed", "cannot bind to CPUs %s: %s",
			  gputopo_set_text(cpus), gputopo__error_text(status));
		return 0;
	}
	if (status < 0)
		return status;
	if (is_whole_process)
		binding->public.cpu_status = gputopo__threads_bind(arena, threads, cpus);
	gputopo__affinity_get(arena, 0, &binding->public.cpus);
	if (!gputopo_set_includes(binding->public.cpus, cpus))
		BIND_WARN(binding, "bind-failed",
			  "the kernel allows only CPUs %s of the planned %s",
			  gputopo_set_text(binding->public.cpus), gputopo_set_text(cpus));
	return 0;
}

/* Gives the policy that is in force afterwards. */
static void bind_memory(struct binding *binding, const struct bind_request *request,
			struct policy *now)
{
	const struct gputopo_rank *rank = request->rank;
	struct gputopo_binding *outcome = &binding->public;

	/* A process that may not read its policy could not have set one either. */
	int status = gputopo__policy_get(&binding->old_policy);

	*now = binding->old_policy;
	outcome->memory_policy = GPUTOPO_MEMORY_NONE;
	if (rank->memory_policy == GPUTOPO_MEMORY_NONE || !rank->memory_nodes || is_dry(request))
		return;
	outcome->memory_status = status;
	if (status < 0)
		return;
	if (!request->keeps_policy) {
		outcome->memory_status =
			gputopo__policy_set(rank->memory_policy, rank->memory_nodes);
		gputopo__policy_get(now);
	}
	binding->has_old_policy = outcome->memory_status == 0;
	outcome->memory_policy = gputopo__policy_kind(now);
	outcome->memory_nodes = gputopo__policy_nodes(&binding->arena, now);
}

static void warn_of_refusals(struct binding *binding)
{
	const struct gputopo_binding *outcome = &binding->public;

	if (outcome->cpu_status < 0)
		BIND_WARN(binding, "bind-failed", "cannot bind the other threads: %s",
			  gputopo__error_text(outcome->cpu_status));
	if (outcome->memory_status < 0)
		BIND_WARN(binding, "mem-policy-refused", "cannot set the memory policy: %s%s",
			  gputopo__error_text(outcome->memory_status),
			  outcome->memory_status == -EPERM
				  ? "; a container needs CAP_SYS_NICE for that, or \"mem\" none"
				  : "");
}

static void judge(struct binding *binding, const struct bind_request *request,
		  const struct policy *policy)
{
	struct gputopo_binding *outcome = &binding->public;
	const struct gputopo_set *cpus = outcome->cpus;

	if (outcome->cpu_status < 0)
		cpus = gputopo__set_or(&binding->arena, cpus, binding->threads.usual_cpus);
	outcome->is_near = gputopo__ended_near(&binding->arena, request->topology, request->rank,
					       cpus, policy);
}

static int apply(struct binding *binding, const struct bind_request *request)
{
	struct policy policy;

	carry_warnings(binding, request);

	int status = bind_cpus(binding, request);
	if (status < 0)
		return status;
	bind_memory(binding, request, &policy);
	warn_of_refusals(binding);
	judge(binding, request, &policy);
	if (binding->arena.failed) {
		gputopo_binding_restore(&binding->public);
		return -ENOMEM;
	}
	return 0;
}

int gputopo__bind(const struct bind_request *request, struct gputopo_binding **binding,
		  struct gputopo_error *error)
{
	const struct gputopo_set *cpus = request->rank->cpus;

	if (!request->topology->is_this_machine && !is_dry(request))
		return FAIL(error, -EXDEV,
			    "the topology is another machine's, so nothing can be bound to it");
	if (request->flags & ~KNOWN_FLAGS)
		return FAIL(error, -EINVAL, "unknown flags: 0x%x", request->flags);

	struct binding *made = calloc(1, sizeof(*made));
	if (!made)
		return FAIL_NO_MEMORY(error);

	int status = apply(made, request);
	if (status < 0)
		gputopo__set_error(error, status, "cannot bind to CPUs %s: %s",
				   cpus ? gputopo_set_text(cpus) : "", gputopo__error_text(status));
	if (status == 0 && binding)
		*binding = &made->public;
	else
		gputopo_binding_free(&made->public);
	return status;
}

int gputopo_bind(const struct gputopo_topology *topology, const struct gputopo_rank *rank,
		 unsigned int flags, struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct bind_request request = { .topology = topology, .rank = rank, .flags = flags };

	return gputopo__bind(&request, binding, error);
}

size_t gputopo_binding_warning_count(const struct gputopo_binding *binding)
{
	return ((const struct binding *)binding)->warnings.count;
}

const struct gputopo_warning *gputopo_binding_warning_at(const struct gputopo_binding *binding,
							 size_t index)
{
	return gputopo__list_at(&((const struct binding *)binding)->warnings, index);
}

int gputopo_binding_restore(const struct gputopo_binding *binding)
{
	const struct binding *record = (const struct binding *)binding;
	struct arena scratch = { 0 };
	int own_status = gputopo__affinity_set(&scratch, 0, record->threads.usual_cpus);
	int others_status = gputopo__threads_restore(&scratch, &record->threads);
	int policy_status = 0;

	if (record->has_old_policy)
		policy_status = gputopo__policy_put(&record->old_policy);
	gputopo__arena_free(&scratch);
	if (own_status < 0)
		return own_status;
	if (others_status < 0)
		return others_status;
	return policy_status;
}

void gputopo_binding_free(struct gputopo_binding *binding)
{
	struct binding *record = (struct binding *)binding;

	if (!record)
		return;
	gputopo_plan_free(record->own_plan);
	gputopo_free(record->own_topology);
	gputopo__arena_free(&record->arena);
	free(record);
}
