/* SPDX-License-Identifier: Apache-2.0 */
/* Facts that tell whether a machine is in good health, and whether it is like the others. */
#ifndef GPUTOPO_HEALTH_H
#define GPUTOPO_HEALTH_H

#include <gputopo/interconnect.h>

/* Returns the host's name, or NULL if it is unknown. Needs GPUTOPO_LOAD_HOST. */
GPUTOPO_API const char *gputopo_host_name(const struct gputopo_topology *topology);

/* Returns 1 if the kernel moves pages between nodes by itself, or 0. Needs GPUTOPO_LOAD_HOST. */
GPUTOPO_API int gputopo_host_numa_balancing(const struct gputopo_topology *topology);

/* The state of the NVSwitch fabric, as one GPU sees it. */
enum gputopo_nvlink_health {
	GPUTOPO_NVLINK_HEALTH_UNKNOWN = 0, /* or the GPU has no such fabric */
	GPUTOPO_NVLINK_HEALTHY = 1,
	GPUTOPO_NVLINK_JOINING = 2, /* the fabric manager has not yet taken the GPU in */
	GPUTOPO_NVLINK_LIMITED = 3, /* it works with less bandwidth, or is recovering */
	GPUTOPO_NVLINK_UNHEALTHY = 4,
	GPUTOPO_NVLINK_NOT_JOINED = 5, /* long after boot. Needs GPUTOPO_LOAD_LINKS too. */
};

struct gputopo_gpu_health {
	/*
	 * The version of its firmware, such as "96.00.89.00.01". It is NULL until the driver has
	 * first started the GPU. Needs GPUTOPO_LOAD_IDENTITY, and the rest GPUTOPO_LOAD_NVML.
	 */
	const char *vbios;
	/* 1 even with no instance, 0, or -ENODATA. MIG mode turns the GPU's NVLinks off. */
	int mig_mode;
	enum gputopo_nvlink_health nvlink_health;
	/*
	 * "UUID.CLIQUE", or NULL. GPUs of one domain can reach each other over NVLink, even from
	 * different machines.
	 */
	const char *nvlink_domain;
};

GPUTOPO_API struct gputopo_gpu_health gputopo_gpu_get_health(const struct gputopo_gpu *gpu);

/* The classes of PCIe's advanced error reporting. */
enum gputopo_pcie_error {
	GPUTOPO_PCIE_CORRECTABLE = 0,
	GPUTOPO_PCIE_NONFATAL = 1,
	GPUTOPO_PCIE_FATAL = 2,
};

/* A number is -ENODATA if it is unknown. */
struct gputopo_pci_health {
	/*
	 * How many of each class the kernel has counted since it found the device. Most virtual
	 * machines count none. Needs GPUTOPO_LOAD_LINKS.
	 */
	int64_t errors[GPUTOPO_PCIE_FATAL + 1];
	/* 1 if this port sends peer-to-peer traffic up to the CPU. Needs GPUTOPO_LOAD_ACS. */
	int acs_redirects;
	/* 1 if an IOMMU translates a GPU's addresses, or 0. Needs GPUTOPO_LOAD_LINKS. */
	int iommu_translates;
	/* The one, such as "vfio-pci", that holds a GPU in the state GPUTOPO_GPU_NO_DRIVER. */
	const char *other_driver;
};

GPUTOPO_API struct gputopo_pci_health gputopo_pci_get_health(const struct gputopo_pci *pci);

#endif
