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

bool gputopo__is_up_on_unknown_fabric(const struct gputopo_nic *nic)
{
	return nic->fabric == GPUTOPO_FABRIC_UNKNOWN && gputopo__nic_usable(nic) > 0;
}

static bool beats_ethernet(const struct gputopo_nic *nic)
{
	if (nic->fabric == GPUTOPO_FABRIC_UNKNOWN)
		return gputopo__is_up_on_unknown_fabric(nic);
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

void gputopo__keep_candidates(struct list *nics)
{
	struct gputopo_nic *nic;
	size_t kept = 0;

	list_for_each(nic, nics)
		if (nic->standing == GPUTOPO_NIC_CANDIDATE)
			nics->items[kept++] = nic;
	nics->count = kept;
}

struct list gputopo__screen_nics(struct gputopo_topology *topology)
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
	gputopo__keep_candidates(&candidates);

	leave_out_ethernet(&candidates);
	gputopo__keep_candidates(&candidates);
	return candidates;
}
