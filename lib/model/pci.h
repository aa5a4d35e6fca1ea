/* SPDX-License-Identifier: Apache-2.0 */
/* The PCI tree. Sources merge here: whoever names an address gets the same object. */
#ifndef LIB_MODEL_PCI_H
#define LIB_MODEL_PCI_H

#include "base/address.h"
#include "model/topology.h"

#include <gputopo/health.h>

struct pci_link {
	int speed;
	int width;
	int max_speed;
	int max_width;
	int64_t bandwidth; /* where a source gives only this */
};

/* A cell of a table such as nvidia-smi's. */
struct stated_path {
	enum gputopo_path_class class;
	int links;
};

struct gputopo_pci {
	pci_address address;
	char text[ADDRESS_TEXT_SIZE];
	enum gputopo_pci_kind kind;
	struct gputopo_pci *parent;
	const char *physical_function;
	const char *other_driver; /* that holds a GPU in place of its vendor's */
	int vendor;
	int device;
	int class;
	int node;
	enum gputopo_source node_source;
	bool node_is_doubtful;
	bool node_is_offline; /* the kernel names one, so no other may be inferred */
	const struct gputopo_set *local_cpus; /* a clue to the node, where that is not given */
	struct pci_link link;
	bool link_is_silent; /* its status reads as all ones, as when nothing answers there */
	struct fact errors[GPUTOPO_PCIE_FATAL + 1];
	int acs_redirects;
	int iommu_translates;
	struct gputopo_gpu *gpu;

	/* Where the source is such a table, `text` is a label like "GPU0" and there is no parent.
	 */
	const struct stated_path *stated_paths; /* by the other device's `row` */
	size_t row;
};

struct gputopo_pci *gputopo__pci_find(const struct gputopo_topology *topology, pci_address address);

/* These find the object, or add it. */
struct gputopo_pci *gputopo__pci_add(struct gputopo_topology *topology, pci_address address);
struct gputopo_pci *gputopo__host_bridge_add(struct gputopo_topology *topology, pci_address bus);

/* Hangs `pci` below `parent`, unless it has a parent or that would close a loop. */
void gputopo__pci_attach(struct gputopo_pci *pci, struct gputopo_pci *parent);

/* The same for a bridge, whose role follows from its parent's. */
void gputopo__pci_attach_bridge(struct gputopo_pci *bridge, struct gputopo_pci *parent);

/* Records the nearest node, unless it is unknown or a source of higher rank has told it. */
void gputopo__pci_set_node(struct gputopo_pci *pci, int node, enum gputopo_source source);

/* For a node that turns out to be a hypervisor's invention. */
void gputopo__pci_forget_node(struct gputopo_pci *pci);

/* What the link above a function carries if it uses all its lanes, or UNKNOWN. */
int64_t gputopo__pci_top_bandwidth(const struct gputopo_pci *pci);

#endif
