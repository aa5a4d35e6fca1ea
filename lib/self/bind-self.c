/* SPDX-License-Identifier: Apache-2.0 */
/* Binding to a plan, and the one call that loads, plans and binds. */
#include "bind/bind.h"
#include "self/self.h"
#include "source/request.h"

int gputopo_bind_plan(const struct gputopo_topology *topology, const struct gputopo_plan *plan,
		      unsigned int flags, struct gputopo_binding **binding,
		      struct gputopo_error *error)
{
	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.plan_warnings = &plan->warnings,
		.flags = flags,
	};

	if (gputopo_plan_rank_count(plan) != 1)
		return FAIL(error, -EINVAL,
			    "the plan has %zu ranks; its options must say which one this is",
			    gputopo_plan_rank_count(plan));
	return gputopo__bind(&request, binding, error);
}

int gputopo_bind_self(const struct gputopo_plan_options *options, unsigned int flags,
		      struct gputopo_binding **binding, struct gputopo_error *error)
{
	/* The caller may go on to split its cores, or to allocate staging memory. */
	struct gputopo_options load = { .flags = GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_HOST };
	struct gputopo_topology *topology;
	struct gputopo_plan *plan;

	if (options)
		load.environment = options->environment;

	int status = gputopo_load_and_plan(&load, options, &topology, &plan, error);
	if (status < 0)
		return status;

	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.plan_warnings = &plan->warnings,
		.flags = flags,
		.carries_load_warnings = true,
	};
	status = gputopo__bind(&request, binding, error);
	if (status < 0 || !binding) {
		gputopo_plan_free(plan);
		gputopo_free(topology);
		return status;
	}

	struct binding *record = (struct binding *)*binding;
	record->own_topology = topology;
	record->own_plan = plan;
	record->public.topology = topology;
	record->public.rank = request.rank;
	return 0;
}
