/* SPDX-License-Identifier: Apache-2.0 */
/* What slurmstepd knows of a whole step, before it narrows each task's view. */
#include "plugin.h"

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
	const char *value = NULL;

	for (char *const *entry = step_environment(spank); *entry && !value; entry++)
		value = gputopo__value_in(*entry, name);
	return value && *value ? value : NULL;
}

/*
 * This process can still become root, so the load gets no variable that could name a file. It gets
 * none that hides a GPU either, so the visible ones are those that the process can open.
 */
static int load_gpus(spank_t spank, struct gputopo_topology **topology, struct gputopo_error *error)
{
	struct gputopo_options *options;
	int status;

	if (gputopo_options_new(&options) < 0)
		return FAIL_NO_MEMORY(error);
	gputopo_options_set_flags(options, 0);

	/* On a node with both kinds of GPU, only the variables say which kind the step has. */
	if (step_variable(spank, "ROCR_VISIBLE_DEVICES") &&
	    !step_variable(spank, "CUDA_VISIBLE_DEVICES"))
		gputopo_options_set_vendor(options, GPUTOPO_VENDOR_AMD);
	if (gputopo_options_set_environment(options, no_variables) < 0)
		status = FAIL_NO_MEMORY(error);
	else
		status = gputopo_load(options, topology, error);
	gputopo_options_free(options);
	return status;
}

/*
 * Under version 1 of cgroups this process can open just the step's GPUs, and under 2 the job's.
 * Slurm numbers a node's GPUs by their device files or by the bus, depending on gres.conf.
 */
static const char *addresses_of(struct arena *arena, const struct gputopo_topology *topology,
				const struct gputopo_set *numbers)
{
	bool has_one_numbering = true;
	struct list openable = { 0 };
	struct list numbered = { 0 };

	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);

		if (i > 0 &&
		    gputopo_gpu_minor(gpu) <= gputopo_gpu_minor(gputopo_gpu_at(topology, i - 1)))
			has_one_numbering = false;
		if (gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK)
			continue;
		gputopo__list_add(arena, &openable, gputopo_gpu_address(gpu));
		if (gputopo_set_contains(numbers, (int)i))
			gputopo__list_add(arena, &numbered, gputopo_gpu_address(gpu));
	}
	if ((int)openable.count == gputopo_set_count(numbers))
		return gputopo__join(arena, &openable, ",");
	return has_one_numbering ? gputopo__join(arena, &numbered, ",") : "";
}

int find_step_gpus(spank_t spank, struct step_gpus *gpus, struct gputopo_error *error)
{
	struct gputopo_topology *topology = NULL;
	struct gputopo_set *numbers = NULL;
	int status = load_gpus(spank, &topology, error);

	if (status < 0)
		return status;
	gpus->vendor = gputopo_get_vendor(topology);
	gputopo_set_parse(step_variable(spank, "SLURM_STEP_GPUS"), &numbers);
	gpus->addresses = addresses_of(&gpus->arena, topology, numbers);
	if (gputopo_gpu_count(topology) == 0)
		status = FAIL(error, -ENODEV, "none of the step's GPUs can be found");
	else if (gpus->arena.failed)
		status = FAIL_NO_MEMORY(error);
	gputopo_set_free(numbers);
	gputopo_free(topology);
	return status;
}
