/* SPDX-License-Identifier: Apache-2.0 */
/* What can be said of a plan's options before there is a topology. */
#include "self/self.h"

#include <gputopo/nic.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

unsigned int gputopo__load_flags_for(const struct request *request)
{
	unsigned int flags = GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED | GPUTOPO_LOAD_NICS |
			     GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES;
	bool names_gpus = request->gpus || request->job_gpus || request->rank_gpus;

	if (names_gpus || request->visible != VISIBLE_KEEP)
		flags |= GPUTOPO_LOAD_IDENTITY;
	return flags;
}

unsigned int gputopo_plan_needs(const struct gputopo_plan_options *options)
{
	struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, options);
	unsigned int flags = gputopo__load_flags_for(&request);

	gputopo__arena_free(&scratch);
	return flags;
}

/* A container that was started since an earlier run may not have the file. */
static bool has_hints(const struct setting *hints)
{
	if (hints->setter == SET_BY_EARLIER_RUN && hints->text)
		return access(hints->text, R_OK) == 0;
	return hints->setter != SET_BY_NOBODY;
}

int gputopo__set_load_options(struct gputopo_options *load, const struct request *request,
			      struct gputopo_error *error)
{
	const struct setting *settings = request->settings;
	int status = 0;

	if (settings[OPTION_VENDOR].setter)
		gputopo_options_set_vendor(load,
					   (enum gputopo_vendor)settings[OPTION_VENDOR].number);
	if (has_hints(&settings[OPTION_HINTS]) &&
	    gputopo_options_set_hints(load, settings[OPTION_HINTS].text) < 0)
		return FAIL_NO_MEMORY(error);
	if (settings[OPTION_NICS].setter)
		status = gputopo_options_set_nics(load, settings[OPTION_NICS].text, error);
	if (settings[OPTION_NIC_MAP].setter && status == 0)
		status = gputopo_options_set_nic_map(load, settings[OPTION_NIC_MAP].text, error);
	return status;
}

int gputopo_options_inherit(struct gputopo_options *options,
			    const struct gputopo_plan_options *plan)
{
	struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, plan);
	bool has_failed = gputopo__set_load_options(options, &request, NULL) == -ENOMEM;

	has_failed |= scratch.failed;
	gputopo__arena_free(&scratch);
	return has_failed ? -ENOMEM : 0;
}

int gputopo_plan_options_launcher(const struct gputopo_plan_options *options,
				  struct gputopo_launcher *launcher, struct gputopo_error *error)
{
	struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, options);
	struct gputopo_launcher found;
	int status = gputopo__find_rank(&request, &found, error);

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

	if (option == OPTION_COUNT)
		return -ENOENT;

	struct request request = gputopo__own_request(&scratch, options);
	const struct setting *setting = &request.settings[option];
	int status = has_value(setting) ? 0 : -ENODATA;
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
