/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#define VGA_CLASS 0x0300
#define THREE_D_CLASS 0x0302

static bool is_gpu(int class, int device)
{
	(void)device;
	return has_class(class, VGA_CLASS) || has_class(class, THREE_D_CLASS);
}

/* RCCL writes the same format, and adds this attribute. */
static bool is_nccl_gpu(const struct xml_element *element)
{
	return !gputopo__xml_get(element, "gcn");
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
	.find_links = gputopo__read_nvml,
	.find_visible = gputopo__nvidia_find_visible,
	.is_gpu = is_gpu,
	.consult_tables = gputopo__nvidia_consult_tables,
	.link_rate = gputopo__nvidia_link_rate,
	.is_uuid = gputopo__nvidia_is_uuid,
	.answers_to = gputopo__nvidia_answers_to,
	.show_devices = gputopo__nvidia_show_devices,
	.shows_one_instance = gputopo__nvidia_shows_one_instance,
	.read_hwloc_device = gputopo__nvidia_read_hwloc_device,
	.read_nccl_gpu = gputopo__nvidia_read_nccl_gpu,
	.hwloc_link_matrix = "NVLinkBandwidth",
	.is_nccl_gpu = is_nccl_gpu,
	.nccl_link_element = "nvlink",
};
