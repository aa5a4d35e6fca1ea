/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A topology as one tree, for programs that draw a machine or write it in another format.
 *
 *	machine
 *	  socket
 *	    node
 *	      L3, and below it L2, L1D, core and CPU
 *	      host bridge
 *	        port
 *	          switch
 *	            port
 *	              function
 *	                GPU, NIC or disk
 *
 * The tree holds what the topology was loaded with, so any level may be missing. Sockets, nodes,
 * caches and cores nest by their CPUs: an L3 cache that serves two nodes is above them. A socket,
 * cache or core that would not nest, as happens in virtual machines, is left out.
 *
 * Every node, CPU, GPU, NIC and disk is in the tree once. A node without CPUs is a child of
 * the machine. A device is below its node. If that is unknown, it is with the other devices of its
 * root port, or else below the machine. A bridge is repeated below each node that has a device
 * behind it.
 */
#ifndef GPUTOPO_TREE_H
#define GPUTOPO_TREE_H

#include <gputopo/disk.h>
#include <gputopo/host.h>
#include <gputopo/interconnect.h>

struct gputopo_tree;

/* Builds the tree of a topology, which must outlive it. It reads no file, and never changes. */
GPUTOPO_API int gputopo_tree_new(const struct gputopo_topology *topology,
				 struct gputopo_tree **tree);

/* Frees a tree with its objects and edges. Accepts NULL. */
GPUTOPO_API void gputopo_tree_free(struct gputopo_tree *tree);

/* One place in the tree. It is valid until the tree is freed. */
struct gputopo_object;

/* Later versions add kinds. Treat one that you do not know as a level to pass through. */
enum gputopo_object_kind {
	GPUTOPO_OBJECT_MACHINE = 0,
	GPUTOPO_OBJECT_SOCKET = 1,
	GPUTOPO_OBJECT_NODE = 2,
	GPUTOPO_OBJECT_L3 = 3,
	GPUTOPO_OBJECT_L2 = 4,
	GPUTOPO_OBJECT_L1D = 5,
	GPUTOPO_OBJECT_CORE = 6,
	GPUTOPO_OBJECT_CPU = 7,
	GPUTOPO_OBJECT_HOST_BRIDGE = 8,
	GPUTOPO_OBJECT_PORT = 9, /* a root port, or a downstream port of a switch */
	GPUTOPO_OBJECT_SWITCH = 10,
	GPUTOPO_OBJECT_FUNCTION = 11, /* a PCI endpoint; its children are its devices */
	GPUTOPO_OBJECT_GPU = 12,
	GPUTOPO_OBJECT_NIC = 13,
	GPUTOPO_OBJECT_NVSWITCHES = 14, /* one object for all of them, below the machine */
	GPUTOPO_OBJECT_DISK = 15,
};

/* Returns a name such as "socket" or "host-bridge", or NULL if there is no such kind. */
GPUTOPO_API const char *gputopo_object_kind_name(enum gputopo_object_kind kind);

/* Returns the object of the machine, which is never NULL. */
GPUTOPO_API const struct gputopo_object *gputopo_tree_root(const struct gputopo_tree *tree);

/* Returns the object of a node, or NULL if the node is NULL or another topology's. */
GPUTOPO_API const struct gputopo_object *gputopo_tree_find_node(const struct gputopo_tree *tree,
								const struct gputopo_node *node);

/*
 * Returns the object of a PCI function or bridge, and the first one if the bridge is repeated.
 * Returns NULL if it is not in the tree. The devices of a function are that object's children.
 */
GPUTOPO_API const struct gputopo_object *gputopo_tree_find_pci(const struct gputopo_tree *tree,
							       const struct gputopo_pci *pci);

/* Returns what kind of thing an object is. */
GPUTOPO_API enum gputopo_object_kind gputopo_object_get_kind(const struct gputopo_object *object);

/* Returns the object above, or NULL for the machine. */
GPUTOPO_API const struct gputopo_object *gputopo_object_parent(const struct gputopo_object *object);

/*
 * An object's children. Those with CPUs come first, by their lowest CPU. Then come other nodes by
 * id, PCI functions and bridges by address, and devices.
 */
GPUTOPO_API size_t gputopo_object_child_count(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_object *
gputopo_object_child_at(const struct gputopo_object *object, size_t index);

/* The GPUs at or below an object, such as a node or a switch, in PCI order. */
GPUTOPO_API size_t gputopo_object_gpu_count(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_gpu *gputopo_object_gpu_at(const struct gputopo_object *object,
							    size_t index);

/*
 * Returns the index that gputopo_gpu_at(), gputopo_nic_at(), gputopo_disk_at(), gputopo_node_at(),
 * gputopo_group_at() or gputopo_pci_at() takes for this object. For a CPU it is the CPU's id, and
 * for the machine and the NVSwitches it is 0.
 */
GPUTOPO_API size_t gputopo_object_index(const struct gputopo_object *object);

/* Returns the CPUs of the machine or of a socket, node, cache, core or CPU, and otherwise NULL. */
GPUTOPO_API const struct gputopo_set *gputopo_object_cpus(const struct gputopo_object *object);

/*
 * These return what an object stands for, or NULL if it is of another kind. Sockets, caches and
 * cores are groups. A device has the `pci` of its function too.
 */
GPUTOPO_API const struct gputopo_group *gputopo_object_group(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_node *gputopo_object_node(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_pci *gputopo_object_pci(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_gpu *gputopo_object_gpu(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_nic *gputopo_object_nic(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_disk *gputopo_object_disk(const struct gputopo_object *object);

/*
 * The NVLinks from one object to another. Links to the CPU lead to the GPU's socket, or where that
 * is unknown to its node or the machine. The library allocates these.
 */
struct gputopo_edge {
	const struct gputopo_object *to;
	const struct gputopo_nvlink *links;
};

/*
 * An object's edges. A GPU has one for each entry of gputopo_gpu_nvlink_at(). A far end that is no
 * GPU has an edge back to each of its GPUs.
 */
GPUTOPO_API size_t gputopo_object_edge_count(const struct gputopo_object *object);
GPUTOPO_API const struct gputopo_edge *gputopo_object_edge_at(const struct gputopo_object *object,
							      size_t index);

#endif
