/* SPDX-License-Identifier: Apache-2.0 */
/* Merging the CUDA driver's answers. */
#include "source/source.h"

#include <string.h>

static int64_t number_of(struct load *load, const char *record, const char *key, int64_t most)
{
	return gputopo__parse_number(gputopo__field(load->arena, record, key), 10, most);
}

static int64_t megahertz_of(struct load *load, const char *record, const char *key)
{
	int64_t kilohertz = number_of(load, record, key, INT_MAX);

	return kilohertz > 0 ? kilohertz / 1000 : UNKNOWN;
}

/* Where the kernel shows no GPU (WSL2, sandboxes, integrated GPUs), the driver's list stands in. */
static struct gputopo_gpu *gpu_of(struct load *load, const char *record)
{
	struct gputopo_topology *topology = load->topology;
	pci_address address;

	if (!gputopo__address_parse(gputopo__field(load->arena, record, "pci"), &address) ||
	    topology->gpus.count >= GPUTOPO_MAX_GPUS ||
	    (load->options->has_only_gpu && address != load->options->only_gpu))
		return NULL;
	return gputopo__gpu_add(topology, gputopo__pci_add(topology, address), GPUTOPO_SOURCE_CUDA);
}

static void merge_facts(struct load *load, const char *record, struct gputopo_gpu *gpu,
			bool is_slice)
{
	struct arena *arena = load->arena;

	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CAPABILITY,
			   number_of(load, record, "capability", 9999), GPUTOPO_SOURCE_CUDA);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CLOCK, megahertz_of(load, record, "clock-khz"),
			   GPUTOPO_SOURCE_CUDA);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_CLOCK,
			   megahertz_of(load, record, "memory-clock-khz"), GPUTOPO_SOURCE_CUDA);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CONCURRENT_MANAGED_ACCESS,
			   number_of(load, record, "concurrent-managed-access", 1),
			   GPUTOPO_SOURCE_CUDA);
	if (!is_slice) {
		gputopo__gpu_learn_name(
			gpu, gputopo__printable(arena, gputopo__field(arena, record, "name")),
			GPUTOPO_SOURCE_CUDA);
		gputopo__gpu_learn_uuid(
			gpu,
			gputopo__parse_uuid(arena, gputopo__field(arena, record, "uuid"), "GPU-"),
			GPUTOPO_SOURCE_CUDA);
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_SM_COUNT,
				   number_of(load, record, "sms", INT_MAX), GPUTOPO_SOURCE_CUDA);
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY,
				   number_of(load, record, "memory", INT64_MAX),
				   GPUTOPO_SOURCE_CUDA);
		if (gputopo_gpu_memory_node(gpu) < 0)
			gputopo__gpu_learn(
				gpu, GPUTOPO_FACT_MEMORY_NODE,
				number_of(load, record, "memory-node", GPUTOPO_MAX_NODES - 1),
				GPUTOPO_SOURCE_CUDA);
	}
	gputopo__gpu_consult_tables(gpu);
}

void gputopo__read_cuda(struct load *load, struct visibility *visibility)
{
	struct list records = gputopo__driver_records(load, DRIVER_CUDA);
	struct visibility seen = { .is_known = true, .source = GPUTOPO_SOURCE_CUDA };
	bool has_default_order =
		number_of(load, gputopo__list_at(&records, 0), "default-environment", 1) == 1;
	bool none_expected = visibility->is_known && visibility->devices.count == 0;
	const char *record;

	if (records.count == 0 && WANTS(load, GPUTOPO_LOAD_CUDA) && !none_expected)
		WARN(load->topology, "cuda-unavailable",
		     "this source holds no answers of CUDA, and this machine's driver is not asked "
		     "in its place");
	list_for_each(record, &records) {
		if (gputopo__driver_failed(load, DRIVER_CUDA, record,
					   none_expected && (load->topology->gpus.count ||
							     !WANTS(load, GPUTOPO_LOAD_CUDA))))
			return;

		struct gputopo_gpu *gpu = gpu_of(load, record);
		if (!gpu)
			continue;

		bool is_slice = number_of(load, record, "slice", 1) == 1;
		merge_facts(load, record, gpu, is_slice);
		if (has_default_order && !gpu->default_ordinal.source)
			gpu->default_ordinal =
				(struct fact){ (int64_t)seen.devices.count, GPUTOPO_SOURCE_CUDA };
		gputopo__add_visible(
			load->topology, &seen, gpu,
			is_slice ? gputopo__parse_uuid(load->arena,
						       gputopo__field(load->arena, record, "uuid"),
						       "MIG-")
				 : NULL);
	}
	gputopo__gpus_sort(load->topology);
	*visibility = gputopo__predict_visibility(load->topology, load->environment);

	/* The driver's list is the last word, unless it was made in another environment. */
	if (seen.devices.count &&
	    (load->is_live ||
	     (has_default_order && gputopo__is_default_environment(load->environment)))) {
		if (visibility->is_known)
			seen.warning = visibility->warning;
		*visibility = seen;
	}
}
