/* SPDX-License-Identifier: Apache-2.0 */
/* CPUs, sockets, cores and caches from sysfs: one file for each group, not for each CPU. */
#ifndef LIB_SOURCE_LINUX_CPU_H
#define LIB_SOURCE_LINUX_CPU_H

#include "source/context.h"

void gputopo__read_online_cpus(struct load *load);

/*
 * In a container, lxcfs may list the first few CPUs as the online ones. This takes those of a
 * node's list for online too, where the kernel's own files say so.
 */
void gputopo__add_online_cpus(struct load *load, const struct gputopo_set *listed);

/* Each of these adds only the groups that are still missing. */
void gputopo__read_sockets(struct load *load);
void gputopo__read_cores(struct load *load);
void gputopo__read_caches(struct load *load);

/* Big and little cores, unless the kinds are known already. */
void gputopo__read_cpu_kinds(struct load *load);

/* The sockets of some CPUs alone. */
void gputopo__read_sockets_of(struct load *load, const struct gputopo_set *wanted);

/* The cores and L3 groups of some CPUs alone, from as few files as can tell them. */
void gputopo__read_cores_quickly(struct load *load, const struct gputopo_set *wanted);

#endif
