/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/variables.h"

#include "base/join.h"
#include "base/text.h"
#include "model/vendor.h"
#include "model/visible.h"
#include "plan/mark.h"
#include "plan/nic-variables.h"

/* The devices that the command is to see, with the rank's own first. */
static struct list devices_to_show(struct job *job, const struct row *row)
{
	struct list devices = { 0 };
	const struct visible *device;
	const struct offer *offer;

	list_for_each(offer, &row->offers)
		gputopo__list_add(job->arena, &devices, offer->device);
	if (job->request.visible == VISIBLE_ONLY)
		return devices;
	list_for_each(device, &job->devices)
		if (!gputopo__list_has(&devices, device))
			gputopo__list_add(job->arena, &devices, device);
	return devices;
}

static bool name_devices(struct job *job, const struct list *devices, struct list *variables)
{
	const struct vendor *vendor = job->topology->vendor;
	bool by_index = job->request.visible_by_index;

	if (by_index && vendor->show_devices(job->arena, devices, true, variables))
		return true;
	if (!vendor->show_devices(job->arena, devices, false, variables)) {
		PLAN_WARN(job, "uuid-unknown", "a GPU's UUID is unknown, so %s stays as it is",
			  vendor->visible_variable);
		return false;
	}
	if (by_index)
		PLAN_WARN(job, "env-not-set", "a device has no index, so %s lists UUIDs",
			  vendor->visible_variable);
	return true;
}

/* "0,1,2" for three devices. */
static const char *all_in_order(struct arena *arena, size_t count)
{
	struct list numbers = { 0 };

	for (size_t i = 0; i < count; i++)
		gputopo__list_add(arena, &numbers, gputopo__format(arena, "%zu", i));
	return gputopo__join(arena, &numbers, ",");
}

/* Returns whether the rank's devices now come first. */
static bool export_visible(struct exports *exports, const struct row *row)
{
	struct job *job = exports->job;
	const struct gputopo_variable *variable;
	struct list variables = { 0 };

	if (job->request.visible == VISIBLE_KEEP || row->offers.count == 0)
		return false;

	struct list devices = devices_to_show(job, row);
	if (!name_devices(job, &devices, &variables))
		return false;

	/* A later filter is opened and not unset, so that copying the values is enough. */
	list_for_each(variable, &variables) {
		if (variable->value)
			gputopo__export(exports, variable->name, variable->value);
		else if (gputopo__variable(job->request.environment, variable->name))
			gputopo__export(exports, variable->name,
					all_in_order(job->arena, devices.count));
	}
	return true;
}

static const char *number_text(struct arena *arena, int number)
{
	return number < 0 ? NULL : gputopo__format(arena, "%d", number);
}

static void suggest_openmp(struct exports *exports)
{
	const struct gputopo_rank *rank = exports->rank;
	struct job *job = exports->job;

	if (!(job->request.set_env & SET_ENV_OPENMP))
		return;
	if (rank->threads < 0 && !gputopo__is_users(exports, "OMP_NUM_THREADS"))
		PLAN_WARN(job, "env-not-set",
			  "the cores are unknown, so OMP_NUM_THREADS is not set");
	gputopo__suggest(exports, "OMP_NUM_THREADS", number_text(job->arena, rank->threads));

	/* Ranks that share CPUs would all pin their first thread to the same core. */
	if (!rank->exclusive || !(job->request.set_env & SET_ENV_OMP))
		return;
	gputopo__suggest(exports, "OMP_PLACES", "cores");
	gputopo__suggest(exports, "OMP_PROC_BIND", "close");
}

/*
 * Takes back what an outer run set and this one does not: all of it for the same rank, and the
 * pinning of threads wherever this run sets their number.
 */
static void undo_outer_run(struct exports *exports)
{
	const struct job *job = exports->job;
	bool sets_threads = job->request.set_env & SET_ENV_OPENMP;
	const struct change *change;

	if (!job->outer)
		return;
	list_for_each(change, &job->outer->changes) {
		bool is_openmp = gputopo__after(change->name, "OMP_");

		if (gputopo__is_exported(exports, change->name))
			continue;
		if (job->earlier || (is_openmp && sets_threads))
			gputopo__export(exports, change->name, change->old_value);
	}
}

/* The rank's ordinals as its command will see them, or NULL if one is unknown. */
static const char *ordinals_text(struct job *job, const struct row *row, bool come_first)
{
	struct list ordinals = { 0 };

	if (row->offers.count == 0)
		return NULL;
	for (size_t i = 0; i < row->offers.count; i++) {
		const struct offer *offer = row->offers.items[i];
		int ordinal = (int)i;

		if (!come_first)
			ordinal = gputopo__ordinal_in(&job->devices, offer->device);
		if (ordinal < 0)
			return NULL;
		gputopo__list_add(job->arena, &ordinals, number_text(job->arena, ordinal));
	}
	return gputopo__join(job->arena, &ordinals, ",");
}

/* Some drivers show a process only the first MIG instance of its list. */
static void check_device_is_shown(struct job *job, const struct row *row)
{
	const struct vendor *vendor = job->topology->vendor;
	const struct offer *offer = gputopo__list_at(&row->offers, 0);
	const struct visible *first = gputopo__list_at(&job->devices, 0);

	if (!offer || !first || !first->mig_name || offer->device == first)
		return;
	if (vendor->shows_one_instance && vendor->shows_one_instance(job->topology))
		PLAN_WARN(job, "mig-hidden",
			  "with driver %s, %s shows a process only its first MIG instance, so rank "
			  "%d cannot reach its own; give --visible only",
			  job->topology->driver_version, vendor->runtime, row->public.rank);
}

/* Where the order of the bus was assumed, asking for it makes the assumption true. */
static void suggest_order(struct exports *exports)
{
	const struct vendor *vendor = exports->job->topology->vendor;
	const struct gputopo_rank *rank = exports->rank;

	if (rank->gpu_count == 0 || !vendor->order_variable)
		return;
	if (gputopo__is_exported(exports, vendor->order_variable))
		return;
	if (gputopo_gpu_source(rank->gpus[0], GPUTOPO_FACT_ORDINAL) == GPUTOPO_SOURCE_ASSUMED)
		gputopo__suggest(exports, vendor->order_variable, vendor->bus_order);
}

void gputopo__add_variables(struct job *job, struct row *row)
{
	struct gputopo_rank *rank = &row->public;
	struct exports exports = { .job = job, .rank = rank, .kind = GPUTOPO_VARIABLE_ASKED };
	bool gpus_come_first = export_visible(&exports, row);

	if (!gpus_come_first)
		check_device_is_shown(job, row);
	suggest_openmp(&exports);
	gputopo__suggest_nics(&exports);
	undo_outer_run(&exports);

	exports.kind = GPUTOPO_VARIABLE_ALWAYS;
	gputopo__export(&exports, "GPUTOPO_GPU", ordinals_text(job, row, gpus_come_first));
	gputopo__export(&exports, "GPUTOPO_CPUS", gputopo_set_text(rank->cpus));
	gputopo__export(&exports, "GPUTOPO_NODE", gputopo_set_text(rank->nodes));
	gputopo__export(&exports, "GPUTOPO_NICS", gputopo__nic_names(&exports));
	suggest_order(&exports);
	if (job->is_self)
		gputopo__export_mark(&exports);

	rank->variables = (const struct gputopo_variable *const *)exports.variables.items;
	rank->variable_count = exports.variables.count;
}
