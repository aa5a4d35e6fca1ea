/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#include <string.h>

bool gputopo__find_function(struct load *load, const char *class_folder, const char *name,
			    pci_address *address)
{
	const char *link = gputopo__read_link(load->reader, "%s/%s", class_folder, name);

	/* Copies of sysfs may have a folder in place of the link. */
	if (load->reader->status == -EINVAL)
		link = gputopo__read_link(load->reader, "%s/%s/device", class_folder, name);
	if (!link)
		return false;
	if (strstr(link, "/usb") || strstr(link, "/virtual/"))
		return false;

	struct list parts = gputopo__split(load->arena, link, "/");
	for (size_t i = parts.count; i--;)
		if (gputopo__address_parse(parts.items[i], address))
			return true;
	return false;
}

static int read_id(struct load *load, const struct gputopo_pci *pci, const char *file)
{
	return gputopo__read_hex(load->reader, OPTIONAL, 4, PCI_DIR "/%s/%s", pci->text, file);
}

void gputopo__read_ids(struct load *load, struct gputopo_pci *pci)
{
	if (pci->vendor >= 0)
		return;
	pci->vendor = read_id(load, pci, "vendor");
	pci->device = read_id(load, pci, "device");
	pci->class = gputopo__read_hex(load->reader, OPTIONAL, 6, PCI_DIR "/%s/class", pci->text);
}

void gputopo__read_fabric_ids(struct load *load, struct gputopo_pci *pci)
{
	if (pci->vendor >= 0)
		return;
	pci->vendor = read_id(load, pci, "vendor");
	if (gputopo__vendor_has_fabric(pci->vendor))
		pci->device = read_id(load, pci, "device");
}

struct gputopo_pci *gputopo__add_function(struct load *load, pci_address address)
{
	struct gputopo_pci *pci = gputopo__pci_find(load->topology, address);

	if (pci)
		return pci->kind == GPUTOPO_PCI_ENDPOINT ? pci : NULL;
	pci = gputopo__pci_add(load->topology, address);
	if (!pci)
		return NULL;
	gputopo__read_pci_place(load, pci);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		gputopo__read_ids(load, pci);
	return pci;
}
