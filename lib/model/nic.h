/* SPDX-License-Identifier: Apache-2.0 */
/* NICs and their ports. */
#ifndef LIB_MODEL_NIC_H
#define LIB_MODEL_NIC_H

#include "model/pci.h"

#define BYTES_PER_MEGABIT INT64_C(125000)

struct gputopo_nic {
	const char *name;
	struct gputopo_pci *pci;
	bool is_rdma;
	enum gputopo_fabric fabric;
	const char *netdev;
	const char *bond; /* that its interface is a member of */
	int can_open;
	int64_t times_down;
	struct list ports;
	struct list foreign_ports; /* those that are up, but on another fabric than the NIC's */
	bool is_ruled_out;
	bool is_mapped; /* the site's map gives it to a GPU */

	/* Derived. */
	struct list members; /* of a bond */
	enum gputopo_nic_standing standing;
	const struct gputopo_set *cpus;
};

#define for_each_nic(nic, topology) list_for_each(nic, &(topology)->nics)

/*
 * Takes the fabric from the function's ids and class. A source that knows better may replace it.
 * Also gives NULL for a device that carries no traffic.
 */
struct gputopo_nic *gputopo__nic_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     const char *name, bool is_rdma);

struct gputopo_port *gputopo__nic_add_port(struct gputopo_topology *topology,
					   struct gputopo_nic *nic, struct gputopo_port port);

/* Puts the NICs in PCI order. */
void gputopo__nics_sort(struct gputopo_topology *topology);

/* The NIC's name, or else its address. */
const char *gputopo__nic_label(const struct gputopo_nic *nic);

/* Whether the NIC is neither known to be down, nor known to be closed to this process. */
bool gputopo__nic_works(const struct gputopo_nic *nic);

#endif
