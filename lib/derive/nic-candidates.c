/* SPDX-License-Identifier: Apache-2.0 */
/* Which NICs may be assigned, and which of those are best for a GPU. */
#include "derive/derive.h"

/* A NIC is left out if the best one is more than this many times as fast. */
#define SLOW_FACTOR 4

/* A figure by which NICs are compared, or UNKNOWN. More is better. */
typedef int64_t measure_function(const struct gputopo_nic *nic);

static int64_t rate_of(const struct gputopo_nic *nic)
{
	/* Many versions of EFA's driver report the same rate for every model. */
	return nic->fabric == GPUTOPO_FABRIC_EFA ? UNKNOWN : gputopo__nic_rate(nic);
}

static int64_t bandwidth_of(const struct gputopo_nic *nic)
{
	return gputopo__pci_bandwidth(nic->pci);
}

static int64_t greatest(const struct list *nics, measure_function *measure)
{
	int64_t most = UNKNOWN;

	list_for_each(const struct gputopo_nic *, nic, nics)
		most = MAX(most, measure(nic));
	return most;
}

/* INT64_MAX if there are no NICs. It is negative unless the measure of each is known. */
static int64_t least(const struct list *nics, measure_function *measure)
{
	int64_t lowest = INT64_MAX;

	list_for_each(const struct gputopo_nic *, nic, nics)
		lowest = MIN(lowest, measure(nic));
	return lowest;
}

struct distance gputopo__nic_distance(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic)
{
	struct distance best = { .path = NO_KNOWN_PATH };

	if (nic->members.count == 0)
		return gputopo__device_distance(gpu, nic->pci);
	list_for_each(const struct gputopo_nic *, member, &nic->members) {
		struct distance distance = gputopo__device_distance(gpu, member->pci);

		if (gputopo__nic_usable(member) != 0 &&
		    gputopo__compare_distances(distance, best) < 0)
			best = distance;
	}
	return best;
}

/* Keeps the NICs that have the greatest measure. */
static void keep_greatest(struct list *nics, measure_function *measure)
{
	int64_t most = greatest(nics, measure);
	size_t kept = 0;

	list_for_each(struct gputopo_nic *, nic, nics)
		if (measure(nic) == most)
			nics->items[kept++] = nic;
	nics->count = kept;
}

static bool is_on_another_node(const struct gputopo_gpu *gpu, const void *device)
{
	const struct gputopo_nic *nic = device;

	return nic->members.count == 0 && gputopo__crosses_nodes(gpu->pci, nic->pci);
}

static struct distance distance_to(const struct gputopo_gpu *gpu, const void *nic)
{
	return gputopo__nic_distance(gpu, nic);
}

struct list gputopo__best_nics(const struct gputopo_gpu *gpu,
			       const struct nic_candidates *candidates)
{
	static const struct device_kind kind = { is_on_another_node, distance_to };
	struct list best = gputopo__nearest(gpu, &candidates->nics, &kind);

	keep_greatest(&best, rate_of);
	if (candidates->weighs_bandwidth)
		keep_greatest(&best, bandwidth_of);
	return best;
}

static uint64_t nic_key(const void *nic)
{
	return gputopo_nic_pci(nic)->address;
}

static void find_bond_members(struct gputopo_topology *topology)
{
	struct list bonded = { 0 };

	for_each_nic(nic, topology)
		if (nic->bond)
			gputopo__list_add(&topology->arena, &bonded, nic);
	for_each_nic(nic, topology) {
		nic->members.count = 0;
		if (!nic->name || nic->bond)
			continue;
		list_for_each(const struct gputopo_nic *, member, &bonded)
			if (strcmp(member->bond, nic->name) == 0)
				gputopo__list_add(&topology->arena, &nic->members, member);
	}
}

static enum gputopo_nic_standing own_standing(const struct gputopo_nic *nic)
{
	if (nic->is_ruled_out)
		return GPUTOPO_NIC_RULED_OUT;
	if (gputopo__nic_usable(nic) == 0)
		return GPUTOPO_NIC_DOWN;
	if (nic->can_open == 0)
		return GPUTOPO_NIC_CLOSED;

	/* An RDMA device is opened by its own name, whether or not its interface is in a bond. */
	if (nic->bond && nic->fabric == GPUTOPO_FABRIC_ETHERNET)
		return GPUTOPO_NIC_BOND_MEMBER;
	return GPUTOPO_NIC_CANDIDATE;
}

/* Whether the NIC is a virtual function, and its card's own function can do the same work. */
static bool yields_to_card(const struct list *candidates, const struct gputopo_nic *nic)
{
	pci_address address;

	if (!gputopo__address_parse(nic->pci->physical_function, &address))
		return false;

	const struct gputopo_nic *card = gputopo__sorted_find(candidates, nic_key, address);
	return card && card != nic && card->is_rdma == nic->is_rdma;
}

static bool is_up_on_unknown_fabric(const struct gputopo_nic *nic)
{
	return nic->fabric == GPUTOPO_FABRIC_UNKNOWN && gputopo__nic_usable(nic) > 0;
}

static int64_t beats_ethernet(const struct gputopo_nic *nic)
{
	if (nic->fabric == GPUTOPO_FABRIC_UNKNOWN)
		return is_up_on_unknown_fabric(nic);
	return nic->fabric != GPUTOPO_FABRIC_ETHERNET;
}

