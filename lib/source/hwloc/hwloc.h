/* SPDX-License-Identifier: Apache-2.0 */
/* The bridge to hwloc, and the reader of its XML. */
#ifndef LIB_SOURCE_HWLOC_HWLOC_H
#define LIB_SOURCE_HWLOC_HWLOC_H

#include "source/source.h"

/*
 * The only code that calls hwloc, which is loaded on first use. A topology is taken over through
 * its XML, so that one reader serves files, callers' topologies and our own discovery.
 */

/* Takes over the caller's topology, if there is one: all of another machine's, or the CPU side. */
void gputopo__read_callers_hwloc(struct load *load);

/* Adds CPU kinds, and what else is missing, from hwloc's discovery or a capture's record of it. */
void gputopo__ask_hwloc(struct load *load);

/*
 * An hwloc XML file while it is being read, and what its readers share.
 */

struct hwloc_file {
	struct load *load;
	struct gputopo_topology *topology;
	struct arena *arena;
	const char *name;
	int version;
	bool cpus_only;
	struct list nodes;     /* struct hwloc_node, in the file's order */
	struct list devices;   /* struct hwloc_device */
	struct list link_ends; /* struct link_end */
	int status;
};

/* What the object that a bus hangs off is near. Either may be NULL. */
struct neighbourhood {
	const struct gputopo_set *cpus;
	const struct gputopo_set *nodes;
};

struct hwloc_device {
	struct gputopo_pci *pci;
	const struct gputopo_set *nodes; /* near it */
};

/* What a matrix of links between GPUs may refer to. */
struct link_end {
	int64_t gp_index;
	enum gputopo_nvlink_kind kind;
	struct gputopo_gpu *gpu;
};

/* Fails the load with the element's line. */
void gputopo__hwloc_refuse(struct hwloc_file *file, const struct xml_element *element, int status,
			   const char *format, ...) PRINTF_LIKE(4, 5);

/* Whether an element is an <object> of that type. */
bool gputopo__hwloc_is(const struct xml_element *object, const char *type);

/* Whether an object is a bridge or a PCI function, and whether one of its children is. */
bool gputopo__hwloc_is_on_a_bus(const struct xml_element *object);
bool gputopo__hwloc_has_a_bus(const struct xml_element *object);

/* A mask of CPUs or nodes. NULL if it is absent or has no end; a wrong one fails the load. */
const struct gputopo_set *gputopo__hwloc_set(struct hwloc_file *file,
					     const struct xml_element *object,
					     const char *attribute);

/* The nodes near an object, with those that the file's writer could not use. */
const struct gputopo_set *gputopo__hwloc_nodes_of(struct hwloc_file *file,
						  const struct xml_element *object);

void gputopo__hwloc_add_link_end(struct hwloc_file *file, const struct xml_element *object,
				 enum gputopo_nvlink_kind kind, struct gputopo_gpu *gpu);

/*
 * The I/O side of hwloc XML: bridges, GPUs and NICs.
 */

/* Reads a bridge or a PCI device, with all below it. */
void gputopo__hwloc_read_io(struct hwloc_file *file, const struct xml_element *object,
			    struct gputopo_pci *parent, struct neighbourhood near);

/*
 * The matrices of hwloc XML: distances between nodes, and NVLink bandwidths.
 */

void gputopo__hwloc_read_matrices(struct hwloc_file *file, const struct xml_element *top);

/* Version 1 keeps the nodes' distances in the root object, in the order of `ids`. */
void gputopo__hwloc_read_latencies(struct hwloc_file *file, const struct xml_element *root,
				   const int *ids);

/*
 * The NUMA nodes of hwloc XML, which says what is near a node and not what is in it.
 */

/* Notes a NUMANode, whose cpuset is `cpus`. */
void gputopo__hwloc_note_node(struct hwloc_file *file, const struct xml_element *object,
			      const struct gputopo_set *cpus);

/* Once all objects are read: adds the nodes that have no object of their own. */
void gputopo__hwloc_complete_nodes(struct hwloc_file *file, const struct xml_element *root);

/* The ids of the nodes that have objects, in the file's order; NULL if memory runs out. */
const int *gputopo__hwloc_node_ids(struct hwloc_file *file);

/* Gives each node its CPUs and memory, and its devices where the file lacks those CPUs. */
void gputopo__hwloc_settle_nodes(struct hwloc_file *file);

/*
 * Reading hwloc XML of versions 1 to 3. We read it ourselves: hwloc 2.9 refuses version 3 and
 * comments, drops 32-bit PCI domains, gives no line numbers, and can crash on a damaged file.
 */

/*
 * With `cpus_only`, it fills gaps in the CPU side and leaves the rest alone. On failure it fills
 * the load's error and gives a negative errno.
 */
int gputopo__read_hwloc_xml(struct load *load, const char *name, const struct xml_element *top,
			    bool cpus_only);

#endif
