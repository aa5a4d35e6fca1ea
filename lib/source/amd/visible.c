/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

/* The rules here are those of ROCr's and HIP's source code. */

/* Whether `name` has at least one digit and is the start of `uuid`, in any case. */
static bool starts_uuid(const char *name, const char *uuid)
{
	size_t length = strlen(name);

	return uuid && length > strlen(AMD_UUID_PREFIX) && strncasecmp(name, uuid, length) == 0;
}

bool gputopo__amd_is_uuid(const char *name)
{
	return strncasecmp(name, AMD_UUID_PREFIX, strlen(AMD_UUID_PREFIX)) == 0;
}

bool gputopo__amd_answers_to(const struct gputopo_gpu *gpu, const char *name)
{
	for_each_partition(partition, gpu)
		if (starts_uuid(name, partition->public.uuid))
			return true;
	return false;
}

static struct partition *only_match(const struct list *devices, const char *start)
{
	struct partition *found = NULL;

	list_for_each(struct partition *, device, devices) {
		if (!starts_uuid(start, device->public.uuid))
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

	entry = gputopo__trim(entry, WHITE_SPACE);
	if (gputopo__amd_is_uuid(entry))
		return only_match(devices, entry);

	long index = strtol(entry, &end, 0);
	if (end == entry || *end || index < 0)
		return NULL;
	return gputopo__list_at(devices, (size_t)index);
}

static struct partition *find_as_hip(const struct list *devices, const char *entry)
{
	int index = gputopo__parse_int(entry);
	bool has_leading_zero = entry[0] == '0' && entry[1];

	if (index >= 0 && !has_leading_zero)
		return gputopo__list_at(devices, (size_t)index);
	list_for_each(struct partition *, device, devices)
		if (gputopo__after(entry, AMD_UUID_PREFIX) &&
		    gputopo__after(device->public.uuid, entry))
			return device;
	return NULL;
}

/*
 * Filters and reorders a list of struct partition by one variable, and warns if it loses entries.
 * `why_bad` ends the sentence "... ends at ENTRY, which".
 */
static void follow(struct load *load, const char *variable, struct list *devices,
		   const char *why_bad)
{
	const char *value = gputopo__variable(load->environment, variable);
	bool is_rocr = strcmp(variable, ROCR_VARIABLE) == 0;
	struct list kept = { 0 };

	if (!value)
		return;
	load->visibility.is_filtered = true;
	if (devices->count == 0)
		return;
	if (!*value)
		WARN(load->topology, "visible-devices",
		     "%s is empty, so no GPU is visible; unset it to see them all", variable);
	for (char *rest = gputopo__copy(load->arena, value, strlen(value)); rest && *rest;) {
		char *entry = strsep(&rest, ",");
		struct partition *device =
			is_rocr ? find_as_rocr(devices, entry) : find_as_hip(devices, entry);

		/* HIP skips a repeated device, where ROCr ends the list. */
		if (device && !gputopo__list_has(&kept, device)) {
			gputopo__list_add(load->arena, &kept, device);
		} else if (!device || is_rocr) {
			WARN(load->topology, "visible-devices", "%s ends at \"%s\", which %s; %s",
			     variable, entry, device ? "repeats a GPU" : why_bad,
			     kept.count ? "what follows is ignored" : "no GPU is visible");
			break;
		}
	}
	*devices = kept;
}

static void apply_variables(struct load *load, struct list *devices)
{
	bool has_hip = gputopo__variable(load->environment, HIP_VARIABLE);
	const char *why_bad = "names no usable GPU";

	follow(load, ROCR_VARIABLE, devices, "names no usable GPU, or more than one device");

	/* Launchers often set both to the same list. */
	if (load->visibility.is_filtered)
		why_bad = gputopo__format(load->arena,
					  "is not among the %zu that " ROCR_VARIABLE
					  " leaves and numbers from 0, so set only one of the two",
					  devices->count);
	follow(load, has_hip ? HIP_VARIABLE : HIP_FALLBACK_VARIABLE, devices, why_bad);
}

static uint64_t position_of(const void *partition)
{
	return (uint64_t)((const struct partition *)partition)->position;
}

/* Gives false unless every usable partition has a number of its own in that numbering. */
static bool sort_by(struct gputopo_topology *topology, enum numbering numbering,
		    struct list *devices)
{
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
	if (!partition->public.uuid)
		return false;
	list_for_each(const struct partition *, other, devices)
		if (other != partition && other->public.uuid &&
		    strcmp(other->public.uuid, partition->public.uuid) == 0)
			return false;
	return true;
}

static void name_devices(struct arena *arena, const struct list *devices)
{
	list_for_each(struct partition *, partition, devices) {
		partition->position = (int)partition_index;
		partition->public.selector =
			has_own_uuid(devices, partition)
				? partition->public.uuid
				: gputopo__format(arena, "%d", partition->position);
	}
}

void gputopo__amd_find_visible(struct load *load)
{
	struct visibility *visibility = &load->visibility;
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
		WARN(load->topology, "order-unknown",
		     "this source does not tell in which order ROCm numbers the GPUs; name them by "
		     "PCI address");
		return;
	}
	name_devices(load->arena, &devices);
	visibility->is_known = true;
	apply_variables(load, &devices);
	list_for_each(struct partition *, partition, &devices) {
		struct visible device = { .gpu = partition->gpu, .partition = &partition->public };

		partition->public.ordinal = (int)partition_index;
		gputopo__list_copy(load->arena, &visibility->devices, &device, sizeof(device));
	}
}

const char *gputopo__amd_name_device(struct arena *arena, const struct visible *device,
				     bool by_index)
{
	/* A GPU that was named while the order is unknown. */
	if (!device->partition)
		return by_index || device->gpu->partitions.count > 1 ? NULL : device->gpu->uuid;
	if (!by_index)
		return device->partition->selector;

	const struct partition *partition = device->gpu->partitions.items[device->partition->index];
	return gputopo__format(arena, "%d", partition->position);
}
