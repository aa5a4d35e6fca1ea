/* SPDX-License-Identifier: Apache-2.0 */
#include "source/hwloc/hwloc.h"

#include <string.h>

/* osdev_type was an enumeration until version 2, and is a mask from version 3. */
enum {
	OSDEV_NETWORK = 2,
	OSDEV_OPENFABRICS = 3,
	OSDEV_MASK_NETWORK = 1 << 4,
	OSDEV_MASK_OPENFABRICS = 1 << 5,
};

enum role {
	ROLE_OTHER,
	ROLE_INTERFACE,
	ROLE_RDMA,
};

#define PORT_ACTIVE 4
#define MOST_PORTS 8
#define ETHERNET_ADDRESS_LENGTH (6 * 3 - 1)
#define INFINIBAND_ADDRESS_LENGTH (20 * 3 - 1)

static enum role role_of(const struct hwloc_file *file, const struct xml_element *osdev)
{
	if (!gputopo__hwloc_is(osdev, "OSDev"))
		return ROLE_OTHER;

	int type = gputopo__parse_int(gputopo__xml_get(osdev, "osdev_type"));
	if (type < 0)
		return ROLE_OTHER;

	bool is_mask = file->version >= 3;
	if (is_mask ? type & OSDEV_MASK_OPENFABRICS : type == OSDEV_OPENFABRICS)
		return ROLE_RDMA;
	if (is_mask ? type & OSDEV_MASK_NETWORK : type == OSDEV_NETWORK)
		return ROLE_INTERFACE;
	return ROLE_OTHER;
}

static const char *name_of(struct hwloc_file *file, const struct xml_element *osdev)
{
	return gputopo__printable(file->arena, gputopo__xml_get(osdev, "name"));
}

/* Newer versions of hwloc list Slingshot's "cxi0" beside the interface of the same NIC. */
static bool is_slingshot_twin(const struct gputopo_pci *pci, const struct xml_element *osdev)
{
	if (gputopo__fabric_of_ids(pci) != GPUTOPO_FABRIC_SLINGSHOT)
		return false;
	return gputopo__after(gputopo__xml_get(osdev, "name"), "cxi") != NULL;
}

static const struct xml_element *first_with_role(const struct hwloc_file *file,
						 const struct xml_element *object,
						 const struct gputopo_pci *pci, enum role role)
{
	xml_for_each_child(osdev, object)
		if (role_of(file, osdev) == role && !is_slingshot_twin(pci, osdev))
			return osdev;
	return NULL;
}

static void read_ports(struct hwloc_file *file, const struct xml_element *osdev,
		       struct gputopo_nic *nic)
{
	for (int number = 1; number <= MOST_PORTS; number++) {
		const char *key = gputopo__format(file->arena, "Port%dState", number);
		int state = gputopo__parse_int(gputopo__xml_info(osdev, key));
		struct gputopo_port port = { number, state >= PORT_ACTIVE, UNKNOWN };

		if (state >= 0)
			gputopo__nic_add_port(file->topology, nic, port);
	}
}

/* An interface's address tells the link layer, even where a port was switched to the other. */
static enum gputopo_fabric fabric_of_interface(const struct xml_element *interface)
{
	const char *address = gputopo__xml_info(interface, "Address");
	size_t length = address ? strlen(address) : 0;

	if (length == INFINIBAND_ADDRESS_LENGTH)
		return GPUTOPO_FABRIC_INFINIBAND;
	if (length == ETHERNET_ADDRESS_LENGTH)
		return GPUTOPO_FABRIC_ROCE;
	return GPUTOPO_FABRIC_UNKNOWN;
}

/* A card with a port of each kind counts as InfiniBand. */
static void read_rdma_interface(struct hwloc_file *file, const struct xml_element *object,
				const struct xml_element *first, struct gputopo_nic *nic)
{
	const struct xml_element *interface = first;

	xml_for_each_child(osdev, object) {
		if (role_of(file, osdev) != ROLE_INTERFACE)
			continue;
		if (fabric_of_interface(osdev) == GPUTOPO_FABRIC_INFINIBAND) {
			interface = osdev;
			break;
		}
	}

	enum gputopo_fabric fabric = fabric_of_interface(interface);
	if (fabric != GPUTOPO_FABRIC_UNKNOWN && nic->fabric != GPUTOPO_FABRIC_EFA)
		nic->fabric = fabric;
	nic->netdev = name_of(file, interface);
}

/* Our own exports carry what hwloc has no place for. */
static void read_own_infos(struct hwloc_file *file, const struct xml_element *osdev,
			   struct gputopo_nic *nic)
{
	const char *fabric = gputopo__xml_info(osdev, "Fabric");

	if (fabric)
		nic->fabric = gputopo__fabric_named(fabric);
	nic->bond = gputopo__printable(file->arena, gputopo__xml_info(osdev, "Bond"));
}

static void read_nics(struct hwloc_file *file, const struct xml_element *object,
		      struct gputopo_pci *pci)
{
	const struct xml_element *interface = first_with_role(file, object, pci, ROLE_INTERFACE);
	bool is_rdma = first_with_role(file, object, pci, ROLE_RDMA) != NULL;
	enum role wanted = is_rdma ? ROLE_RDMA : ROLE_INTERFACE;

	xml_for_each_child(osdev, object) {
		if (role_of(file, osdev) != wanted)
			continue;
		if (interface && is_slingshot_twin(pci, osdev))
			continue;

		struct gputopo_nic *nic =
			gputopo__nic_add(file->topology, pci, name_of(file, osdev), is_rdma);
		if (!nic)
			return;
		read_ports(file, osdev, nic);
		if (is_rdma && interface)
			read_rdma_interface(file, object, interface, nic);
		else if (interface)
			nic->netdev = nic->name;
		read_own_infos(file, osdev, nic);
	}
}

static void read_disk(struct hwloc_file *file, const struct xml_element *object,
		      struct gputopo_pci *pci)
{
	struct gputopo_disk *disk = gputopo__disk_add(file->topology, pci);

	if (!disk)
		return;
	xml_for_each_child(osdev, object)
		if (gputopo__hwloc_is(osdev, "OSDev"))
			gputopo__disk_learn_name(file->topology, disk,
						 gputopo__xml_get(osdev, "name"));
}

void gputopo__hwloc_read_devices(struct hwloc_file *file, const struct xml_element *object,
				 struct gputopo_pci *pci)
{
	if (gputopo__is_data_direct(pci->vendor, pci->device))
		file->topology->has_data_direct = true;
	if (pci->class >= 0 && pci->class >> 8 == NVME_CLASS)
		read_disk(file, object, pci);
	else
		read_nics(file, object, pci);
}
