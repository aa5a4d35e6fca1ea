/* SPDX-License-Identifier: Apache-2.0 */
/* The readers of NCCL's XML. */
#ifndef LIB_SOURCE_NCCL_NCCL_H
#define LIB_SOURCE_NCCL_NCCL_H

#include "source/source.h"

/*
 * Laying an NCCL topology file over a virtual machine, whose nodes and switches are hidden.
 */

void gputopo__apply_hints(struct load *load);

/*
 * NCCL's topology files: dumps, those that clouds write by hand, and our own exports.
 */

/* On failure it fills the error and gives a negative errno. */
int gputopo__read_nccl_xml(struct gputopo_topology *topology, const char *name,
			   const struct xml_element *top, struct gputopo_error *error);

#endif
