/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#define RDMA_DIR "/sys/class/infiniband"
#define PORT_DIR RDMA_DIR "/%s/ports/%d"
/* It lies beside the "infiniband" folder of the device's parent. */
#define VERBS_DIR RDMA_DIR "/%s/../../infiniband_verbs"
#define MOST_PORTS 255

/* The file reads "4: ACTIVE", and so on. Only that and "5: ACTIVE_DEFER" carry traffic. */
static int parse_state(struct load *load, const char *state)
{
	if (!state)
		return UNKNOWN;
	if (state[0] >= '0' && state[0] <= '5' && state[1] == ':')
		return state[0] >= '4';
	return gputopo__reader_garbled(load->reader);
}

/* The file reads "400 Gb/sec (4X NDR)". Reading it fails on some ports, which is normal. */
static int64_t read_rate(struct load *load, const char *name, int port)
{
	const char *text = gputopo__read(load->reader, LENIENT, PORT_DIR "/rate", name, port);

	if (!text)
		return UNKNOWN;

	int64_t megabits = strstr(text, " Gb/sec") ? gputopo__parse_thousandths(text) : UNKNOWN;
	if (megabits < 0)
		gputopo__reader_garbled(load->reader);
	return megabits > 0 ? megabits * BYTES_PER_MEGABIT : UNKNOWN;
}

/* The class is no guide, since a card's ports can be switched to the other link layer. */
static enum gputopo_fabric read_link_layer(struct load *load, const char *name, int port)
{
	const char *layer =
		gputopo__read(load->reader, OPTIONAL, PORT_DIR "/link_layer", name, port);

	if (!layer || strcmp(layer, "Unknown") == 0)
		return GPUTOPO_FABRIC_UNKNOWN;
	if (strcmp(layer, "InfiniBand") == 0)
		return GPUTOPO_FABRIC_INFINIBAND;
	if (strcmp(layer, "Ethernet") == 0)
		return GPUTOPO_FABRIC_ROCE;
	gputopo__reader_garbled(load->reader);
	return GPUTOPO_FABRIC_UNKNOWN;
}

static enum gputopo_fabric read_fabric(struct load *load, const struct gputopo_nic *nic,
				       const char *name, int port)
{
	enum gputopo_fabric layer = read_link_layer(load, name, port);

	/* An EFA has no link layer to tell. These are its names from its driver and from udev. */
	bool may_be_efa = gputopo__after(name, "efa") || gputopo__after(name, "rdma");
	if (layer != GPUTOPO_FABRIC_UNKNOWN && !may_be_efa)
		return layer;
	gputopo__read_fabric_ids(load, nic->pci);
	if (gputopo__fabric_of_ids(nic->pci) != GPUTOPO_FABRIC_UNKNOWN)
		return gputopo__fabric_of_ids(nic->pci);

	const char *driver = gputopo__read_pci_link(load, nic->pci->text, "driver");
	return driver && strcmp(driver, "efa") == 0 ? GPUTOPO_FABRIC_EFA : layer;
}

/* The NIC's fabric is that of its first port that is up, or else that of its first port. */
static void add_port(struct load *load, struct gputopo_nic *nic, const char *name,
		     struct gputopo_port port)
{
	bool is_first = nic->ports.count == 0;
	bool is_up = port.up != 0;
	bool earlier_is_up = !is_first && gputopo__nic_usable(nic) != 0;

	if (is_up)
		port.rate = read_rate(load, name, port.number);

	const struct gputopo_port *added = gputopo__nic_add_port(load->topology, nic, port);
	if (!is_first && !is_up)
		return;

	enum gputopo_fabric fabric = read_fabric(load, nic, name, port.number);
	if (!earlier_is_up)
		nic->fabric = fabric;
	else if (fabric != nic->fabric)
		gputopo__list_add(load->arena, &nic->foreign_ports, added);
}

/* Ports are numbered from 1 without gaps. Trying the next is cheaper than listing them. */
static void read_ports(struct load *load, struct gputopo_nic *nic, const char *name)
{
	for (int number = 1; number <= MOST_PORTS; number++) {
		const char *state =
			gputopo__read(load->reader, OPTIONAL, PORT_DIR "/state", name, number);

		if (load->reader->status == -ENOENT) {
			if (number > 1 ||
			    !gputopo__can_access(load->reader, F_OK, PORT_DIR, name, number))
				return;
			WARN(load->topology, "bad-file", PORT_DIR "/state: the file is missing",
			     name, number);
		}

		struct gputopo_port port = { number, parse_state(load, state), UNKNOWN };
		add_port(load, nic, name, port);
	}
}

/* Linux's Documentation/ABI/stable/sysfs-class-infiniband. Each read asks the firmware. */
static void read_times_down(struct load *load, struct gputopo_nic *nic, const char *name)
{
	list_for_each(const struct gputopo_port *, port, &nic->ports) {
		int64_t count = gputopo__read_number(
			load->reader, QUIET, PORT_DIR "/counters/link_downed", name, port->number);

		if (count > nic->times_down)
			nic->times_down = count;
	}
}

static int read_can_open(struct load *load, const char *name, size_t index)
{
	/* The devices usually got their files in order, and a guess costs less than a listing. */
	const char *file = gputopo__format(load->arena, "uverbs%zu", index);

	if (!gputopo__can_access(load->reader, F_OK, VERBS_DIR "/%s", name, file)) {
		struct list files = gputopo__read_directory(load->reader, VERBS_DIR, name);

		file = gputopo__list_at(&files, 0);
	}
	if (!file)
		return UNKNOWN;

	/* access() honours the device cgroup, and does not make the driver set up a context. */
	if (gputopo__can_access(load->reader, R_OK | W_OK, "/dev/infiniband/%s", file))
		return 1;

	/* Somebody else's copy of sysfs may simply lack /dev. */
	if (load->is_complete || gputopo__can_access(load->reader, F_OK, "/dev"))
		return 0;
	return UNKNOWN;
}

static void read_device(struct load *load, const char *name, size_t index)
{
	struct gputopo_pci *pci = gputopo__add_function(load, RDMA_DIR, name);

	if (!pci)
		return;

	const char *printable = gputopo__printable(load->arena, name);
	struct gputopo_nic *nic = gputopo__nic_add(load->topology, pci, printable, true);
	if (!nic)
		return;
	nic->fabric = gputopo__fabric_of_ids(pci);
	read_ports(load, nic, name);
	if (nic->ports.count == 0 &&
	    !gputopo__can_access(load->reader, F_OK, RDMA_DIR "/%s/.", name))
		WARN(load->topology, "bad-file", RDMA_DIR "/%s: the link leads nowhere", printable);
	nic->can_open = read_can_open(load, name, index);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		read_times_down(load, nic, name);
}

void gputopo__read_rdma_devices(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, RDMA_DIR);

	for (size_t i = 0; i < names.count; i++)
		read_device(load, names.items[i], i);
}
