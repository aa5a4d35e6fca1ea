/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <gputopo/cuda.h>

static void put_attribute(FILE *out, const char *key, struct gputopo_cuda_device device,
			  int attribute)
{
	int value;

	if (gputopo_cuda_device_attribute(device, attribute, &value) == 0 && value >= 0)
		fprintf(out, "%s: %d\n", key, value);
}

static void put_text(FILE *out, const char *key, struct gputopo_cuda_device device,
		     int (*get)(struct gputopo_cuda_device, char *, size_t))
{
	char text[GPUTOPO_CUDA_NAME_SIZE];

	if (get(device, text, sizeof(text)) == 0)
		fprintf(out, "%s: %s\n", key, text);
}

static void put_device(FILE *out, struct gputopo_cuda_device device)
{
	uint64_t memory;
	int capability;
	bool is_slice;

	fprintf(out, "\ndevice: %d\n", device.ordinal);
	put_text(out, "pci", device, gputopo_cuda_device_address);
	put_text(out, "uuid", device, gputopo_cuda_device_uuid_text);
	put_text(out, "name", device, gputopo_cuda_device_name);
	if (gputopo_cuda_device_is_mig(device, &is_slice) == 0)
		fprintf(out, "slice: %d\n", is_slice);
	if (gputopo_cuda_device_capability(device, &capability) == 0)
		fprintf(out, "capability: %d\n", capability);
	if (gputopo_cuda_device_memory(device, &memory) == 0)
		fprintf(out, "memory: %" PRIu64 "\n", memory);
	put_attribute(out, "sms", device, GPUTOPO_CUDA_ATTR_MULTIPROCESSOR_COUNT);
	put_attribute(out, "clock-khz", device, GPUTOPO_CUDA_ATTR_CLOCK_RATE);
	put_attribute(out, "memory-clock-khz", device, GPUTOPO_CUDA_ATTR_MEMORY_CLOCK_RATE);
	put_attribute(out, "concurrent-managed-access", device,
		      GPUTOPO_CUDA_ATTR_CONCURRENT_MANAGED_ACCESS);
	put_attribute(out, "memory-node", device, GPUTOPO_CUDA_ATTR_NUMA_ID);
}

static void answer(struct arena *scratch, const char *question, FILE *out)
{
	int count = 0;

	/* The driver obeys the variables of its own process, whatever the options hold. */
	(void)scratch, (void)question;
	fprintf(out, "default-environment: %d\n", gputopo__is_default_environment(NULL));

	int status = gputopo_cuda_device_count(&count);
	if (status < 0) {
		fprintf(out, "\nfailure: %s\nmessage: %s\n",
			status == GPUTOPO_CUDA_DRIVER_MISMATCH ? "mismatch" : "unavailable",
			gputopo_cuda_last_error()->message);
		return;
	}
	gputopo_cuda_for_each_device(device)
		put_device(out, device);
}

const struct driver gputopo__cuda_driver = {
	.name = "CUDA",
	.file = CAPTURE_DIR "/cuda",
	.unavailable_code = "cuda-unavailable",
	.answer = answer,
};

static int64_t megahertz_of(struct load *load, const char *record, const char *key)
{
	int64_t kilohertz = gputopo__number_in(load, record, key, INT_MAX);

	return kilohertz > 0 ? kilohertz / 1000 : UNKNOWN;
}

static const char *uuid_of(struct load *load, const char *record, const char *prefix)
{
	return gputopo__parse_uuid(load->arena, gputopo__field(load->arena, record, "uuid"),
				   prefix);
}

static bool is_slice(struct load *load, const char *record)
{
	return gputopo__number_in(load, record, "slice", 1) == 1;
}

/* Where the kernel shows no GPU (WSL2, sandboxes, integrated GPUs), the driver's list stands in. */
static struct gputopo_gpu *gpu_of(struct load *load, const char *record)
{
	struct gputopo_topology *topology = load->topology;
	pci_address address;

