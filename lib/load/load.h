/* SPDX-License-Identifier: Apache-2.0 */
/* A load, from its options to the finished graph. */
#ifndef LIB_LOAD_LOAD_H
#define LIB_LOAD_LOAD_H

#include "source/source.h"

/*
 * Choosing whose GPUs a load describes.
 */

/* Finds and describes the GPUs in a machine's files. That may change the topology's vendor. */
void gputopo__find_vendors_gpus(struct load *load);

/* Reads a source that describes a whole machine at once, a second time if the vendor changes. */
void gputopo__read_for_vendor(struct load *load, void (*read)(struct load *load));

/*
 * Telling a source's format by its content, and reading the two kinds of XML.
 */

bool gputopo__is_folder(const char *path);

void gputopo__read_xml_source(struct load *load);

/*
 * A site's own word on NICs: the list of those that may be assigned, and the map from GPUs to NICs.
 */

/* Whether the map names a GPU in a way that needs its UUID or its minor. */
bool gputopo__nic_map_needs_identity(const struct gputopo_options *options);

/* The phase that marks the NICs and GPUs which the rules name. */
void gputopo__apply_nic_rules(struct load *load);

/*
 * Finding out what a load's source is, and getting the reader ready for it.
 */

/* Sets `source_kind`. On failure it fills the load's error and gives a negative errno. */
int gputopo__open_source(struct load *load);

/*
 * A rank needs the cores of few nodes, and only the finished graph tells which. So its load leaves
 * out the cores and sockets, and it asks for them afterwards.
 */

/* Whether the load leaves its cores and sockets for later. */
bool gputopo__defers_cores(const struct load *load);

/* These add to a topology whose load has done so, and to any other nothing. */
void gputopo__load_sockets(struct gputopo_topology *topology);
void gputopo__load_cores(struct gputopo_topology *topology, const struct gputopo_set *cpus);

/*
 * The phases of a load, and their order.
 */

/* Runs each phase that serves the source and the flags, once, until one ends the load. */
void gputopo__run_phases(struct load *load);

/*
 * The vendor table.
 */

/* NULL ends it. */
extern const struct vendor *const gputopo__vendors[];

/* The vendor whose GPUs a load looks for first. `options` may be NULL. */
const struct vendor *gputopo__first_vendor(const struct gputopo_options *options);

/* The first vendor stands in for GPUTOPO_VENDOR_AUTO. */
const struct vendor *gputopo__vendor_of(enum gputopo_vendor id);

#endif
