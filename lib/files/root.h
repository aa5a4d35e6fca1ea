/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A root is where a machine's files are: this machine, a folder or a snapshot. Paths are absolute
 * as that machine would spell them, and no link leads out. All functions give 0 or -errno.
 */
#ifndef LIB_FILES_ROOT_H
#define LIB_FILES_ROOT_H

#include "base/list.h"

#include <gputopo/snapshot.h>
#include <limits.h>
#include <stdio.h>

struct root {
	struct arena *arena;
	int folder; /* a descriptor, or -1 */
	const struct gputopo_snapshot *snapshot;
	const char *top;		    /* the snapshot's folder that stands for "/" */
	struct gputopo_snapshot *recording; /* gets a copy of all that is read */
	bool resolves_links;		    /* without the kernel's help */

	/* A caller's thread may have no room for these on its stack. */
	char real[PATH_MAX]; /* the latest path, without links, "." or "..", and with the top */
	char pending[PATH_MAX];
	char target[PATH_MAX];
};

/* A buffer that grows. The caller frees `data`. */
struct bytes {
	char *data;
	size_t size;
	size_t capacity;
};

/* Makes room for `more` bytes after the present ones, and for a NUL. */
int gputopo__bytes_make_room(struct bytes *content, size_t more);

/*
 * A stream that appends to the buffer, or NULL. Closing it gives -ENOMEM if anything was lost,
 * which glibc's open_memstream() does not tell.
 */
FILE *gputopo__bytes_open(struct bytes *content);
int gputopo__bytes_close(FILE *out);

/* Reads up to `most` bytes of a regular file, and puts a NUL after them. */
int gputopo__root_read(struct root *root, const char *path, size_t most, struct bytes *content);

/* Gives all of a directory's names, sorted, or else leaves `names` as it is. */
int gputopo__root_list(struct root *root, const char *path, struct list *names);

/* Leaves a link's target in root->target. -EINVAL if the file is no link. */
int gputopo__root_read_link(struct root *root, const char *path);

/* Like access(2), which opens nothing. In a snapshot, whatever exists is accessible. */
int gputopo__root_access(struct root *root, const char *path, int mode);

/* Puts a file of our own making into the recording, if there is one. */
void gputopo__root_record(struct root *root, const char *path, const char *text);

/* The same for a file that could not be read. Reading it from the recording gives `status`. */
void gputopo__root_record_failure(struct root *root, const char *path, int status);

/* Puts `text` into the recording in place of a file that was read, wherever its links led. */
void gputopo__root_record_instead(struct root *root, const char *path, const char *text);

/* Reads a whole regular file from outside any root. -EBADFD for a FIFO or device, -E2BIG. */
int gputopo__read_file(const char *path, struct bytes *content);

#endif
