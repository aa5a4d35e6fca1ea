/* SPDX-License-Identifier: Apache-2.0 */
/* The I/O side of hwloc XML: bridges, GPUs, NICs and drives. */
#include "source/hwloc/hwloc.h"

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

bool gputopo__hwloc_is(const struct xml_element *object, const char *type)
{
	const char *its_type = gputopo__xml_get(object, "type");

	return its_type && strcasecmp(its_type, type) == 0;
}

bool gputopo__hwloc_is_on_a_bus(const struct xml_element *object)
{
	return gputopo__hwloc_is(object, "Bridge") || gputopo__hwloc_is(object, "PCIDev");
}

bool gputopo__hwloc_has_a_bus(const struct xml_element *object)
{
	xml_for_each_child(child, object, "object")
		if (gputopo__hwloc_is_on_a_bus(child))
			return true;
	return false;
}

static enum role role_of(const struct hwloc_file *file, const struct xml_element *osdev)
{
	int type = gputopo__xml_int(osdev, "osdev_type");
	bool is_mask = file->version >= 3;

	if (type < 0 || !gputopo__hwloc_is(osdev, "OSDev"))
		return ROLE_OTHER;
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
	return gputopo__fabric_of_ids(pci) == GPUTOPO_FABRIC_SLINGSHOT &&
	       gputopo__after(gputopo__xml_get(osdev, "name"), "cxi");
}

static const struct xml_element *first_with_role(const struct hwloc_file *file,
						 const struct xml_element *object,
						 const struct gputopo_pci *pci, enum role role)
{
	xml_for_each_child(osdev, object, "object")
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
				const struct xml_element *interface, struct gputopo_nic *nic)
{
	xml_for_each_child(osdev, object, "object")
		if (role_of(file, osdev) == ROLE_INTERFACE &&
		    fabric_of_interface(osdev) == GPUTOPO_FABRIC_INFINIBAND &&
		    fabric_of_interface(interface) != GPUTOPO_FABRIC_INFINIBAND)
			interface = osdev;

	enum gputopo_fabric fabric = fabric_of_interface(interface);
	if (fabric != GPUTOPO_FABRIC_UNKNOWN && nic->fabric != GPUTOPO_FABRIC_EFA)
		nic->fabric = fabric;
	nic->netdev = name_of(file, interface);
}

static void read_nics(struct hwloc_file *file, const struct xml_element *object,
		      struct gputopo_pci *pci)
{
	const struct xml_element *interface = first_with_role(file, object, pci, ROLE_INTERFACE);
	bool is_rdma = first_with_role(file, object, pci, ROLE_RDMA) != NULL;
	enum role wanted = is_rdma ? ROLE_RDMA : ROLE_INTERFACE;

	xml_for_each_child(osdev, object, "object") {
		if (role_of(file, osdev) != wanted || (interface && is_slingshot_twin(pci, osdev)))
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

		/* Our own exports carry what hwloc has no place for. */
		if (gputopo__xml_info(osdev, "Fabric"))
			nic->fabric = gputopo__fabric_named(gputopo__xml_info(osdev, "Fabric"));
		nic->bond = gputopo__printable(file->arena, gputopo__xml_info(osdev, "Bond"));
	}
}

static void read_disk(struct hwloc_file *file, const struct xml_element *object,
		      struct gputopo_pci *pci)
{
	struct gputopo_disk *disk = gputopo__disk_add(file->topology, pci);

	if (!disk)
		return;
	xml_for_each_child(osdev, object, "object")
		if (gputopo__hwloc_is(osdev, "OSDev"))
			gputopo__disk_learn_name(file->topology, disk,
						 gputopo__xml_get(osdev, "name"));
}

/* pci_type reads "CLASS [VENDOR:DEVICE] ...". */
static void read_ids(struct hwloc_file *file, const struct xml_element *object,
		     struct gputopo_pci *pci)
{
	const char *text = gputopo__xml_get(object, "pci_type");
	struct list ids = gputopo__split(file->arena, text, " [:]");
	int class = (int)gputopo__parse_number(gputopo__list_at(&ids, 0), 16, 0xffff);

	pci->vendor = (int)gputopo__parse_number(gputopo__list_at(&ids, 1), 16, 0xffff);
	pci->device = (int)gputopo__parse_number(gputopo__list_at(&ids, 2), 16, 0xffff);
	if (class < 0 || pci->vendor < 0 || pci->device < 0)
		gputopo__refuse(file->load, object->line, -EINVAL,
				"pci_type=\"%.40s\" is not \"CLASS [VENDOR:DEVICE] ...\"",
				text ? text : "");
	else
		pci->class = class << 8;
	if (pci->device == 0)
		pci->device = UNKNOWN;
}

