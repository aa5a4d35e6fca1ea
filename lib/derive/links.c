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

int gputopo_pci_slot_link_speed(const struct gputopo_pci *pci)
{
	const struct gputopo_pci *slot = slot_of(pci);

	return slot ? slot->link.max_speed : UNKNOWN;
}

int gputopo_pci_slot_link_width(const struct gputopo_pci *pci)
{
	const struct gputopo_pci *slot = slot_of(pci);

	return slot ? slot->link.max_width : UNKNOWN;
}

static int limited_by_slot(int own, int slot)
{
	return slot > 0 && slot < own ? slot : own;
}

int gputopo_pci_usable_link_speed(const struct gputopo_pci *pci)
{
	return limited_by_slot(pci->link.max_speed, gputopo_pci_slot_link_speed(pci));
}

int gputopo_pci_usable_link_width(const struct gputopo_pci *pci)
{
	if (pci->link.width > 0)
		return pci->link.width;
	return limited_by_slot(pci->link.max_width, gputopo_pci_slot_link_width(pci));
}

int gputopo_gpu_nvlinks_to(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
			   const struct gputopo_gpu *peer)
{
	const struct gputopo_nvlink *links;

	list_for_each(links, &gpu->nvlinks)
		if (links->kind == kind && links->peer == peer)
			return links->count;
	return 0;
}

int64_t gputopo_gpu_nvlink_rate(const struct gputopo_gpu *gpu)
{
	if (gputopo_gpu_capability(gpu) < 0)
		return UNKNOWN;
	return gpu->topology->vendor->link_rate(gpu);
}
