/* SPDX-License-Identifier: Apache-2.0 */
/*
 * What a NIC is for, and why a GPU gets it or not. <gputopo/interconnect.h> lists the NICs, and
 * each GPU's own. All of this needs GPUTOPO_LOAD_NICS.
 */
#ifndef GPUTOPO_NIC_H
#define GPUTOPO_NIC_H

#include <gputopo/interconnect.h>

/* The kind of network that a NIC joins. NICs of different fabrics cannot talk to each other. */
enum gputopo_fabric {
	GPUTOPO_FABRIC_UNKNOWN = 0,
	GPUTOPO_FABRIC_INFINIBAND = 1,
	GPUTOPO_FABRIC_ROCE = 2, /* any RDMA device whose link is Ethernet */
	GPUTOPO_FABRIC_EFA = 3,
	GPUTOPO_FABRIC_SLINGSHOT = 4,
	GPUTOPO_FABRIC_ETHERNET = 5, /* without RDMA */
};

/* Returns "infiniband", "roce", "efa", "slingshot" or "ethernet", or NULL if it is unknown. */
GPUTOPO_API const char *gputopo_fabric_name(enum gputopo_fabric fabric);

/* Returns the NIC with that name or PCI address, or else that interface, or NULL. */
GPUTOPO_API const struct gputopo_nic *gputopo_nic_find(const struct gputopo_topology *topology,
						       const char *name);

/* Returns the NIC's fabric, or GPUTOPO_FABRIC_UNKNOWN. */
GPUTOPO_API enum gputopo_fabric gputopo_nic_get_fabric(const struct gputopo_nic *nic);

/* Returns all CPUs of the NIC's NUMA node, allowed or not. Needs GPUTOPO_LOAD_NODES too. */
GPUTOPO_API const struct gputopo_set *gputopo_nic_cpus(const struct gputopo_nic *nic);

/* Whether a NIC is among those that are assigned to the GPUs, or the first reason why it is not. */
enum gputopo_nic_standing {
	GPUTOPO_NIC_CANDIDATE = 0,
	GPUTOPO_NIC_RULED_OUT = 1, /* by gputopo_options_set_nics() */
	GPUTOPO_NIC_DOWN = 2,
	GPUTOPO_NIC_CLOSED = 3, /* this process may not open it */
	GPUTOPO_NIC_BOND_MEMBER = 4,
	GPUTOPO_NIC_VIRTUAL = 5, /* a virtual function of a card that can be used itself */
	GPUTOPO_NIC_OTHER_FABRIC = 6,
	GPUTOPO_NIC_SLOW = 7, /* under a quarter of its fabric's best rate or PCIe bandwidth */
};

/* How a NIC is set up, and whether it works. What is unknown is -ENODATA or NULL. */
struct gputopo_nic_status {
	const char *netdev; /* its network interface, such as "ib0" */
	/*
	 * The bond that its interface is a member of. A bond of plain Ethernet NICs is a NIC too,
	 * which lies on the PCI function of its first member.
	 */
	const char *bond;
	size_t port_count; /* 0 if they are unknown */
	int usable;	   /* 1 if a port is up, 0 if all are down */
	int can_open; /* whether this process may open an RDMA device's file in /dev/infiniband */
	int64_t rate; /* of the fastest port that is up */
	/* How often its worst RDMA port has gone down. Needs GPUTOPO_LOAD_LINKS. */
	int64_t times_down;
	enum gputopo_nic_standing standing;
	const char *standing_name; /* "candidate", "ruled-out", "down" and so on; never NULL */
};

GPUTOPO_API struct gputopo_nic_status gputopo_nic_get_status(const struct gputopo_nic *nic);

/*
 * Some machines hide which NIC belongs to which GPU. The GPU then has all that may be its own, and
 * this returns a sentence that says why and what to do. Otherwise it returns NULL.
 */
GPUTOPO_API const char *gputopo_gpu_pairing_note(const struct gputopo_gpu *gpu);

/*
 * Limits the NICs that GPUs may get. `list` holds names, PCI addresses, shell patterns or fabrics,
 * with commas between them. After a leading "^", it holds the NICs that they may not get. NULL and
 * "" remove the limit. The load fails with -ENODEV if a list without "^" matches no NIC. This
 * call fails with -EINVAL if the text is no such list.
 */
GPUTOPO_API int gputopo_options_set_nics(struct gputopo_options *options, const char *list,
					 struct gputopo_error *error);

/*
 * Gives GPUs their NICs by hand, as in "1a:00.0=mlx5_1,3b:00.0=mlx5_0+mlx5_2". A GPU has any name
 * that gputopo_gpu_find() takes, and a NIC any that gputopo_nic_find() takes. Other GPUs get their
 * NICs as usual, and so does a GPU whose own are all down or closed. NULL and "" remove the map.
 * The load fails with -ENODEV if the map names a GPU or a NIC that the machine lacks. This call
 * fails with -EINVAL if the text is no such map.
 */
GPUTOPO_API int gputopo_options_set_nic_map(struct gputopo_options *options, const char *map,
					    struct gputopo_error *error);

#endif
