/* SPDX-License-Identifier: Apache-2.0 */
/* What joins the devices: the PCI tree, NICs, NVLinks, and paths over them. */
#ifndef GPUTOPO_INTERCONNECT_H
#define GPUTOPO_INTERCONNECT_H

#include <gputopo/gpu.h>

/* A GPU, a NIC or a bridge above one. Bridges are there with GPUTOPO_LOAD_NICS or _LINKS. */
struct gputopo_pci;

enum gputopo_pci_kind {
	GPUTOPO_PCI_ENDPOINT = 0,
	GPUTOPO_PCI_HOST_BRIDGE = 1,
	GPUTOPO_PCI_ROOT_PORT = 2,
	GPUTOPO_PCI_SWITCH = 3, /* a switch's upstream port stands for it */
	GPUTOPO_PCI_DOWNSTREAM_PORT = 4,
};

/* The whole tree, in PCI order. */
GPUTOPO_API size_t gputopo_pci_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_pci *gputopo_pci_at(const struct gputopo_topology *topology,
						     size_t index);

GPUTOPO_API const struct gputopo_pci *gputopo_gpu_pci(const struct gputopo_gpu *gpu);

GPUTOPO_API enum gputopo_pci_kind gputopo_pci_get_kind(const struct gputopo_pci *pci);

/* "0000:1a:00.0"; for a host bridge, its domain and root bus: "0000:16". */
GPUTOPO_API const char *gputopo_pci_address(const struct gputopo_pci *pci);

/* The bridge above. NULL for a host bridge, and where the source does not say. */
GPUTOPO_API const struct gputopo_pci *gputopo_pci_parent(const struct gputopo_pci *pci);

/* For an SR-IOV virtual function, the address of its physical function. Otherwise NULL. */
GPUTOPO_API const char *gputopo_pci_physical_function(const struct gputopo_pci *pci);

/* An endpoint's vendor id, device id and 24-bit class. */
GPUTOPO_API int gputopo_pci_vendor(const struct gputopo_pci *pci);
GPUTOPO_API int gputopo_pci_device(const struct gputopo_pci *pci);
GPUTOPO_API int gputopo_pci_class(const struct gputopo_pci *pci);

/* The host node nearest it. */
GPUTOPO_API int gputopo_pci_numa_node(const struct gputopo_pci *pci);

/* The link's present speed in MT/s and width in lanes. Idle devices lower their speed. */
GPUTOPO_API int gputopo_pci_link_speed(const struct gputopo_pci *pci);
GPUTOPO_API int gputopo_pci_link_width(const struct gputopo_pci *pci);

/* The most that this end of the link can do. */
GPUTOPO_API int gputopo_pci_max_link_speed(const struct gputopo_pci *pci);
GPUTOPO_API int gputopo_pci_max_link_width(const struct gputopo_pci *pci);

/*
 * What the link above an endpoint or a switch carries under load: the top speed of its slower end
 * over the lanes in use. hwloc XML has only the figure of the moment when it was written.
 */
GPUTOPO_API int64_t gputopo_pci_bandwidth(const struct gputopo_pci *pci);

/* 1 if ACS on this port sends peer-to-peer traffic up to the CPU, else 0. */
GPUTOPO_API int gputopo_pci_acs_redirects(const struct gputopo_pci *pci);

/* An RDMA device, or an Ethernet interface of a PCI function that has no RDMA device. */
struct gputopo_nic;

/* The NICs in PCI order. Software devices, which have no PCI parent, are left out. */
GPUTOPO_API size_t gputopo_nic_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_nic *gputopo_nic_at(const struct gputopo_topology *topology,
						     size_t index);

/* "mlx5_0", "eth0". NCCL XML may know a NIC without knowing its name. */
GPUTOPO_API const char *gputopo_nic_name(const struct gputopo_nic *nic);

GPUTOPO_API const struct gputopo_pci *gputopo_nic_pci(const struct gputopo_nic *nic);
GPUTOPO_API bool gputopo_nic_is_rdma(const struct gputopo_nic *nic);

