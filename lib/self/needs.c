/* SPDX-License-Identifier: Apache-2.0 */
/* What can be said of a plan's options before there is a topology. */
#include "options/request.h"
#include "options/spelling.h"

#include <gputopo/topology.h>
#include <stdlib.h>
#include <string.h>

#define COMMON_NEEDS                                                     \
	(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED | GPUTOPO_LOAD_NICS | \
	 GPUTOPO_LOAD_NVML_IF_NEEDED)

static bool needs_names(const struct request *request)
{
	if (request->gpus || request->job_gpus || request->rank_gpus)
		return true;
	return request->visible != VISIBLE_KEEP;
}

unsigned int gputopo_plan_needs(const struct gputopo_plan_options *options)
{
	struct arena scratch = { 0 };
	struct request request = gputopo__request_of(&scratch, options, NULL);
	unsigned int needs = COMMON_NEEDS | GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES;

	if (needs_names(&request))
		needs |= GPUTOPO_LOAD_IDENTITY;
	gputopo__arena_free(&scratch);
	return needs;
}

static bool may_cut_nodes(const struct request *request)
{
	struct gputopo_launcher launcher;

	gputopo__find_rank(request->environment, request->rank, request->ranks, &launcher, NULL);
	if (launcher.size > 1 || request->scope != GPUTOPO_SCOPE_EXCLUSIVE)
		return true;
	if (request->no_smt || request->fill || request->rebind)
		return true;
	return request->reserve || request->cpus || request->least_cores;
}

unsigned int gputopo_plan_self_needs(const struct gputopo_plan_options *options)
{
	unsigned int needs = COMMON_NEEDS | GPUTOPO_LOAD_CORES_IF_CONFINED;
	struct arena scratch = { 0 };
	const struct record *earlier;
	struct request request = gputopo__own_request(&scratch, options, &earlier);

	if (may_cut_nodes(&request) || (request.set_env & SET_ENV_OPENMP))
		needs |= GPUTOPO_LOAD_CORES | GPUTOPO_LOAD_SOCKETS;
	if (needs_names(&request))
		needs |= GPUTOPO_LOAD_IDENTITY;
	gputopo__arena_free(&scratch);
	return needs;
}

int gputopo_plan_options_launcher(const struct gputopo_plan_options *options,
				  struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	struct arena scratch = { 0 };
	const struct record *earlier;
	struct request request = gputopo__own_request(&scratch, options, &earlier);
	struct gputopo_launcher found;
	int status =
		gputopo__find_rank(request.environment, request.rank, request.ranks, &found, error);

	gputopo__arena_free(&scratch);
	if (status < 0)
		return status;
	if (request.rank != NO_RANK)
		found.variable = NULL;
	*launcher = found;
	return 0;
}

int gputopo_plan_options_get(const struct gputopo_plan_options *options, const char *name,
			     char **value)
{
	enum option option = gputopo__option_named(name);
	struct arena scratch = { 0 };
	const struct record *earlier;

	if (option == OPTION_COUNT)
		return -ENOENT;

	struct request request = gputopo__own_request(&scratch, options, &earlier);
	const struct setting *setting = &request.settings[option];
	int status = setting->origin == ORIGIN_NONE ? -ENODATA : 0;
	char *copy = NULL;

	if (status == 0)
		copy = strdup(gputopo__setting_text(&scratch, option, setting));
	if (scratch.failed || (status == 0 && !copy))
		status = -ENOMEM;
	gputopo__arena_free(&scratch);
	if (status < 0)
		free(copy);
	else
		*value = copy;
	return status;
}

/* Jobs that ran under --strict before these warnings existed must still run. */
static bool passes_strict(const char *code)
{
	static const char *const codes[] = { "cores-overlap", "nic-far",      "env-not-set",
					     "gpus-idle",     "cores-unused", "mig-hidden" };

	for (size_t i = 0; i < ARRAY_SIZE(codes); i++)
		if (strcmp(code, codes[i]) == 0)
			return true;
	return false;
}

bool gputopo_plan_options_refuses(const struct gputopo_plan_options *options, const char *code)
{
	struct arena scratch = { 0 };
	const struct record *earlier;
	struct request request = gputopo__own_request(&scratch, options, &earlier);
	bool is_strict = request.settings[OPTION_STRICT].number;
	bool is_pedantic = request.settings[OPTION_PEDANTIC].number;

	gputopo__arena_free(&scratch);

	/* A site's mistake never stops a user's job. */
	if (strcmp(code, "bad-default") == 0)
		return false;
	return is_pedantic || (is_strict && !passes_strict(code));
}
