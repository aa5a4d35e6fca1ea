/* SPDX-License-Identifier: Apache-2.0 */
/* Loading the machine as the options say: the caller's, an outer run's and the defaults. */
#include "self/self.h"
#include "source/source.h"

#include <gputopo/nic.h>

static unsigned int flags_for(const struct request *request)
{
	unsigned int flags = GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED | GPUTOPO_LOAD_NICS |
			     GPUTOPO_LOAD_SOCKETS | GPUTOPO_LOAD_CORES;
	const char *gpus = request->gpus;

	/* Ordinals and addresses need none of the driver's slow files. */
	bool has_other_names = gpus && gpus[strspn(gpus, "0123456789abcdefABCDEF:.,- ")];
	if (has_other_names || request->job_gpus || request->rank_gpus ||
	    request->visible != VISIBLE_KEEP)
		flags |= GPUTOPO_LOAD_IDENTITY;
	return flags;
}

unsigned int gputopo_plan_needs(const struct gputopo_plan_options *options)
{
	SCRATCH struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, options);

	return flags_for(&request);
}

/* A container that was started since an earlier run may not have the file. */
static bool has_hints(const struct setting *hints)
{
	if (hints->setter == SET_BY_EARLIER_RUN && hints->text && *hints->text == '/')
		return access(hints->text, R_OK) == 0;
	return hints->setter != SET_BY_NOBODY;
}

/* Sets the vendor, the hints and the rules for NICs, wherever the request says anything of them. */
static int set_options(struct gputopo_options *load, const struct request *request,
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
	SCRATCH struct arena scratch = { 0 };
	struct request request = gputopo__own_request(&scratch, plan);

	return set_options(options, &request, NULL) == -ENOMEM || scratch.failed ? -ENOMEM : 0;
}

/* One settings file may serve several kinds of machine, and name hardware that this one lacks. */
static void blame_defaults(const struct request *request, const struct gputopo_topology *topology)
{
	const struct setting *settings = request->settings;
	bool has_own_hints = settings[OPTION_HINTS].setter == SET_BY_CALLER;
	bool has_own_nics = settings[OPTION_NICS].setter == SET_BY_CALLER ||
			    settings[OPTION_NIC_MAP].setter == SET_BY_CALLER;

	list_for_each(struct gputopo_warning *, warning, &topology->warnings) {
		if (strcmp(warning->code, "hints-mismatch") == 0)
			warning->blames_default =
				has_value(&settings[OPTION_HINTS]) && !has_own_hints;
		if (strcmp(warning->code, "nics-mismatch") == 0)
			warning->blames_default = !has_own_nics;
	}
}

int gputopo__load_for(struct task *task, struct gputopo_error *error)
{
	SCRATCH struct arena scratch = { 0 };
	struct gputopo_options load = *task->load;

	/* The copy borrows the caller's texts, and owns only those that it is given here. */
	load.arena = (struct arena){ 0 };

	/* An outer run's options describe this machine, and no other. */
	struct request request =
		load.source ? gputopo__request_of(&scratch, &task->options, NULL, NO_HEIR)
			    : gputopo__own_request(&scratch, &task->options);
	int status = scratch.failed ? FAIL_NO_MEMORY(error) : set_options(&load, &request, error);

	load.log = NULL;
	if (task->is_self) {
		load.is_for_rank = true;
		load.flags |= flags_for(&request);

		/* Only NVML knows which GPU a MIG instance belongs to. */
		if (request.gpus && strstr(request.gpus, "MIG-") &&
		    (load.flags & GPUTOPO_LOAD_NVML_IF_NEEDED))
			load.flags |= GPUTOPO_LOAD_NVML;
	}
	if (status == 0)
		status = gputopo_load(&load, &task->loaded, error);
	gputopo__arena_free(&load.arena);
	if (status < 0)
		return status;
	task->topology = task->loaded;
	blame_defaults(&request, task->loaded);

	/* The main thread may have pinned itself since, as one of the workers. */
	if (gputopo_set_includes(task->earlier_cpus, task->loaded->allowed_cpus))
		task->loaded->allowed_cpus = task->earlier_cpus;
	return 0;
}
