/* SPDX-License-Identifier: Apache-2.0 */
#include "plugin.h"

#include <gputopo.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Slurm's own kinds of step have the numbers above this. */
#define LAST_STEP_OF_SRUN 0xfffffff0U

static char *const no_variables[] = { NULL };

char *const *step_environment(spank_t spank)
{
	char **variables = NULL;

	if (spank_get_item(spank, S_JOB_ENV, &variables) != ESPANK_SUCCESS || !variables)
		return no_variables;
	return variables;
}

const char *step_variable(spank_t spank, const char *name)
{
	size_t length = strlen(name);

	for (char *const *entry = step_environment(spank); *entry; entry++) {
		if (strncmp(*entry, name, length) != 0 || (*entry)[length] != '=')
			continue;

		const char *value = *entry + length + 1;
		return *value ? value : NULL;
	}
	return NULL;
}

bool step_has_tasks(spank_t spank)
{
	uint32_t id;

	if (spank_get_item(spank, S_JOB_STEPID, &id) != ESPANK_SUCCESS)
		return false;
	return id <= LAST_STEP_OF_SRUN;
}

bool step_has_gpus(spank_t spank)
{
	return step_variable(spank, "SLURM_STEP_GPUS");
}

/*
 * This process can still become root, so the load gets no variable that could name a file. It gets
 * none that hides a GPU either, so the visible ones are those that the process can open.
 */
static int load_gpus(enum gputopo_vendor vendor, struct gputopo_topology **topology,
		     struct gputopo_error *error)
{
	struct gputopo_options *options;
	int status;

	if (gputopo_options_new(&options) < 0)
		return FAIL_NO_MEMORY(error);
	gputopo_options_set_flags(options, 0);
	gputopo_options_set_vendor(options, vendor);
	if (gputopo_options_set_environment(options, no_variables) < 0)
		status = FAIL_NO_MEMORY(error);
	else
		status = gputopo_load(options, topology, error);
	gputopo_options_free(options);
	return status;
}

/* Slurm numbers a node's GPUs by their device files or by the bus, depending on gres.conf. */
static bool has_one_numbering(const struct gputopo_topology *topology)
{
	for (size_t i = 1; i < gputopo_gpu_count(topology); i++)
		if (gputopo_gpu_minor(gputopo_gpu_at(topology, i)) <=
		    gputopo_gpu_minor(gputopo_gpu_at(topology, i - 1)))
			return false;
	return true;
}

/* Under version 1 of cgroups this process can open just the step's GPUs, and under 2 the job's. */
static bool is_of_step(const struct gputopo_topology *topology, const struct gputopo_set *numbers,
		       size_t index)
{
	int openable = 0;

	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		openable += gputopo_gpu_get_state(gputopo_gpu_at(topology, i)) == GPUTOPO_GPU_OK;
	if (gputopo_gpu_get_state(gputopo_gpu_at(topology, index)) != GPUTOPO_GPU_OK)
		return false;
	if (openable == gputopo_set_count(numbers))
		return true;
	return has_one_numbering(topology) && gputopo_set_contains(numbers, (int)index);
}

static int list_addresses(const struct gputopo_topology *topology,
			  const struct gputopo_set *numbers, struct step_gpus *gpus)
{
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const char *address = gputopo_gpu_address(gputopo_gpu_at(topology, i));
		char *longer;

		if (!is_of_step(topology, numbers, i))
			continue;
		if (asprintf(&longer, "%s%s%s", gpus->addresses ? gpus->addresses : "",
			     gpus->addresses ? "," : "", address) < 0)
			return -ENOMEM;
		free(gpus->addresses);
		gpus->addresses = longer;
	}
	return 0;
}

/* On a node with both kinds of GPU, only the variables say which kind the step has. */
static enum gputopo_vendor vendor_of_step(spank_t spank)
{
	if (step_variable(spank, "ROCR_VISIBLE_DEVICES") &&
	    !step_variable(spank, "CUDA_VISIBLE_DEVICES"))
		return GPUTOPO_VENDOR_AMD;
	return GPUTOPO_VENDOR_AUTO;
}

int find_step_gpus(spank_t spank, struct step_gpus *gpus, struct gputopo_error *error)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_set *numbers = NULL;
	int status = load_gpus(vendor_of_step(spank), &topology, error);

	if (status < 0)
		return status;
	gpus->vendor = gputopo_get_vendor(topology);
	if (gputopo_gpu_count(topology) == 0)
		status = FAIL(error, -ENODEV, "none of the step's GPUs can be found");
	else if (gputopo_set_parse(step_variable(spank, "SLURM_STEP_GPUS"), &numbers) == 0 &&
		 list_addresses(topology, numbers, gpus) < 0)
		status = FAIL_NO_MEMORY(error);
	gputopo_set_free(numbers);
	gputopo_free(topology);
	return status;
}
