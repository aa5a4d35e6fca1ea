/* SPDX-License-Identifier: Apache-2.0 */
/* libarchive takes 3 ms to load, so only commands that meet an archive pay for it. */
#ifndef SRC_ARCHIVE_LIBARCHIVE_H
#define SRC_ARCHIVE_LIBARCHIVE_H

#include "support/library.h"

#include <archive.h>
#include <archive_entry.h>

#define LIBARCHIVE_FUNCTIONS(X)                  \
	X(archive_read_new)                      \
	X(archive_read_support_filter_gzip)      \
	X(archive_read_support_filter_bzip2)     \
	X(archive_read_support_filter_xz)        \
	X(archive_read_support_format_tar)       \
	X(archive_read_open_filename)            \
	X(archive_read_next_header)              \
	X(archive_read_data)                     \
	X(archive_read_free)                     \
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
	X(archive_entry_pathname)                \
	X(archive_entry_symlink)                 \
	X(archive_entry_hardlink)                \
	X(archive_entry_filetype)                \
	X(archive_entry_size)                    \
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
