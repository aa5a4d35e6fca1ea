/* SPDX-License-Identifier: Apache-2.0 */
/* Making a machine's files anonymous, and writing them as an archive. */
#ifndef SRC_CAPTURE_CAPTURE_H
#define SRC_CAPTURE_CAPTURE_H

#include "support/support.h"

#include <gputopo/snapshot.h>

/* Ends the program on failure. */
const struct draft *pack_archive(const struct gputopo_snapshot *snapshot);

/* A copy without host names, UUIDs, serials and NIC addresses. */
struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot);

struct gputopo_snapshot *new_snapshot(void);
void add_text_file(struct gputopo_snapshot *snapshot, const char *path, const char *text);

/* The names of cgroups tell of users, jobs and containers. */
struct cgroup_names {
	struct list names;  /* the nth becomes "group" and n */
	struct list mounts; /* where their folders are, without the first slash */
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
