/* SPDX-License-Identifier: Apache-2.0 */
/* The host side of a topology: CPUs, sockets, cores, caches and NUMA nodes. */
#ifndef GPUTOPO_HOST_H
#define GPUTOPO_HOST_H

#include <gputopo/topology.h>

/* Returns the online CPUs, or NULL. Every other CPU set of the topology lies within these. */
GPUTOPO_API const struct gputopo_set *gputopo_host_cpus(const struct gputopo_topology *topology);

/* Returns the name of the CPU's model, or NULL if it is unknown. */
GPUTOPO_API const char *gputopo_host_cpu_model(const struct gputopo_topology *topology);

/* These return the size of an ordinary page, and that of a transparent huge page. */
GPUTOPO_API int64_t gputopo_host_page_size(const struct gputopo_topology *topology);
GPUTOPO_API int64_t gputopo_host_huge_page_size(const struct gputopo_topology *topology);

/* Returns the version of the GPU's kernel module, such as "580.178.04", or NULL. */
GPUTOPO_API const char *gputopo_host_driver_version(const struct gputopo_topology *topology);

/*
 * These return the CPUs and the memory nodes that this process could use at the time of the load.
 */
GPUTOPO_API const struct gputopo_set *
gputopo_host_allowed_cpus(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_set *
gputopo_host_allowed_nodes(const struct gputopo_topology *topology);

/* What this process's cgroup and resource limits allow. */
struct gputopo_host_limits {
	const struct gputopo_set *cpuset; /* it could widen its mask to these; NULL if unknown */
	int64_t cpu_quota;		  /* in thousandths of a CPU; -ENODATA if there is none */
	/* In bytes, INT64_MAX or -ENODATA. Needs GPUTOPO_LOAD_HOST and GPUTOPO_LOAD_LINKS. */
	int64_t locked_memory;
};

GPUTOPO_API struct gputopo_host_limits
gputopo_host_get_limits(const struct gputopo_topology *topology);

/*
 * Writes the CPU model, the cache sizes and the page sizes, one on each line. Like snprintf(), it
 * returns the length of the whole text, and writes as much as fits, followed by a NUL.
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
	GPUTOPO_HOST_NAME = 6,
	/* The lists of devices. Where one is unknown, a count of 0 does not mean "none". */
	GPUTOPO_HOST_GPUS = 7,
	GPUTOPO_HOST_NICS = 8,
	GPUTOPO_HOST_DISKS = 9,
};

/* Returns where a fact about the host came from, or GPUTOPO_SOURCE_NONE if it is unknown. */
GPUTOPO_API enum gputopo_source gputopo_host_source(const struct gputopo_topology *topology,
						    enum gputopo_host_fact fact);

/*
 * A group is a set of CPUs that share something. Groups of one kind are disjoint and ordered by
 * their lowest CPU. Groups of different kinds need not nest: virtual machines get that wrong.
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

/* The groups of one kind. There are none if they are unknown. */
GPUTOPO_API size_t gputopo_group_count(const struct gputopo_topology *topology,
				       enum gputopo_group_kind kind);
GPUTOPO_API const struct gputopo_group *gputopo_group_at(const struct gputopo_topology *topology,
							 enum gputopo_group_kind kind,
							 size_t index);

/* Returns the group of that kind that holds a CPU, or NULL if no such group is known. */
GPUTOPO_API const struct gputopo_group *gputopo_group_of(const struct gputopo_topology *topology,
							 enum gputopo_group_kind kind, int cpu);

/* Returns the CPUs of the group. It is never NULL. */
GPUTOPO_API const struct gputopo_set *gputopo_group_cpus(const struct gputopo_group *group);

/*
 * Returns the OS's id of a socket. For a CPU kind, it returns the kind's place, from 0 for the most
 * efficient up to the most powerful. Returns -ENODATA if the group has no known id.
 */
GPUTOPO_API int gputopo_group_id(const struct gputopo_group *group);

/* Returns the size of a cache. Returns -ENODATA if that is unknown or the group is no cache. */
GPUTOPO_API int64_t gputopo_group_size(const struct gputopo_group *group);

/* Returns the number of cores that hold those CPUs, or -ENODATA unless each one's is known. */
GPUTOPO_API int gputopo_core_count(const struct gputopo_topology *topology,
				   const struct gputopo_set *cpus);

/*
 * Returns the size of the L1D, L2 or L3 cache of the lowest of those CPUs, or -ENODATA. NULL stands
 * for the CPU on which the calling thread runs now, which is unknown for another machine.
 */
GPUTOPO_API int64_t gputopo_cache_size(const struct gputopo_topology *topology,
				       const struct gputopo_set *cpus,
				       enum gputopo_group_kind level);

/* Returns the size of a line of the L1 data cache, or -ENODATA. Where cores differ, the largest. */
GPUTOPO_API int64_t gputopo_cache_line_size(const struct gputopo_topology *topology);

/* A NUMA node. Nodes are ordered by id, and ids may have gaps, so an index is not an id. */
struct gputopo_node;

enum gputopo_node_kind {
	GPUTOPO_NODE_UNKNOWN = 0,
	GPUTOPO_NODE_CPU = 1, /* has CPUs, with or without memory */
	GPUTOPO_NODE_GPU_MEMORY = 2,
	GPUTOPO_NODE_MEMORY = 3, /* has memory alone, and it is no GPU's */
	GPUTOPO_NODE_EMPTY = 4,
};

/* The NUMA nodes that the load found. */
GPUTOPO_API size_t gputopo_node_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_node *gputopo_node_at(const struct gputopo_topology *topology,
						       size_t index);

/* Returns the node with that id, or NULL if there is none. */
GPUTOPO_API const struct gputopo_node *gputopo_node_find(const struct gputopo_topology *topology,
							 int id);

/* Returns the OS's id of the node. It cannot fail. */
GPUTOPO_API int gputopo_node_id(const struct gputopo_node *node);

/* Returns what the node holds, or GPUTOPO_NODE_UNKNOWN. */
GPUTOPO_API enum gputopo_node_kind gputopo_node_get_kind(const struct gputopo_node *node);

/* Returns the node's CPUs, which may be none, or NULL if they are unknown. */
GPUTOPO_API const struct gputopo_set *gputopo_node_cpus(const struct gputopo_node *node);

/* Returns the size of the node's memory, or -ENODATA. */
GPUTOPO_API int64_t gputopo_node_memory(const struct gputopo_node *node);

/* Returns the firmware's distance between two nodes of one topology. A node's to itself is 10. */
GPUTOPO_API int gputopo_node_distance(const struct gputopo_node *from,
				      const struct gputopo_node *to);

#endif
