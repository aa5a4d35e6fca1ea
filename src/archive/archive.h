/* SPDX-License-Identifier: Apache-2.0 */
/* Archives of a machine's files. They go to and from memory, so nothing is unpacked on disk. */
#ifndef SRC_ARCHIVE_ARCHIVE_H
#define SRC_ARCHIVE_ARCHIVE_H

#include "support/file.h"

#include <gputopo/snapshot.h>

/* Whether `path` is a regular file that is not XML, and so can only be an archive. */
bool is_archive(const char *path);

/* These end the program on failure. */
const struct gputopo_snapshot *read_archive(const char *path);
const struct draft *pack_archive(const struct gputopo_snapshot *snapshot);

/* A copy without host names, UUIDs, serials and NIC addresses. */
struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot);

struct gputopo_snapshot *new_snapshot(void);
void add_text_file(struct gputopo_snapshot *snapshot, const char *path, const char *text);

#endif
