/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The graph as a whole, and its facts about the host. Sources write into it while it loads, and
 * afterwards it never changes. Every function that makes an object gives NULL when memory runs out.
 */
#ifndef LIB_MODEL_TOPOLOGY_H
#define LIB_MODEL_TOPOLOGY_H

#include "base/report.h"
#include "base/set.h"
#include "model/fact.h"
#include "model/vendor.h"

#include <gputopo.h>

#define GROUP_KINDS (GPUTOPO_GROUP_CPU_KIND + 1)
#define HOST_FACTS (GPUTOPO_HOST_DISKS + 1)

/* The groups of one kind. */
struct grouping {
	struct list groups;
	struct gputopo_group **of_cpu; /* indexed by CPU, up to the last online one */
};

struct gputopo_topology {
	struct arena arena;
	struct list warnings;
	const struct vendor *vendor; /* whose GPUs it describes */
	void *vendor_data;	     /* what its phases pass to one another */
	bool is_this_machine;

	/* How it was loaded, for the steps and the programs that come after. Each may be NULL. */
	const char *sysroot;
	const char *hints; /* the full path of their file, or the XML that came through a pipe */
	const char *nic_list;
	const char *nic_map;
	bool lacks_cores; /* see load/own-cores.h */

	const struct gputopo_set *cpus;
	const struct gputopo_set *allowed_cpus;
	const struct gputopo_set *allowed_nodes;
	const struct gputopo_set *cpuset;
	const struct gputopo_set *isolated_cpus; /* read only where some CPUs are not allowed */
	const char *host_name;
	const char *cpu_model;
	const char *driver_version;
	int64_t page_size;
	int64_t huge_page_size;
	int64_t cpu_quota;
	int64_t locked_memory;
	int numa_balancing;
	enum gputopo_source sources[HOST_FACTS];
	struct grouping groupings[GROUP_KINDS];

	struct list nodes;
	bool gpu_memory_is_unclear; /* any node without CPUs may be a GPU's */
	struct list pci;
	struct list gpus;
	struct list nics;
	enum gputopo_fabric fabric;
	bool has_data_direct; /* NICs reach GPUs by second functions, with no link to the first */
	bool nic_map_is_relative; /* a process that sees other GPUs would read it differently */
	bool is_hyper_v;
	bool lacks_nodes; /* the source has left out the nodes of some CPUs */
	struct list disks;
	struct list visible;
	struct list processes;
	struct list other_process_cpus; /* of the GPU processes that were not asked about */
	size_t unreadable_processes;
};

#define WARN(topology, ...) gputopo__warn(&(topology)->arena, &(topology)->warnings, __VA_ARGS__)

struct gputopo_topology *gputopo__topology_new(const struct vendor *vendor);

#endif
