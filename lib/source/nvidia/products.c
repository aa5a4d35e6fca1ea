/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <gputopo/arch.h>

/* Its link always reads Gen1 x1, which nvtop leaves out too (its pull request 499). */
#define GB10 0x2e12

struct product {
	int device;
	int capability;
	int sm_count;
	const char *name;
};

/*
 * Ids are from g_nv_name_released.h in NVIDIA's open kernel modules and from pci.ids. Capabilities
 * and SM counts are from published device queries, so the driver's answer wins over them.
 */
static const struct product products[] = {
	{ 0x102d, 37, 13, "Tesla K80" },
	{ 0x15f7, 60, 56, "Tesla P100-PCIE-12GB" },
	{ 0x15f8, 60, 56, "Tesla P100-PCIE-16GB" },
	{ 0x15f9, 60, 56, "Tesla P100-SXM2-16GB" },
	{ 0x1db1, 70, 80, "Tesla V100-SXM2-16GB" },
	{ 0x1db4, 70, 80, "Tesla V100-PCIE-16GB" },
	{ 0x1db5, 70, 80, "Tesla V100-SXM2-32GB" },
	{ 0x1db6, 70, 80, "Tesla V100-PCIE-32GB" },
	{ 0x1eb8, 75, 40, "Tesla T4" },
	{ 0x20b0, 80, 108, "NVIDIA A100-SXM4-40GB" },
	{ 0x20b2, 80, 108, "NVIDIA A100-SXM4-80GB" },
	{ 0x20b3, 80, UNKNOWN, "NVIDIA A100-SXM-64GB" },
	{ 0x20b5, 80, 108, "NVIDIA A100 80GB PCIe" },
	{ 0x20b7, 80, 56, "NVIDIA A30" },
	{ 0x20bd, 80, 108, "NVIDIA A800-SXM4-40GB" },
	{ 0x20f1, 80, 108, "NVIDIA A100-PCIE-40GB" },
	{ 0x20f3, 80, 108, "NVIDIA A800-SXM4-80GB" },
	{ 0x20f5, 80, 108, "NVIDIA A800 80GB PCIe" },
	{ 0x20f6, 80, 108, "NVIDIA A800 40GB Active" },
	{ 0x2204, 86, 82, "NVIDIA GeForce RTX 3090" },
	{ 0x2230, 86, 84, "NVIDIA RTX A6000" },
	{ 0x2231, 86, 64, "NVIDIA RTX A5000" },
	{ 0x2235, 86, 84, "NVIDIA A40" },
	{ 0x2236, 86, 72, "NVIDIA A10" },
	{ 0x2237, 86, 80, "NVIDIA A10G" },
	{ 0x230e, 90, UNKNOWN, "NVIDIA H20 NVL16" },
	{ 0x2321, 90, 132, "NVIDIA H100 NVL" },
	{ 0x2322, 90, 114, "NVIDIA H800 PCIe" },
	{ 0x2324, 90, 132, "NVIDIA H800" },
	{ 0x2329, 90, 78, "NVIDIA H20" },
	{ 0x232c, 90, 78, "NVIDIA H20-3e" },
	{ 0x2330, 90, 132, "NVIDIA H100 80GB HBM3" },
	{ 0x2331, 90, 114, "NVIDIA H100 PCIe" },
	{ 0x2335, 90, 132, "NVIDIA H200" },
	{ 0x2339, 90, UNKNOWN, "NVIDIA H100" },
	{ 0x233a, 90, UNKNOWN, "NVIDIA H800 NVL" },
	{ 0x233b, 90, 132, "NVIDIA H200 NVL" },
	{ 0x2342, 90, 132, "NVIDIA GH200" },
	{ 0x2348, 90, 132, "NVIDIA GH200 144G HBM3e" },
	{ 0x24b0, 86, 48, "NVIDIA RTX A4000" },
	{ 0x25b6, 86, 10, "NVIDIA A2/A16" },
	{ 0x2684, 89, 128, "NVIDIA GeForce RTX 4090" },
	{ 0x26b1, 89, 142, "NVIDIA RTX 6000 Ada Generation" },
	{ 0x26b2, 89, 100, "NVIDIA RTX 5000 Ada Generation" },
	{ 0x26b5, 89, 142, "NVIDIA L40" },
	{ 0x26b9, 89, 142, "NVIDIA L40S" },
	{ 0x26ba, 89, 92, "NVIDIA L20" },
	{ 0x27b6, 89, UNKNOWN, "NVIDIA L2" },
	{ 0x27b8, 89, 58, "NVIDIA L4" },
	{ 0x2901, 100, 148, "NVIDIA B200" },
	{ 0x2941, 100, 152, "NVIDIA GB200" },
	{ 0x2b85, 120, 170, "NVIDIA GeForce RTX 5090" },
	{ 0x2bb1, 120, 188, "NVIDIA RTX PRO 6000 Blackwell Workstation Edition" },
	{ 0x2bb3, 120, 110, "NVIDIA RTX PRO 5000 Blackwell" },
	{ 0x2bb4, 120, 188, "NVIDIA RTX PRO 6000 Blackwell Max-Q Workstation Edition" },
	{ 0x2bb5, 120, 188, "NVIDIA RTX PRO 6000 Blackwell Server Edition" },
	{ 0x2c31, 120, 82, "NVIDIA RTX PRO 4500 Blackwell" },
	{ GB10, 121, 48, "NVIDIA GB10" },
	{ 0x3182, 103, 148, "NVIDIA B300 SXM6 AC" },
	{ 0x31c2, 103, 152, "NVIDIA GB300" },
};

