/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The SPANK plugin's callbacks, in the order in which Slurm calls them. All of them succeed, since
 * a failure would end the job or drain the node. Only a wrong --gputopo is refused, at submission.
 */
#include "plugin.h"

#include <gputopo/settings.h>
#include <stdlib.h>
#include <string.h>

SPANK_PLUGIN(gputopo, 1)

/* Each step has its own slurmstepd, and its tasks inherit these when they are forked. */
static char *request;
static struct step_gpus gpus;
static bool places_tasks;
static struct gputopo_error reason; /* why it does not, if the user should hear of it */

static int take_request(int id, const char *value, int is_remote)
{
	struct gputopo_error error;

	(void)id;
	if (!value)
		value = "";
	if (!is_remote && check_request(value, &error) < 0) {
		inform("--gputopo: %s", error.message);
		return -1;
	}
	free(request);
	request = strdup(value);
	return 0;
}

int slurm_spank_init(spank_t spank, int count, char *arguments[])
{
	static char name[] = "gputopo", value[] = "on|off|OPTION,...";
	static char usage[] = "Place each task near its GPU. An option is one of \"gputopo run\" "
			      "without its dashes, such as visible=only or set-env=threads.";
	static struct spank_option option = {
		.name = name,
		.arginfo = value,
		.usage = usage,
		.has_arg = 1,
		.cb = take_request,
	};
	struct site site = read_site(count, arguments);

	if (site.mistake && spank_remote(spank))
		slurm_error("gputopo: plugstack.conf has the unknown argument \"%s\"",
			    site.mistake);
	spank_option_register(spank, &option);
	return ESPANK_SUCCESS;
}

static bool is_wanted(spank_t spank, const struct site *site)
{
	if (gputopo_settings_disabled(step_environment(spank)))
		return false;
	if (request)
		return !request_is_off(request);

	/* A user who has bound the memory has chosen the tasks' nodes. */
	if (step_variable(spank, "SLURM_MEM_BIND_TYPE"))
		return false;
	return site_is_on(site, step_variable(spank, "SLURM_JOB_PARTITION"));
}

/* This runs once on each node, inside the step's cgroups, where all of its GPUs can be seen. */
int slurm_spank_user_init(spank_t spank, int count, char *arguments[])
{
	struct site site = read_site(count, arguments);

	if (!step_has_tasks(spank) || !step_has_gpus(spank) || !is_wanted(spank, &site))
		return ESPANK_SUCCESS;
	places_tasks = find_step_gpus(spank, &gpus, &reason) == 0;
	return ESPANK_SUCCESS;
}

/* This runs in each task's process, as the user, once Slurm has bound it and narrowed its GPUs. */
int slurm_spank_task_init(spank_t spank, int count, char *arguments[])
{
	(void)count;
	(void)arguments;
	if (reason.code < 0 && is_first_task(spank))
		report_warning("%s; the tasks run where Slurm put them", reason.message);
	if (places_tasks)
		place_task(spank, request, &gpus);
	return ESPANK_SUCCESS;
}
