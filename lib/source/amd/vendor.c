/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

/* A GPU's partitions are of one size. */
static int sum_compute_units(const struct gputopo_gpu *gpu, const struct amd_product *product)
{
	int units = gputopo__amd_partition_units(gpu);

	if (units < 0 || !gputopo_gpu_source(gpu, GPUTOPO_FACT_PARTITIONS))
		return UNKNOWN;

	/* A kernel that runs out of minors leaves partitions out, so the table knows better. */
	if (gpu->partitions.count > 1 && product->compute_units > 0)
		return UNKNOWN;
	return units * (int)gpu->partitions.count;
}

/* Works out a GPU's facts from its partitions and its model, whatever the source was. */
static void complete_facts(struct gputopo_gpu *gpu)
{
	const struct amd_product *product = gputopo__amd_product(gpu->pci->device);
	const struct gputopo_partition *first = gputopo_gpu_partition_at(gpu, 0);
	enum gputopo_source source = gputopo_gpu_source(gpu, GPUTOPO_FACT_ADDRESS);

	if (first) {
		gputopo__gpu_learn_uuid(gpu, first->uuid, source);
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_MINOR, first->minor, source);
	}
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_COMPUTE_UNITS, sum_compute_units(gpu, product),
			   source);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_COMPUTE_UNITS, product->compute_units,
			   GPUTOPO_SOURCE_TABLE);
	gputopo__gpu_learn_name(gpu, product->name, GPUTOPO_SOURCE_TABLE);
	gputopo__amd_learn_gfx(gpu, product->gfx_version, GPUTOPO_SOURCE_TABLE);
	gputopo__amd_doubt_hwloc_links(gpu);
}

static int64_t link_rate(const struct gputopo_gpu *gpu)
{
	int gigabytes = gputopo__amd_product(gpu->pci->device)->link_gigabytes;

	return gigabytes < 0 ? UNKNOWN : gigabytes * INT64_C(1000000000);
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
	.opencl_variable = "GPU_DEVICE_ORDINAL",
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
	.link_rate = link_rate,
	.is_uuid = gputopo__amd_is_uuid,
	.answers_to = gputopo__amd_answers_to,
	.name_device = gputopo__amd_name_device,
	.read_hwloc_device = gputopo__amd_read_hwloc_device,
	.read_nccl_gpu = gputopo__amd_read_nccl_gpu,
	.hwloc_link_matrix = "XGMIBandwidth",
	.nccl_link_element = "xgmi",
};
