/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/assign.h"

#include "model/group.h"
#include "model/node.h"
#include "model/vendor.h"
#include "plan/nearness.h"

static bool wants_nearest(const struct job *job)
{
	return job->request.assignment == GPUTOPO_ASSIGN_NEAREST;
}

static bool serves_all_gpus(const struct job *job)
{
	const struct slurm *slurm = &job->slurm;

	if (job->request.gpus_per_rank || wants_nearest(job))
		return false;

	/* A lone rank may be a launcher itself. */
	if (job->view != GPUTOPO_VIEW_PART)
		return job->ranks == 1;
	if (job->peers.count == 1 && slurm->binding != BINDING_CLOSEST)
		return true;
	return job->devices.count * (size_t)job->ranks <= (size_t)slurm->gpu_count;
}

static size_t gpus_per_rank(const struct job *job)
{
	if (serves_all_gpus(job))
		return job->offers.count;
	return job->request.gpus_per_rank ? (size_t)job->request.gpus_per_rank : 1;
}

static int usable_gpus(const struct gputopo_topology *topology)
{
	const struct gputopo_gpu *gpu;
	int count = 0;

	for_each_gpu(gpu, topology)
		count += gpu->state == GPUTOPO_GPU_OK;
	return count;
}

static void explain_missing_gpus(struct job *job)
{
	if (!usable_gpus(job->topology)) {
		PLAN_WARN(job, "no-gpu",
			  "no %s GPU is visible, so there is nothing to place ranks near",
			  job->topology->vendor->name);
		return;
	}
	PLAN_NOTE(job, "mask-kept", "which GPU a rank drives is unknown, so ranks keep their mask");

	/* The program has let the load ask the drivers, and prints the load's own warning. */
	if (job->is_self && !job->request.is_for_command)
		PLAN_WARN(job, "order-unknown",
			  "this rank is not placed, since only a driver can tell which GPU it "
			  "drives; load with GPUTOPO_LOAD_CUDA_FOR_ORDER and "
			  "GPUTOPO_LOAD_NVML_IF_NEEDED, or list the GPUs' UUIDs in %s",
			  job->topology->vendor->visible_variable);
}

void gputopo__explain_numbers(struct job *job)
{
	size_t offered = job->offers.count;

	if (job->request.no_gpu || job->offers_of_ranks.count)
		return;
	if (offered == 0) {
		explain_missing_gpus(job);
		return;
	}
	if (job->ranks == 1 && serves_all_gpus(job) && offered > 1)
		PLAN_NOTE(job, "lone-rank",
			  "a lone rank serves all %zu GPUs, since it may be a launcher", offered);
	if (!plans_every_rank(job) || job->ranks == 1)
		return;
	if ((size_t)job->ranks * gpus_per_rank(job) > offered)
		PLAN_NOTE(job, "gpus-shared", "%d ranks share %zu GPU%s", job->ranks, offered,
			  offered == 1 ? "" : "s");
}

static int nodes_with_allowed_cpus(const struct job *job)
{
	const struct gputopo_node *node;
	int count = 0;

	for_each_node(node, job->topology)
		count += gputopo_set_overlap(node->cpus, job->cpus) > 0;
	return count ? count : 1;
}

static int default_ranks(const struct job *job)
{
	if (job->request.no_gpu)
		return nodes_with_allowed_cpus(job);
	if (job->offers.count == 0)
		return usable_gpus(job->topology);
	return (int)(job->offers.count / gpus_per_rank(job));
}

int gputopo__settle_ranks(struct job *job)
{
	size_t offered = job->offers.count;
	size_t wanted = (size_t)job->request.gpus_per_rank;

	if (offered && wanted > offered)
		return FAIL(job->error, -EINVAL, "a rank cannot have %zu GPUs: there are only %zu",
			    wanted, offered);
	if (job->offers_of_ranks.count && job->offers_of_ranks.count != (size_t)job->ranks)
		return FAIL(job->error, -EINVAL, "there are %d ranks, but GPUs are listed for %zu",
			    job->ranks, job->offers_of_ranks.count);
	if (job->ranks == 0)
		job->ranks = default_ranks(job);
	if (job->ranks >= 0 && job->only_rank >= job->ranks)
		return FAIL(job->error, -EINVAL, "there is no rank %d among %d: ranks count from 0",
			    job->only_rank, job->ranks);
	return 0;
}

