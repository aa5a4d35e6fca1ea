/* SPDX-License-Identifier: Apache-2.0 */
/* The whole machine, as `show` prints it. */
#ifndef SRC_RENDER_MACHINE_H
#define SRC_RENDER_MACHINE_H

#include "render/json.h"

/* "2 sockets, 32 cores, 64 CPUs, 2 NUMA nodes" */
const char *host_totals(const struct gputopo_topology *topology);

const char *node_kind_name(const struct gputopo_node *node);

/* The one socket that holds all of `cpus`, or NULL. */
const struct gputopo_group *socket_around(const struct gputopo_topology *topology,
					  const struct gputopo_set *cpus);

void print_machine(const struct gputopo_topology *topology);

/* Every field, with its source. */
void print_sources(const struct gputopo_topology *topology);

void doc_machine(struct json_t *doc, const struct gputopo_topology *topology, bool with_sources);

#endif
