/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#define FIRST_DRIVER_WITH_SEVERAL_INSTANCES 570
#define VGA_CLASS 0x0300
#define THREE_D_CLASS 0x0302

static bool is_gpu(int class, int device)
{
	(void)device;
	return has_class(class, VGA_CLASS) || has_class(class, THREE_D_CLASS);
}

static bool shows_one_instance(const struct gputopo_topology *topology)
{
	return topology->driver_version &&
	       strtol(topology->driver_version, NULL, 10) < FIRST_DRIVER_WITH_SEVERAL_INSTANCES;
}

static void read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device)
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
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_SM_COUNT,
			   gputopo__parse_int(gputopo__xml_info(device, "CUDAMultiProcessors")),
			   GPUTOPO_SOURCE_HWLOC);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CORES_PER_SM,
			   gputopo__parse_int(gputopo__xml_info(device, "CUDACoresPerMP")),
			   GPUTOPO_SOURCE_HWLOC);

	/* Before version 3, hwloc wrote KiB without saying so. */
	gputopo__gpu_learn(
		gpu, GPUTOPO_FACT_MEMORY,
		gputopo__parse_size(gputopo__xml_info(device, "CUDAGlobalMemorySize"), 1024),
		GPUTOPO_SOURCE_HWLOC);
}

static void read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element)
{
	int64_t capability = gputopo__parse_number(gputopo__xml_get(element, "sm"), 10, 9999);

	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CAPABILITY, capability, GPUTOPO_SOURCE_HINTS);
}

static const char *const variables[] = { CUDA_VISIBLE_VARIABLE, NULL };
static const struct driver *const drivers[] = { &gputopo__cuda_driver, &gputopo__nvml_driver,
						&gputopo__module_driver, NULL };

const struct vendor gputopo__nvidia = {
	.id = GPUTOPO_VENDOR_NVIDIA,
	.name = "NVIDIA",
	.runtime = "CUDA",
	.link = "NVLink",
	.visible_variable = CUDA_VISIBLE_VARIABLE,
	.variables = variables,
	.order_variable = CUDA_ORDER_VARIABLE,
	.bus_order = CUDA_BUS_ORDER,
	.pci_id = 0x10de,
	.module = "nvidia",
	.module_folder = NVIDIA_DIR,
	.device_prefix = NVIDIA_DEVICE,
	.drivers = drivers,
	.find_gpus = gputopo__nvidia_find_gpus,
	.describe_gpus = gputopo__nvidia_describe_gpus,
	.find_links = gputopo__nvidia_find_links,
	.find_visible = gputopo__nvidia_find_visible,
	.is_gpu = is_gpu,
	.consult_tables = gputopo__nvidia_consult_tables,
	.link_rate = gputopo__nvidia_link_rate,
	.is_uuid = gputopo__nvidia_is_uuid,
	.answers_to = gputopo__nvidia_answers_to,
	.name_device = gputopo__nvidia_name_device,
	.shows_one_instance = shows_one_instance,
	.read_hwloc_device = read_hwloc_device,
	.read_nccl_gpu = read_nccl_gpu,
	.hwloc_link_matrix = "NVLinkBandwidth",
	.nccl_link_element = "nvlink",
};
