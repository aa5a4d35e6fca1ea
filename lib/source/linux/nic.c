/* SPDX-License-Identifier: Apache-2.0 */
/* NICs: the RDMA devices get their interfaces, and the other interfaces and bonds stand alone. */
#include "source/linux/linux.h"

#include "derive/derive.h"

#define NET_DIR "/sys/class/net"

/* A GPU's own PCI domain holds a handful of functions. A larger one is not of that kind. */
#define MOST_FUNCTIONS_TO_PROBE 16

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

/* It takes the network stack's big lock, so use it sparingly. */
static void read_interface_rate(struct load *load, struct gputopo_nic *nic)
{
	struct gputopo_port *port = gputopo__list_at(&nic->ports, 0);

	if (nic->is_rdma || !nic->name || !port || port->up == 0)
		return;

	int64_t megabits =
		gputopo__read_number(load->reader, QUIET, NET_DIR "/%s/speed", nic->name);
	if (megabits > 0 && megabits < INT_MAX)
		port->rate = megabits * BYTES_PER_MEGABIT;
}

static void add_interface(struct load *load, struct gputopo_pci *pci, const char *name)
{
	const char *printable = gputopo__printable(load->arena, name);
	struct gputopo_nic *nic = gputopo__nic_add(load->topology, pci, printable, false);
	struct gputopo_port port = { 1, read_state(load, name), UNKNOWN };

	if (!nic)
		return;
	nic->netdev = printable;
	gputopo__nic_add_port(load->topology, nic, port);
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

/* Gives false if the interface has no PCI function. */
static bool read_pci_interface(struct load *load, const struct list *rdma_devices, const char *name)
{
	struct gputopo_pci *pci = gputopo__add_function(load, NET_DIR, name);

	if (!pci)
		return false;

	struct gputopo_nic *rdma = gputopo__sorted_find(rdma_devices, nic_key, pci->address);
	if (!rdma) {
		gputopo__read_fabric_ids(load, pci);
		add_interface(load, pci, name);
	} else if (is_better_netdev(rdma, name)) {
		rdma->netdev = gputopo__printable(load->arena, name);
	}
	return true;
}

static struct gputopo_nic *nic_of_interface(const struct load *load, const char *name)
{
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

	list_for_each(const char *, member, &members) {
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

static void read_interfaces(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, NET_DIR);
	struct list rdma_devices = { 0 };
	struct list others = { 0 };

	/* A copy of sysfs may lack the file that the bonding module adds. */
	bool may_have_bonds = !load->is_live;

	gputopo__nics_sort(load->topology);
	for_each_nic(nic, load->topology)
		gputopo__list_add(load->arena, &rdma_devices, nic);
	list_for_each(const char *, name, &names) {
		if (strcmp(name, "bonding_masters") == 0)
			may_have_bonds = true;
		else if (strcmp(name, "lo") != 0 && !read_pci_interface(load, &rdma_devices, name))
			gputopo__list_add(load->arena, &others, name);
	}
	if (load->topology->nics.count == 0 || !may_have_bonds)
		return;
	list_for_each(const char *, name, &others)
		read_bond(load, name);
}

/* Virtual functions matter only beside their card or each other, which is below the same bridge. */
static void find_virtual_functions(struct load *load)
{
	const struct list *nics = &load->topology->nics;

	gputopo__nics_sort(load->topology);
	for (size_t i = 0; i < nics->count; i++) {
		struct gputopo_nic *nic = nics->items[i];
		const struct gputopo_nic *before = i ? nics->items[i - 1] : NULL;
		const struct gputopo_nic *after = gputopo__list_at(nics, i + 1);

		if ((before && before->pci->parent == nic->pci->parent) ||
		    (after && after->pci->parent == nic->pci->parent))
			gputopo__read_physical_function(load, nic->pci);
	}
}

/* Where data-direct functions hide the pairing, each GPU is in a PCI domain without a NIC. */
static bool may_have_data_direct(const struct gputopo_topology *topology, uint32_t domain)
{
	size_t rdma_count = 0;

	for_each_nic(nic, topology) {
		if (!nic->is_rdma)
			continue;
		if (ADDRESS_DOMAIN(nic->pci->address) == domain)
			return false;
		rdma_count++;
	}
	return rdma_count > 1;
}

static bool has_data_direct(struct load *load)
{
	const struct gputopo_gpu *gpu = gputopo_gpu_at(load->topology, 0);
	size_t probes = 0;
	pci_address address;

	if (!gpu || !may_have_data_direct(load->topology, ADDRESS_DOMAIN(gpu->pci->address)))
		return false;

	uint32_t domain = ADDRESS_DOMAIN(gpu->pci->address);
	struct list names = gputopo__read_directory(load->reader, PCI_DIR);
	list_for_each(const char *, name, &names) {
		if (!gputopo__address_parse(name, &address) || ADDRESS_DOMAIN(address) != domain)
			continue;
		if (gputopo__pci_find(load->topology, address))
			continue;
		if (gputopo__is_data_direct(gputopo__read_id(load, QUIET, name, "vendor"),
					    gputopo__read_id(load, QUIET, name, "device")))
			return true;
		if (++probes == MOST_FUNCTIONS_TO_PROBE)
			break;
	}
	return false;
}

void gputopo__read_nics(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	size_t earlier_gaps = load->reader->gaps;

	gputopo__read_rdma_devices(load);
	read_interfaces(load);
	find_virtual_functions(load);
	topology->has_data_direct = has_data_direct(load);

	/* The nearest of some NICs need not be the nearest of all. */
	if (load->reader->gaps > earlier_gaps) {
		topology->nics.count = 0;
		return;
	}
	topology->sources[GPUTOPO_HOST_NICS] = GPUTOPO_SOURCE_SYSFS;
	for_each_gpu(gpu, topology)
		gpu->facts[GPUTOPO_FACT_NICS].source = GPUTOPO_SOURCE_SYSFS;
}

static struct list nics_to_rate(struct load *load)
{
	if (WANTS(load, GPUTOPO_LOAD_NIC_DETAILS | GPUTOPO_LOAD_LINKS))
		return load->topology->nics;

	struct list candidates = gputopo__list_possible_nics(load->topology);
	if (candidates.count < 2)
		candidates.count = 0;
	return candidates;
}

void gputopo__read_nic_speeds(struct load *load)
{
	struct list to_rate = nics_to_rate(load);

	list_for_each(struct gputopo_nic *, nic, &to_rate)
		read_interface_rate(load, nic);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		return;

	struct list to_weigh = gputopo__nics_to_weigh(load->topology);
	list_for_each(struct gputopo_nic *, nic, &to_weigh)
		gputopo__read_bandwidth(load, nic->pci);
}
