/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The bridge to hwloc, which is loaded on first use, and the reader of its XML. A topology is taken
 * over through its XML, so that one reader serves files, callers' topologies and our own discovery.
 */
#ifndef LIB_SOURCE_HWLOC_HWLOC_H
#define LIB_SOURCE_HWLOC_HWLOC_H

#include "source/source.h"

/* Takes over the caller's topology, if there is one: all of another machine's, or the CPU side. */
void gputopo__read_callers_hwloc(struct load *load);

/* Adds CPU kinds, and what else is missing, from hwloc's discovery or a capture's record of it. */
void gputopo__ask_hwloc(struct load *load);

/*
 * Reads versions 1 to 3. hwloc 2.9 refuses version 3 and comments, drops 32-bit PCI domains, gives
 * no line numbers, and can crash on a damaged file. In a load of a machine's files, this only fills
 * gaps in the CPU side.
 */
void gputopo__read_hwloc_xml(struct load *load, const struct xml_element *top);

/* A file while it is being read. */
struct hwloc_file {
	struct load *load;
	struct gputopo_topology *topology;
	struct arena *arena;
	int version;
	bool cpus_only;
	struct list nodes;     /* struct hwloc_node, in the file's order */
	struct list devices;   /* struct hwloc_device */
	struct list link_ends; /* what a matrix of links between GPUs may refer to */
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

/* Whether an object is of that type. */
bool gputopo__hwloc_is(const struct xml_element *object, const char *type);

/* Whether an object is a bridge or a PCI function, and whether one of its children is. */
bool gputopo__hwloc_is_on_a_bus(const struct xml_element *object);
bool gputopo__hwloc_has_a_bus(const struct xml_element *object);

/* Reads a bridge or a PCI device, with all below it. */
void gputopo__hwloc_read_io(struct hwloc_file *file, const struct xml_element *object,
			    struct gputopo_pci *parent, struct neighbourhood near);

/* The nodes near an object, with those that the file's writer could not use. */
const struct gputopo_set *gputopo__hwloc_nodes_of(struct hwloc_file *file,
						  const struct xml_element *object);

/* These note an object for the two functions below, which run once all objects are read. */
void gputopo__hwloc_note_node(struct hwloc_file *file, const struct xml_element *object,
			      const struct gputopo_set *cpus);
void gputopo__hwloc_add_link_end(struct hwloc_file *file, const struct xml_element *object,
				 enum gputopo_nvlink_kind kind, struct gputopo_gpu *gpu);

void gputopo__hwloc_settle_nodes(struct hwloc_file *file, const struct xml_element *root);
void gputopo__hwloc_read_matrices(struct hwloc_file *file, const struct xml_element *top);

#endif
