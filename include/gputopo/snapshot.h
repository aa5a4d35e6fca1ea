/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A snapshot is a machine's files, held in memory. A load can record into one, and load from one,
 * so it is what stands between a topology and an archive. No path or link can lead out of it.
 */
#ifndef GPUTOPO_SNAPSHOT_H
#define GPUTOPO_SNAPSHOT_H

#include <gputopo/topology.h>

struct gputopo_snapshot;

enum gputopo_entry_kind {
	GPUTOPO_ENTRY_FILE = 0,
	GPUTOPO_ENTRY_DIRECTORY = 1,
	GPUTOPO_ENTRY_LINK = 2,
};

/* The library allocates these. */
struct gputopo_entry {
	const char *path; /* relative, such as "sys/devices/system/cpu/online" */
	enum gputopo_entry_kind kind;
	const char *data; /* a file's content or a link's target, with a NUL after it */
	size_t size;
};

/* Makes an empty snapshot. -ENOMEM. */
GPUTOPO_API int gputopo_snapshot_new(struct gputopo_snapshot **snapshot);

GPUTOPO_API void gputopo_snapshot_free(struct gputopo_snapshot *snapshot);

/*
 * Copies an entry in, with the directories above it, in place of any of the same path. -EINVAL for
 * a path with "..", -ENOTDIR for one below a file or a link, -ENAMETOOLONG, -E2BIG or -ENOMEM.
 */
GPUTOPO_API int gputopo_snapshot_add(struct gputopo_snapshot *snapshot, const char *path,
				     enum gputopo_entry_kind kind, const void *data, size_t size);

/* The entries, each directory before what it holds. */
GPUTOPO_API size_t gputopo_snapshot_count(const struct gputopo_snapshot *snapshot);
GPUTOPO_API const struct gputopo_entry *gputopo_snapshot_at(const struct gputopo_snapshot *snapshot,
							    size_t index);

/* The entry at a path, following no link; NULL if there is none. */
GPUTOPO_API const struct gputopo_entry *
gputopo_snapshot_find(const struct gputopo_snapshot *snapshot, const char *path);

/*
 * Loads from a snapshot, which holds sys/ and proc/ at its top or under one folder, and must live
 * until the load returns. Errors call it `name`. -ENOMEM.
 */
GPUTOPO_API int gputopo_options_set_snapshot(struct gputopo_options *options,
					     const struct gputopo_snapshot *snapshot,
					     const char *name);

/*
 * Has the load add to `recording` every file that it reads and every answer of a driver, so that
 * loading the recording gives the same topology. An XML source cannot be recorded.
 */
GPUTOPO_API void gputopo_options_set_recording(struct gputopo_options *options,
					       struct gputopo_snapshot *recording);

#endif
