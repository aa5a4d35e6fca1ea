/* SPDX-License-Identifier: Apache-2.0 */
/* A binding sets CPUs and a memory policy, reads them back, and remembers what was before. */
#include "bind/bind.h"

#define KNOWN_FLAGS                                                                          \
	((unsigned int)(GPUTOPO_BIND_THREAD | GPUTOPO_BIND_SPARE_PINNED | GPUTOPO_BIND_DRY | \
			GPUTOPO_BIND_BEST_EFFORT))

#define CONTAINER_ADVICE "; a container needs CAP_SYS_NICE for that, or \"mem\" none"

#define BIND_WARN(binding, ...) gputopo__warn(&(binding)->arena, &(binding)->warnings, __VA_ARGS__)

static int bind_cpus(struct binding *binding, const struct bind_request *request)
{
	const struct gputopo_set *cpus = request->rank->cpus;
	bool is_whole_process = !(request->flags & GPUTOPO_BIND_THREAD);
	struct threads *threads = &binding->threads;
	struct arena *arena = &binding->arena;
	int status = gputopo__affinity_get(arena, 0, &threads->usual_cpus);

	binding->public.cpus = threads->usual_cpus;
	if (status < 0 || !cpus || (request->flags & GPUTOPO_BIND_DRY))
		return status;
	threads->spares_pinned = request->flags & GPUTOPO_BIND_SPARE_PINNED;
	if (is_whole_process)
		gputopo__threads_remember(arena, threads);
	if (arena->failed)
		return -ENOMEM;

	/* If the process has these CPUs already, threads that are pinned within them stay so. */
	if (is_whole_process && gputopo__set_equal(cpus, threads->process_cpus)) {
		threads->spared_cpus = threads->process_cpus;
		binding->public.cpus = threads->process_cpus;
		binding->public.cpu_status = gputopo__threads_bind(arena, threads, cpus);
		return 0;
	}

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
	if (rank->memory_policy == GPUTOPO_MEMORY_NONE || !rank->memory_nodes ||
	    (request->flags & GPUTOPO_BIND_DRY))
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

static int apply(struct binding *binding, const struct bind_request *request)
{
	struct gputopo_binding *outcome = &binding->public;
	struct arena *arena = &binding->arena;
	struct policy policy;

	if (request->load_warnings)
		gputopo__carry_warnings(arena, &binding->warnings, request->load_warnings, 0);
	if (request->plan_warnings)
		gputopo__carry_warnings(arena, &binding->warnings, request->plan_warnings, 0);

	int status = bind_cpus(binding, request);
	if (status < 0)
		return status;

	const struct gputopo_set *cpus = outcome->cpus;
	if (outcome->cpu_status < 0) {
		BIND_WARN(binding, "bind-failed", "cannot bind the other threads: %s",
			  gputopo__error_text(outcome->cpu_status));
		cpus = gputopo__set_or(arena, cpus, binding->threads.usual_cpus);
	}
	bind_memory(binding, request, &policy);
	if (outcome->memory_status < 0)
		BIND_WARN(binding, "mem-policy-refused", "cannot set the memory policy: %s%s",
			  gputopo__error_text(outcome->memory_status),
			  outcome->memory_status == -EPERM ? CONTAINER_ADVICE : "");
	outcome->is_near =
		gputopo__ended_near(arena, request->topology, request->rank, cpus, &policy);
	if (arena->failed)
		gputopo_binding_restore(outcome);
	return arena->failed ? -ENOMEM : 0;
}

int gputopo__bind(const struct bind_request *request, struct gputopo_binding **binding,
		  struct gputopo_error *error)
{
	const struct gputopo_set *cpus = request->rank->cpus;

	if (!request->topology->is_this_machine && !(request->flags & GPUTOPO_BIND_DRY))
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
	SCRATCH struct arena scratch = { 0 };
	int own_status = gputopo__affinity_set(&scratch, 0, record->threads.usual_cpus);
	int others_status = gputopo__threads_restore(&scratch, &record->threads);
	int policy_status = record->has_old_policy ? gputopo__policy_put(&record->old_policy) : 0;

	if (own_status < 0)
		return own_status;
	return others_status < 0 ? others_status : policy_status;
}

void gputopo_binding_free(struct gputopo_binding *binding)
{
	struct binding *record = (struct binding *)binding;

	if (!record)
		return;

	/* Only a binding that has made these itself has them. */
	gputopo_plan_free((struct gputopo_plan *)binding->plan);
	gputopo_free((struct gputopo_topology *)binding->topology);
	gputopo__arena_free(&record->arena);
	free(record);
}
