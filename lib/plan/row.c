/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/row.h"

#include "plan/nodes.h"

static void list_gpus(struct job *job, struct row *row)
{
	size_t count = row->offers.count;

	if (count == 0)
		return;

	const struct gputopo_gpu **gpus =
		gputopo__alloc(job->arena, count, sizeof(const struct gputopo_gpu *));
	int *ordinals = gputopo__alloc(job->arena, count, sizeof(*ordinals));
	if (!gpus || !ordinals)
		return;
	for (size_t i = 0; i < count; i++) {
		const struct offer *offer = row->offers.items[i];

		gpus[i] = offer->device->gpu;
		ordinals[i] = offer->ordinal;
	}
	row->public.gpus = gpus;
	row->public.ordinals = ordinals;
	row->public.gpu_count = count;
}

/* NULL if the node of one of the rank's GPUs is unknown. */
static const struct gputopo_set *nodes_of_gpus(struct job *job, const struct gputopo_rank *rank)
{
	int *ids = gputopo__alloc(job->arena, rank->gpu_count, sizeof(*ids));

	if (!ids)
		return NULL;
	for (size_t i = 0; i < rank->gpu_count; i++) {
		ids[i] = rank->gpus[i]->pci->node;
		if (ids[i] < 0)
			return NULL;
	}
	return gputopo__set_of(job->arena, ids, rank->gpu_count);
}

static void list_nics(struct job *job, struct gputopo_rank *rank)
{
	struct list nics = { 0 };
	const struct gputopo_nic *nic;

	for (size_t i = 0; i < rank->gpu_count; i++)
		list_for_each(nic, &rank->gpus[i]->nics)
			if (!gputopo__list_has(&nics, nic))
				gputopo__list_add(job->arena, &nics, nic);
	rank->nics = (const struct gputopo_nic *const *)nics.items;
	rank->nic_count = nics.count;
}

static void cap_threads_by_quota(struct job *job, struct gputopo_rank *rank)
{
	int64_t quota = job->topology->cpu_quota;

	if (quota < 0)
		return;

	int64_t part = quota / 1000;
	if (job->ranks > 0)
		part /= job->ranks;
	if (part == 0)
		part = 1;
	if (rank->threads <= part)
		return;
	rank->threads = (int)part;
	PLAN_NOTE(job, "cpu-quota", "the CPU quota caps each rank's threads at %d", rank->threads);
}

static void count_threads(struct job *job, struct row *row)
{
	struct gputopo_rank *rank = &row->public;

	rank->threads = gputopo_core_count(job->topology, rank->cpus);
	if (rank->threads < 0)
		return;
	if (row->most_threads && rank->threads > row->most_threads)
		rank->threads = row->most_threads;
	if (row->sharers > 1)
		rank->threads /= row->sharers;
	if (rank->threads == 0)
		rank->threads = 1;
	cap_threads_by_quota(job, rank);
}

static bool needs_to_know_cores(const struct job *job, const struct row *row)
{
	return row->is_divided || job->request.no_smt || job->request.reserve;
}

static void keep_mask(struct job *job, struct row *row)
{
	struct gputopo_rank *rank = &row->public;

	for (size_t i = 0; i < rank->gpu_count; i++)
		if (!rank->gpus[i]->cpus)
			PLAN_NOTE(job, "mask-kept",
				  "the CPUs of GPU %s are unknown, so its ranks keep their mask",
				  rank->gpus[i]->pci->text);
	rank->cpus = job->cpus;
	row->sharers = job->mask_sharers ? job->mask_sharers : job->ranks;
}

void gputopo__complete_row(struct job *job, struct row *row)
{
	struct gputopo_rank *rank = &row->public;

	list_gpus(job, row);
	if (!rank->cpus)
		keep_mask(job, row);
	else if (needs_to_know_cores(job, row) && gputopo_core_count(job->topology, rank->cpus) < 0)
		PLAN_WARN(job, "cores-unknown",
			  "which CPUs share a core is unknown, so each CPU counts as one");
	if (rank->gpu_count)
		rank->nodes = nodes_of_gpus(job, rank);
	list_nics(job, rank);
	gputopo__choose_memory(job, rank);
	count_threads(job, row);
}
