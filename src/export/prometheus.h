/* SPDX-License-Identifier: Apache-2.0 */
/* The machine and its findings in Prometheus's text format, for the node exporter. */
#ifndef SRC_EXPORT_PROMETHEUS_H
#define SRC_EXPORT_PROMETHEUS_H

#include <gputopo.h>
#include <stdio.h>

/* The topology needs CHECKUP_LOAD_FLAGS. What is unknown has no sample. `other_vendor` may be NULL,
 * and adds only findings. */
void export_prometheus(FILE *out, const struct gputopo_topology *topology,
		       const struct gputopo_topology *other_vendor);

#endif