/* Nodes differ in size, so any GPU with over half the best overlap counts as nearest. */
static void keep_nearest(struct job *job)
{
	struct list kept = { 0 };
	const struct offer *offer;
	int64_t best = UNKNOWN;

	list_for_each(offer, &job->offers) {
		int64_t nearness = gputopo__nearness(offer->device->gpu, job->cpus);

		if (nearness > best)
			best = nearness;
	}
	list_for_each(offer, &job->offers) {
		int64_t nearness = gputopo__nearness(offer->device->gpu, job->cpus);
		bool has_own_cpus = nearness > INT32_MAX;

		if (nearness == best || (has_own_cpus && 2 * nearness > best))
			gputopo__list_add(job->arena, &kept, offer);
	}
	if (kept.count >= (size_t)job->request.gpus_per_rank)
		job->offers = kept;
}

static int node_of(const struct list *offers, size_t index)
{
	const struct offer *offer = offers->items[index];

	return offer->device->gpu->pci->node;
}

/* Each node's first GPUs, then each node's second, and so on, `each` at a time. */
static void interleave_nodes(struct job *job, size_t each)
{
	const struct list *offers = &job->offers;
	size_t *rounds = gputopo__alloc(job->arena, offers->count, sizeof(*rounds));
	struct list spread = { 0 };

	if (!rounds)
		return;
	for (size_t i = 0; i < offers->count; i++) {
		size_t leader = i - i % each;

		for (size_t earlier = 0; earlier < leader; earlier += each)
			rounds[i] += node_of(offers, earlier) == node_of(offers, leader);
	}
	for (size_t round = 0; round < offers->count; round++)
		for (size_t i = 0; i < offers->count; i++)
			if (rounds[i] == round)
				gputopo__list_add(job->arena, &spread, offers->items[i]);
	job->offers = spread;
}

void gputopo__arrange_offers(struct job *job)
{
	if (wants_nearest(job) && job->cpus)
		keep_nearest(job);
	if (job->request.assignment == GPUTOPO_ASSIGN_SPREAD && job->offers.count)
		interleave_nodes(job, gpus_per_rank(job));
}

static const struct gputopo_set *cpus_near_offers(struct job *job)
{
	struct list sets = { 0 };
	const struct offer *offer;

	list_for_each(offer, &job->offers)
		gputopo__list_add(job->arena, &sets, offer->device->gpu->cpus);

	const struct gputopo_set *near = gputopo__set_union(job->arena, &sets);
	if (job->view == GPUTOPO_VIEW_PART && job->job_cpus)
		return gputopo__set_and(job->arena, near, job->job_cpus);
	return near;
}

static bool core_is_in(const struct job *job, int cpu, const struct gputopo_set *mask)
{
	const struct gputopo_group *core = gputopo_group_of(job->topology, GPUTOPO_GROUP_CORE, cpu);

	if (!core)
		return gputopo_set_contains(mask, cpu);
	return gputopo_set_overlap(core->cpus, mask) > 0;
}

/*
 * A rank's own mask says better than its number which of the nearest GPUs is meant for it. Cuts
 * their cores into `turns` runs, and sets `turn` to the run that holds the middle of the mask.
 * False if the mask lies elsewhere, or is longer than a run.
 */
