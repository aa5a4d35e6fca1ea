/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's row: its GPUs, CPUs and NICs, and what can be said of them beside the other ranks'. */
#include "plan/plan.h"

/* Sums of fractions may fall short of a whole number by this much. */
#define ROUNDING 1e-6

/* The nodes stay NULL if that of one GPU is unknown. */
static void list_gpus(struct arena *arena, struct row *row)
{
	size_t count = row->devices.count;
	const struct gputopo_gpu **gpus = gputopo__alloc(arena, count, sizeof(void *));
	int *ordinals = gputopo__alloc(arena, count, sizeof(*ordinals));
	int *nodes = gputopo__alloc(arena, count, sizeof(*nodes));
	bool has_nodes = true;
	struct list nics = { 0 };

	if (arena->failed)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct device *device = row->devices.items[i];

		gpus[i] = device->visible.gpu;
		ordinals[i] = device->ordinal;
		nodes[i] = gpus[i]->pci->node;
		has_nodes &= nodes[i] >= 0;
		gputopo__add_all(arena, &nics, &gpus[i]->nics);
	}
	row->public.gpus = gpus;
	row->public.ordinals = ordinals;
	row->public.gpu_count = count;
	row->public.nodes = has_nodes ? gputopo__set_of(arena, nodes, count) : NULL;
	row->public.nics = (const struct gputopo_nic *const *)nics.items;
	row->public.nic_count = nics.count;
}

static const struct gputopo_set *nodes_of_cpus(const struct planner *planner,
					       const struct gputopo_set *cpus)
{
	struct set_builder builder = { .arena = planner->arena };

	for_each_node(node, planner->topology)
		if (gputopo_set_overlap(node->cpus, cpus))
			gputopo__set_add_range(&builder, node->id, node->id);
	return builder.count ? gputopo__set_finish(&builder) : NULL;
}

/* How many ranks must have each CPU, if all have masks of this one's size. */
static int ranks_in_mask(const struct job *job)
{
	const struct process *process = job->process;
	const struct gputopo_set *all = job->cpus;

	if (process->is_self && process->request.scope == SCOPE_GIVEN)
		all = process->topology->cpuset;
	if (gputopo__set_is_empty(all))
		return job->size;

	int64_t wanted = (int64_t)job->size * gputopo_set_count(process->mask);
	return (int)MAX(howmany(wanted, gputopo_set_count(all)), 1);
}

/* For each CPU, how many rows and other seats have it. */
static int *count_takers(const struct planner *planner, const struct division *division)
{
	const struct job *job = planner->job;
	int last = job->cpus ? gputopo__set_last(job->cpus) : 0;
	int *takers = gputopo__alloc(planner->arena, (size_t)last + 1, sizeof(*takers));

	list_for_each(const struct seat *, seat, &division->seats)
		if (takers && job->rank != NO_RANK && seat->rank != job->rank)
			gputopo_set_for_each(cpu, seat->cpus)
				takers[cpu]++;
	list_for_each(const struct row *, row, &planner->plan->rows)
		if (takers && !row->keeps_mask)
			gputopo_set_for_each(cpu, row->public.cpus)
				takers[cpu]++;
	return takers;
}

static bool is_exclusive(const struct planner *planner, const struct division *division,
			 const int *takers, const struct row *row)
{
	const struct gputopo_set *cpus = row->public.cpus;
	int covered = 0;

	list_for_each(const struct device *, device, &row->devices)
		if (device->is_unlisted)
			return false;
	gputopo_set_for_each(cpu, cpus) {
		const struct gputopo_group *core =
			gputopo_group_of(planner->topology, GPUTOPO_GROUP_CORE, cpu);

		if (takers[cpu] > 1 || gputopo_set_contains(division->strangers, cpu))
			return false;
		gputopo_set_for_each(sibling, core ? core->cpus : NULL)
			if (!gputopo_set_contains(cpus, sibling) &&
			    gputopo_set_contains(planner->job->cpus, sibling) &&
			    (takers[sibling] || gputopo_set_contains(division->strangers, sibling)))
				return false;
	}
	if (row->public.threads >= 0)
		return true;

	/* Where the cores are unknown, only a whole node is sure to share none with other CPUs. */
	for_each_node(node, planner->topology)
		if (gputopo_set_includes(cpus, node->cpus))
			covered += gputopo_set_count(node->cpus);
	return covered >= gputopo_set_count(cpus);
}

