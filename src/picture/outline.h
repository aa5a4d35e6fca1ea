/* SPDX-License-Identifier: Apache-2.0 */
/* The machine as an outline of sockets, nodes, bridges and devices, for every way of drawing it. */
#ifndef SRC_PICTURE_OUTLINE_H
#define SRC_PICTURE_OUTLINE_H

#include "support/memory.h"

#include <gputopo/place.h>
#include <stdio.h>

enum part_kind {
	PART_MACHINE,
	PART_SOCKET,
	PART_NODE,
	PART_HOST_BRIDGE,
	PART_SWITCH,
	PART_GPU,
	PART_NIC
};

struct part {
	enum part_kind kind;
	const void *object; /* the library's; NULL for the node of devices that have none */
	const struct gputopo_pci *pci;
	const char *title;
	const char *detail;
	const char *link;		 /* the PCIe link above it */
	const struct gputopo_set *ranks; /* that use it */
	bool is_idle;			 /* a hidden GPU, a NIC that is down */
	struct vector children;
};

/* `plan` may be NULL. */
const struct part *outline_machine(const struct gputopo_topology *topology,
				   const struct gputopo_plan *plan);

/* "rank 0", "ranks 2-3"; NULL for none. */
const char *ranks_text(const struct gputopo_set *ranks);

void draw_svg(FILE *out, const struct gputopo_topology *topology, const struct gputopo_plan *plan,
	      const char *notice);

#endif
