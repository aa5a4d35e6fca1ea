/* SPDX-License-Identifier: Apache-2.0 */
/* Where this process is now, as the kernel has it, beside what `run` would give it. */
#include "self/self.h"
#include "source/source.h"

#include <sys/utsname.h>

/* The place lives in the arena of a binding that has changed nothing. */
struct place {
	struct gputopo_place public;
	struct gputopo_binding *binding;
	struct utsname system;
	const struct gputopo_gpu *gpu;
	int ordinal;
};

static void find_gpus(struct place *place, const struct request *request)
{
	const struct gputopo_topology *topology = place->binding->topology;
	const struct gputopo_rank *planned = place->binding->rank;
	struct gputopo_place *now = &place->public;
	size_t count = gputopo_visible_count(topology);

	/* These options say what the program does by itself. */
	if (request->gpus || request->no_gpu || request->gpus_per_rank || request->rank_gpus ||
	    request->assignment == ASSIGN_BLOCK || request->visible == VISIBLE_FIRST) {
		now->gpus = planned->gpus;
		now->ordinals = planned->ordinals;
		now->gpu_count = planned->gpu_count;
	} else if (count) {
		place->ordinal = planned->rank % (int)count;
		place->gpu = gputopo_visible_at(topology, (size_t)place->ordinal);
		now->gpus = &place->gpu;
		now->ordinals = &place->ordinal;
		now->gpu_count = 1;
	}
}

static void read_kernel(struct place *place, struct arena *arena)
{
	struct gputopo_place *now = &place->public;
	struct policy policy = { 0 };

	uname(&place->system);
	gputopo__make_printable(place->system.nodename);
	now->host = place->system.nodename;
	now->cpus = gputopo__process_cpus(arena);

	/* A process that may not read its policy could not have set one either. */
	gputopo__policy_get(&policy);
	now->memory_policy = gputopo__policy_kind(&policy);
	if (now->memory_policy != GPUTOPO_MEMORY_NONE)
		now->memory_nodes = gputopo__policy_nodes(arena, &policy);

	struct gputopo_rank actual = { .gpus = now->gpus, .gpu_count = now->gpu_count };
	now->verdict = gputopo__judge_cpus(now->gpus, now->gpu_count, now->cpus);
	if (now->verdict == GPUTOPO_VERDICT_LOCAL &&
	    !gputopo__ended_near(arena, now->topology, &actual, now->cpus, &policy))
		now->verdict = GPUTOPO_VERDICT_REMOTE;
}

static struct place *describe(struct gputopo_binding *binding,
			      const struct gputopo_plan_options *options)
{
	struct arena *arena = &((struct binding *)binding)->arena;
	struct request request = gputopo__own_request(arena, options);
	struct place *place = gputopo__alloc(arena, 1, sizeof(*place));

	if (!place)
		return NULL;
	place->binding = binding;
	place->public.topology = binding->topology;
	place->public.rank = binding->rank->rank;
	place->public.is_first = gputopo__is_first_of_job(request.environment);
	if (!gputopo_settings_disabled(options->environment.entries))
		place->public.planned = binding->rank;
	find_gpus(place, &request);
	read_kernel(place, arena);
	return arena->failed ? NULL : place;
}

int gputopo_where_with(const struct gputopo_options *load,
		       const struct gputopo_plan_options *options, struct gputopo_place **place,
		       struct gputopo_error *error)
{
	struct gputopo_plan_options runs = gputopo__borrow_options(options);
	struct gputopo_binding *binding = NULL;

	runs.settings[OPTION_FOR_COMMAND] =
		(struct setting){ .setter = SET_BY_CALLER, .number = true };
	runs.settings[OPTION_STRICT] = (struct setting){ .setter = SET_BY_CALLER, .number = false };

	int status = gputopo__read_defaults(&runs, "run") < 0 ? FAIL_NO_MEMORY(error) : 0;
	if (status == 0)
		status = gputopo_place_self(load, &runs, GPUTOPO_BIND_DRY, &binding, error);

	struct place *made = status == 0 ? describe(binding, &runs) : NULL;
	gputopo__arena_free(&runs.arena);
	if (!made) {
		gputopo_binding_free(binding);
		return status < 0 ? status : FAIL_NO_MEMORY(error);
	}
	*place = &made->public;
	return 0;
}

int gputopo_where(struct gputopo_place **place, struct gputopo_error *error)
{
	const struct gputopo_options load = { .flags = GPUTOPO_LOAD_CORES };

	return gputopo_where_with(&load, NULL, place, error);
}

void gputopo_place_free(struct gputopo_place *place)
{
	if (place)
		gputopo_binding_free(((struct place *)place)->binding);
}
