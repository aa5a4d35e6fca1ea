/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/mark.h"

#include <string.h>

/* A variable's value before this rank's first run changed it. */
static const char *old_value_of(const struct job *job, const char *name)
{
	const struct change *change = gputopo__change_of(job->outer, name);

	if (change && job->earlier)
		return change->old_value;

	/* A run for another rank may have chosen this one's devices, and nothing else counts. */
	if (change && !gputopo__chooses_devices(job->topology, name))
		return change->old_value;
	return gputopo__variable(job->request.environment, name);
}

static struct list changes_of(const struct exports *exports)
{
	const struct job *job = exports->job;
	const struct gputopo_variable *variable;
	struct list changes = { 0 };

	list_for_each(variable, &exports->variables) {
		if (variable->kind != GPUTOPO_VARIABLE_ASKED)
			continue;

		struct change *change = gputopo__list_new(job->arena, &changes, sizeof(*change));
		if (!change)
			break;
		change->name = variable->name;
		change->value = variable->value;
		change->old_value = old_value_of(job, variable->name);
	}
	return changes;
}

/* A policy that this run leaves alone may still be an outer run's. */
static void record_policy(struct record *record, const struct exports *exports)
{
	const struct gputopo_rank *rank = exports->rank;
	const struct record *outer = exports->job->outer;

	record->memory_policy = rank->memory_policy;
	record->memory_nodes = rank->memory_nodes;
	if (rank->memory_nodes || !outer)
		return;
	record->memory_policy = outer->memory_policy;
	record->memory_nodes = outer->memory_nodes;
}

void gputopo__export_mark(struct exports *exports)
{
	const struct job *job = exports->job;
	const struct request *request = &job->request;
	struct arena *arena = job->arena;
	struct record record = {
		.identity = gputopo__identity(arena, request),
		.shown = gputopo__device_choice(arena, job->topology, request->environment,
						&exports->variables),
		.mask = job->mask,
		.job_cpus = job->job_cpus,
		.cpus = exports->rank->cpus,
		.changes = changes_of(exports),
	};

	if (request->visible != VISIBLE_KEEP)
		record.devices = gputopo__devices_text(arena, &job->devices);
	record_policy(&record, exports);
	memcpy(record.settings, request->settings, sizeof(record.settings));

	const char *mark = record.identity;
	if (record.shown)
		mark = gputopo__format(arena, "%s %s", mark, record.shown);
	exports->kind = GPUTOPO_VARIABLE_MARK;
	gputopo__export(exports, MARK_VARIABLE, mark);
	gputopo__export(exports, RECORD_VARIABLE, gputopo__record_text(arena, &record));
}
