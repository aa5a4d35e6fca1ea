/* SPDX-License-Identifier: Apache-2.0 */
/* The host side of a topology: CPUs, sockets, cores, caches and NUMA nodes. */
#ifndef GPUTOPO_HOST_H
#define GPUTOPO_HOST_H

#include <gputopo/topology.h>

/* The online CPUs. Every other CPU set of the topology lies within these. */
GPUTOPO_API const struct gputopo_set *gputopo_host_cpus(const struct gputopo_topology *topology);

/* The CPU's model name. */
GPUTOPO_API const char *gputopo_host_cpu_model(const struct gputopo_topology *topology);

/* The size of an ordinary page, and of a transparent huge page. */
GPUTOPO_API int64_t gputopo_host_page_size(const struct gputopo_topology *topology);
GPUTOPO_API int64_t gputopo_host_huge_page_size(const struct gputopo_topology *topology);

/* The version of NVIDIA's kernel module, such as "580.178.04". */
GPUTOPO_API const char *gputopo_host_driver_version(const struct gputopo_topology *topology);

/* The CPUs and the memory nodes that this process could use when the topology was loaded. */
GPUTOPO_API const struct gputopo_set *
gputopo_host_allowed_cpus(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_set *
gputopo_host_allowed_nodes(const struct gputopo_topology *topology);

/* The CPUs of this process's cpuset: what it could widen its own mask to. */
GPUTOPO_API const struct gputopo_set *gputopo_host_cpuset(const struct gputopo_topology *topology);

/* The cgroup's CPU quota in thousandths of a CPU; -ENODATA where there is none. */
GPUTOPO_API int64_t gputopo_host_cpu_quota(const struct gputopo_topology *topology);

/*
 * Writes the CPU model, cache sizes and page sizes, a line each. Like snprintf(), it returns the
 * length of the whole text, and ends what fits with a NUL.
 */
GPUTOPO_API int gputopo_host_describe(const struct gputopo_topology *topology, char *buffer,
				      size_t size);

enum gputopo_host_fact {
	GPUTOPO_HOST_CPUS = 0, /* and the sockets, cores and nodes */
	GPUTOPO_HOST_ALLOWED_CPUS = 1,
	GPUTOPO_HOST_CPU_MODEL = 2,
	GPUTOPO_HOST_PAGE_SIZE = 3,
	GPUTOPO_HOST_HUGE_PAGE_SIZE = 4,
	GPUTOPO_HOST_DRIVER_VERSION = 5,
};

/* Where a fact about the host came from. */
GPUTOPO_API enum gputopo_source gputopo_host_source(const struct gputopo_topology *topology,
						    enum gputopo_host_fact fact);

/*
 * A group is CPUs that share something. Groups of one kind are disjoint and ordered by their
 * lowest CPU. Groups of different kinds need not nest: virtual machines get that wrong.
 */
struct gputopo_group;

enum gputopo_group_kind {
	GPUTOPO_GROUP_SOCKET = 0,
	GPUTOPO_GROUP_CORE = 1,
	GPUTOPO_GROUP_L1D = 2,
	GPUTOPO_GROUP_L2 = 3,
	GPUTOPO_GROUP_L3 = 4,
	GPUTOPO_GROUP_CPU_KIND = 5, /* CPUs of one design, on a hybrid processor */
};

GPUTOPO_API size_t gputopo_group_count(const struct gputopo_topology *topology,
				       enum gputopo_group_kind kind);
GPUTOPO_API const struct gputopo_group *gputopo_group_at(const struct gputopo_topology *topology,
							 enum gputopo_group_kind kind,
							 size_t index);

/* The group of that kind that holds a CPU. */
GPUTOPO_API const struct gputopo_group *gputopo_group_of(const struct gputopo_topology *topology,
							 enum gputopo_group_kind kind, int cpu);

GPUTOPO_API const struct gputopo_set *gputopo_group_cpus(const struct gputopo_group *group);

/* A socket's OS id, or a CPU kind's place from most frugal (0) to most powerful. */
GPUTOPO_API int gputopo_group_id(const struct gputopo_group *group);

/* A cache's size. */
GPUTOPO_API int64_t gputopo_group_size(const struct gputopo_group *group);

/* How many cores hold those CPUs. NULL CPUs are unknown ones. */
GPUTOPO_API int gputopo_core_count(const struct gputopo_topology *topology,
				   const struct gputopo_set *cpus);

/* The size of one L1D, L2 or L3 cache of those CPUs: the lowest one's. */
GPUTOPO_API int64_t gputopo_cache_size(const struct gputopo_topology *topology,
				       const struct gputopo_set *cpus,
				       enum gputopo_group_kind level);

/* A NUMA node. Nodes are ordered by id, and ids are sparse: an index is not an id. */
struct gputopo_node;

enum gputopo_node_kind {
	GPUTOPO_NODE_UNKNOWN = 0,
	GPUTOPO_NODE_CPU = 1, /* has CPUs, with or without memory */
	GPUTOPO_NODE_GPU_MEMORY = 2,
	GPUTOPO_NODE_MEMORY = 3, /* has memory alone, and no GPU claims it */
	GPUTOPO_NODE_EMPTY = 4,
};

GPUTOPO_API size_t gputopo_node_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_node *gputopo_node_at(const struct gputopo_topology *topology,
						       size_t index);

/* The node with that id, or NULL. */
GPUTOPO_API const struct gputopo_node *gputopo_node_find(const struct gputopo_topology *topology,
							 int id);

GPUTOPO_API int gputopo_node_id(const struct gputopo_node *node);
GPUTOPO_API enum gputopo_node_kind gputopo_node_get_kind(const struct gputopo_node *node);
GPUTOPO_API const struct gputopo_set *gputopo_node_cpus(const struct gputopo_node *node);
GPUTOPO_API int64_t gputopo_node_memory(const struct gputopo_node *node);

/* The firmware's relative distance between two nodes; 10 from a node to itself. */
GPUTOPO_API int gputopo_node_distance(const struct gputopo_node *from,
				      const struct gputopo_node *to);

#endif