/* Removes the NICs from the list that are candidates no longer. */
static void keep_candidates(struct list *nics)
{
	size_t kept = 0;

	list_for_each(struct gputopo_nic *, nic, nics)
		if (nic->standing == GPUTOPO_NIC_CANDIDATE)
			nics->items[kept++] = nic;
	nics->count = kept;
}

struct list gputopo__list_possible_nics(struct gputopo_topology *topology)
{
	struct list candidates = { 0 };

	gputopo__nics_sort(topology);
	find_bond_members(topology);
	for_each_nic(nic, topology) {
		nic->standing = own_standing(nic);
		if (nic->standing == GPUTOPO_NIC_CANDIDATE)
			gputopo__list_add(&topology->arena, &candidates, nic);
	}

	list_for_each(struct gputopo_nic *, nic, &candidates)
		if (yields_to_card(&candidates, nic))
			nic->standing = GPUTOPO_NIC_VIRTUAL;
	keep_candidates(&candidates);

	bool has_better = greatest(&candidates, beats_ethernet) > 0;
	list_for_each(struct gputopo_nic *, nic, &candidates)
		if (has_better && nic->fabric == GPUTOPO_FABRIC_ETHERNET)
			nic->standing = GPUTOPO_NIC_OTHER_FABRIC;
	keep_candidates(&candidates);
	return candidates;
}

/*
 * Keeps the fabric with the greatest total, then with the most NICs, then the first in the enum. An
 * unknown fabric has no vote, and its NICs may well be of the one that wins. `measure` may be NULL.
 */
static void keep_best_fabric(struct list *nics, measure_function *measure)
{
	double totals[FABRICS] = { 0 }; /* a made-up file's figures could overflow an integer */
	size_t counts[FABRICS] = { 0 };
	size_t best = GPUTOPO_FABRIC_UNKNOWN;

	list_for_each(struct gputopo_nic *, nic, nics) {
		if (nic->fabric == GPUTOPO_FABRIC_UNKNOWN)
			continue;
		totals[nic->fabric] += measure ? (double)measure(nic) : 0;
		counts[nic->fabric]++;
	}
	for (size_t fabric = 0; fabric < FABRICS; fabric++)
		if (totals[fabric] > totals[best] ||
		    (totals[fabric] == totals[best] && counts[fabric] > counts[best]))
			best = fabric;
	list_for_each(struct gputopo_nic *, nic, nics)
		if (nic->fabric != best && !is_up_on_unknown_fabric(nic))
			nic->standing = GPUTOPO_NIC_OTHER_FABRIC;
	keep_candidates(nics);
}

static void leave_out_slow(struct list *nics, measure_function *measure)
{
	int64_t best = greatest(nics, measure);

	list_for_each(struct gputopo_nic *, nic, nics)
		if (measure(nic) >= 0 && measure(nic) < best / SLOW_FACTOR)
			nic->standing = GPUTOPO_NIC_SLOW;
	keep_candidates(nics);
}

/* The candidates, filtered as far as their rates alone can do that. */
static struct list filter_by_rate(struct gputopo_topology *topology)
{
	struct list nics = gputopo__list_possible_nics(topology);

	if (least(&nics, rate_of) >= 0) {
		keep_best_fabric(&nics, rate_of);
		leave_out_slow(&nics, rate_of);
	}
	return nics;
}

static bool any_gpu_has_ties(struct gputopo_topology *topology, const struct list *nics)
{
	const struct nic_candidates candidates = { .nics = *nics };

	/* GPUs without a driver are not always loaded, so they must not change the choice. */
	for_each_gpu(gpu, topology) {
		if (gpu->state == GPUTOPO_GPU_NO_DRIVER)
			continue;
		if (gputopo__best_nics(gpu, &candidates).count > 1)
			return true;
	}
	return false;
}

static int64_t fabric_of(const struct gputopo_nic *nic)
{
	return nic->fabric;
}

static bool needs_bandwidth(struct gputopo_topology *topology, const struct list *nics)
{
	if (nics->count < 2)
		return false;
	if (least(nics, fabric_of) != greatest(nics, fabric_of))
		return true;

	/* The EFAs of one machine are alike, and there may be dozens. */
	if (fabric_of(nics->items[0]) == GPUTOPO_FABRIC_EFA)
		return false;
	if (least(nics, rate_of) < 0 || least(nics, rate_of) != greatest(nics, rate_of))
		return true;
	return any_gpu_has_ties(topology, nics);
}

struct list gputopo__nics_to_weigh(struct gputopo_topology *topology)
{
	struct list nics = filter_by_rate(topology);

	if (!needs_bandwidth(topology, &nics))
		nics.count = 0;
	return nics;
}

struct nic_candidates gputopo__choose_nic_candidates(struct gputopo_topology *topology)
{
	struct list nics = filter_by_rate(topology);
	bool may_weigh = needs_bandwidth(topology, &nics);

	keep_best_fabric(&nics, may_weigh && least(&nics, bandwidth_of) >= 0 ? bandwidth_of : NULL);
	leave_out_slow(&nics, rate_of);

	bool weighs_bandwidth = may_weigh && least(&nics, bandwidth_of) >= 0;
	if (weighs_bandwidth)
		leave_out_slow(&nics, bandwidth_of);
	list_for_each(const struct gputopo_nic *, nic, &nics)
		if (nic->fabric != GPUTOPO_FABRIC_UNKNOWN)
			topology->fabric = nic->fabric;
	return (struct nic_candidates){ .nics = nics, .weighs_bandwidth = weighs_bandwidth };
}
