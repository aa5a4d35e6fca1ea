/* SPDX-License-Identifier: Apache-2.0 */
#include "job/devices.h"

#include "base/join.h"
#include "base/text.h"

#include <gputopo/place.h>
#include <string.h>
#include <strings.h>

bool gputopo__is_driven(const struct gputopo_gpu *gpu)
{
	return gpu->state == GPUTOPO_GPU_OK || gpu->state == GPUTOPO_GPU_HIDDEN ||
	       gpu->state == GPUTOPO_GPU_INACCESSIBLE;
}

static size_t devices_of(const struct gputopo_gpu *gpu)
{
	size_t parts = gpu->migs.count + gpu->partitions.count;

	return parts ? parts : 1;
}

size_t gputopo__count_devices(const struct gputopo_topology *topology)
{
	const struct gputopo_gpu *gpu;
	size_t count = 0;

	for_each_gpu(gpu, topology)
		if (gputopo__is_driven(gpu))
			count += devices_of(gpu);
	return count;
}

struct slice gputopo__part_of_gpu(const struct visible *device)
{
	const struct list *migs = &device->gpu->migs;
	const char *name = device->mig_name;
	int count = (int)devices_of(device->gpu);

	if (device->partition)
		return (struct slice){ .index = device->partition->index, .count = count };
	if (!name)
		return (struct slice){ .index = 0, .count = 1 };
	for (size_t i = 0; i < migs->count; i++) {
		const struct gputopo_mig *mig = migs->items[i];

		if (mig->uuid && strncasecmp(mig->uuid, name, strlen(name)) == 0)
			return (struct slice){ .index = (int)i, .count = count };
	}
	return (struct slice){ .index = UNKNOWN, .count = count };
}

static bool are_same(const struct visible *a, const struct visible *b)
{
	if (a->gpu != b->gpu || a->partition != b->partition)
		return false;
	if (!a->mig_name || !b->mig_name)
		return a->mig_name == b->mig_name;
	return strcmp(a->mig_name, b->mig_name) == 0;
}

int gputopo__ordinal_in(const struct list *devices, const struct visible *device)
{
	for (size_t i = 0; i < devices->count; i++)
		if (are_same(devices->items[i], device))
			return (int)i;
	return UNKNOWN;
}

/* A device is its GPU's address, and for a part of the GPU "@" and the part's name or index. */
const char *gputopo__devices_text(struct arena *arena, const struct list *devices)
{
	const struct visible *device;
	struct list names = { 0 };

	list_for_each(device, devices) {
		const char *name = device->gpu->pci->text;

		if (device->mig_name)
			name = gputopo__format(arena, "%s@%s", name, device->mig_name);
		if (device->partition)
			name = gputopo__format(arena, "%s@%d", name, device->partition->index);
		gputopo__list_add(arena, &names, name);
	}
	return gputopo__join(arena, &names, ",");
}

/* False unless it is a device that this process could show to a command. */
static bool read_device(struct arena *arena, const struct gputopo_topology *topology, char *text,
			struct visible *device)
{
	char *part = text;
	struct gputopo_gpu *gpu = gputopo__gpu_by_address(topology, strsep(&part, "@"));

	if (!gpu || (gpu->state != GPUTOPO_GPU_OK && gpu->state != GPUTOPO_GPU_HIDDEN))
		return false;
	device->gpu = gpu;
	if (gpu->partitions.count == 0) {
		device->mig_name = gputopo__printable(arena, part);
		return true;
	}

	int index = gputopo__parse_int(part);
	if (index >= 0)
		device->partition = gputopo_gpu_partition_at(gpu, (size_t)index);
	return device->partition && device->partition->selector;
}

struct list gputopo__read_devices(struct arena *arena, const struct gputopo_topology *topology,
				  const char *text)
{
	struct list names = gputopo__split(arena, text, ",");
	struct list devices = { 0 };
	char *name;

	if (names.count > GPUTOPO_MAX_GPUS)
		return devices;
	list_for_each(name, &names) {
		struct visible *device = gputopo__list_new(arena, &devices, sizeof(*device));

		if (!device || !read_device(arena, topology, name, device))
			return (struct list){ 0 };
	}
	return devices;
}

bool gputopo__chooses_devices(const struct gputopo_topology *topology, const char *name)
{
	const struct vendor *vendor = topology->vendor;

	for (const char *const *variable = vendor->variables; *variable; variable++)
		if (strcmp(name, *variable) == 0)
			return true;
	return vendor->order_variable && strcmp(name, vendor->order_variable) == 0;
}

static const char *value_after(const struct environment *environment, const struct list *variables,
			       const char *name)
{
	const struct gputopo_variable *variable;

	list_for_each(variable, variables)
		if (strcmp(variable->name, name) == 0)
			return variable->value;
	return gputopo__variable(environment, name);
}

const char *gputopo__device_choice(struct arena *arena, const struct gputopo_topology *topology,
				   const struct environment *environment,
				   const struct list *variables)
{
	const char *const *names = topology->vendor->variables;
	struct list values = { 0 };

	for (size_t i = 0; names[i]; i++) {
		const char *value = value_after(environment, variables, names[i]);

		if (value && i > 0)
			value = gputopo__format(arena, "%s=%s", names[i], value);
		gputopo__list_add(arena, &values, value);
	}
	return values.count ? gputopo__join(arena, &values, " ") : NULL;
}
