/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

#include <string.h>

static uint64_t nic_key(const void *nic)
{
	return gputopo_nic_pci(nic)->address;
}

static void find_bond_members(struct gputopo_topology *topology)
{
	struct list bonded = { 0 };
	const struct gputopo_nic *member;
	struct gputopo_nic *nic;

	for_each_nic(nic, topology)
		if (nic->bond)
			gputopo__list_add(&topology->arena, &bonded, nic);
	for_each_nic(nic, topology) {
		nic->members.count = 0;
		if (!nic->name || nic->bond)
			continue;
		list_for_each(member, &bonded)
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

static bool beats_ethernet(const struct gputopo_nic *nic)
{
	if (nic->fabric == GPUTOPO_FABRIC_UNKNOWN)
		return is_up_on_unknown_fabric(nic);
	return nic->fabric != GPUTOPO_FABRIC_ETHERNET;
}

static void leave_out_ethernet(const struct list *candidates)
{
	struct gputopo_nic *nic;
	bool has_better = false;

	list_for_each(nic, candidates)
		if (beats_ethernet(nic))
			has_better = true;
	list_for_each(nic, candidates)
		if (has_better && nic->fabric == GPUTOPO_FABRIC_ETHERNET)
			nic->standing = GPUTOPO_NIC_OTHER_FABRIC;
}

/* Removes the NICs from the list that are candidates no longer. */
static void keep_candidates(struct list *nics)
{
	struct gputopo_nic *nic;
	size_t kept = 0;

	list_for_each(nic, nics)
		if (nic->standing == GPUTOPO_NIC_CANDIDATE)
			nics->items[kept++] = nic;
	nics->count = kept;
}

struct list gputopo__list_possible_nics(struct gputopo_topology *topology)
{
	struct list candidates = { 0 };
	struct gputopo_nic *nic;

	gputopo__nics_sort(topology);
	find_bond_members(topology);
	for_each_nic(nic, topology) {
		nic->standing = own_standing(nic);
		if (nic->standing == GPUTOPO_NIC_CANDIDATE)
			gputopo__list_add(&topology->arena, &candidates, nic);
	}

	list_for_each(nic, &candidates)
		if (yields_to_card(&candidates, nic))
			nic->standing = GPUTOPO_NIC_VIRTUAL;
	keep_candidates(&candidates);

	leave_out_ethernet(&candidates);
	keep_candidates(&candidates);
	return candidates;
}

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
		if (nic->fabric != best && !is_up_on_unknown_fabric(nic))
			nic->standing = GPUTOPO_NIC_OTHER_FABRIC;
	keep_candidates(nics);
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
	keep_candidates(nics);
}

/* The candidates, filtered as far as their rates alone can do that. */
static struct list filter_by_rate(struct gputopo_topology *topology)
{
	struct list nics = gputopo__list_possible_nics(topology);

	if (all_known(&nics, gputopo__nic_true_rate)) {
		keep_best_fabric(&nics, gputopo__nic_true_rate);
		leave_out_slow(&nics, gputopo__nic_true_rate);
	}
	return nics;
}

static bool any_gpu_has_ties(struct gputopo_topology *topology, const struct list *nics)
{
	const struct nic_candidates candidates = { .nics = *nics };
	const struct gputopo_gpu *gpu;

	/* GPUs without a driver are not always loaded, so they must not change the choice. */
	for_each_gpu(gpu, topology) {
		if (gpu->state == GPUTOPO_GPU_NO_DRIVER)
			continue;
		if (gputopo__best_nics(&topology->arena, gpu, &candidates).count > 1)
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
	struct list nics = filter_by_rate(topology);

	if (!needs_bandwidth(topology, &nics))
		nics.count = 0;
	return nics;
}

struct nic_candidates gputopo__choose_nic_candidates(struct gputopo_topology *topology)
{
	struct nic_candidates candidates = { .nics = filter_by_rate(topology) };
	bool may_weigh = needs_bandwidth(topology, &candidates.nics);
	const struct gputopo_nic *nic;

	if (may_weigh && all_known(&candidates.nics, gputopo__nic_bandwidth))
		keep_best_fabric(&candidates.nics, gputopo__nic_bandwidth);
	else
		keep_best_fabric(&candidates.nics, nothing);
	leave_out_slow(&candidates.nics, gputopo__nic_true_rate);

	candidates.weighs_bandwidth =
		may_weigh && all_known(&candidates.nics, gputopo__nic_bandwidth);
	if (candidates.weighs_bandwidth)
		leave_out_slow(&candidates.nics, gputopo__nic_bandwidth);
	list_for_each(nic, &candidates.nics)
		if (nic->fabric != GPUTOPO_FABRIC_UNKNOWN)
			topology->fabric = nic->fabric;
	return candidates;
}
