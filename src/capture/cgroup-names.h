/* SPDX-License-Identifier: Apache-2.0 */
/* Replacing the names of a capture's cgroups, which tell of users, jobs and containers. */
#ifndef SRC_CAPTURE_CGROUP_NAMES_H
#define SRC_CAPTURE_CGROUP_NAMES_H

#include "support/memory.h"

#include <gputopo/snapshot.h>

struct cgroup_names {
	struct vector names;  /* the nth becomes "group" and n */
	struct vector mounts; /* where their folders are, without the first slash */
};

struct cgroup_names find_cgroup_names(const struct gputopo_snapshot *snapshot);

/*
 * An entry's path and content, with those names replaced.
 * Each returns the same pointer if it is about no cgroup.
 */
const char *rename_cgroups_in_path(const struct cgroup_names *cgroups,
				   const struct gputopo_entry *entry);
const char *rename_cgroups_in_data(const struct cgroup_names *cgroups,
				   const struct gputopo_entry *entry);

#endif
