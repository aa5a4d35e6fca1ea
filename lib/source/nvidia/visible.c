/* SPDX-License-Identifier: Apache-2.0 */
/* The rules here are those that driver 580 was seen to follow. */
#include "source/nvidia/nvidia.h"

bool gputopo__nvidia_is_uuid(const char *name)
{
	return gputopo__after(name, "GPU-") || gputopo__after(name, "MIG-");
}

bool gputopo__hides_mig_parent(const char *name)
{
	return gputopo__after(name, "MIG-") && !gputopo__after(name, "MIG-GPU-");
}

/* As the driver compares: any case, dashes or none, and anything may follow the last digit. */
static bool is_prefix_of(const char *digits, const char *uuid)
{
	if (!digits || !uuid)
		return false;
	uuid += strlen("GPU-");
	for (size_t matched = 0;; matched++) {
		digits += strspn(digits, "-");
		uuid += strspn(uuid, "-");
		if (!*digits || !*uuid)
			return matched > 0;
		if (tolower((unsigned char)*digits++) != *uuid++)
			return false;
	}
}

bool gputopo__nvidia_answers_to(const struct gputopo_gpu *gpu, const char *name)
{
	const char *parent_digits = gputopo__after(name, "MIG-GPU-");
	const char *instance_digits = gputopo__after(name, "MIG-");

	/* The old form of a MIG name is MIG-GPU-UUID/GI/CI. */
	if (parent_digits)
		return strchr(parent_digits, '/') && is_prefix_of(parent_digits, gpu->uuid);
	if (!instance_digits)
		return is_prefix_of(gputopo__after(name, "GPU-"), gpu->uuid);
	list_for_each(const struct gputopo_mig *, mig, &gpu->migs)
		if (is_prefix_of(instance_digits, mig->uuid))
			return true;
	return is_prefix_of(instance_digits, gpu->uuid);
}

struct prediction {
	struct gputopo_topology *topology;
	struct list usable; /* in CUDA's order, if that is known */
	bool order_is_known;
	struct visibility result;
};

PRINTF_LIKE(3, 4)
static void explain(struct prediction *prediction, const char *code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	prediction->result.warning.code = code;
	prediction->result.warning.message =
		gputopo__vformat(&prediction->topology->arena, format, arguments);
	va_end(arguments);
}

static bool is_default_order(const char *order)
{
	return !order || strcmp(order, "FASTEST_FIRST") == 0;
}

bool gputopo__is_default_environment(const struct environment *environment)
{
	return !gputopo__variable(environment, CUDA_VISIBLE_VARIABLE) &&
	       is_default_order(gputopo__variable(environment, CUDA_ORDER_VARIABLE));
}

static bool models_differ(const struct gputopo_gpu *a, const struct gputopo_gpu *b)
{
	if (a->pci->device >= 0 && b->pci->device >= 0)
		return a->pci->device != b->pci->device;
	if (gputopo_gpu_capability(a) >= 0 && gputopo_gpu_capability(b) >= 0 &&
	    gputopo_gpu_capability(a) != gputopo_gpu_capability(b))
		return true;
	return a->name && b->name && strcmp(a->name, b->name) != 0;
}

static int compare_recorded(const void *a, const void *b)
{
	int64_t first = ((const struct gputopo_gpu *)a)->default_ordinal.value;
	int64_t second = ((const struct gputopo_gpu *)b)->default_ordinal.value;

	return (first > second) - (first < second);
}

static void order_by_default(struct prediction *prediction)
{
	const struct gputopo_gpu *first = prediction->usable.items[0], *previous = first;
	bool recorded = true, mixed = false;

	list_for_each(const struct gputopo_gpu *, gpu, &prediction->usable) {
		recorded = recorded && gpu->default_ordinal.source;
		mixed = mixed || models_differ(first, gpu) || models_differ(previous, gpu);
		previous = gpu;
	}
	if (recorded)
		gputopo__list_sort(&prediction->usable, compare_recorded);
	prediction->order_is_known = recorded || !mixed;
	prediction->result.source =
		recorded ? first->default_ordinal.source : GPUTOPO_SOURCE_ASSUMED;
}

static void give_up_on_order(struct prediction *prediction)
{
	prediction->result.is_known = false;
	explain(prediction, "order-unknown",
		"the GPUs are of mixed models, so only CUDA knows their ordinals; set "
		"CUDA_DEVICE_ORDER=PCI_BUS_ID, or list UUIDs in CUDA_VISIBLE_DEVICES");
}

static struct gputopo_gpu *by_index(struct prediction *prediction, const char *entry)
{
	char *end;
	long index = strtol(entry, &end, 10);

	if (end == entry || index < 0)
		return NULL;

	struct gputopo_gpu *gpu = gputopo__list_at(&prediction->usable, (size_t)index);
	if (gpu && !prediction->order_is_known)
		give_up_on_order(prediction);
	return gpu;
}