	if (!gputopo__address_parse(gputopo__field(load->arena, record, "pci"), &address) ||
	    topology->gpus.count >= GPUTOPO_MAX_GPUS)
		return NULL;
	if (load->options->has_only_gpu && address != load->options->only_gpu)
		return NULL;
	return gputopo__gpu_add(topology, gputopo__pci_add(topology, address), GPUTOPO_SOURCE_CUDA);
}

static void learn(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact, int64_t value)
{
	gputopo__gpu_learn(gpu, fact, value, GPUTOPO_SOURCE_CUDA);
}

static void merge_facts(struct load *load, const char *record, struct gputopo_gpu *gpu)
{
	learn(gpu, GPUTOPO_FACT_CAPABILITY, gputopo__number_in(load, record, "capability", 9999));
	learn(gpu, GPUTOPO_FACT_CLOCK, megahertz_of(load, record, "clock-khz"));
	learn(gpu, GPUTOPO_FACT_MEMORY_CLOCK, megahertz_of(load, record, "memory-clock-khz"));
	learn(gpu, GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS,
	      gputopo__number_in(load, record, "concurrent-managed-access", 1));

	/* In the rest, a MIG slice differs from its parent. */
	if (is_slice(load, record))
		return;

	const char *name =
		gputopo__printable(load->arena, gputopo__field(load->arena, record, "name"));
	gputopo__gpu_learn_name(gpu, name, GPUTOPO_SOURCE_CUDA);
	gputopo__gpu_learn_uuid(gpu, uuid_of(load, record, "GPU-"), GPUTOPO_SOURCE_CUDA);
	learn(gpu, GPUTOPO_FACT_SM_COUNT, gputopo__number_in(load, record, "sms", INT_MAX));
	learn(gpu, GPUTOPO_FACT_MEMORY, gputopo__number_in(load, record, "memory", INT64_MAX));
	learn(gpu, GPUTOPO_FACT_MEMORY_NODE,
	      gputopo__number_in(load, record, "memory-node", GPUTOPO_MAX_NODES - 1));
}

static bool process_agrees(const struct load *load, const char *variable)
{
	const char *ours = gputopo__variable(load->environment, variable);
	const char *its = gputopo__variable(NULL, variable);

	return ours && its ? strcmp(ours, its) == 0 : ours == its;
}

/* Whether the driver made its list under the variables that this load is about. */
static bool saw_our_variables(const struct load *load, bool saw_defaults)
{
	if (saw_defaults && gputopo__is_default_environment(load->environment))
		return true;
	if (!load->is_live)
		return false;
	return load->options->ask || (process_agrees(load, CUDA_VISIBLE_VARIABLE) &&
				      process_agrees(load, CUDA_ORDER_VARIABLE));
}

/* Takes what tells the devices apart, and gives them in the driver's order. */
static struct visibility list_devices(struct load *load, const struct list *records)
{
	const char *heading = gputopo__list_at(records, 0);
	bool saw_defaults = gputopo__number_in(load, heading, "default-environment", 1) == 1;
	struct visibility seen = { .source = GPUTOPO_SOURCE_CUDA,
				   .is_filtered = load->visibility.is_filtered };

	list_for_each(const char *, record, records) {
		struct gputopo_gpu *gpu = gpu_of(load, record);

		if (!gpu)
			continue;
		if (!gpu->uuid && !is_slice(load, record))
			gputopo__gpu_learn_uuid(gpu, uuid_of(load, record, "GPU-"),
						GPUTOPO_SOURCE_CUDA);
		if (saw_defaults && !gpu->default_ordinal.source)
			gpu->default_ordinal =
				(struct fact){ (int64_t)seen.devices.count, GPUTOPO_SOURCE_CUDA };
		gputopo__add_visible(load->topology, &seen, gpu, uuid_of(load, record, "MIG-"));
	}
	seen.is_known = seen.devices.count && saw_our_variables(load, saw_defaults);
	return seen;
}

