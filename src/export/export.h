/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Other tools' formats.
 * Each ends the program, before it writes, if a fact that it needs is unknown.
 */
#ifndef SRC_EXPORT_EXPORT_H
#define SRC_EXPORT_EXPORT_H

#include "support/report.h"

#include <gputopo/place.h>
#include <stdio.h>

void export_nccl(FILE *out, const struct gputopo_topology *topology);
void export_hwloc(FILE *out, const struct gputopo_topology *topology);
/* What export_hwloc() would fail with, or NULL. */
const char *why_no_hwloc(const struct gputopo_topology *topology);
/* With a `host`, each line is for that node alone. */
void export_gres(FILE *out, const struct gputopo_topology *topology, const char *host);
void export_slurm_mask(FILE *out, const struct gputopo_plan *plan);
void export_rankfile(FILE *out, const struct gputopo_topology *topology,
		     const struct gputopo_plan *plan, const char *host);

#endif
