/* SPDX-License-Identifier: Apache-2.0 */
/* The getters of <gputopo/health.h>. */
#include "model/model.h"

#include <gputopo/health.h>

const char *gputopo_host_name(const struct gputopo_topology *topology)
{
	return topology->host_name;
}

int gputopo_host_numa_balancing(const struct gputopo_topology *topology)
{
	return topology->numa_balancing;
}

static int64_t value_of(struct fact fact)
{
	return fact.source ? fact.value : UNKNOWN;
}

struct gputopo_gpu_health gputopo_gpu_get_health(const struct gputopo_gpu *gpu)
{
	return (struct gputopo_gpu_health){
		.vbios = gpu->vbios,
		.mig_mode = gpu->migs.count ? 1 : (int)value_of(gpu->mig_mode),
		.nvlink_health = gpu->nvlink_health,
		.nvlink_domain = gpu->nvlink_domain,
	};
}

struct gputopo_pci_health gputopo_pci_get_health(const struct gputopo_pci *pci)
{
	struct gputopo_pci_health health = {
		.acs_redirects = pci->acs_redirects,
		.iommu_translates = pci->iommu_translates,
		.other_driver = pci->other_driver,
	};

	for (size_t i = 0; i < ARRAY_SIZE(health.errors); i++)
		health.errors[i] = value_of(pci->errors[i]);
	return health;
}