static struct gputopo_gpu *by_uuid(struct prediction *prediction, const char *entry)
{
	struct gputopo_gpu *gpu = gputopo__gpu_by_uuid(&prediction->usable, entry);
	bool is_new_mig = gputopo__hides_mig_parent(entry);

	if (gpu) {
		prediction->result.source = gputopo_gpu_source(gpu, GPUTOPO_FACT_UUID);
		return gpu;
	}
	if (!gputopo__nvidia_is_uuid(entry) ||
	    gputopo__gpu_by_uuid(&prediction->topology->gpus, entry))
		return NULL;
	list_for_each(const struct gputopo_gpu *, other, &prediction->usable) {
		bool nvml_answered =
			gputopo_gpu_source(other, GPUTOPO_FACT_NVLINKS) == GPUTOPO_SOURCE_NVML ||
			other->migs.count;

		if (is_new_mig ? nvml_answered : other->uuid != NULL)
			continue;
		prediction->result.is_known = false;
		explain(prediction, "order-unknown",
			"cannot tell which GPU \"%s\" in CUDA_VISIBLE_DEVICES is: %s", entry,
			is_new_mig ? "only NVML knows a MIG instance's parent"
				   : "a GPU's UUID is unknown");
	}
	return NULL;
}

/* False if the list ends here. */
static bool take_entry(struct prediction *prediction, const char *entry, bool lists_uuids)
{
	struct gputopo_gpu *gpu =
		lists_uuids ? by_uuid(prediction, entry) : by_index(prediction, entry);
	struct visibility *result = &prediction->result;
	const char *mig_name = NULL;

	if (!result->is_known)
		return false;
	if (!gpu) {
		bool switches = gputopo__nvidia_is_uuid(entry) != lists_uuids;

		explain(prediction, "visible-devices",
			"CUDA_VISIBLE_DEVICES ends at \"%s\", which %s; %s", entry,
			switches ? "switches between indexes and UUIDs" : "names no usable GPU",
			result->devices.count ? "what follows is ignored" : "no GPU is visible");
		return false;
	}
	if (gputopo__after(entry, "MIG-"))
		mig_name = gputopo__printable(&prediction->topology->arena, entry);
	if (gputopo__is_visible(result, gpu, mig_name)) {
		result->devices.count = 0;
		explain(prediction, "visible-devices",
			"CUDA_VISIBLE_DEVICES names \"%s\" twice, so CUDA fails to start and no "
			"GPU is visible",
			entry);
		return false;
	}
	gputopo__add_visible(prediction->topology, result, gpu, mig_name);
	return true;
}

static void follow_list(struct prediction *prediction, const char *list)
{
	char *rest = gputopo__copy(&prediction->topology->arena, list, strlen(list));

	if (!*list)
		explain(prediction, "visible-devices",
			"CUDA_VISIBLE_DEVICES is empty, so no GPU is visible; unset it to see them "
			"all");
	while (rest && *rest)
		if (!take_entry(prediction, strsep(&rest, ","), gputopo__nvidia_is_uuid(list)))
			return;
}

struct visibility gputopo__predict_visibility(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const char *list = gputopo__variable(load->environment, CUDA_VISIBLE_VARIABLE);
	const char *order = gputopo__variable(load->environment, CUDA_ORDER_VARIABLE);
	struct prediction prediction = { .topology = topology,
					 .order_is_known = true,
					 .result = { .is_known = true, .is_filtered = list } };

	for_each_gpu(gpu, topology)
		if (gpu->state == GPUTOPO_GPU_OK)
			gputopo__list_add(&topology->arena, &prediction.usable, gpu);
	if (prediction.usable.count == 0)
		return prediction.result;

	prediction.result.source =
		gputopo_gpu_source(prediction.usable.items[0], GPUTOPO_FACT_ADDRESS);
	if (is_default_order(order)) {
		order_by_default(&prediction);
	} else if (strcmp(order, CUDA_BUS_ORDER) != 0) {
		explain(&prediction, "visible-devices",
			"CUDA_DEVICE_ORDER is \"%s\", so CUDA fails to start and no GPU is "
			"visible; use PCI_BUS_ID or FASTEST_FIRST",
			order);
		return prediction.result;
	}

	if (list)
		follow_list(&prediction, list);
	else if (!prediction.order_is_known)
		give_up_on_order(&prediction);
	else
		list_for_each(struct gputopo_gpu *, gpu, &prediction.usable)
			gputopo__add_visible(topology, &prediction.result, gpu, NULL);
	return prediction.result;
}

/* The GPU's place on the bus, among those that this process can open. */
static int bus_index(const struct gputopo_gpu *gpu)
{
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
const char *gputopo__nvidia_name_device(struct arena *arena, const struct visible *device,
					bool by_index)
{
	if (!by_index)
		return device->mig_name ? device->mig_name : device->gpu->uuid;
	if (device->mig_name)
		return NULL;
	return gputopo__format(arena, "%d", bus_index(device->gpu));
}
