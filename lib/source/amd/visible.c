/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

/* docs/amd.md lists these rules. They are those of ROCr's and HIP's source code. */

struct filter {
	const char *variable;
	/* The device that an entry names, or NULL. It may change the entry's text. */
	struct partition *(*find)(const struct list *devices, char *entry);
	bool skips_repeats; /* otherwise a repeated device ends the list */
};

static char *trim(char *text)
{
	while (isspace((unsigned char)*text))
		text++;

	size_t length = strlen(text);
	while (length && isspace((unsigned char)text[length - 1]))
		text[--length] = '\0';
	return text;
}

static struct partition *only_match(const struct list *devices, const char *start)
{
	struct partition *found = NULL;
	struct partition *device;

	list_for_each(device, devices) {
		if (!gputopo__amd_starts_uuid(start, device->public.uuid))
			continue;
		if (found)
			return NULL;
		found = device;
	}
	return found;
}

static struct partition *find_as_rocr(const struct list *devices, char *entry)
{
	char *end;

	entry = trim(entry);
	if (gputopo__amd_is_uuid(entry))
		return only_match(devices, entry);

	long index = strtol(entry, &end, 0);
	if (end == entry || *end || index < 0)
		return NULL;
	return gputopo__list_at(devices, (size_t)index);
}

static struct partition *first_match(const struct list *devices, const char *start)
{
	struct partition *device;

	list_for_each(device, devices)
		if (gputopo__after(device->public.uuid, start))
			return device;
	return NULL;
}

static struct partition *find_as_hip(const struct list *devices, char *entry)
{
	int index = gputopo__parse_int(entry);
	bool has_leading_zero = entry[0] == '0' && entry[1];

	if (gputopo__after(entry, AMD_UUID_PREFIX))
		return first_match(devices, entry);
	if (index < 0 || has_leading_zero)
		return NULL;
	return gputopo__list_at(devices, (size_t)index);
}

static const struct filter rocr = { ROCR_VARIABLE, find_as_rocr, false };
static const struct filter hip = { HIP_VARIABLE, find_as_hip, true };
static const struct filter hip_fallback = { HIP_FALLBACK_VARIABLE, find_as_hip, true };

/* `why_bad` ends the sentence "... ends at ENTRY, which". */
static struct list follow(struct gputopo_topology *topology, const struct filter *filter,
			  const char *value, const struct list *devices, const char *why_bad)
{
	char *rest = gputopo__copy(&topology->arena, value, strlen(value));
	struct list kept = { 0 };

	if (devices->count == 0)
		return kept;
	if (!*value)
		WARN(topology, "visible-devices",
		     "%s is empty, so no GPU is visible; unset it to see them all",
		     filter->variable);
	while (rest && *rest) {
		char *entry = strsep(&rest, ",");
		struct partition *device = filter->find(devices, entry);

		if (device && !gputopo__list_has(&kept, device)) {
			gputopo__list_add(&topology->arena, &kept, device);
			continue;
		}
		if (device && filter->skips_repeats)
			continue;
		WARN(topology, "visible-devices", "%s ends at \"%s\", which %s; %s",
		     filter->variable, entry, device ? "repeats a GPU" : why_bad,
		     kept.count ? "what follows is ignored" : "no GPU is visible");
		break;
	}
	return kept;
}

/*
 * Filters and reorders a list of struct partition as ROCr and then HIP would, and warns of each
 * variable that loses entries. Returns whether any of the variables is set.
 */
static bool apply_variables(struct gputopo_topology *topology,
			    const struct environment *environment, struct list *devices)
{
	const struct filter *second =
		gputopo__variable(environment, hip.variable) ? &hip : &hip_fallback;
	const char *first_value = gputopo__variable(environment, rocr.variable);
	const char *second_value = gputopo__variable(environment, second->variable);
	const char *why_bad = "names no usable GPU";

	if (first_value) {
		*devices = follow(topology, &rocr, first_value, devices,
				  "names no usable GPU, or more than one device");

		/* Launchers often set both to the same list. */
		why_bad = gputopo__format(&topology->arena,
					  "is not among the %zu that " ROCR_VARIABLE
					  " leaves and numbers from 0, so set only one of the two",
					  devices->count);
	}
	if (second_value)
		*devices = follow(topology, second, second_value, devices, why_bad);
	return first_value || second_value;
}

static uint64_t position_of(const void *partition)
{
	return (uint64_t)((const struct partition *)partition)->position;
}

/* Gives false unless every usable partition has a number of its own in that numbering. */
static bool sort_by(struct gputopo_topology *topology, enum numbering numbering,
		    struct list *devices)
{
	struct partition *partition;
	struct gputopo_gpu *gpu;

