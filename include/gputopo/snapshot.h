/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A snapshot is a machine's files, held in memory. A load can record into one and load from one, so
 * it stands between a topology and an archive. No path or link can lead out of it.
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

/* Makes an empty snapshot. Returns 0 or -ENOMEM. */
GPUTOPO_API int gputopo_snapshot_new(struct gputopo_snapshot **snapshot);

/* Frees a snapshot and its entries. */
GPUTOPO_API void gputopo_snapshot_free(struct gputopo_snapshot *snapshot);

/*
 * Copies an entry into the snapshot, in place of any that has the same path, and adds the
 * directories above it. Returns 0, -EINVAL for a path with "..", -ENOTDIR for a path below a file
 * or a link, -ENAMETOOLONG, -E2BIG if the snapshot has grown too large, or -ENOMEM.
 */
GPUTOPO_API int gputopo_snapshot_add(struct gputopo_snapshot *snapshot, const char *path,
				     enum gputopo_entry_kind kind, const void *data, size_t size);

/* Returns an entry, or NULL past the end. Each directory comes before what it holds. */
GPUTOPO_API const struct gputopo_entry *gputopo_snapshot_at(const struct gputopo_snapshot *snapshot,
							    size_t index);

/* Returns the entry at a path, or NULL if there is none. It follows no link. */
GPUTOPO_API const struct gputopo_entry *
gputopo_snapshot_find(const struct gputopo_snapshot *snapshot, const char *path);

/*
 * Makes a snapshot the source of the load. It must hold sys/ and proc/, at its top or under one
 * folder, and must live until the load returns. Errors call it `name`. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_options_set_snapshot(struct gputopo_options *options,
					     const struct gputopo_snapshot *snapshot,
					     const char *name);

/*
 * Makes the load add to `capture` every file that it reads and every answer of a driver, so that
 * loading the capture gives the same topology. With an XML source, the load fails with -EINVAL.
 */
GPUTOPO_API void gputopo_options_set_capture(struct gputopo_options *options,
					     struct gputopo_snapshot *capture);

#endif
