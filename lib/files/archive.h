/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Archives and compressed files, from memory into memory. Nothing is unpacked on disk, and no
 * program is started. Functions give 0, or fill the error with the file's `name` and give its code.
 */
#ifndef LIB_FILES_ARCHIVE_H
#define LIB_FILES_ARCHIVE_H

#include "files/root.h"

/* Whether these are the first bytes of a tar or zip archive. */
bool gputopo__is_archive(const struct bytes *content);

/* Fails with -E2BIG once there is more content than its kind may have. */
int gputopo__check_size(const char *name, const struct bytes *content, struct gputopo_error *error);

/*
 * These replace compressed content with what it holds, and leave any other alone. The first is for
 * gzip, and the second for bzip2, lz4, xz and zstd.
 */
int gputopo__gunzip(const char *name, struct bytes *content, struct gputopo_error *error);
int gputopo__decompress(const char *name, struct bytes *content, struct gputopo_error *error);

/* Adds an archive's members to a snapshot. */
int gputopo__unpack(const char *name, const struct bytes *content, struct gputopo_snapshot *files,
		    struct gputopo_error *error);

#endif
