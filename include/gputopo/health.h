/* SPDX-License-Identifier: Apache-2.0 */
/* Facts that tell whether a machine is in good health, and whether it is like the others. */
#ifndef GPUTOPO_HEALTH_H
#define GPUTOPO_HEALTH_H

#include <gputopo/interconnect.h>

/* Returns the host's name, or NULL if it is unknown. Needs GPUTOPO_LOAD_HOST. */
GPUTOPO_API const char *gputopo_host_name(const struct gputopo_topology *topology);

/*
 * Returns 1 if the kernel moves pages between nodes by itself, 0 if it does not, or -ENODATA.
 * Needs GPUTOPO_LOAD_HOST.
 */
GPUTOPO_API int gputopo_host_numa_balancing(const struct gputopo_topology *topology);

/*
 * Returns the version of a GPU's firmware, such as "96.00.89.00.01". Returns NULL if it is unknown,
 * as it is until the driver has first started the GPU. Needs GPUTOPO_LOAD_IDENTITY.
 */
GPUTOPO_API const char *gputopo_gpu_vbios(const struct gputopo_gpu *gpu);

/*
 * Returns 1 if a GPU is in MIG mode, even with no instance, 0 if it is not, or -ENODATA. MIG mode
 * turns the GPU's NVLinks off. Needs GPUTOPO_LOAD_NVML.
 */
GPUTOPO_API int gputopo_gpu_mig_mode(const struct gputopo_gpu *gpu);

/*
 * Returns the name of a GPU's NVLink domain, as "UUID.CLIQUE". GPUs with the same name can reach
 * each other over NVLink, even from different machines. Returns NULL if the GPU is in no such
 * domain, or if that is unknown. Needs GPUTOPO_LOAD_NVML.
 */
GPUTOPO_API const char *gputopo_gpu_nvlink_domain(const struct gputopo_gpu *gpu);

/* The state of the NVSwitch fabric, as one GPU sees it. */
enum gputopo_nvlink_health {
	GPUTOPO_NVLINK_HEALTH_UNKNOWN = 0, /* or the GPU has no such fabric */
	GPUTOPO_NVLINK_HEALTHY = 1,
	GPUTOPO_NVLINK_JOINING = 2, /* the fabric manager has not yet taken the GPU in */
	GPUTOPO_NVLINK_LIMITED = 3, /* it works with less bandwidth, or is recovering */
	GPUTOPO_NVLINK_UNHEALTHY = 4,
	GPUTOPO_NVLINK_NOT_JOINED = 5, /* long after boot. Needs GPUTOPO_LOAD_LINKS too. */
};

/* Returns the state of a GPU's fabric. It cannot fail. Needs GPUTOPO_LOAD_NVML. */
GPUTOPO_API enum gputopo_nvlink_health gputopo_gpu_nvlink_health(const struct gputopo_gpu *gpu);

/*
 * Returns "healthy", "joining", "limited", "unhealthy" or "not-joined", or NULL for any other
 * value.
 */
GPUTOPO_API const char *gputopo_nvlink_health_name(enum gputopo_nvlink_health health);

/* The classes of PCIe's advanced error reporting. */
enum gputopo_pcie_error {
	GPUTOPO_PCIE_CORRECTABLE = 0,
	GPUTOPO_PCIE_NONFATAL = 1,
	GPUTOPO_PCIE_FATAL = 2,
};

/*
 * Returns how many errors of a class the kernel has counted for a function since it found the
 * device. Returns -ENODATA if it does not count them, as in most virtual machines, and -EINVAL for
 * an unknown class. Needs GPUTOPO_LOAD_LINKS.
 */
GPUTOPO_API int64_t gputopo_pci_error_count(const struct gputopo_pci *pci,
					    enum gputopo_pcie_error error);

/*
 * Returns 1 if an IOMMU translates the addresses of a GPU's transfers, 0 if it passes them through,
 * or -ENODATA, as where there is no IOMMU. Needs GPUTOPO_LOAD_LINKS. Since 2.0.
 */
GPUTOPO_API int gputopo_pci_iommu_translates(const struct gputopo_pci *pci);

/*
 * Returns the driver, such as "vfio-pci", that holds a GPU whose state is GPUTOPO_GPU_NO_DRIVER.
 * Returns NULL if none does, and for any other function. Since 2.0.
 */
GPUTOPO_API const char *gputopo_pci_driver(const struct gputopo_pci *pci);

/*
 * Returns how often the worst port of an RDMA device has gone down since its counters were
 * cleared, or -ENODATA. Needs GPUTOPO_LOAD_LINKS. Since 2.0.
 */
GPUTOPO_API int64_t gputopo_nic_times_down(const struct gputopo_nic *nic);

/*
 * Returns the bytes that this process may lock in memory, INT64_MAX if there is no limit, or
 * -ENODATA. Needs GPUTOPO_LOAD_HOST and GPUTOPO_LOAD_LINKS. Since 2.0.
 */
GPUTOPO_API int64_t gputopo_host_locked_memory(const struct gputopo_topology *topology);

#endif
