/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A rank needs the cores of few nodes, and only the finished graph tells which. So its load leaves
 * out the cores and sockets, and it asks for them afterwards.
 */
#ifndef LIB_LOAD_OWN_CORES_H
#define LIB_LOAD_OWN_CORES_H

#include "source/context.h"

/* Whether the load leaves its cores and sockets for later. */
bool gputopo__defers_cores(const struct load *load);

/* These add to a topology whose load has done so, and to any other nothing. */
void gputopo__load_sockets(struct gputopo_topology *topology);
void gputopo__load_cores(struct gputopo_topology *topology, const struct gputopo_set *cpus);

#endif
