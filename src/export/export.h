/* SPDX-License-Identifier: Apache-2.0 */
/* Other tools' formats. Each ends the program, before it writes, if a fact that it needs is
 * unknown. */
#ifndef SRC_EXPORT_EXPORT_H
#define SRC_EXPORT_EXPORT_H

#include "support/report.h"

#include <gputopo/place.h>
#include <stdio.h>

void export_nccl(FILE *out, const struct gputopo_topology *topology);
void export_hwloc(FILE *out, const struct gputopo_topology *topology);
void export_gres(FILE *out, const struct gputopo_topology *topology);
void export_slurm_mask(FILE *out, const struct gputopo_plan *plan);
void export_rankfile(FILE *out, const struct gputopo_topology *topology,
		     const struct gputopo_plan *plan, const char *host);

/* pci.c: what the two XML formats need of the PCI tree. */
/* Those directly below `parent`. NULL gives the tops: all that hang off a host bridge or nothing.
 */
struct vector pci_children(const struct gputopo_topology *topology,
			   const struct gputopo_pci *parent);
const struct gputopo_gpu *gpu_at_pci(const struct gputopo_topology *topology,
				     const struct gputopo_pci *pci, size_t *index);
struct vector nics_at_pci(const struct gputopo_topology *topology, const struct gputopo_pci *pci);
/* The class that a source gave, or else that of what it is known to be. */
int pci_class(const struct gputopo_topology *topology, const struct gputopo_pci *pci);

#endif