/* 1 if a port is up, 0 if all are down. */
GPUTOPO_API int gputopo_nic_usable(const struct gputopo_nic *nic);

/* The rate of its fastest port that is up. */
GPUTOPO_API int64_t gputopo_nic_rate(const struct gputopo_nic *nic);

/* The library allocates these. */
struct gputopo_port {
	int number;
	int up; /* 0, 1 or -ENODATA */
	int64_t rate;
};

GPUTOPO_API size_t gputopo_nic_port_count(const struct gputopo_nic *nic);
GPUTOPO_API const struct gputopo_port *gputopo_nic_port_at(const struct gputopo_nic *nic,
							   size_t index);

/*
 * A GPU's own NICs: of those not known to be down, the ones with the best path and then the
 * highest rate, dealt evenly among the GPUs that tie for them. RDMA goes before Ethernet.
 */
GPUTOPO_API size_t gputopo_gpu_nic_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_nic *gputopo_gpu_nic_at(const struct gputopo_gpu *gpu,
							 size_t index);

enum gputopo_nvlink_kind {
	GPUTOPO_NVLINK_TO_GPU = 0,
	GPUTOPO_NVLINK_TO_SWITCH = 1, /* all NVSwitches together */
	GPUTOPO_NVLINK_TO_CPU = 2,
	GPUTOPO_NVLINK_C2C = 3, /* chip to chip, to a Grace CPU */
};

/* A GPU's active links to one far end. The library allocates these. */
struct gputopo_nvlink {
	enum gputopo_nvlink_kind kind;
	const struct gputopo_gpu *peer; /* for GPUTOPO_NVLINK_TO_GPU */
	int count;
	int64_t bandwidth; /* of all of them together */
};

/* None may mean unknown: the source of GPUTOPO_FACT_NVLINKS tells. */
GPUTOPO_API size_t gputopo_gpu_nvlink_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_nvlink *gputopo_gpu_nvlink_at(const struct gputopo_gpu *gpu,
							       size_t index);

/* The classes of `nvidia-smi topo -m`. From SELF to SYS, lower is nearer. */
enum gputopo_path_class {
	GPUTOPO_PATH_UNKNOWN = 0,
	GPUTOPO_PATH_SELF = 1,
	GPUTOPO_PATH_PIX = 2,  /* at most one PCIe switch */
	GPUTOPO_PATH_PXB = 3,  /* several switches */
	GPUTOPO_PATH_PHB = 4,  /* one host bridge */
	GPUTOPO_PATH_NODE = 5, /* two host bridges of one node */
	GPUTOPO_PATH_SYS = 6,  /* across nodes */
};

/* "X", "PIX" and so on; NULL for GPUTOPO_PATH_UNKNOWN. */
GPUTOPO_API const char *gputopo_path_class_name(enum gputopo_path_class path_class);

/* The best way from one device to another. */
struct gputopo_path {
	enum gputopo_path_class
		pcie_class; /* the way over PCIe, whether or not there are NVLinks */
	int nvlinks;	    /* the # of NV#, or 0. If there are any, what follows describes them. */
	int hops;	    /* links crossed; the way between two host bridges counts as one */
	int64_t bandwidth;  /* of the narrowest link */
};

/* The path between two endpoints of one topology. */
GPUTOPO_API struct gputopo_path gputopo_path_between(const struct gputopo_pci *a,
						     const struct gputopo_pci *b);

/*
 * Puts the best-connected `count` of the candidates into `picked`, in PCI order. `required` may be
 * NULL, or a candidate that must be among them. Of equally good sets it takes the one that leaves
 * the best remainder. Exact up to 16 candidates. -EINVAL or -ENOMEM.
 */
GPUTOPO_API int gputopo_pick(const struct gputopo_gpu *const *candidates, size_t candidate_count,
			     const struct gputopo_gpu *required, const struct gputopo_gpu **picked,
			     size_t count);

#endif