static void merge_devices(struct load *load, const struct list *records)
{
	struct visibility seen = list_devices(load, records);

	/* The answer may have added GPUs and UUIDs, so the prediction is made again. */
	gputopo__gpus_sort(load->topology);
	load->visibility = gputopo__predict_visibility(load);
	if (seen.is_known && load->visibility.is_known)
		seen.warning = load->visibility.warning;
	if (seen.is_known)
		load->visibility = seen;

	/* A capture knows of hidden GPUs too, but a replay tells only what the driver would. */
	list_for_each(const char *, record, records) {
		struct gputopo_gpu *gpu = gpu_of(load, record);

		if (!gpu || !gputopo__is_visible(&load->visibility, gpu, NULL))
			continue;
		merge_facts(load, record, gpu);
		gputopo__nvidia_consult_tables(gpu);
	}
}

static void ask_cuda(struct load *load)
{
	struct list records = gputopo__driver_records(load, &gputopo__cuda_driver, "");
	bool is_demanded = WANTS(load, GPUTOPO_LOAD_CUDA);
	bool expects_no_device = load->visibility.is_known && load->visibility.devices.count == 0;
	bool may_fail = expects_no_device && (load->topology->gpus.count || !is_demanded);

	if (records.count == 0 && is_demanded && !expects_no_device)
		WARN(load->topology, "cuda-unavailable",
		     "this source holds no answers of CUDA, and this machine's driver is not asked "
		     "in its place");
	list_for_each(const char *, record, &records)
		if (gputopo__driver_failed(load, &gputopo__cuda_driver, record,
					   "what only it knows stays unknown", may_fail))
			return;
	merge_devices(load, &records);
}

/* Signs of GPUs that neither the bus nor procfs shows: WSL2, Tegra, sandboxes. */
static bool may_have_unlisted_gpus(struct load *load)
{
	static const char *const device_files[] = { "/dev/dxg", "/dev/nvmap", "/dev/nvidiactl" };
	struct reader *reader = load->reader;

	if (load->topology->gpus.count || gputopo__can_access(reader, F_OK, NVIDIA_DIR "/gpus"))
		return false;
	for (size_t i = 0; i < ARRAY_SIZE(device_files); i++)
		if (gputopo__can_access(reader, F_OK, "%s", device_files[i]))
			return true;
	return !gputopo__can_access(reader, F_OK, PCI_DIR);
}

static bool lacks_core_count(const struct visibility *visibility)
{
	list_for_each(const struct visible *, device, &visibility->devices)
		if (gputopo_gpu_capability(device->gpu) < 0 ||
		    gputopo_gpu_sm_count(device->gpu) < 0)
			return true;
	return false;
}

static enum urgency urgency_of_cuda(struct load *load)
{
	/* This comes first, so that a capture holds the signs that its replay will look for. */
	bool lacks_order = WANTS(load, GPUTOPO_LOAD_CUDA_FOR_ORDER) &&
			   (may_have_unlisted_gpus(load) || !load->visibility.is_known);

	if (WANTS(load, GPUTOPO_LOAD_CUDA))
		return DEMANDED;
	if (lacks_order)
		return NEEDED_FOR_A_FACT;
	if (WANTS(load, GPUTOPO_LOAD_CUDA_FOR_CORES) && lacks_core_count(&load->visibility))
		return NEEDED_FOR_A_FACT;
	return NOT_NEEDED;
}

void gputopo__nvidia_find_visible(struct load *load)
{
	load->visibility = gputopo__predict_visibility(load);
	if (load->source_kind == FROM_FILES && gputopo__may_ask_driver(load, urgency_of_cuda(load)))
		ask_cuda(load);
	if (load->source_kind == FROM_FILES || !WANTS(load, GPUTOPO_LOAD_CUDA))
		return;
	for_each_gpu(gpu, load->topology)
		if (gputopo_gpu_memory(gpu) < 0)
			WARN(load->topology, "cuda-unavailable",
			     "this machine's CUDA driver is not asked about another machine");
}
