/* SPDX-License-Identifier: Apache-2.0 */
/* The variables of a rank's command. */
#include "plan/plan.h"

/*
 * Libraries count their threads from the mask, but not from a quota, and not after they have
 * started. A rank with several GPUs may be a launcher, whose ranks would inherit its count.
 */
static void export_openmp(struct row *row)
{
	const struct planner *planner = row->planner;
	const struct request *request = planner->request;
	const struct gputopo_rank *rank = &row->public;
	bool was_asked = request->set_env & SET_ENV_OPENMP;
	bool may_set = request->may_set_threads && !request->is_unasked && rank->gpu_count <= 1;
	int quota = planner->job->quota;
	bool is_capped = quota > 0 && quota < gputopo_core_count(planner->topology, rank->cpus);

	if (was_asked && rank->threads < 0 && !gputopo__is_users(row, "OMP_NUM_THREADS"))
		PLAN_WARN(planner, "env-not-set",
			  "the cores are unknown, so OMP_NUM_THREADS is not set");
	if (rank->threads >= 0 &&
	    (was_asked || (may_set && (request->counts_threads || is_capped))))
		gputopo__suggest(row, "OMP_NUM_THREADS",
				 gputopo__format(planner->arena, "%d", rank->threads));

	/* Ranks that share CPUs would all pin their first thread to the same core. */
	if (!rank->exclusive || !(request->set_env & SET_ENV_OMP))
		return;
	gputopo__suggest(row, "OMP_PLACES", "cores");
	gputopo__suggest(row, "OMP_PROC_BIND", "close");
}

/* An entry is a CPU, a range, or a range with a stride such as "0-14:2". */
static bool lists_other_cpu(struct arena *arena, char *entry, const struct gputopo_set *cpus)
{
	const struct gputopo_set *listed = gputopo__set_in(arena, strsep(&entry, ":"));
	int stride = MAX(gputopo__parse_int(entry), 1);

	gputopo_set_for_each(cpu, listed)
		if ((cpu - gputopo__set_first(listed)) % stride == 0 &&
		    !gputopo_set_contains(cpus, cpu))
			return true;
	return false;
}

/* GNU's OpenMP pins its threads to these CPUs, even outside the mask. */
static void check_users_pinning(const struct row *row)
{
	const struct planner *planner = row->planner;
	const struct gputopo_rank *rank = &row->public;
	const char *list = gputopo__variable(planner->request->environment, "GOMP_CPU_AFFINITY");
	struct list entries = gputopo__split(planner->arena, list, ", ");

	list_for_each(char *, entry, &entries)
		if (rank->cpus && lists_other_cpu(planner->arena, entry, rank->cpus))
			PLAN_WARN(planner, "openmp-bound",
				  "GOMP_CPU_AFFINITY=%.60s takes OpenMP's threads off the CPUs %s "
				  "of rank %d; unset it",
				  list, gputopo_set_text(rank->cpus), rank->rank);
}

/*
 * Takes back what an outer run set and this one does not: all of it for the same rank, and the
 * pinning of threads wherever this run sets their number.
 */
static void undo_outer_run(struct row *row)
{
	const struct process *process = row->planner->job->process;
	bool sets_threads = gputopo__find_variable(&row->variables, "OMP_NUM_THREADS");

	if (!process->outer)
		return;
	list_for_each(const struct gputopo_variable *, change, &process->outer->changes) {
		bool is_undone =
			process->earlier || (sets_threads && gputopo__after(change->name, "OMP_"));

		if (is_undone && !gputopo__find_variable(&row->variables, change->name))
			gputopo__export(row, change->name, change->value);
	}
}

/* The rank's ordinals as its command will see them, or NULL if one is unknown. */
static const char *ordinals_text(const struct row *row)
{
	struct arena *arena = row->planner->arena;
	struct list ordinals = { 0 };

	list_for_each(const struct device *, device, &row->devices) {
		size_t ordinal = gputopo__place_in(&row->shown, device);

		if (ordinal == row->shown.count)
			return NULL;
		gputopo__list_add(arena, &ordinals, gputopo__format(arena, "%zu", ordinal));
	}
	return ordinals.count ? gputopo__join(arena, &ordinals, ",") : NULL;
}

