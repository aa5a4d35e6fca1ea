/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

/* A NIC is left out if the best one is more than this many times as fast. */
#define SLOW_FACTOR 4

typedef int64_t measure_function(const struct gputopo_nic *nic);

static int64_t nothing(const struct gputopo_nic *nic)
{
	(void)nic;
	return 0;
}

static int64_t fabric_of(const struct gputopo_nic *nic)
{
	return nic->fabric;
}

static bool all_known(const struct list *nics, measure_function *measure)
{
	const struct gputopo_nic *nic;

	list_for_each(nic, nics)
		if (measure(nic) < 0)
			return false;
	return true;
}

static bool all_equal(const struct list *nics, measure_function *measure)
{
	const struct gputopo_nic *nic;

	list_for_each(nic, nics)
		if (measure(nic) != measure(nics->items[0]))
			return false;
	return true;
}

struct tally {
	double total; /* a made-up file's figures could overflow an integer */
	size_t count;
};

static bool beats(struct tally a, struct tally b)
{
	if (a.total != b.total)
		return a.total > b.total;
	return a.count > b.count;
}

/*
 * Keeps the fabric with the greatest total, then with the most NICs, then the first in the enum. An
 * unknown fabric has no vote, and its NICs may well be of the one that wins.
 */
static void keep_best_fabric(struct list *nics, measure_function *measure)
{
	struct tally tallies[FABRICS] = { { 0 } };
	struct gputopo_nic *nic;
	size_t best = GPUTOPO_FABRIC_UNKNOWN;

	list_for_each(nic, nics) {
		if (nic->fabric == GPUTOPO_FABRIC_UNKNOWN)
			continue;
		tallies[nic->fabric].total += (double)measure(nic);
		tallies[nic->fabric].count++;
	}
	for (size_t fabric = 0; fabric < FABRICS; fabric++)
		if (beats(tallies[fabric], tallies[best]))
			best = fabric;
	list_for_each(nic, nics)
		if (nic->fabric != best && !gputopo__is_up_on_unknown_fabric(nic))
			nic->standing = GPUTOPO_NIC_OTHER_FABRIC;
	gputopo__keep_candidates(nics);
}

static void leave_out_slow(struct list *nics, measure_function *measure)
{
	struct gputopo_nic *nic;
	int64_t best = 0;

	list_for_each(nic, nics)
		if (measure(nic) > best)
			best = measure(nic);
	list_for_each(nic, nics)
		if (measure(nic) >= 0 && measure(nic) < best / SLOW_FACTOR)
			nic->standing = GPUTOPO_NIC_SLOW;
	gputopo__keep_candidates(nics);
}

/* The candidates, narrowed as far as their rates alone can do that. */
static struct list narrow_by_rate(struct gputopo_topology *topology)
{
	struct list nics = gputopo__screen_nics(topology);

	if (all_known(&nics, gputopo__nic_true_rate)) {
		keep_best_fabric(&nics, gputopo__nic_true_rate);
		leave_out_slow(&nics, gputopo__nic_true_rate);
	}
	return nics;
}

static bool any_gpu_has_ties(struct gputopo_topology *topology, const struct list *nics)
{
	const struct nic_pool pool = { .nics = *nics };
	const struct gputopo_gpu *gpu;

	/* GPUs without a driver are not always loaded, so they must not change the choice. */
	for_each_gpu(gpu, topology) {
		if (gpu->state == GPUTOPO_GPU_NO_DRIVER)
			continue;
		if (gputopo__best_nics(&topology->arena, gpu, &pool).count > 1)
			return true;
	}
	return false;
}

static bool needs_bandwidth(struct gputopo_topology *topology, const struct list *nics)
{
	if (nics->count < 2)
		return false;
	if (!all_equal(nics, fabric_of))
		return true;

	/* The EFAs of one machine are alike, and there may be dozens. */
	if (fabric_of(nics->items[0]) == GPUTOPO_FABRIC_EFA)
		return false;
	if (!all_known(nics, gputopo__nic_true_rate) || !all_equal(nics, gputopo__nic_true_rate))
		return true;
	return any_gpu_has_ties(topology, nics);
}

struct list gputopo__nics_to_weigh(struct gputopo_topology *topology)
{
	struct list nics = narrow_by_rate(topology);

	if (!needs_bandwidth(topology, &nics))
		nics.count = 0;
	return nics;
}

struct nic_pool gputopo__choose_nic_pool(struct gputopo_topology *topology)
{
	struct nic_pool pool = { .nics = narrow_by_rate(topology) };
	bool may_weigh = needs_bandwidth(topology, &pool.nics);
	const struct gputopo_nic *nic;

	if (may_weigh && all_known(&pool.nics, gputopo__nic_bandwidth))
		keep_best_fabric(&pool.nics, gputopo__nic_bandwidth);
	else
		keep_best_fabric(&pool.nics, nothing);
	leave_out_slow(&pool.nics, gputopo__nic_true_rate);

	pool.weighs_bandwidth = may_weigh && all_known(&pool.nics, gputopo__nic_bandwidth);
	if (pool.weighs_bandwidth)
		leave_out_slow(&pool.nics, gputopo__nic_bandwidth);
	list_for_each(nic, &pool.nics)
		if (nic->fabric != GPUTOPO_FABRIC_UNKNOWN)
			topology->fabric = nic->fabric;
	return pool;
}
