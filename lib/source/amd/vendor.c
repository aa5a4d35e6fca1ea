/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

static void complete_facts(struct gputopo_gpu *gpu)
{
	gputopo__amd_sum_partitions(gpu);
	gputopo__amd_consult_products(gpu);
	gputopo__amd_doubt_hwloc_links(gpu);
}

static const char *const variables[] = { ROCR_VARIABLE, HIP_VARIABLE, HIP_FALLBACK_VARIABLE, NULL };
static const struct driver *const drivers[] = { NULL };

const struct vendor gputopo__amd = {
	.id = GPUTOPO_VENDOR_AMD,
	.name = "AMD",
	.runtime = "HIP",
	.link = "xGMI link",
	.visible_variable = ROCR_VARIABLE,
	.variables = variables,
	.pci_id = 0x1002,
	.module = "amdgpu",
	.module_folder = KFD_NODES,
	.device_prefix = "/dev/dri/renderD",
	.drivers = drivers,
	.find_gpus = gputopo__amd_find_gpus,
	.describe_gpus = gputopo__amd_describe_gpus,
	.find_links = gputopo__amd_find_links,
	.find_visible = gputopo__amd_find_visible,
	.is_gpu = gputopo__amd_is_gpu,
	.consult_tables = complete_facts,
	.link_rate = gputopo__amd_link_rate,
	.is_uuid = gputopo__amd_is_uuid,
	.answers_to = gputopo__amd_answers_to,
	.show_devices = gputopo__amd_show_devices,
	.read_hwloc_device = gputopo__amd_read_hwloc_device,
	.is_nccl_gpu = gputopo__amd_is_nccl_gpu,
	.read_nccl_gpu = gputopo__amd_read_nccl_gpu,
	.hwloc_link_matrix = "XGMIBandwidth",
	.nccl_link_element = "xgmi",
};
