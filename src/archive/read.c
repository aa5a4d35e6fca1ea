/* SPDX-License-Identifier: Apache-2.0 */
#include "archive/archive.h"
#include "archive/libarchive.h"
#include "support/report.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_BYTES ((int64_t)512 << 20)
#define MOST_MEMBERS 500000

struct unpacking {
	const char *path;
	struct archive *archive;
	struct gputopo_snapshot *snapshot; /* NULL while the archive is only being measured */
	int64_t bytes;
	int64_t members;
};

bool is_archive(const char *path)
{
	struct stat file;
	char start[512] = "";

	if (stat(path, &file) < 0 || !S_ISREG(file.st_mode))
		return false;

	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
	if (fd < 0)
		return false;

	ssize_t size = read(fd, start, sizeof(start) - 1);
	close(fd);

	/* XML starts with '<' after any byte-order mark and blanks. */
	const char *first = start + strspn(start, "\xef\xbb\xbf \t\r\n");
	return size > 0 && *first != '<' && (*first || first == start) &&
	       strncmp(start, "\xff\xfe", 2) != 0 && strncmp(start, "\xfe\xff", 2) != 0;
}

struct gputopo_snapshot *new_snapshot(void)
{
	struct gputopo_snapshot *snapshot;

	check_memory(gputopo_snapshot_new(&snapshot));
	return hold(snapshot);
}

static _Noreturn void fail_to_read(const struct unpacking *unpacking)
{
	const char *cause = libarchive.archive_error_string(unpacking->archive);

	fail(EXIT_FAILED, "%s: %s: %s", unpacking->path,
	     unpacking->members ? "the archive is damaged"
				: "no topology here: it is neither XML nor a tar archive",
	     cause ? cause : "it cannot be read");
}

static void count_bytes(struct unpacking *unpacking, int64_t size)
{
	if (size < 0 || size > MOST_BYTES - unpacking->bytes)
		fail(EXIT_FAILED, "%s: unpacked, it passes the limit of 512 MiB", unpacking->path);
	unpacking->bytes += size;
}

static void store(const struct unpacking *unpacking, const char *name, enum gputopo_entry_kind kind,
		  const char *data, size_t size)
{
	int status = gputopo_snapshot_add(unpacking->snapshot, name, kind, data, size);

	if (status == -EINVAL)
		fail(EXIT_FAILED, "%s: member \"%.200s\" reaches outside the archive",
		     unpacking->path, name);
	if (status == -ENOTDIR)
		fail(EXIT_FAILED, "%s: member \"%.200s\" would be written through a link or a file",
		     unpacking->path, name);
	if (status == -E2BIG)
		fail(EXIT_FAILED, "%s: unpacked, it passes the limit of 512 MiB", unpacking->path);
	if (status < 0)
		fail(EXIT_FAILED, "%s: member \"%.200s\": %s", unpacking->path, name,
		     strerror(-status));
}

/* Archives made straight from sysfs claim 4096 bytes for every file, so the data decides the size.
 */
static void store_file(const struct unpacking *unpacking, const char *name, size_t size)
{
	static char *data;
	size_t used = 0;

	free(data);
	data = malloc(size + 1);
	if (!data)
		fail_for_memory();
	while (used < size) {
		la_ssize_t got =
			libarchive.archive_read_data(unpacking->archive, data + used, size - used);

		if (got < 0)
			fail_to_read(unpacking);
		if (got == 0)
			break;
		used += (size_t)got;
	}
	store(unpacking, name, GPUTOPO_ENTRY_FILE, data, used);
}

static void store_member(struct unpacking *unpacking, struct archive_entry *entry)
{
	const char *name = libarchive.archive_entry_pathname(entry);
	const char *target = libarchive.archive_entry_symlink(entry),
		   *original = libarchive.archive_entry_hardlink(entry);
	const struct gputopo_entry *twin =
		original ? gputopo_snapshot_find(unpacking->snapshot, original) : NULL;
	size_t size = (size_t)libarchive.archive_entry_size(entry);

	if (!name || (original && !twin))
		return;
	if (twin) {
		count_bytes(unpacking, (int64_t)twin->size);
		store(unpacking, name, twin->kind, twin->data, twin->size);
	} else if (target) {
		store(unpacking, name, GPUTOPO_ENTRY_LINK, target, strlen(target));
	} else if (libarchive.archive_entry_filetype(entry) == AE_IFDIR) {
		store(unpacking, name, GPUTOPO_ENTRY_DIRECTORY, "", 0);
	} else if (size <= GPUTOPO_MAX_FILE_SIZE) {
		store_file(unpacking, name, size);
	}
}

static void go_through(const char *path, struct gputopo_snapshot *snapshot)
{
	struct unpacking unpacking = { .path = path,
				       .archive = hold(libarchive.archive_read_new()),
				       .snapshot = snapshot };
	struct archive_entry *entry;
	int status;

	libarchive.archive_read_support_filter_gzip(unpacking.archive);
	libarchive.archive_read_support_filter_bzip2(unpacking.archive);
	libarchive.archive_read_support_filter_xz(unpacking.archive);
	libarchive.archive_read_support_format_tar(unpacking.archive);
	if (libarchive.archive_read_open_filename(
		    unpacking.archive, strcmp(path, "-") == 0 ? "./-" : path, 65536) != ARCHIVE_OK)
		fail_to_read(&unpacking);
	while ((status = libarchive.archive_read_next_header(unpacking.archive, &entry)) !=
	       ARCHIVE_EOF) {
		if (status != ARCHIVE_OK && status != ARCHIVE_WARN)
			fail_to_read(&unpacking);
		if (++unpacking.members > MOST_MEMBERS)
			fail(EXIT_FAILED, "%s: it passes the limit of 500,000 members", path);
		count_bytes(&unpacking, libarchive.archive_entry_size(entry));
		if (snapshot)
			store_member(&unpacking, entry);
	}
	libarchive.archive_read_free(unpacking.archive);
}

const struct gputopo_snapshot *read_archive(const char *path)
{
	struct gputopo_snapshot *snapshot = new_snapshot();

	/* Measuring it first means that refusing it takes no memory. */
	load_libarchive();
	go_through(path, NULL);
	go_through(path, snapshot);
	return snapshot;
}
