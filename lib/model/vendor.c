/* SPDX-License-Identifier: Apache-2.0 */
/* What a caller may know of a topology's vendor. */
#include "model/model.h"

bool gputopo__is_gpu_of(const struct vendor *vendor, const struct gputopo_pci *pci)
{
	if (pci->vendor >= 0 && pci->vendor != vendor->pci_id)
		return false;
	return vendor->is_gpu(pci->class, pci->device);
}

enum gputopo_vendor gputopo_get_vendor(const struct gputopo_topology *topology)
{
	return topology->vendor->id;
}

enum gputopo_vendor gputopo_gpu_get_vendor(const struct gputopo_gpu *gpu)
{
	return gputopo_get_vendor(gpu->topology);
}

bool gputopo_gpu_is_display_only(const struct gputopo_gpu *gpu)
{
	return gpu->is_display_only;
}

const char *gputopo_vendor_term(const struct gputopo_topology *topology, enum gputopo_term term)
{
	const struct vendor *vendor = topology->vendor;
	const char *const words[] = {
		[GPUTOPO_TERM_MAKER] = vendor->name,
		[GPUTOPO_TERM_RUNTIME] = vendor->runtime,
		[GPUTOPO_TERM_LINK] = vendor->link,
		[GPUTOPO_TERM_MODULE] = vendor->module,
		[GPUTOPO_TERM_DEVICE_FILE] = vendor->device_prefix,
	};

	return (size_t)term < ARRAY_SIZE(words) ? words[term] : NULL;
}
