/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

struct vector pci_children(const struct gputopo_topology *topology,
			   const struct gputopo_pci *parent)
{
	struct vector children = { 0 };

	for (size_t i = 0; i < gputopo_pci_count(topology); i++) {
		const struct gputopo_pci *pci = gputopo_pci_at(topology, i),
					 *above = gputopo_pci_parent(pci);

		if (above && gputopo_pci_get_kind(above) == GPUTOPO_PCI_HOST_BRIDGE)
			above = NULL;
		if (above == parent && gputopo_pci_get_kind(pci) != GPUTOPO_PCI_HOST_BRIDGE)
			push(&children, pci);
	}
	return children;
}

const struct gputopo_gpu *gpu_at_pci(const struct gputopo_topology *topology,
				     const struct gputopo_pci *pci, size_t *index)
{
	for (*index = 0; *index < gputopo_gpu_count(topology); ++*index)
		if (gputopo_gpu_pci(gputopo_gpu_at(topology, *index)) == pci)
			return gputopo_gpu_at(topology, *index);
	return NULL;
}

struct vector nics_at_pci(const struct gputopo_topology *topology, const struct gputopo_pci *pci)
{
	struct vector nics = { 0 };

	for (size_t i = 0; i < gputopo_nic_count(topology); i++)
		if (gputopo_nic_pci(gputopo_nic_at(topology, i)) == pci)
			push(&nics, gputopo_nic_at(topology, i));
	return nics;
}

int pci_class(const struct gputopo_topology *topology, const struct gputopo_pci *pci)
{
	struct vector nics = nics_at_pci(topology, pci);
	size_t index;

	if (gputopo_pci_get_kind(pci) != GPUTOPO_PCI_ENDPOINT)
		return 0x060400;
	if (gputopo_pci_class(pci) >= 0)
		return gputopo_pci_class(pci);
	if (gpu_at_pci(topology, pci, &index))
		return 0x030200;
	return nics.count == 0			    ? -ENODATA
	       : gputopo_nic_is_rdma(nics.items[0]) ? 0x020700
						    : 0x020000;
}
