/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#include <string.h>

#define NET_DIR "/sys/class/net"

static int read_state(struct load *load, const char *name)
{
	static const char *const down[] = { "down", "lowerlayerdown", "notpresent", "dormant",
					    "testing" };
	const char *state = gputopo__read(load->reader, OPTIONAL, NET_DIR "/%s/operstate", name);

	if (!state)
		return UNKNOWN;
	if (strcmp(state, "up") == 0)
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(down); i++)
		if (strcmp(state, down[i]) == 0)
			return 0;
	return UNKNOWN;
}

void gputopo__read_interface_rate(struct load *load, struct gputopo_nic *nic)
{
	struct gputopo_port *port = gputopo__list_at(&nic->ports, 0);

	if (nic->is_rdma || !port || port->up == 0)
		return;

	int64_t megabits =
		gputopo__read_number(load->reader, QUIET, NET_DIR "/%s/speed", nic->name);
	if (megabits > 0 && megabits < INT_MAX)
		port->rate = megabits * BYTES_PER_MEGABIT;
}

static struct gputopo_nic *add_interface(struct load *load, struct gputopo_pci *pci,
					 const char *name)
{
	const char *printable = gputopo__printable(load->arena, name);

	if (!printable)
		return NULL;

	struct gputopo_nic *nic = gputopo__nic_add(load->topology, pci, printable, false);
	if (!nic)
		return NULL;
	nic->netdev = printable;

	struct gputopo_port port = { 1, read_state(load, name), UNKNOWN };
	gputopo__nic_add_port(load->topology, nic, port);
	return nic;
}

static uint64_t nic_key(const void *nic)
{
	return gputopo_nic_pci(nic)->address;
}

/* A card may have a port of each kind. The kernel and udev name InfiniBand interfaces "ib...". */
static bool is_better_netdev(const struct gputopo_nic *rdma, const char *name)
{
	if (!rdma->netdev)
		return true;
	if (rdma->fabric != GPUTOPO_FABRIC_INFINIBAND)
		return false;
	return gputopo__after(name, "ib") && !gputopo__after(rdma->netdev, "ib");
}

static void read_pci_interface(struct load *load, const struct list *rdma_devices,
			       pci_address address, const char *name)
{
	struct gputopo_nic *rdma = gputopo__sorted_find(rdma_devices, nic_key, address);

	if (rdma) {
		if (is_better_netdev(rdma, name))
			rdma->netdev = gputopo__printable(load->arena, name);
		return;
	}

	struct gputopo_pci *pci = gputopo__add_function(load, address);
	if (!pci)
		return;
	gputopo__read_fabric_ids(load, pci);
	add_interface(load, pci, name);
}

static struct gputopo_nic *nic_of_interface(const struct load *load, const char *name)
{
	struct gputopo_nic *nic;

	for_each_nic(nic, load->topology)
		if (nic->netdev && strcmp(nic->netdev, name) == 0)
			return nic;
	return NULL;
}

static void read_bond(struct load *load, const char *name)
{
	const char *text =
		gputopo__read(load->reader, OPTIONAL, NET_DIR "/%s/bonding/slaves", name);
	struct list members = gputopo__split(load->arena, text, " ");
	struct gputopo_pci *home = NULL;
	const char *member;

	list_for_each(member, &members) {
		struct gputopo_nic *nic = nic_of_interface(load, member);

		if (!nic)
			continue;
		nic->bond = gputopo__printable(load->arena, name);
		if (nic->fabric != GPUTOPO_FABRIC_ETHERNET)
			continue;

		/* The kernel lists the members in the order in which they joined. */
		if (!home || nic->pci->address < home->address)
			home = nic->pci;
	}
	if (home)
		add_interface(load, home, name);
}

void gputopo__read_interfaces(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, NET_DIR);
	struct list rdma_devices = { 0 };
	struct list others = { 0 };
	const struct gputopo_nic *nic;
	pci_address address;
	const char *name;

	/* A copy of sysfs may lack the file that the bonding module adds. */
	bool may_have_bonds = !load->is_live;

	gputopo__nics_sort(load->topology);
	for_each_nic(nic, load->topology)
		gputopo__list_add(load->arena, &rdma_devices, nic);
	list_for_each(name, &names) {
		if (strcmp(name, "lo") == 0)
			continue;
		if (strcmp(name, "bonding_masters") == 0)
			may_have_bonds = true;
		else if (gputopo__find_function(load, NET_DIR, name, &address))
			read_pci_interface(load, &rdma_devices, address, name);
		else
			gputopo__list_add(load->arena, &others, name);
	}
	if (load->topology->nics.count == 0 || !may_have_bonds)
		return;
	list_for_each(name, &others)
		read_bond(load, name);
}