static bool let_mask_choose(struct job *job, const struct gputopo_set *mask, size_t turns,
			    size_t *turn)
{
	const struct gputopo_set *near = cpus_near_offers(job);
	size_t cores = 0;
	size_t before = 0;
	size_t own = 0;

	gputopo_set_for_each(cpu, near) {
		if (!gputopo__leads_core(job->topology, near, cpu))
			continue;
		cores++;
		if (core_is_in(job, cpu, mask))
			own++;
		if (own == 0)
			before++;
	}

	size_t longest_run = (cores + turns - 1) / turns;
	if (own == 0 || own > longest_run)
		return false;

	size_t twice_the_middle = 2 * before + own;
	*turn = twice_the_middle * turns / (2 * cores);
	return true;
}

static void add_once(struct job *job, struct list *offers, const struct offer *offer)
{
	const struct offer *other;

	list_for_each(other, offers)
		if (other->device == offer->device)
			return;
	gputopo__list_add(job->arena, offers, offer);
}

/* The offers of the turns from `first` up to `end`. */
static struct list offers_of_turns(struct job *job, size_t first, size_t end)
{
	size_t each = gpus_per_rank(job);
	struct list offers = { 0 };

	for (size_t i = first * each; i < end * each; i++)
		add_once(job, &offers, job->offers.items[i % job->offers.count]);
	return offers;
}

/* The first of `count` peers that gets this turn, or a later one. */
static size_t first_peer_of(size_t turn, size_t turns, size_t count)
{
	return (turn * count + turns - 1) / turns;
}

/* Peers that are known take the turns in blocks. One that is left over goes to the peer before. */
static void assign_among_peers(struct job *job, struct row *row, size_t turns)
{
	size_t count = (size_t)job->peers.count;
	size_t index = (size_t)job->peers.index;
	size_t turn = index * turns / count;
	size_t next_turn = (index + 1) * turns / count;
	size_t first = first_peer_of(turn, turns, count);

	row->offers = offers_of_turns(job, turn, turn + 1);
	row->claims = row->offers;
	row->on_gpu = (struct slice){ .index = 0, .count = 1 };
	if (count < turns) {
		row->claims = offers_of_turns(job, turn, next_turn);
		return;
	}
	row->on_gpu.index = (int)(index - first);
	row->on_gpu.count = (int)(first_peer_of(turn + 1, turns, count) - first);
}

static void assign_among_strangers(struct job *job, struct row *row, size_t turns)
{
	size_t turn = (size_t)row->public.rank % turns;
	bool is_sure = turns == 1 || let_mask_choose(job, job->mask, turns, &turn);
	int sharers = (job->peers.count + (int)turns - 1) / (int)turns;

	row->offers = offers_of_turns(job, turn, turn + 1);
	row->claims = row->offers;
	row->on_gpu = (struct slice){ .index = UNKNOWN, .count = sharers };
	if (is_sure && sharers == 1)
		row->on_gpu.index = 0;
}

static size_t turn_of(struct job *job, int rank, size_t turns)
{
	size_t turn = (size_t)rank;
	bool is_only_row = !plans_every_rank(job) || job->ranks == 1;

	if (job->request.assignment == GPUTOPO_ASSIGN_BLOCK && job->ranks > (int)turns)
		turn = turn * turns / (size_t)job->ranks;
	if (wants_nearest(job) && is_only_row && job->cpus)
		let_mask_choose(job, job->cpus, turns, &turn);
	return turn;
}

void gputopo__assign_gpus(struct job *job, struct row *row)
{
	const struct list *given =
		gputopo__list_at(&job->offers_of_ranks, (size_t)row->public.rank);

	row->on_gpu = (struct slice){ .index = 0, .count = 1 };
	if (given) {
		row->offers = *given;
		row->claims = *given;
		return;
	}
	if (job->offers.count == 0)
		return;

	size_t turns = job->offers.count / gpus_per_rank(job);
	if (job->view != GPUTOPO_VIEW_PART) {
		size_t turn = turn_of(job, row->public.rank, turns);

		row->offers = offers_of_turns(job, turn, turn + 1);
		row->claims = row->offers;
	} else if (job->peers.index == UNKNOWN) {
		assign_among_strangers(job, row, turns);
	} else {
		assign_among_peers(job, row, turns);
	}
}