	*devices = (struct list){ 0 };
	for_each_gpu(gpu, topology) {
		if (gpu->state == GPUTOPO_GPU_OK && gpu->partitions.count == 0)
			return false;
		for_each_partition(partition, gpu) {
			if (!partition->is_usable)
				continue;
			partition->position = partition->numbers[numbering];
			if (partition->position < 0 ||
			    gputopo__sorted_find(devices, position_of, position_of(partition)))
				return false;
			gputopo__sorted_add(&topology->arena, devices, position_of, partition);
		}
	}
	return true;
}

/* A source that says nothing of the order of one GPU leaves no doubt. */
static void number_lone_gpu(struct gputopo_topology *topology)
{
	struct gputopo_gpu *gpu = gputopo__list_at(&topology->gpus, 0);

	if (topology->gpus.count != 1 || gpu->state != GPUTOPO_GPU_OK || gpu->partitions.count)
		return;

	struct partition *partition = gputopo__partition_add(gpu, 0);
	if (!partition)
		return;
	partition->is_usable = true;
	partition->numbers[BY_MINOR] = 0;
}

/* Lists the usable partitions in the runtime's order. Returns its source, or none. */
static enum gputopo_source find_order(struct load *load, struct list *devices)
{
	struct gputopo_topology *topology = load->topology;
	const struct kfd *kfd = load->topology->vendor_data;

	if (kfd && kfd->has_damaged_nodes)
		return GPUTOPO_SOURCE_NONE;
	number_lone_gpu(topology);
	if (sort_by(topology, BY_RUNTIME, devices) || sort_by(topology, BY_TOOL, devices))
		return gputopo_gpu_source(gputopo_gpu_at(topology, 0), GPUTOPO_FACT_ADDRESS);

	/* The driver hands out minors as it adds GPUs, which is also how KFD's order arises. */
	if (sort_by(topology, BY_MINOR, devices))
		return GPUTOPO_SOURCE_ASSUMED;
	return GPUTOPO_SOURCE_NONE;
}

static bool has_own_uuid(const struct list *devices, const struct partition *partition)
{
	const struct partition *other;

	if (!partition->public.uuid)
		return false;
	list_for_each(other, devices)
		if (other != partition && other->public.uuid &&
		    strcmp(other->public.uuid, partition->public.uuid) == 0)
			return false;
	return true;
}

static void name_devices(struct arena *arena, const struct list *devices)
{
	for (size_t i = 0; i < devices->count; i++) {
		struct partition *partition = devices->items[i];

		partition->position = (int)i;
		partition->public.selector = has_own_uuid(devices, partition)
						     ? partition->public.uuid
						     : gputopo__format(arena, "%zu", i);
	}
}

static void add_visible(struct load *load, struct partition *partition)
{
	struct list *devices = &load->visibility.devices;
	int ordinal = (int)devices->count;
	struct visible *device = gputopo__list_new(load->arena, devices, sizeof(*device));

	if (!device)
		return;
	device->gpu = partition->gpu;
	device->partition = &partition->public;
	partition->public.ordinal = ordinal;
}

void gputopo__amd_find_visible(struct load *load)
{
	struct visibility *visibility = &load->visibility;
	struct partition *partition;
	struct list devices;

	/* One GPU's ordinal depends on all the others. */
	if (load->source_kind == FROM_FILES && load->options->has_only_gpu)
		return;
	if (load->topology->gpus.count == 0) {
		visibility->is_known = true;
		return;
	}
	visibility->source = find_order(load, &devices);
	if (!visibility->source) {
		visibility->warning = (struct gputopo_warning){
			.code = "order-unknown",
			.message = "this source does not tell in which order ROCm numbers the "
				   "GPUs; name them by PCI address"
		};
		return;
	}
	name_devices(load->arena, &devices);
	visibility->is_known = true;
	visibility->is_filtered = apply_variables(load->topology, load->environment, &devices);
	list_for_each(partition, &devices)
		add_visible(load, partition);
}

static const char *name_of(struct arena *arena, const struct visible *device, bool by_index)
{
	/* A GPU that was named while the order is unknown. */
	if (!device->partition)
		return by_index || device->gpu->partitions.count > 1 ? NULL : device->gpu->uuid;
	if (!by_index)
		return device->partition->selector;

	const struct partition *partition = device->gpu->partitions.items[device->partition->index];
	return gputopo__format(arena, "%d", partition->position);
}

bool gputopo__amd_show_devices(struct arena *arena, const struct list *devices, bool by_index,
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
	gputopo__add_variable(arena, variables, ROCR_VARIABLE, gputopo__join(arena, &names, ","));

	/* These would choose again among those that are left. The last is OpenCL's. */
	gputopo__add_variable(arena, variables, HIP_VARIABLE, NULL);
	gputopo__add_variable(arena, variables, HIP_FALLBACK_VARIABLE, NULL);
	gputopo__add_variable(arena, variables, "GPU_DEVICE_ORDINAL", NULL);
	return true;
}
