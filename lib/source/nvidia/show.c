/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <stdlib.h>

#define FIRST_DRIVER_WITH_SEVERAL_INSTANCES 570

/* The GPU's place on the bus, among those that this process can open. */
static int bus_index(const struct gputopo_gpu *gpu)
{
	const struct gputopo_gpu *other;
	int index = 0;

	for_each_gpu(other, gpu->topology) {
		if (other == gpu)
			break;
		if (other->state == GPUTOPO_GPU_OK || other->state == GPUTOPO_GPU_HIDDEN)
			index++;
	}
	return index;
}

/* A MIG instance has no index. */
static const char *name_of(struct arena *arena, const struct visible *device, bool by_index)
{
	if (!by_index)
		return device->mig_name ? device->mig_name : device->gpu->uuid;
	if (device->mig_name)
		return NULL;
	return gputopo__format(arena, "%d", bus_index(device->gpu));
}

bool gputopo__nvidia_show_devices(struct arena *arena, const struct list *devices, bool by_index,
				  struct list *variables)
{
	const struct visible *device;
	struct list names = { 0 };

	list_for_each(device, devices) {
		const char *name = name_of(arena, device, by_index);

		if (!name)
			return false;
		gputopo__list_add(arena, &names, name);
	}
	gputopo__add_variable(arena, variables, CUDA_VISIBLE_VARIABLE,
			      gputopo__join(arena, &names, ","));
	if (by_index)
		gputopo__add_variable(arena, variables, CUDA_ORDER_VARIABLE, CUDA_BUS_ORDER);
	return true;
}

bool gputopo__nvidia_shows_one_instance(const struct gputopo_topology *topology)
{
	if (!topology->driver_version)
		return false;
	return strtol(topology->driver_version, NULL, 10) < FIRST_DRIVER_WITH_SEVERAL_INSTANCES;
}
