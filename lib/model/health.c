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

const char *gputopo_gpu_vbios(const struct gputopo_gpu *gpu)
{
	return gpu->vbios;
}

int gputopo_gpu_mig_mode(const struct gputopo_gpu *gpu)
{
	if (gpu->migs.count)
		return 1;
	return gpu->mig_mode.source ? (int)gpu->mig_mode.value : UNKNOWN;
}

const char *gputopo_gpu_nvlink_domain(const struct gputopo_gpu *gpu)
{
	return gpu->nvlink_domain;
}

enum gputopo_nvlink_health gputopo_gpu_nvlink_health(const struct gputopo_gpu *gpu)
{
	return gpu->nvlink_health;
}

const char *gputopo_nvlink_health_name(enum gputopo_nvlink_health health)
{
	static const char *const names[] = { NULL,	"healthy",   "joining",
					     "limited", "unhealthy", "not-joined" };

	return (size_t)health < ARRAY_SIZE(names) ? names[health] : NULL;
}

int64_t gputopo_pci_error_count(const struct gputopo_pci *pci, enum gputopo_pcie_error error)
{
	if ((size_t)error >= ARRAY_SIZE(pci->errors))
		return -EINVAL;
	return pci->errors[error].source ? pci->errors[error].value : UNKNOWN;
}

int gputopo_pci_iommu_translates(const struct gputopo_pci *pci)
{
	return pci->iommu_translates;
}

const char *gputopo_pci_driver(const struct gputopo_pci *pci)
{
	return pci->other_driver;
}

int64_t gputopo_nic_times_down(const struct gputopo_nic *nic)
{
	return nic->times_down;
}

int64_t gputopo_host_locked_memory(const struct gputopo_topology *topology)
{
	return topology->locked_memory;
}
