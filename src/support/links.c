/* SPDX-License-Identifier: Apache-2.0 */
#include "support/links.h"

int slot_limit(const struct gputopo_pci *pci, int (*limit_of)(const struct gputopo_pci *))
{
	const struct gputopo_pci *port = gputopo_pci_parent(pci);

	return port && gputopo_pci_get_kind(port) != GPUTOPO_PCI_SWITCH ? limit_of(port) : -ENODATA;
}

/* The lesser of what a device and the port above it can do. */
static int between_ends(const struct gputopo_pci *pci, int (*limit_of)(const struct gputopo_pci *))
{
	int above = slot_limit(pci, limit_of);

	return above > 0 && above < limit_of(pci) ? above : limit_of(pci);
}

int usable_link_speed(const struct gputopo_pci *pci)
{
	return between_ends(pci, gputopo_pci_max_link_speed);
}

int usable_link_width(const struct gputopo_pci *pci)
{
	return gputopo_pci_link_width(pci) > 0 ? gputopo_pci_link_width(pci)
					       : between_ends(pci, gputopo_pci_max_link_width);
}

int count_nvlinks(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
		  const struct gputopo_gpu *peer)
{
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++)
		if (gputopo_gpu_nvlink_at(gpu, i)->kind == kind &&
		    gputopo_gpu_nvlink_at(gpu, i)->peer == peer)
			return gputopo_gpu_nvlink_at(gpu, i)->count;
	return 0;
}
