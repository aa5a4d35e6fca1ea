/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#define ETHERNET_CLASS 0x0200
#define INFINIBAND_CLASS 0x0207

/* Of the fabrics that the ids give away, Slingshot has no RDMA device. */
static void infer_fabric(struct gputopo_nic *nic)
{
	nic->fabric = gputopo__fabric_of_ids(nic->pci);
	if (nic->fabric != GPUTOPO_FABRIC_UNKNOWN)
		nic->is_rdma = nic->fabric == GPUTOPO_FABRIC_EFA;
	else if (!nic->is_rdma)
		nic->fabric = GPUTOPO_FABRIC_ETHERNET;
	else if (nic->pci->class / 256 == INFINIBAND_CLASS)
		nic->fabric = GPUTOPO_FABRIC_INFINIBAND;
	else if (nic->pci->class / 256 == ETHERNET_CLASS)
		nic->fabric = GPUTOPO_FABRIC_ROCE;
}

/*
 * Linux's mlx5 driver adds "smiN" beside a ConnectX-8 for the subnet's management alone. UCX skips
 * these too (its pull request 10507).
 */
static bool only_manages(const char *name)
{
	return gputopo__parse_int(gputopo__after(name, "smi")) >= 0;
}

struct gputopo_nic *gputopo__nic_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     const char *name, bool is_rdma)
{
	struct gputopo_nic nic = { .name = name,
				   .pci = pci,
				   .is_rdma = is_rdma,
				   .can_open = UNKNOWN,
				   .times_down = UNKNOWN };

	if (is_rdma && only_manages(name))
		return NULL;
	infer_fabric(&nic);
	if (nic.fabric == GPUTOPO_FABRIC_ETHERNET)
		nic.netdev = name;
	return gputopo__list_copy(&topology->arena, &topology->nics, &nic, sizeof(nic));
}

struct gputopo_port *gputopo__nic_add_port(struct gputopo_topology *topology,
					   struct gputopo_nic *nic, struct gputopo_port port)
{
	return gputopo__list_copy(&topology->arena, &nic->ports, &port, sizeof(port));
}

static int compare_nics(const void *a, const void *b)
{
	const struct gputopo_nic *first = a;
	const struct gputopo_nic *second = b;

	if (first->pci != second->pci)
		return first->pci->address < second->pci->address ? -1 : 1;
	return strverscmp(gputopo__nic_label(first), gputopo__nic_label(second));
}

void gputopo__nics_sort(struct gputopo_topology *topology)
{
	gputopo__list_sort(&topology->nics, compare_nics);
}

const char *gputopo__nic_label(const struct gputopo_nic *nic)
{
	return nic->name ? nic->name : nic->pci->text;
}

const struct gputopo_nic *gputopo_nic_find(const struct gputopo_topology *topology,
					   const char *name)
{
	pci_address address;
	bool is_address = gputopo__address_parse(name, &address);

	for_each_nic(nic, topology) {
		if (is_address && nic->pci->address == address)
			return nic;
		if (nic->name && strcmp(nic->name, name) == 0)
			return nic;
	}
	for_each_nic(nic, topology)
		if (nic->netdev && strcmp(nic->netdev, name) == 0)
			return nic;
	return NULL;
}

size_t gputopo_nic_count(const struct gputopo_topology *topology)
{
	return topology->nics.count;
}

const struct gputopo_nic *gputopo_nic_at(const struct gputopo_topology *topology, size_t index)
{
	return gputopo__list_at(&topology->nics, index);
}

const char *gputopo_nic_name(const struct gputopo_nic *nic)
{
	return nic->name;
}

const struct gputopo_pci *gputopo_nic_pci(const struct gputopo_nic *nic)
{
	return nic->pci;
}

bool gputopo_nic_is_rdma(const struct gputopo_nic *nic)
{
	return nic->is_rdma;
}

enum gputopo_fabric gputopo_nic_get_fabric(const struct gputopo_nic *nic)
{
	return nic->fabric;
}

const struct gputopo_set *gputopo_nic_cpus(const struct gputopo_nic *nic)
{
	return nic->cpus;
}

struct gputopo_nic_status gputopo_nic_get_status(const struct gputopo_nic *nic)
{
	static const char *const standings[] = { "candidate",	 "ruled-out",	"down",
						 "closed",	 "bond-member", "virtual",
						 "other-fabric", "slow" };

	return (struct gputopo_nic_status){
		.netdev = nic->netdev,
		.bond = nic->bond,
		.port_count = nic->ports.count,
		.usable = gputopo__nic_usable(nic),
		.can_open = nic->can_open,
		.rate = gputopo__nic_rate(nic),
		.times_down = nic->times_down,
		.standing = nic->standing,
		.standing_name = standings[nic->standing],
	};
}

int gputopo__nic_usable(const struct gputopo_nic *nic)
{
	int usable = nic->ports.count ? 0 : UNKNOWN;

	list_for_each(const struct gputopo_port *, port, &nic->ports) {
		if (port->up == 1)
			return 1;
		if (port->up < 0)
			usable = UNKNOWN;
	}
	return usable;
}

int64_t gputopo__nic_rate(const struct gputopo_nic *nic)
{
	int64_t rate = UNKNOWN;

	list_for_each(const struct gputopo_port *, port, &nic->ports)
		if (port->up != 0 && port->rate > rate)
			rate = port->rate;
	return rate;
}

const struct gputopo_port *gputopo_nic_port_at(const struct gputopo_nic *nic, size_t index)
{
	return gputopo__list_at(&nic->ports, index);
}

size_t gputopo_gpu_nic_count(const struct gputopo_gpu *gpu)
{
	return gpu->nics.count;
}

const struct gputopo_nic *gputopo_gpu_nic_at(const struct gputopo_gpu *gpu, size_t index)
{
	return gputopo__list_at(&gpu->nics, index);
}

const char *gputopo_gpu_pairing_note(const struct gputopo_gpu *gpu)
{
	return gpu->pairing_note;
}
