/* SPDX-License-Identifier: Apache-2.0 */
/* The variables that tell a later run what this one started from, and what it changed. */
#include "plan/plan.h"

#include <string.h>

static bool chooses_devices(const struct vendor *vendor, const char *name)
{
	for (const char *const *variable = vendor->variables; *variable; variable++)
		if (strcmp(name, *variable) == 0)
			return true;
	return vendor->order_variable && strcmp(name, vendor->order_variable) == 0;
}

/* A variable's value before this rank's first run changed it. */
static const char *old_value_of(const struct process *process, const char *name)
{
	const struct change *change = gputopo__change_of(process->outer, name);

	/* A run for another rank may have chosen this one's devices, and nothing else counts. */
	if (change && !chooses_devices(process->topology->vendor, name))
		return change->old_value;
	return gputopo__value_before_run(process, name);
}

/* The plugin's order of the GPUs is as good as Slurm's own, so a later run starts from it. */
static bool may_be_undone(const struct planner *planner, const char *name)
{
	const struct request *request = planner->request;

	if (!request->is_unasked || request->visible != VISIBLE_KEEP)
		return true;
	return !chooses_devices(planner->topology->vendor, name);
}

static struct list changes_of(const struct exports *exports)
{
	const struct planner *planner = exports->planner;
	const struct gputopo_variable *variable;
	struct list changes = { 0 };

	list_for_each(variable, &exports->variables) {
		if (variable->kind != GPUTOPO_VARIABLE_ASKED ||
		    !may_be_undone(planner, variable->name))
			continue;

		struct change *change =
			gputopo__list_new(planner->arena, &changes, sizeof(*change));
		if (!change)
			break;
		change->name = variable->name;
		change->value = variable->value;
		change->old_value = old_value_of(planner->job->process, variable->name);
	}
	return changes;
}

/* A policy that this run leaves alone may still be an outer run's. */
static void record_policy(struct record *record, const struct gputopo_rank *rank,
			  const struct record *outer)
{
	record->memory_policy = rank->memory_policy;
	record->memory_nodes = rank->memory_nodes;
	if (rank->memory_nodes || !outer)
		return;
	record->memory_policy = outer->memory_policy;
	record->memory_nodes = outer->memory_nodes;
}

void gputopo__export_record(struct exports *exports)
{
	const struct planner *planner = exports->planner;
	const struct process *process = planner->job->process;
	const struct gputopo_rank *rank = &exports->row->public;
	const struct vendor *vendor = planner->topology->vendor;
	bool has_changed_devices = exports->shown.items != process->devices.visible.items;
	struct arena *arena = planner->arena;
	struct record record = {
		.identity = process->identity,
		.shown = gputopo__device_choice(arena, vendor, planner->request->environment,
						&exports->variables),
		.gpus = gputopo__devices_text(arena, &exports->row->devices),
		.mask = process->mask,
		.job_cpus = planner->job->cpus,
		.cpus = rank->cpus,
		.changes = changes_of(exports),
	};

	/* The other tasks have the rest of the step's CPUs, whatever GPUs this one goes on to use.
	 */
	if (planner->request->is_unasked)
		record.job_cpus = rank->cpus;
	if (has_changed_devices && may_be_undone(planner, vendor->visible_variable))
		record.devices = gputopo__devices_text(arena, &process->devices.visible);
	record_policy(&record, rank, process->outer);
	memcpy(record.settings, planner->request->settings, sizeof(record.settings));
	gputopo__record_load(arena, planner->topology, record.settings);

	exports->kind = GPUTOPO_VARIABLE_RECORD;
	gputopo__export(exports, PLACED_VARIABLE, record.identity);
	gputopo__export(exports, RECORD_VARIABLE, gputopo__record_text(arena, &record));
}
