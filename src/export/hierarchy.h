/* SPDX-License-Identifier: Apache-2.0 */
/* The CPU side as hwloc nests it, which also gives the logical core numbers of Slurm and Open MPI.
 */
#ifndef SRC_EXPORT_HIERARCHY_H
#define SRC_EXPORT_HIERARCHY_H

#include "support/memory.h"

#include <gputopo.h>

enum level {
	LEVEL_MACHINE,
	LEVEL_PACKAGE,
	LEVEL_NODE,
	LEVEL_L3,
	LEVEL_L2,
	LEVEL_L1,
	LEVEL_CORE,
	LEVEL_PU
};

struct cpu_object {
	enum level level;
	const struct gputopo_set *cpus;
	const struct gputopo_group *group;
	const struct gputopo_node *node; /* whose CPUs these are exactly */
	struct vector children;
};

/* Needs the host's CPUs. A group that cuts across a node or a larger group is left out. */
const struct cpu_object *build_hierarchy(const struct gputopo_topology *topology);

/*
 * The logical number of each CPU's core, indexed by CPU, as a tool that sees only the CPUs `seen`
 * counts them; -1 for the others. Ends the program if cores are unknown.
 */
const int *number_cores(const struct gputopo_topology *topology, const struct gputopo_set *seen);

/* The logical numbers of the cores that hold some CPUs, as a list. */
const char *logical_cores(const int *numbers, const struct gputopo_set *cpus);

#endif
