/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

static const struct pci_link unknown_link = { UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };

/* A host bridge sorts just before the first function of its bus. */
static uint64_t key_of(pci_address address, bool is_host_bridge)
{
	return address << 1 | !is_host_bridge;
}

static uint64_t pci_key(const void *item)
{
	const struct gputopo_pci *pci = item;

	return key_of(pci->address, pci->kind == GPUTOPO_PCI_HOST_BRIDGE);
}

struct gputopo_pci *gputopo__pci_find(const struct gputopo_topology *topology, pci_address address)
{
	return gputopo__sorted_find(&topology->pci, pci_key, key_of(address, false));
}

static struct gputopo_pci *find_or_add(struct gputopo_topology *topology, pci_address address,
				       bool is_host_bridge)
{
	struct gputopo_pci *pci =
		gputopo__sorted_find(&topology->pci, pci_key, key_of(address, is_host_bridge));

	if (pci)
		return pci;

	struct gputopo_pci added = {
		.address = address,
		.kind = is_host_bridge ? GPUTOPO_PCI_HOST_BRIDGE : GPUTOPO_PCI_ENDPOINT,
		.vendor = UNKNOWN,
		.device = UNKNOWN,
		.class = UNKNOWN,
		.node = UNKNOWN,
		.link = unknown_link,
		.acs_redirects = UNKNOWN,
		.iommu_translates = UNKNOWN,
	};
	gputopo__address_format(address, added.text);
	if (is_host_bridge)
		*strrchr(added.text, ':') = '\0';
	return gputopo__sorted_copy(&topology->arena, &topology->pci, pci_key, &added,
				    sizeof(added));
}

struct gputopo_pci *gputopo__pci_add(struct gputopo_topology *topology, pci_address address)
{
	return find_or_add(topology, address, false);
}

struct gputopo_pci *gputopo__host_bridge_add(struct gputopo_topology *topology, pci_address bus)
{
	return find_or_add(topology, ADDRESS_BUS(bus), true);
}

void gputopo__pci_attach(struct gputopo_pci *pci, struct gputopo_pci *parent)
{
	for (const struct gputopo_pci *above = parent; above; above = above->parent)
		if (above == pci)
			return;
	if (!pci->parent)
		pci->parent = parent;
}

void gputopo__pci_attach_bridge(struct gputopo_pci *bridge, struct gputopo_pci *parent)
{
	if (bridge->parent)
		return;
	gputopo__pci_attach(bridge, parent);
	if (!parent || parent->kind == GPUTOPO_PCI_HOST_BRIDGE)
		bridge->kind = GPUTOPO_PCI_ROOT_PORT;
	else if (parent->kind == GPUTOPO_PCI_SWITCH)
		bridge->kind = GPUTOPO_PCI_DOWNSTREAM_PORT;
	else
		bridge->kind = GPUTOPO_PCI_SWITCH;
}

void gputopo__pci_set_node(struct gputopo_pci *pci, int node, enum gputopo_source source)
{
	if (node < 0 || !gputopo__outranks(TOPIC_NODE, source, pci->node_source))
		return;
	pci->node = node;
	pci->node_source = source;
	pci->node_is_doubtful = false;
}

void gputopo__pci_forget_node(struct gputopo_pci *pci)
{
	pci->node = UNKNOWN;
	pci->node_source = GPUTOPO_SOURCE_NONE;
}

/* The link of the port above. A switch's own figures are those of the link above the switch. */
static struct pci_link slot_of(const struct gputopo_pci *pci)
{
	const struct gputopo_pci *port = pci->parent;

	if (!port ||
	    (port->kind != GPUTOPO_PCI_ROOT_PORT && port->kind != GPUTOPO_PCI_DOWNSTREAM_PORT))
		return unknown_link;
	return port->link;
}

static int at_most(int own, int limit)
{
	return limit > 0 && limit < own ? limit : own;
}

static int64_t bandwidth_over(const struct gputopo_pci *pci, int lanes)
{
	int speed = at_most(pci->link.max_speed, slot_of(pci).max_speed);
	int width = at_most(lanes, slot_of(pci).max_width);

	if (speed < 0 || width < 0)
		return UNKNOWN;

	/* Line codes: 8b/10b up to PCIe 2, 128b/130b up to 5, then 242 useful bytes in 256. */
	int64_t raw = (int64_t)speed * width * (1000000 / 8);
	if (speed < 8000)
		return raw / 10 * 8;
	if (speed < 64000)
		return raw / 130 * 128;
	return raw / 256 * 242;
}

int64_t gputopo__pci_bandwidth(const struct gputopo_pci *pci)
{
	int width = pci->link.width < 0 ? pci->link.max_width : pci->link.width;
	int64_t bandwidth = bandwidth_over(pci, at_most(width, pci->link.max_width));

	return bandwidth < 0 ? pci->link.bandwidth : bandwidth;
}

int64_t gputopo__pci_top_bandwidth(const struct gputopo_pci *pci)
{
	return bandwidth_over(pci, pci->link.max_width);
}

struct gputopo_pci_link gputopo_pci_get_link(const struct gputopo_pci *pci)
{
	struct pci_link own = pci->link;
	struct pci_link slot = slot_of(pci);

	return (struct gputopo_pci_link){
		.speed = own.speed,
		.width = own.width,
		.max_speed = own.max_speed,
		.max_width = own.max_width,
		.slot_speed = slot.max_speed,
		.slot_width = slot.max_width,
		.usable_speed = at_most(own.max_speed, slot.max_speed),
		.usable_width = own.width > 0 ? own.width : at_most(own.max_width, slot.max_width),
		.bandwidth = gputopo__pci_bandwidth(pci),
	};
}

size_t gputopo_pci_count(const struct gputopo_topology *topology)
{
	return topology->pci.count;
}

const struct gputopo_pci *gputopo_pci_at(const struct gputopo_topology *topology, size_t index)
{
	return gputopo__list_at(&topology->pci, index);
}

enum gputopo_pci_kind gputopo_pci_get_kind(const struct gputopo_pci *pci)
{
	return pci->kind;
}

const char *gputopo_pci_address(const struct gputopo_pci *pci)
{
	return pci->text;
}

const struct gputopo_pci *gputopo_pci_parent(const struct gputopo_pci *pci)
{
	return pci->parent;
}

struct gputopo_pci_identity gputopo_pci_get_identity(const struct gputopo_pci *pci)
{
	return (struct gputopo_pci_identity){
		.vendor = pci->vendor,
		.device = pci->device,
		.class_code = pci->class,
		.physical_function = pci->physical_function,
	};
}

int gputopo_pci_numa_node(const struct gputopo_pci *pci)
{
	return pci->node;
}

struct gputopo_pci_health gputopo_pci_get_health(const struct gputopo_pci *pci)
{
	struct gputopo_pci_health health = {
		.acs_redirects = pci->acs_redirects,
		.iommu_translates = pci->iommu_translates,
		.other_driver = pci->other_driver,
	};

	for (size_t i = 0; i < ARRAY_SIZE(health.errors); i++)
		health.errors[i] = pci->errors[i].source ? pci->errors[i].value : UNKNOWN;
	return health;
}
