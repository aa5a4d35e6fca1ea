/* SPDX-License-Identifier: Apache-2.0 */
/* Writing the machine for other programs. */
#ifndef SRC_EXPORT_EXPORT_H
#define SRC_EXPORT_EXPORT_H

#include "health/health.h"

#include <gputopo/place.h>

/*
 * The logical numbers of cores. Slurm and Open MPI count in the tree's order, as hwloc does.
 */

/*
 * For each CPU, the number of its core for a tool that sees only the CPUs `seen`, or -1. Ends the
 * program if cores are unknown.
 */
const int *number_cores(const struct gputopo_topology *topology, const struct gputopo_set *seen);

/* The numbers of the cores that hold some CPUs, as a list. */
const char *logical_cores(const int *numbers, const struct gputopo_set *cpus);

/*
 * Other tools' formats.
 * Each ends the program, before it writes, if a fact that it needs is unknown.
 */

void export_nccl(FILE *out, const struct gputopo_topology *topology);
void export_hwloc(FILE *out, const struct gputopo_topology *topology);
/* What export_hwloc() would fail with, or NULL. */
const char *why_no_hwloc(const struct gputopo_topology *topology);
/* With a `host`, each line is for that node alone. */
void export_gres(FILE *out, const struct gputopo_topology *topology, const char *host);
void export_slurm_mask(FILE *out, const struct gputopo_plan *plan);
void export_rankfile(FILE *out, const struct gputopo_topology *topology,
		     const struct gputopo_plan *plan, const char *host);
/* The machine and its findings, for the node exporter. What is unknown has no sample. */
void export_prometheus(FILE *out, struct checkup *checkup);

/*
 * What both XML formats say about a PCI function or bridge.
 */

/* Its first child of a kind, or NULL. */
const struct gputopo_object *child_of_kind(const struct gputopo_object *object,
					   enum gputopo_object_kind kind);

/* Whether it is a bridge or a function, and not a device of one. */
bool is_on_the_bus(const struct gputopo_object *object);

/* The name of a NIC's fabric, or "unknown". Neither format has a place for it, so we add one. */
const char *fabric_word(const struct gputopo_nic *nic);

/* The class that a source gave, or else that of what it is known to be. */
int pci_class(const struct gputopo_object *object);

/*
 * Writing XML.
 */

struct xml {
	FILE *out;
	const struct gputopo_topology *topology;
	int depth;
	int element_count;

	/* The rest is for hwloc's format. */
	int last_index;
	struct list link_ends;	    /* the objects that NVLinks may lead to */
	struct list link_end_names; /* as a matrix has them */
	struct list anchors;	    /* see find_anchors() */
};

/* Writes one indented line. A line that opens or closes an element moves the indentation. */
void xml_line(struct xml *xml, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* ` name="value"`, or nothing if the value is unknown. */
const char *attribute(const char *name, const char *value);
const char *number_attribute(const char *name, int64_t number);

/*
 * The PCI tree, and its devices, in hwloc XML.
 */

/* Writes nothing for a NULL value. */
void hwloc_info(struct xml *xml, const char *name, const char *value);

/* Notes that NVLinks may lead to the object that is written next. */
void hwloc_add_link_end(struct xml *xml, const char *type, const struct gputopo_object *object);

/* Writes the bridges and functions that hang off a node or off the machine. */
void hwloc_write_devices(struct xml *xml, const struct gputopo_object *object);

/*
 * Sets of CPUs or nodes as hexadecimal masks.
 */

enum mask_style {
	MASK_NUMBER, /* 0x100000000000000ff */
	MASK_KERNEL, /* 00000001,00000000,000000ff */
	MASK_HWLOC,  /* 0x00000001,,0x000000ff */
};

/* The text lasts until the next call, since a large machine has thousands of long masks. */
const char *mask_text(const struct gputopo_set *set, enum mask_style style);

#endif
