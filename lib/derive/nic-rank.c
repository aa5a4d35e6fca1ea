/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

struct merit {
	struct reach reach;
	int64_t rate;
	int64_t bandwidth;
};

int64_t gputopo__nic_true_rate(const struct gputopo_nic *nic)
{
	/* Many versions of EFA's driver report the same rate for every model. */
	if (nic->fabric == GPUTOPO_FABRIC_EFA)
		return UNKNOWN;
	return gputopo__nic_rate(nic);
}

int64_t gputopo__nic_bandwidth(const struct gputopo_nic *nic)
{
	return gputopo__pci_bandwidth(nic->pci);
}

struct reach gputopo__nic_reach(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic)
{
	struct reach best = { .path = NO_KNOWN_PATH };
	const struct gputopo_nic *member;

	if (nic->members.count == 0)
		return gputopo__reach(gpu, nic->pci);
	list_for_each(member, &nic->members) {
		struct reach reach = gputopo__reach(gpu, member->pci);

		if (gputopo__nic_usable(member) != 0 && gputopo__reach_compare(reach, best) < 0)
			best = reach;
	}
	return best;
}

static struct merit merit_of(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic,
			     const struct nic_pool *pool)
{
	struct merit merit = {
		.reach = gputopo__nic_reach(gpu, nic),
		.rate = gputopo__nic_true_rate(nic),
	};

	if (pool->weighs_bandwidth)
		merit.bandwidth = gputopo__nic_bandwidth(nic);
	return merit;
}

/* Negative if `a` is better. */
static int compare_merits(struct merit a, struct merit b)
{
	int order = gputopo__reach_compare(a.reach, b.reach);

	if (order != 0)
		return order;
	if (a.rate != b.rate)
		return a.rate > b.rate ? -1 : 1;
	if (a.bandwidth != b.bandwidth)
		return a.bandwidth > b.bandwidth ? -1 : 1;
	return 0;
}

struct list gputopo__best_nics(struct arena *arena, const struct gputopo_gpu *gpu,
			       const struct nic_pool *pool)
{
	struct list best = { 0 };
	struct merit best_merit = { 0 };
	const struct gputopo_nic *nic;

	if (gpu->state == GPUTOPO_GPU_LOST)
		return best;
	list_for_each(nic, &pool->nics) {
		struct merit merit = merit_of(gpu, nic, pool);
		int order = best.count ? compare_merits(merit, best_merit) : -1;

		if (order < 0) {
			best.count = 0;
			best_merit = merit;
		}
		if (order <= 0)
			gputopo__list_add(arena, &best, nic);
	}
	return best;
}
