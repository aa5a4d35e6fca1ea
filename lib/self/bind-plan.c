/* SPDX-License-Identifier: Apache-2.0 */
/* Binding to a plan, and the one call that loads, plans and binds. */
#include "base/report.h"
#include "bind/bind.h"

int gputopo_bind_plan(const struct gputopo_topology *topology, const struct gputopo_plan *plan,
		      unsigned int flags, struct gputopo_binding **binding,
		      struct gputopo_error *error)
{
	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.plan = plan,
		.flags = flags,
	};

	if (gputopo_plan_rank_count(plan) != 1)
		return FAIL(error, -EINVAL,
			    "the plan has %zu ranks; its options must say which one this is",
			    gputopo_plan_rank_count(plan));
	return gputopo__bind(&request, binding, error);
}

static int load_for(const struct gputopo_plan_options *plan_options,
		    struct gputopo_topology **topology, struct gputopo_error *error)
{
	/* The caller may go on to split its cores, or to allocate staging memory. */
	unsigned int flags = gputopo_plan_self_needs(plan_options) | GPUTOPO_LOAD_CORES |
			     GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_HOST;
	struct gputopo_options *options;

	if (gputopo_options_new(&options) < 0)
		return FAIL_NO_MEMORY(error);
	gputopo_options_set_flags(options, flags);
	gputopo_options_set_plan(options, plan_options);

	int status;
	if (gputopo_options_inherit(options, plan_options) < 0)
		status = FAIL_NO_MEMORY(error);
	else
		status = gputopo_load(options, topology, error);
	gputopo_options_free(options);
	return status;
}

static int bind_loaded(const struct gputopo_topology *topology, const struct gputopo_plan *plan,
		       unsigned int flags, struct gputopo_binding **binding,
		       struct gputopo_error *error)
{
	struct bind_request request = {
		.topology = topology,
		.rank = gputopo_plan_rank_at(plan, 0),
		.plan = plan,
		.flags = flags,
		.carries_load_warnings = true,
	};

	return gputopo__bind(&request, binding, error);
}

int gputopo_bind_self(const struct gputopo_plan_options *options, unsigned int flags,
		      struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_plan *plan = NULL;
	int status = load_for(options, &topology, error);

	if (status == 0)
		status = gputopo_plan_self(topology, options, &plan, error);
	if (status == 0)
		status = bind_loaded(topology, plan, flags, binding, error);
	if (status < 0 || !binding) {
		gputopo_plan_free(plan);
		gputopo_free(topology);
		return status;
	}

	struct binding *record = (struct binding *)*binding;
	record->own_topology = topology;
	record->own_plan = plan;
	record->public.topology = topology;
	record->public.rank = gputopo_plan_rank_at(plan, 0);
	return 0;
}
