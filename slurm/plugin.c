/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The SPANK plugin's callbacks, in the order in which Slurm calls them. All of them succeed, since
 * a failure would end the job or drain the node. Only a wrong --gputopo is refused, at submission.
 */
#include "plugin.h"

#include <gputopo/settings.h>

SPANK_PLUGIN(gputopo, 1)

/* Slurm's own kinds of step, such as a batch script or salloc's shell, have the numbers above. */
#define LAST_STEP_OF_SRUN 0xfffffff0U

/* Each step has its own slurmstepd, and its tasks inherit these when they are forked. */
static char *request;
static struct step_gpus gpus;
static bool places_tasks;
static struct gputopo_error reason; /* why it does not, if the user should hear of it */

/* The plugin's arguments in plugstack.conf. After a mistake, it is off unless a job asks. */
struct site {
	bool is_on;		/* for a job that does not give --gputopo */
	const char *partitions; /* the only ones where it is, joined by commas; NULL for all */
	const char *mistake;
};

static struct site read_site(int count, char *const *arguments)
{
	struct site site = { .is_on = true };

	for (int i = 0; i < count; i++) {
		if (strcmp(arguments[i], "default=on") == 0)
			site.is_on = true;
		else if (strcmp(arguments[i], "default=off") == 0)
			site.is_on = false;
		else if (gputopo__value_in(arguments[i], "partitions"))
			site.partitions = gputopo__value_in(arguments[i], "partitions");
		else
			return (struct site){ .mistake = arguments[i] };
	}
	return site;
}

static bool list_has(const char *list, const char *name)
{
	for (const char *at = strstr(list, name); at; at = strstr(at + 1, name))
		if ((at == list || at[-1] == ',') && strcspn(at, ",") == strlen(name))
			return true;
	return false;
}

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
	const char *partition = step_variable(spank, "SLURM_JOB_PARTITION");
	uint32_t id;

	if (spank_get_item(spank, S_JOB_STEPID, &id) != ESPANK_SUCCESS || id > LAST_STEP_OF_SRUN)
		return false;
	if (!step_variable(spank, "SLURM_STEP_GPUS") ||
	    gputopo_settings_disabled(step_environment(spank)))
		return false;
	if (request)
		return strcmp(request, "off") != 0;

	/* A user who has bound the memory has chosen the tasks' nodes. */
	if (!site->is_on || step_variable(spank, "SLURM_MEM_BIND_TYPE"))
		return false;
	return !site->partitions || (partition && list_has(site->partitions, partition));
}

/* This runs once on each node, inside the step's cgroups, where all of its GPUs can be seen. */
int slurm_spank_user_init(spank_t spank, int count, char *arguments[])
{
	struct site site = read_site(count, arguments);

	places_tasks = is_wanted(spank, &site) && find_step_gpus(spank, &gpus, &reason) == 0;
	return ESPANK_SUCCESS;
}

/* This runs in each task's process, as the user, once Slurm has bound it and narrowed its GPUs. */
int slurm_spank_task_init(spank_t spank, int count, char *arguments[])
{
	int id = 0;

	(void)count;
	(void)arguments;

	/* The first task says what all of its node's tasks could say. */
	spank_get_item(spank, S_TASK_ID, &id);
	if (reason.code < 0 && id == 0)
		inform("warning: %s; the tasks run where Slurm put them", reason.message);
	if (places_tasks)
		place_task(spank, request, &gpus);
	return ESPANK_SUCCESS;
}
