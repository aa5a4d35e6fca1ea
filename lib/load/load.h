/* SPDX-License-Identifier: Apache-2.0 */
/* A load, from its options to the finished graph. */
#ifndef LIB_LOAD_LOAD_H
#define LIB_LOAD_LOAD_H

#include "source/source.h"

/* NULL ends it. */
extern const struct vendor *const gputopo__vendors[];

/* The first vendor stands in for GPUTOPO_VENDOR_AUTO. */
const struct vendor *gputopo__vendor_of(enum gputopo_vendor id);

/* Gives an option a copy of a text, which may be NULL. -ENOMEM. */
int gputopo__replace_text(struct gputopo_options *options, const char **slot, const char *text);

/* Finds out what the source is, sets `source_kind`, and gets the reader ready for it. */
void gputopo__open_source(struct load *load);

/* Runs each phase that serves the source and the flags, once, until one ends the load. */
void gputopo__run_phases(struct load *load);

/* These phases read a machine's files, or a description of it. They may change the vendor. */
void gputopo__find_vendors_gpus(struct load *load);
void gputopo__read_description(struct load *load);

/* Reads either kind of XML or a table, which it tells apart by their content. */
void gputopo__read_text_source(struct load *load);

/* The phase that marks the NICs and GPUs which the site's list and map of NICs name. */
void gputopo__apply_nic_rules(struct load *load);

/*
 * A rank needs the cores of few nodes, and only the finished graph tells which. So its load leaves
 * out the cores and sockets, and these add them. To any other topology they add nothing.
 */
void gputopo__load_sockets(struct gputopo_topology *topology);
void gputopo__load_cores(struct gputopo_topology *topology, const struct gputopo_set *cpus);

#endif
