/* SPDX-License-Identifier: Apache-2.0 */
/* Writing a machine's files as a tar archive, compressed with gzip. */
#include "capture/capture.h"

struct gputopo_snapshot *new_snapshot(void)
{
	struct gputopo_snapshot *snapshot;

	check_memory(gputopo_snapshot_new(&snapshot));
	return hold(snapshot);
}

void add_text_file(struct gputopo_snapshot *snapshot, const char *path, const char *text)
{
	check_memory(gputopo_snapshot_add(snapshot, path, GPUTOPO_ENTRY_FILE, text, strlen(text)));
}

#ifdef HAVE_ARCHIVE

#include <archive.h>
#include <archive_entry.h>

#define ARCHIVE_FUNCTIONS(X)                     \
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

/* It takes 3 ms to load, so only commands that write an archive pay for it. */
LAZY_LIBRARY(library, libarchive, ARCHIVE, "archive", "recommended", "Writes captures");

static void check(struct archive *archive, la_ssize_t status)
{
	if (status < 0 && status != ARCHIVE_WARN)
		fail(EXIT_FAILED, "cannot make the archive: %s",
		     libarchive.archive_error_string(archive));
}

static void add_member(struct archive *archive, const struct gputopo_entry *source)
{
	static const mode_t modes[] = { [GPUTOPO_ENTRY_FILE] = AE_IFREG | 0644,
					[GPUTOPO_ENTRY_DIRECTORY] = AE_IFDIR | 0755,
					[GPUTOPO_ENTRY_LINK] = AE_IFLNK | 0777 };
	struct archive_entry *entry = libarchive.archive_entry_new();
	size_t size = source->kind == GPUTOPO_ENTRY_FILE ? source->size : 0;

	if (!entry)
		fail_for_memory();
	libarchive.archive_entry_set_pathname(entry, source->path);
	libarchive.archive_entry_set_mode(entry, modes[source->kind]);
	libarchive.archive_entry_set_size(entry, (la_int64_t)size);

	/* A fixed day, so that equal machines give equal members. tar warns of time 0. */
	libarchive.archive_entry_set_mtime(entry, 946684800, 0);
	if (source->kind == GPUTOPO_ENTRY_LINK)
		libarchive.archive_entry_set_symlink(entry, source->data);
	check(archive, libarchive.archive_write_header(archive, entry));
	if (size)
		check(archive, libarchive.archive_write_data(archive, source->data, size));
	libarchive.archive_entry_free(entry);
}

const struct buffer *pack_archive(const struct gputopo_snapshot *snapshot)
{
	struct buffer *buffer = buffer_begin();

	load_library(&library);

	struct archive *archive = hold(libarchive.archive_write_new());
	check(archive, libarchive.archive_write_add_filter_gzip(archive));
	check(archive, libarchive.archive_write_set_format_gnutar(archive));
	check(archive, libarchive.archive_write_set_bytes_in_last_block(archive, 1));
	check(archive, libarchive.archive_write_open_FILE(archive, buffer->out));
	for (size_t i = 0; gputopo_snapshot_at(snapshot, i); i++)
		add_member(archive, gputopo_snapshot_at(snapshot, i));
	check(archive, libarchive.archive_write_close(archive));
	libarchive.archive_write_free(archive);
	buffer_end(buffer);
	return buffer;
}

#else

const struct buffer *pack_archive(const struct gputopo_snapshot *snapshot)
{
	(void)snapshot;
	fail(EXIT_FAILED, BUILT_WITHOUT("libarchive"));
}

#endif
