/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

static bool has_live_twin(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu)
{
	for_each_gpu(twin, topology)
		if (twin->pci->device == gpu->pci->device && twin->pci->link.width > 0)
			return true;
	return false;
}

static bool is_behind_real_switch(const struct gputopo_gpu *gpu)
{
	const struct gputopo_pci *port = gpu->pci->parent;

	return port && port->kind == GPUTOPO_PCI_DOWNSTREAM_PORT && port->link.max_width > 0;
}

/* Some hypervisors make a healthy GPU's link silent too, so that alone proves nothing. */
static bool is_lost(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu)
{
	if (!gpu->pci->link_is_silent || gpu->contact == CONTACT_MADE)
		return false;
	if (gpu->contact == CONTACT_FAILED)
		return true;
	return has_live_twin(topology, gpu) || is_behind_real_switch(gpu);
}

void gputopo__find_lost_gpus(struct gputopo_topology *topology)
{
	for_each_gpu(gpu, topology) {
		if (is_lost(topology, gpu))
			gputopo__gpu_set_state(gpu, GPUTOPO_GPU_LOST, GPUTOPO_SOURCE_SYSFS);
		else if (gpu->driver_error || gpu->contact == CONTACT_FAILED)
			WARN(topology, "gpu-unreachable",
			     "the driver fails when it is asked about GPU %s: %s", gpu->pci->text,
			     gpu->driver_error ? gpu->driver_error : "it gives no cause");
	}
}
