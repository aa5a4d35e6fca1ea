/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

struct merit {
	struct distance distance;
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

struct distance gputopo__nic_distance(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic)
{
	struct distance best = { .path = NO_KNOWN_PATH };
	const struct gputopo_nic *member;

	if (nic->members.count == 0)
		return gputopo__device_distance(gpu, nic->pci);
	list_for_each(member, &nic->members) {
		struct distance distance = gputopo__device_distance(gpu, member->pci);

		if (gputopo__nic_usable(member) != 0 &&
		    gputopo__compare_distances(distance, best) < 0)
			best = distance;
	}
	return best;
}

static struct merit merit_of(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic,
			     const struct nic_candidates *candidates)
{
	struct merit merit = {
		.distance = gputopo__nic_distance(gpu, nic),
		.rate = gputopo__nic_true_rate(nic),
	};

	if (candidates->weighs_bandwidth)
		merit.bandwidth = gputopo__nic_bandwidth(nic);
	return merit;
}

/* Negative if `a` is better. */
static int compare_merits(struct merit a, struct merit b)
{
	int order = gputopo__compare_distances(a.distance, b.distance);

	if (order != 0)
		return order;
	if (a.rate != b.rate)
		return a.rate > b.rate ? -1 : 1;
	if (a.bandwidth != b.bandwidth)
		return a.bandwidth > b.bandwidth ? -1 : 1;
	return 0;
}

struct list gputopo__best_nics(struct arena *arena, const struct gputopo_gpu *gpu,
			       const struct nic_candidates *candidates)
{
	struct list best = { 0 };
	struct merit best_merit = { 0 };
	const struct gputopo_nic *nic;

	if (gpu->state == GPUTOPO_GPU_LOST)
		return best;
	list_for_each(nic, &candidates->nics) {
		struct merit merit = merit_of(gpu, nic, candidates);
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
