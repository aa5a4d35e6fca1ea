/* SPDX-License-Identifier: Apache-2.0 */
/* Making a machine's files anonymous, and writing them as an archive. */
#ifndef SRC_CAPTURE_CAPTURE_H
#define SRC_CAPTURE_CAPTURE_H

#include "support/support.h"

#include <gputopo/snapshot.h>

/* Ends the program on failure. */
const struct buffer *pack_archive(const struct gputopo_snapshot *snapshot);

/* A copy without host names, UUIDs, serials and NIC addresses. */
struct gputopo_snapshot *anonymize(const struct gputopo_snapshot *snapshot);

struct gputopo_snapshot *new_snapshot(void);
void add_text_file(struct gputopo_snapshot *snapshot, const char *path, const char *text);

#endif