/* A core that several ranks have counts in part, so that a job has no more threads than cores. */
static int count_threads(const struct planner *planner, const int *takers, const struct row *row)
{
	const struct gputopo_set *cpus = row->public.cpus;
	double cores = 0;

	if (gputopo_core_count(planner->topology, cpus) < 0)
		return UNKNOWN;
	gputopo_set_for_each(cpu, cpus)
		if (gputopo__leads_core(planner->topology, cpus, cpu))
			cores += 1.0 / (row->keeps_mask ? row->crowd : takers[cpu]);

	int threads = MAX((int)(cores + ROUNDING), 1);
	if (planner->job->quota == 0 || threads <= planner->job->quota)
		return threads;
	PLAN_NOTE(planner, "cpu-quota", "the CPU quota caps each rank's threads at %d",
		  planner->job->quota);
	return planner->job->quota;
}

static bool shares_a_cpu(const int *takers, const struct gputopo_set *cpus)
{
	gputopo_set_for_each(cpu, cpus)
		if (takers[cpu] > 1)
			return true;
	return false;
}

/* Where all ranks have seats, each finds the same shortage, whichever of them it concerns. */
static void warn_of_shared_cpus(const struct planner *planner, const struct division *division,
				const int *takers)
{
	const struct row *own = gputopo__list_at(&planner->plan->rows, 0);
	bool are_all_seated = division->seats.count == (size_t)planner->job->size;
	const char *message = "there are too few CPUs near the GPUs, so some ranks share one";

	if (planner->request->has_wide_scope)
		return;
	if (are_all_seated && shares_a_cpu(takers, planner->job->cpus))
		PLAN_WARN_ALL(planner, "cores-shared", "%s", message);
	else if (own && !own->keeps_mask && shares_a_cpu(takers, own->public.cpus))
		PLAN_WARN(planner, "cores-shared", "%s", message);
}

static void gather_seats(const struct planner *planner, const struct division *division)
{
	struct arena *arena = planner->arena;
	struct row *row = NULL;

	list_for_each(const struct seat *, seat, &division->seats) {
		if (planner->job->rank != NO_RANK && seat->rank != planner->job->rank)
			continue;
		if (!row || row->public.rank != seat->rank) {
			struct row next = { { .rank = seat->rank, .cpus = seat->cpus },
					    .planner = planner };

			row = gputopo__list_copy(arena, &planner->plan->rows, &next, sizeof(next));
		}
		if (!row)
			return;
		gputopo__add_all(arena, &row->devices, &seat->devices);
		row->keeps_mask |= !seat->cpus;
		if (!row->keeps_mask)
			row->public.cpus = gputopo__set_or(arena, row->public.cpus, seat->cpus);
	}
}

static void complete_row(const struct planner *planner, const struct division *division,
			 const int *takers, struct row *row)
{
	struct gputopo_rank *rank = &row->public;

	if (row->keeps_mask) {
		rank->cpus = planner->job->process->mask;
		row->crowd = ranks_in_mask(planner->job);
	}
	rank->threads = count_threads(planner, takers, row);
	rank->exclusive = division->is_complete && !row->keeps_mask &&
			  is_exclusive(planner, division, takers, row);
	if (rank->cpus && planner->request->no_smt) {
		struct set_builder builder = { .arena = planner->arena };

		gputopo_set_for_each(cpu, rank->cpus)
			if (gputopo__leads_core(planner->topology, rank->cpus, cpu))
				gputopo__set_add_range(&builder, cpu, cpu);
		rank->cpus = gputopo__set_finish(&builder);
	}

	if (row->devices.count)
		list_gpus(planner->arena, row);
	else if (planner->request->no_gpu)
		rank->nodes = nodes_of_cpus(planner, rank->cpus);
	rank->memory_policy = GPUTOPO_MEMORY_NONE;
	if (!division->leaves_memory && !division->leaves_all)
		gputopo__choose_memory(planner, rank);
}

void gputopo__add_rows(const struct planner *planner, const struct division *division)
{
	gather_seats(planner, division);

	const int *takers = count_takers(planner, division);
	if (planner->arena->failed)
		return;
	warn_of_shared_cpus(planner, division, takers);
	list_for_each(struct row *, row, &planner->plan->rows) {
		complete_row(planner, division, takers, row);
		gputopo__explain_row(row, division);
	}
}
