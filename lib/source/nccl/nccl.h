/* SPDX-License-Identifier: Apache-2.0 */
/* The readers of NCCL's XML. */
#ifndef LIB_SOURCE_NCCL_NCCL_H
#define LIB_SOURCE_NCCL_NCCL_H

#include "source/source.h"

/* Reads NCCL's topology files: dumps, those that clouds write by hand, and our own exports. */
void gputopo__read_nccl_xml(struct load *load, const struct xml_element *top);

/* Lays such a file over a virtual machine, whose nodes and switches are hidden. */
void gputopo__apply_hints(struct load *load);

#endif
