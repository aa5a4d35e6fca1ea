/* SPDX-License-Identifier: Apache-2.0 */
/* Shared by the two halves of the hwloc XML writer. */
#ifndef SRC_EXPORT_HWLOC_H
#define SRC_EXPORT_HWLOC_H

#include "export/export.h"

struct hwloc_writer {
	FILE *out;
	const struct gputopo_topology *topology;
	struct vector tops; /* of the PCI tree */
	struct vector link_ends;
	int last_index;
	int depth;
};

/* Writes one indented line. A line that opens or closes an element moves the indentation. */
void hwloc_line(struct hwloc_writer *writer, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* Nothing for a NULL value. */
void hwloc_info(struct hwloc_writer *writer, const char *name, const char *value);

/* Takes the next gp_index for an object that NVLinks may lead to: a GPU, a socket, or the switches.
 */
void hwloc_add_link_end(struct hwloc_writer *writer, const char *type,
			enum gputopo_nvlink_kind kind, const void *object);

/* The PCI devices of a node; for NULL, those of no known node. */
void hwloc_write_devices(struct hwloc_writer *writer, const struct gputopo_node *node);

#endif