static void read_gpu(struct hwloc_file *file, const struct xml_element *object,
		     struct gputopo_pci *pci)
{
	struct gputopo_gpu *gpu =
		gputopo__xml_add_gpu(file->load, object, pci, GPUTOPO_SOURCE_HWLOC);

	if (!gpu)
		return;
	gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_GPU, gpu);
	xml_for_each_child(osdev, object, "object") {
		if (!gputopo__hwloc_is(osdev, "OSDev"))
			continue;
		gputopo__hwloc_add_link_end(file, osdev, GPUTOPO_NVLINK_TO_GPU, gpu);
		file->topology->vendor->read_hwloc_device(gpu, osdev);
	}
}

static void read_endpoint(struct hwloc_file *file, const struct xml_element *object,
			  struct gputopo_pci *pci)
{
	read_ids(file, object, pci);
	if (gputopo__is_gpu_of(file->topology->vendor, pci)) {
		read_gpu(file, object, pci);
		return;
	}

	/* Any other device that an NVLink matrix names is a switch, even with blank ids. */
	gputopo__hwloc_add_link_end(file, object, GPUTOPO_NVLINK_TO_SWITCH, NULL);
	if (gputopo__is_data_direct(pci->vendor, pci->device))
		file->topology->has_data_direct = true;
	if (has_class(pci->class, NVME_CLASS))
		read_disk(file, object, pci);
	else
		read_nics(file, object, pci);
}

/* bridge_pci reads "DOMAIN:[FIRST-LAST]". */
static struct gputopo_pci *add_host_bridge(struct hwloc_file *file,
					   const struct xml_element *object)
{
	struct list parts =
		gputopo__split(file->arena, gputopo__xml_get(object, "bridge_pci"), ":[-]");
	int64_t domain = gputopo__parse_number(gputopo__list_at(&parts, 0), 16, UINT32_MAX);
	int64_t bus = gputopo__parse_number(gputopo__list_at(&parts, 1), 16, 0xff);

	if (domain < 0 || bus < 0)
		gputopo__refuse(file->load, object->line, -EINVAL,
				"a host bridge needs bridge_pci=\"DOMAIN:[BUS-BUS]\"");
	else
		return gputopo__host_bridge_add(file->topology,
						(pci_address)(domain << 16 | bus << 8));
	return NULL;
}

static struct gputopo_pci *add_function(struct hwloc_file *file, const struct xml_element *object,
					const struct gputopo_pci *parent)
{
	int64_t megabytes = gputopo__parse_thousandths(gputopo__xml_get(object, "pci_link_speed"));
	pci_address address;

	if (!gputopo__xml_address(file->load, object, "pci_busid", &address))
		return NULL;

	/* Our exports repeat a bridge below each node that has a device behind it. */
	struct gputopo_pci *twin = gputopo__pci_find(file->topology, address);
	bool is_bridge = gputopo__hwloc_is(object, "Bridge");
	if (twin && is_bridge && twin->kind != GPUTOPO_PCI_ENDPOINT && twin->parent == parent)
		return twin;

	/* Old versions of hwloc cut 32-bit domains short, so a function may seem to be repeated. */
	if (twin) {
		WARN(file->topology, "topology-inconsistent", "%s:%lu: %s is listed twice",
		     file->load->name, object->line, gputopo__xml_get(object, "pci_busid"));
		return NULL;
	}

	struct gputopo_pci *pci = gputopo__pci_add(file->topology, address);
	if (pci && megabytes > 0)
		pci->link.bandwidth = megabytes * 1000000;
	return pci;
}

void gputopo__hwloc_read_io(struct hwloc_file *file, const struct xml_element *object,
			    struct gputopo_pci *parent, struct neighbourhood near)
{
	bool is_bridge = gputopo__hwloc_is(object, "Bridge");
	bool is_host_bridge = is_bridge && !gputopo__xml_get(object, "pci_busid");
	struct gputopo_pci *pci =
		is_host_bridge ? add_host_bridge(file, object) : add_function(file, object, parent);

	if (!pci || !gputopo__xml_pci_fits(file->load, object))
		return;
	pci->local_cpus = near.cpus;
	if (!is_bridge) {
		struct hwloc_device device = { pci, near.nodes };

		gputopo__list_copy(file->arena, &file->devices, &device, sizeof(device));
		gputopo__pci_attach(pci, parent);
		read_endpoint(file, object, pci);
		return;
	}
	if (!is_host_bridge)
		gputopo__pci_attach_bridge(pci, parent);

	/* Our exports say so, since NCCL XML gives switches without the ports that would tell. */
	if (!is_host_bridge && gputopo__xml_has(object, "subtype", "Switch"))
		pci->kind = GPUTOPO_PCI_SWITCH;
	xml_for_each_child(child, object, "object")
		if (gputopo__hwloc_is_on_a_bus(child) && file->load->status == 0)
			gputopo__hwloc_read_io(file, child, pci, near);
}
