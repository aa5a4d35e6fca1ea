/* SPDX-License-Identifier: Apache-2.0 */
/* What follows from the facts of PCIe links and NVLinks. */
#include "model/model.h"

/* The port above a function. A switch's own figures are those of the link above the switch. */
static const struct gputopo_pci *slot_of(const struct gputopo_pci *pci)
{
	if (!pci->parent || pci->parent->kind == GPUTOPO_PCI_SWITCH)
		return NULL;
	return pci->parent;
}

static int limited_by_slot(int own, int slot)
{
	return slot > 0 && slot < own ? slot : own;
}

struct gputopo_pci_link gputopo_pci_get_link(const struct gputopo_pci *pci)
{
	const struct gputopo_pci *slot = slot_of(pci);
	struct gputopo_pci_link link = {
		.speed = pci->link.speed,
		.width = pci->link.width,
		.max_speed = pci->link.max_speed,
		.max_width = pci->link.max_width,
		.slot_speed = slot ? slot->link.max_speed : UNKNOWN,
		.slot_width = slot ? slot->link.max_width : UNKNOWN,
		.usable_width = pci->link.width,
		.bandwidth = gputopo__pci_bandwidth(pci),
	};

	link.usable_speed = limited_by_slot(link.max_speed, link.slot_speed);
	if (link.width <= 0)
		link.usable_width = limited_by_slot(link.max_width, link.slot_width);
	return link;
}

int64_t gputopo_gpu_nvlink_rate(const struct gputopo_gpu *gpu)
{
	if (gputopo_gpu_capability(gpu) < 0)
		return UNKNOWN;
	return gpu->topology->vendor->link_rate(gpu);
}
