/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <string.h>

static void learn_number(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact,
			 const struct xml_element *device, const char *name)
{
	int number = gputopo__parse_int(gputopo__xml_info(device, name));

	gputopo__gpu_learn(gpu, fact, number, GPUTOPO_SOURCE_HWLOC);
}

static void learn_memory(struct gputopo_gpu *gpu, const struct xml_element *device)
{
	const char *text = gputopo__xml_info(device, "CUDAGlobalMemorySize");

	/* Before version 3, hwloc wrote KiB without saying so. */
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY, gputopo__parse_size(text, 1024),
			   GPUTOPO_SOURCE_HWLOC);
}

void gputopo__nvidia_read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device)
{
	struct arena *arena = &gpu->topology->arena;
	const char *model = gputopo__xml_info(device, "GPUModel");
	const char *uuid = gputopo__xml_info(device, "NVIDIAUUID");
	int ordinal = gputopo__parse_int(gputopo__after(gputopo__xml_get(device, "name"), "cuda"));

	gputopo__gpu_learn_uuid(gpu, gputopo__parse_uuid(arena, uuid, "GPU-"),
				GPUTOPO_SOURCE_HWLOC);
	if (ordinal >= 0)
		gpu->default_ordinal = (struct fact){ ordinal, GPUTOPO_SOURCE_HWLOC };

	/* A slice's figures are not its parent's. */
	if (model && strstr(model, " MIG "))
		return;
	gputopo__gpu_learn_name(gpu, gputopo__printable(arena, model), GPUTOPO_SOURCE_HWLOC);
	learn_number(gpu, GPUTOPO_FACT_SM_COUNT, device, "CUDAMultiProcessors");
	learn_number(gpu, GPUTOPO_FACT_CORES_PER_SM, device, "CUDACoresPerMP");
	learn_memory(gpu, device);
}

void gputopo__nvidia_read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element)
{
	int64_t capability = gputopo__parse_number(gputopo__xml_get(element, "sm"), 10, 9999);

	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CAPABILITY, capability, GPUTOPO_SOURCE_HINTS);
}