static const struct product *product_of(const struct gputopo_gpu *gpu)
{
	static const struct product unknown = { UNKNOWN, UNKNOWN, UNKNOWN, NULL };

	for (size_t i = 0; i < ARRAY_SIZE(products); i++)
		if (products[i].device == gpu->pci->device)
			return &products[i];
	return &unknown;
}

/*
 * A vGPU has its parent's PCI id, and perhaps only some of its SMs. In g_nv_name_released.h, their
 * names start with "GRID", or end in a size and a series, such as "-10C".
 */
static bool is_virtual(const struct gputopo_gpu *gpu)
{
	const char *dash = gpu->name ? strrchr(gpu->name, '-') : NULL;

	if (!dash)
		return false;
	if (gputopo__after(gpu->name, "GRID "))
		return true;

	size_t digits = strspn(dash + 1, "0123456789");
	const char *series = dash + 1 + digits;
	return digits > 0 && strspn(series, "ABCQ") == 1;
}

void gputopo__nvidia_consult_tables(struct gputopo_gpu *gpu)
{
	const struct product *product = product_of(gpu);

	gputopo__gpu_learn_name(gpu, product->name, GPUTOPO_SOURCE_TABLE);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CAPABILITY, product->capability, GPUTOPO_SOURCE_TABLE);
	if (!is_virtual(gpu))
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_SM_COUNT, product->sm_count,
				   GPUTOPO_SOURCE_TABLE);
	gpu->has_no_pcie_link = gpu->pci->device == GB10;
	if (gputopo_gpu_capability(gpu) < 0)
		return;

	/* The count follows from the capability. hwloc only guesses it from its own table. */
	const struct gputopo_arch *arch = gputopo_arch_find(gputopo_gpu_capability(gpu));
	gpu->facts[GPUTOPO_FACT_CORES_PER_SM] = (struct fact){ 0 };
	if (arch)
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_CORES_PER_SM, arch->cores_per_sm,
				   GPUTOPO_SOURCE_TABLE);
}

/* The figures of hwloc's topology-nvml.c, which writes the matrices that we divide by them. */
int64_t gputopo__nvidia_link_rate(const struct gputopo_gpu *gpu)
{
	const int64_t gigabyte = 1000000000;
	int capability = gputopo_gpu_capability(gpu);

	if (capability < 0)
		capability = product_of(gpu)->capability;
	if (capability >= 100)
		return 50 * gigabyte;
	if (capability / 10 == 6)
		return 20 * gigabyte;
	return 25 * gigabyte;
}
