/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#include <string.h>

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
	pci = gputopo__alloc(&topology->arena, 1, sizeof(*pci));
	if (!pci)
		return NULL;
	pci->address = address;
	pci->kind = is_host_bridge ? GPUTOPO_PCI_HOST_BRIDGE : GPUTOPO_PCI_ENDPOINT;
	pci->vendor = UNKNOWN;
	pci->device = UNKNOWN;
	pci->class = UNKNOWN;
	pci->node = UNKNOWN;
	pci->acs_redirects = UNKNOWN;
	pci->iommu_translates = UNKNOWN;
	pci->link = (struct pci_link){ UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN, UNKNOWN };
	gputopo__address_format(address, pci->text);
	if (is_host_bridge)
		pci->text[strlen(pci->text) - strlen(":00.0")] = '\0';
	return gputopo__sorted_add(&topology->arena, &topology->pci, pci_key, pci) ? pci : NULL;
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

static int lesser_known(int a, int b)
{
	if (a < 0)
		return b;
	return b > 0 && b < a ? b : a;
}

static int64_t bandwidth_over(const struct gputopo_pci *pci, int width)
{
	const struct gputopo_pci *port = pci->parent;
	int speed = pci->link.max_speed;

	if (speed < 0 || width < 0)
		return UNKNOWN;
	if (port &&
	    (port->kind == GPUTOPO_PCI_ROOT_PORT || port->kind == GPUTOPO_PCI_DOWNSTREAM_PORT)) {
		speed = lesser_known(speed, port->link.max_speed);
		width = lesser_known(width, port->link.max_width);
	}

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
	int64_t bandwidth = bandwidth_over(pci, lesser_known(pci->link.width, pci->link.max_width));

	return bandwidth < 0 ? pci->link.bandwidth : bandwidth;
}

int64_t gputopo__pci_top_bandwidth(const struct gputopo_pci *pci)
{
	return bandwidth_over(pci, pci->link.max_width);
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
