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

/* The objects of the PCI tree, in PCI order. */
GPUTOPO_API size_t gputopo_pci_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_pci *gputopo_pci_at(const struct gputopo_topology *topology,
						     size_t index);

/* Returns the GPU's PCI function. It is never NULL. */
GPUTOPO_API const struct gputopo_pci *gputopo_gpu_pci(const struct gputopo_gpu *gpu);

/* Returns the object's role in the tree. It cannot fail. */
GPUTOPO_API enum gputopo_pci_kind gputopo_pci_get_kind(const struct gputopo_pci *pci);

/* Returns the address, as in "0000:1a:00.0" or for a host bridge "0000:16". It is never NULL. */
GPUTOPO_API const char *gputopo_pci_address(const struct gputopo_pci *pci);

/* Returns the bridge above. Returns NULL for a host bridge, and where the source does not say. */
GPUTOPO_API const struct gputopo_pci *gputopo_pci_parent(const struct gputopo_pci *pci);

/* What an endpoint is. A number is -ENODATA if it is unknown. */
struct gputopo_pci_identity {
	int vendor;
	int device;
	int class_code;		       /* 24 bits */
	const char *physical_function; /* its address, for an SR-IOV virtual function; else NULL */
};

GPUTOPO_API struct gputopo_pci_identity gputopo_pci_get_identity(const struct gputopo_pci *pci);

/* Returns the id of the host's NUMA node that is nearest the object, or -ENODATA. */
GPUTOPO_API int gputopo_pci_numa_node(const struct gputopo_pci *pci);

/* The PCIe link above an object, in MT/s and lanes. A member is -ENODATA if it is unknown. */
struct gputopo_pci_link {
	/* As it is now. An idle device may lower its speed. */
	int speed;
	int width;
	/* The most that this end can do. */
	int max_speed;
	int max_width;
	/* The most that the port above can do. */
	int slot_speed;
	int slot_width;
	/* The top speed of the slower end, and the lanes in use or else those that both have. */
	int usable_speed;
	int usable_width;
	/* What it carries under load. hwloc XML has only the figure of its own moment. */
	int64_t bandwidth;
};

GPUTOPO_API struct gputopo_pci_link gputopo_pci_get_link(const struct gputopo_pci *pci);

/* An RDMA device, an interface of a PCI function that has no RDMA device, or a bond of such. */
struct gputopo_nic;

/* The NICs, in PCI order. Software devices, which have no PCI parent, are left out. */
GPUTOPO_API size_t gputopo_nic_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_nic *gputopo_nic_at(const struct gputopo_topology *topology,
						     size_t index);

/* Returns a name such as "mlx5_0" or "eth0". Returns NULL for a NIC that NCCL XML did not name. */
GPUTOPO_API const char *gputopo_nic_name(const struct gputopo_nic *nic);

/* Returns the NIC's PCI function. It is never NULL. */
GPUTOPO_API const struct gputopo_pci *gputopo_nic_pci(const struct gputopo_nic *nic);

/* Returns whether the NIC is an RDMA device. */
GPUTOPO_API bool gputopo_nic_is_rdma(const struct gputopo_nic *nic);

/* A port of a NIC. The library allocates these. */
struct gputopo_port {
	int number;
	int up; /* 0, 1 or -ENODATA */
	int64_t rate;
};

/* Returns a port, or NULL if `index` is past the end. */
GPUTOPO_API const struct gputopo_port *gputopo_nic_port_at(const struct gputopo_nic *nic,
							   size_t index);

/*
 * The GPU's own NICs. Among the candidates of the machine's one fabric, those are the ones with the
 * best path, then the highest rate, then the highest PCIe bandwidth. They are assigned evenly among
 * the GPUs that tie for them. <gputopo/nic.h> tells more, and overrules this.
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

/*
 * The GPU's links, by far end. There are none if they are unknown: the source of
 * GPUTOPO_FACT_NVLINKS tells the two apart.
 */
GPUTOPO_API size_t gputopo_gpu_nvlink_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_nvlink *gputopo_gpu_nvlink_at(const struct gputopo_gpu *gpu,
							       size_t index);

/* Returns the nominal bandwidth of one NVLink of the GPU's generation. */
GPUTOPO_API int64_t gputopo_gpu_nvlink_rate(const struct gputopo_gpu *gpu);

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

/* Returns "X", "PIX" and so on. Returns NULL for GPUTOPO_PATH_UNKNOWN and for other values. */
GPUTOPO_API const char *gputopo_path_class_name(enum gputopo_path_class path_class);

/* The best way from one device to another. */
struct gputopo_path {
	/* The way over PCIe, whether or not there are NVLinks. */
	enum gputopo_path_class pcie_class;
	/* The number of NVLinks, as in "NV4". If there are any, the rest describes them. */
	int nvlinks;
	/* The links that are crossed. The way between two host bridges counts as one. */
	int hops;
	/* That of the narrowest link. */
	int64_t bandwidth;
	/* What `gputopo matrix` shows: "NV18", "XGMI4" or "PIX". It is empty if unknown. */
	char name[16];
};

/* Returns the path between two endpoints of one topology. Any part of it may be unknown. */
GPUTOPO_API struct gputopo_path gputopo_path_between(const struct gputopo_pci *a,
						     const struct gputopo_pci *b);

/*
 * Puts the `count` best-connected candidates into `picked`, in PCI order. `required` may be NULL,
 * or a candidate that must be among them. Of equally good sets, it takes the one that leaves the
 * best remainder. The answer is exact for up to 16 candidates.
 *
 * Returns 0, -EINVAL if `count` is 0 or more than the candidates or if `required` is not one of
 * them, or -ENOMEM.
 */
GPUTOPO_API int gputopo_pick(const struct gputopo_gpu *const *candidates, size_t candidate_count,
			     const struct gputopo_gpu *required, const struct gputopo_gpu **picked,
			     size_t count);

/*
 * Picks as `gputopo pick` does. `among` is a list of names as for the option "gpu", or NULL for all
 * visible GPUs. `with` is a name, or NULL. Returns 0, or 1 if only PCIe counted because the
 * candidates' NVLinks are unknown. It fails as gputopo_gpu_find() and gputopo_pick() do.
 */
GPUTOPO_API int gputopo_pick_named(const struct gputopo_topology *topology, const char *among,
				   const char *with, const struct gputopo_gpu **picked,
				   size_t count, struct gputopo_error *error);

#endif
