/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#define HEX_DIGITS "0123456789abcdefABCDEF"
#define MOST_COMPUTE_UNITS 65536

/* With ROCm SMI, hwloc writes this for any two GPUs of one hive, however they are joined. */
#define HIVE_BANDWIDTH INT64_C(100000000000)

/* A GPU has one OS device of each kind for each partition. */
static struct partition *next_partition(struct gputopo_gpu *gpu, enum numbering numbering,
					int number, enum gputopo_source source)
{
	size_t index = 0;

	for_each_partition(partition, gpu)
		index += partition->numbers[numbering] >= 0;

	struct partition *partition = gputopo__partition_add(gpu, index);
	if (!partition)
		return NULL;
	partition->numbers[numbering] = number;
	partition->is_usable = true;

	/* Only the first partition's device file hangs below the PCI function. */
	if (numbering == BY_MINOR)
		partition->public.minor = number;
	else
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_PARTITIONS, (int64_t)gpu->partitions.count,
				   source);
	return partition;
}

/* hwloc leaves out leading zeros. The dashed form of its newer versions is another id. */
static const char *parse_uuid(struct arena *arena, const char *text)
{
	size_t digits = text ? strspn(text, HEX_DIGITS) : 0;

	if (digits == 0 || digits > 16 || text[digits])
		return NULL;
	return gputopo__amd_uuid(arena, strtoull(text, NULL, 16));
}

static int parse_units(const char *text)
{
	return (int)gputopo__parse_number(text, 10, MOST_COMPUTE_UNITS);
}

static void learn_model(struct gputopo_gpu *gpu, const struct xml_element *device)
{
	const char *model = gputopo__xml_info(device, "GPUModel");

	/* ROCm SMI gives the PCI id of a model that it has no name for. */
	if (!gputopo__after(model, "0x"))
		gputopo__gpu_learn_name(gpu, gputopo__printable(&gpu->topology->arena, model),
					GPUTOPO_SOURCE_HWLOC);
}

/* A later partition shows that the figure of the first was not that of the whole GPU. */
static void learn_memory_of(const struct partition *partition, const char *text)
{
	/* Before version 3, hwloc wrote KiB without saying so. */
	int64_t bytes = gputopo__parse_size(text, 1024);

	if (partition->gpu->partitions.count > 1)
		partition->gpu->facts[GPUTOPO_FACT_MEMORY] = (struct fact){ 0 };
	else if (bytes > 0)
		gputopo__gpu_learn(partition->gpu, GPUTOPO_FACT_MEMORY, bytes,
				   GPUTOPO_SOURCE_HWLOC);
}

static void read_rsmi(struct gputopo_gpu *gpu, const struct xml_element *device, int number)
{
	struct partition *partition = next_partition(gpu, BY_TOOL, number, GPUTOPO_SOURCE_HWLOC);

	if (!partition)
		return;
	partition->public.uuid =
		parse_uuid(&gpu->topology->arena, gputopo__xml_info(device, "AMDUUID"));
	learn_model(gpu, device);
	learn_memory_of(partition, gputopo__xml_info(device, "RSMIVRAMSize"));
}

static void read_opencl(struct gputopo_gpu *gpu, const struct xml_element *device, int number)
{
	struct partition *partition = next_partition(gpu, BY_RUNTIME, number, GPUTOPO_SOURCE_HWLOC);

	if (!partition)
		return;

	/*
	 * OpenCL names only the chip. On Radeons it also counts pairs of compute units, so its
	 * figure serves only for the Instinct models.
	 */
	if (gputopo__amd_product(gpu->pci->device)->name)
		partition->public.compute_units =
			parse_units(gputopo__xml_info(device, "OpenCLComputeUnits"));
	else if (!gpu->name)
		learn_model(gpu, device);
	learn_memory_of(partition, gputopo__xml_info(device, "OpenCLGlobalMemorySize"));
}

/* The name is "openclPdN". Platforms other than ROCm's, such as Mesa's, have their own order. */
static int opencl_number(const struct xml_element *device, const char *name)
{
	const char *numbers = gputopo__after(name, "opencl");
	const char *platform = gputopo__xml_info(device, "OpenCLPlatformName");

	if (!numbers || (platform && !gputopo__after(platform, "AMD")))
		return UNKNOWN;
	return gputopo__parse_int(gputopo__after(strchrnul(numbers, 'd'), "d"));
}

void gputopo__amd_read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device)
{
	const char *name = gputopo__xml_get(device, "name");
	int rsmi = gputopo__parse_int(gputopo__after(name, "rsmi"));
	int minor = gputopo__parse_int(gputopo__after(name, "renderD"));
	int opencl = opencl_number(device, name);

	if (rsmi >= 0)
		read_rsmi(gpu, device, rsmi);
	else if (opencl >= 0)
		read_opencl(gpu, device, opencl);
	else if (minor >= 0)
		next_partition(gpu, BY_MINOR, minor, GPUTOPO_SOURCE_HWLOC);
}

static bool has_real_links(const struct gputopo_gpu *gpu)
{
	bool any_differs = false;

	/* The matrix has a cell for each pair of partitions, and those were added up. */
	if (gpu->partitions.count > 1)
		return false;
	list_for_each(const struct gputopo_nvlink *, links, &gpu->nvlinks) {
		if (links->peer && links->peer->partitions.count > 1)
			return false;
		any_differs |= links->bandwidth != HIVE_BANDWIDTH;
	}
	return any_differs;
}

void gputopo__amd_doubt_hwloc_links(struct gputopo_gpu *gpu)
{
	if (gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) != GPUTOPO_SOURCE_HWLOC ||
	    has_real_links(gpu))
		return;
	list_for_each(struct gputopo_nvlink *, links, &gpu->nvlinks) {
		links->count = 1;
		links->bandwidth = UNKNOWN;
	}
}

void gputopo__amd_read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element)
{
	const char *gfx = gputopo__xml_get(element, "gcn");
	int number = gputopo__xml_int(element, "dev");
	struct partition *partition = next_partition(gpu, BY_RUNTIME, number, GPUTOPO_SOURCE_HINTS);

	/* RCCL keeps NCCL's name for the attribute. */
	if (partition)
		partition->public.compute_units = parse_units(gputopo__xml_get(element, "sm"));

	/* Older files have a number of RCCL's own there. A name may go on with ":xnack-". */
	if (gputopo__after(gfx, "gfx")) {
		struct arena *arena = &gpu->topology->arena;
		const char *name = gputopo__copy(arena, gfx, strcspn(gfx, ":"));

		gputopo__gpu_learn_gfx(gpu, gputopo__printable(arena, name), GPUTOPO_SOURCE_HINTS);
	}
}