static const char *nic_names(const struct row *row)
{
	const struct gputopo_rank *rank = &row->public;
	struct arena *arena = row->planner->arena;
	struct list names = { 0 };

	for (size_t i = 0; i < rank->nic_count; i++)
		gputopo__list_add(arena, &names, gputopo__nic_label(rank->nics[i]));
	return rank->gpu_count ? gputopo__join(arena, &names, ",") : NULL;
}

/* Some drivers show a process only the first MIG instance of its list. */
static void check_device_is_shown(const struct row *row)
{
	const struct planner *planner = row->planner;
	const struct vendor *vendor = planner->topology->vendor;
	const struct device *own = gputopo__list_at(&row->devices, 0);
	const struct device *first = gputopo__list_at(&row->shown, 0);

	if (!own || !first || !first->visible.mig_name || own == first)
		return;
	if (vendor->shows_one_instance && vendor->shows_one_instance(planner->topology))
		PLAN_WARN(planner, "mig-hidden",
			  "with driver %s, %s shows a process only its first MIG instance, so rank "
			  "%d cannot reach its own; give --visible only",
			  planner->topology->driver_version, vendor->runtime, row->public.rank);
}

/* Where the order of the bus was assumed, asking for it makes the assumption true. */
static void suggest_bus_order(struct row *row)
{
	const struct vendor *vendor = row->planner->topology->vendor;
	const struct gputopo_rank *rank = &row->public;
	const char *name = vendor->order_variable;

	if (rank->gpu_count == 0 || !name || gputopo__find_variable(&row->variables, name))
		return;
	if (gputopo_gpu_source(rank->gpus[0], GPUTOPO_FACT_ORDINAL) == GPUTOPO_SOURCE_ASSUMED)
		gputopo__suggest(row, name, vendor->bus_order);
}

static void add_to_row(const struct planner *planner, struct row *row, const struct list *order)
{
	const struct process *process = planner->job->process;
	struct gputopo_rank *rank = &row->public;

	row->kind = GPUTOPO_VARIABLE_ASKED;
	row->shown = process->devices.visible;
	if (planner->request->visible != VISIBLE_KEEP && row->devices.count)
		gputopo__export_visible(row);
	else if (order && row->devices.count == 1)
		gputopo__export_order(row, order);
	check_device_is_shown(row);
	export_openmp(row);
	if (process->is_self)
		check_users_pinning(row);
	gputopo__export_nics(row);
	undo_outer_run(row);

	row->kind = GPUTOPO_VARIABLE_ALWAYS;
	gputopo__export(row, "GPUTOPO_GPU", ordinals_text(row));
	gputopo__export(row, "GPUTOPO_CPUS", gputopo_set_text(rank->cpus));
	gputopo__export(row, "GPUTOPO_NODE", gputopo_set_text(rank->nodes));
	gputopo__export(row, "GPUTOPO_NICS", nic_names(row));
	suggest_bus_order(row);
	if (process->is_self) {
		bool has_changed_devices = row->shown.items != process->devices.visible.items;
		const char *record = gputopo__record_text(planner->job, rank, &row->devices,
							  &row->variables, has_changed_devices);

		row->kind = GPUTOPO_VARIABLE_RECORD;
		gputopo__export(row, PLACED_VARIABLE, process->identity);
		gputopo__export(row, RECORD_VARIABLE, record);
	}
	rank->variables = (const struct gputopo_variable *const *)row->variables.items;
	rank->variable_count = row->variables.count;
}

void gputopo__add_variables(const struct planner *planner, const struct division *division)
{
	const struct request *request = planner->request;
	bool reorders = division->chose_gpus && request->may_reorder && !request->gpus;
	struct list order = { 0 };

	if (reorders)
		order = gputopo__common_order(planner, &division->seats);
	list_for_each(struct row *, row, &planner->plan->rows)
		add_to_row(planner, row, reorders ? &order : NULL);
}
