/* SPDX-License-Identifier: Apache-2.0 */
/* libarchive takes 3 ms to load, so only commands that write an archive pay for it. */
#ifndef SRC_CAPTURE_LIBARCHIVE_H
#define SRC_CAPTURE_LIBARCHIVE_H

#include "support/library.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)                  \
	X(archive_write_new)                     \
	X(archive_write_add_filter_gzip)         \
	X(archive_write_set_format_gnutar)       \
	X(archive_write_set_bytes_in_last_block) \
	X(archive_write_open_FILE)               \
	X(archive_write_header)                  \
	X(archive_write_data)                    \
	X(archive_write_close)                   \
	X(archive_write_free)                    \
	X(archive_error_string)                  \
	X(archive_entry_new)                     \
	X(archive_entry_free)                    \
	X(archive_entry_set_pathname)            \
	X(archive_entry_set_symlink)             \
	X(archive_entry_set_mode)                \
	X(archive_entry_set_size)                \
	X(archive_entry_set_mtime)

struct libarchive {
	LIBARCHIVE_FUNCTIONS(FUNCTION_POINTER)
};

extern struct libarchive libarchive;

void load_libarchive(void);

#endif
