/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The one reader of sysfs and procfs: typed values from a root. A file that cannot be read or
 * understood gives "unknown" and a warning that names it.
 */
#ifndef LIB_FILES_READER_H
#define LIB_FILES_READER_H

#include "files/root.h"

#include <gputopo/base.h>

struct reader {
	struct root root;
	struct list *warnings; /* may be NULL */
	struct bytes buffer;
	char path[PATH_MAX]; /* of the latest read */
	int status;	     /* of the latest read: 0 or a negative errno */
	size_t gaps;	     /* listings and links that failed, and may have hidden a device */
};

/* When a read warns. */
enum need {
	NEEDED,	  /* on any failure */
	OPTIONAL, /* unless the file is absent, as it is on some kernels */
	QUIET,	  /* only if descriptors have run out: other failures are normal */
};

/* The file's whole lines, without the last newline. Valid until the next read. NULL on failure. */
const char *gputopo__read(struct reader *reader, enum need need, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* The same for the first `most` bytes of a file that is costly to read whole. */
const char *gputopo__read_start(struct reader *reader, enum need need, size_t most,
				const char *path);

/* A decimal number; -ENODATA on failure, and for the kernel's "-1". */
int64_t gputopo__read_number(struct reader *reader, enum need need, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* "0x" and exactly `digits` digits; -ENODATA on failure. */
int gputopo__read_hex(struct reader *reader, enum need need, size_t digits, const char *path, ...)
	PRINTF_LIKE(4, 5);

struct set_file {
	const char *name;
	bool is_mask;
};

/* A set from the first of `files` that gives one, or NULL. A NULL name ends the array. */
const struct gputopo_set *gputopo__read_set(struct reader *reader, enum need need,
					    const struct set_file *files, const char *directory,
					    ...) PRINTF_LIKE(4, 5);

/* A list from one file; NULL on failure. */
const struct gputopo_set *gputopo__read_list(struct reader *reader, enum need need,
					     const char *path, ...) PRINTF_LIKE(3, 4);

/* A directory's names, sorted. It warns of any failure, unless the directory is missing. */
struct list gputopo__read_directory(struct reader *reader, const char *path, ...) PRINTF_LIKE(2, 3);

/* A link's target, or NULL. It warns of any failure, unless there is no such link. */
const char *gputopo__read_link(struct reader *reader, const char *path, ...) PRINTF_LIKE(2, 3);

/* Whether access(2) with `mode` would succeed. It warns where that cannot be told. */
bool gputopo__can_access(struct reader *reader, int mode, const char *path, ...) PRINTF_LIKE(3, 4);

/* Warns that the file read last makes no sense. */
void gputopo__reader_garbled(struct reader *reader);

/*
 * A reader of a folder, or for NULL of this machine. It lies in the arena, since it is too large
 * for a small stack. NULL if memory runs out or the folder cannot be opened.
 */
struct reader *gputopo__reader_new(struct arena *arena, struct list *warnings, const char *folder);

void gputopo__reader_close(struct reader *reader);

#endif
