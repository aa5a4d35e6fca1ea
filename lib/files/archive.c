/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#define MOST_BYTES ((size_t)512 << 20)
#define MOST_MEMBERS 500000
#define READ_SIZE 65536
#define TAR_BLOCK_SIZE 512
#define TAR_MAGIC_OFFSET 257

/* libarchive knows more kinds, but for those it starts a program or has no checksum. */
enum {
	BZIP2,
	LZ4,
	XZ,
	ZSTD
};

static const struct compression {
	const char *name;
	const char *magic;
} compressions[] = {
	[BZIP2] = { "bzip2", "BZh" },
	[LZ4] = { "lz4", "\x04\x22\x4d\x18" },
	[XZ] = { "xz", "\xfd\x37\x7a\x58\x5a" },
	[ZSTD] = { "zstd", "\x28\xb5\x2f\xfd" },
};

static bool has_magic(const struct bytes *content, size_t offset, const char *magic)
{
	size_t length = strlen(magic);

	return content->size >= offset + length &&
	       memcmp(content->data + offset, magic, length) == 0;
}

static bool is_zip(const struct bytes *content)
{
	return has_magic(content, 0, "PK\3\4");
}

bool gputopo__is_archive(const struct bytes *content)
{
	/* A text may have tar's word there too, but no NUL in its first block. */
	if (content->size >= TAR_BLOCK_SIZE && has_magic(content, TAR_MAGIC_OFFSET, "ustar") &&
	    memchr(content->data, '\0', TAR_BLOCK_SIZE))
		return true;
	return is_zip(content);
}

static int refuse_large(size_t limit, struct gputopo_error *error)
{
	return FAIL(error, -E2BIG, "it holds more than the limit of %zu MiB", limit >> 20);
}

int gputopo__check_size(const struct bytes *content, struct gputopo_error *error)
{
	size_t limit = gputopo__is_archive(content) ? MOST_BYTES : GPUTOPO_MAX_FILE_SIZE;

	return content->size > limit ? refuse_large(limit, error) : 0;
}

static const struct compression *compression_of(const struct bytes *content)
{
	for (size_t i = 0; i < ARRAY_SIZE(compressions); i++)
		if (has_magic(content, 0, compressions[i].magic))
			return &compressions[i];
	return NULL;
}

#ifdef HAVE_ARCHIVE

#include <archive.h>
#include <archive_entry.h>

#define ARCHIVE_FUNCTIONS(X)                        \
	X(archive_read_new)                         \
	X(archive_read_support_filter_bzip2)        \
	X(archive_read_support_filter_lz4)          \
	X(archive_read_support_filter_xz)           \
	X(archive_read_support_filter_zstd)         \
	X(archive_read_support_format_raw)          \
	X(archive_read_support_format_tar)          \
	X(archive_read_support_format_zip_seekable) \
	X(archive_read_open_memory)                 \
	X(archive_read_next_header)                 \
	X(archive_read_header_position)             \
	X(archive_read_data)                        \
	X(archive_read_free)                        \
	X(archive_errno)                            \
	X(archive_error_string)                     \
	X(archive_entry_pathname)                   \
	X(archive_entry_symlink)                    \
	X(archive_entry_hardlink)                   \
	X(archive_entry_size)                       \
	X(archive_entry_filetype)

LAZY_LIBRARY(library, api, ARCHIVE, "archive", "recommended", "Reads captures and compressed XML");

struct unpacking {
	struct gputopo_error *error;
	struct archive *archive;
	struct gputopo_snapshot *files;
	struct bytes member;
	size_t bytes; /* of all members so far */
};

static int refuse_damaged(const struct unpacking *unpacking, const char *cause)
{
	return FAIL(unpacking->error, -EINVAL, "it cannot be unpacked: %s", cause);
}

static int pass_on_failure(const struct unpacking *unpacking)
{
	const char *cause = api.archive_error_string(unpacking->archive);

	if (api.archive_errno(unpacking->archive) == ENOMEM)
		return -ENOMEM;
	return refuse_damaged(unpacking, cause ? cause : "it is damaged");
}

static int begin(struct unpacking *unpacking)
{
	int status = gputopo__library_load(&library, unpacking->error);

	if (status < 0)
		return status;
	unpacking->archive = api.archive_read_new();
	return unpacking->archive ? 0 : -ENOMEM;
}

/*
 * Archives made straight from sysfs claim 4096 bytes for every file, and compressed files claim
 * nothing, so the data decides the size. Reading to the end also checks the checksum.
 */
static int read_member(struct unpacking *unpacking)
{
	struct bytes *member = &unpacking->member;
	la_ssize_t got;

	member->size = 0;
	do {
		if (gputopo__bytes_make_room(member, READ_SIZE) < 0)
			return -ENOMEM;
		got = api.archive_read_data(unpacking->archive, member->data + member->size,
					    READ_SIZE);
		if (got < 0)
			return pass_on_failure(unpacking);
		member->size += (size_t)got;
		member->data[member->size] = '\0';
		if (member->size > MOST_BYTES)
			return refuse_large(MOST_BYTES, unpacking->error);
	} while (got > 0);
	return 0;
}

static int read_compressed(struct unpacking *unpacking, const struct compression *compression,
			   const struct bytes *content)
{
	struct archive *archive = unpacking->archive;
	struct archive_entry *entry;

	int (*const enablers[])(struct archive *) = {
		[BZIP2] = api.archive_read_support_filter_bzip2,
		[LZ4] = api.archive_read_support_filter_lz4,
		[XZ] = api.archive_read_support_filter_xz,
		[ZSTD] = api.archive_read_support_filter_zstd,
	};

	/* A warning means that it would start a program. */
	int result = enablers[compression - compressions](archive);
	if (result == ARCHIVE_WARN)
		return FAIL(unpacking->error, -EINVAL,
			    "this libarchive was built without %s; decompress the file first",
			    compression->name);
	if (result != ARCHIVE_OK || api.archive_read_support_format_raw(archive) != ARCHIVE_OK ||
	    api.archive_read_open_memory(archive, content->data, content->size) != ARCHIVE_OK ||
	    api.archive_read_next_header(archive, &entry) != ARCHIVE_OK)
		return pass_on_failure(unpacking);
	return read_member(unpacking);
}

int gputopo__decompress(struct bytes *content, struct gputopo_error *error)
{
	const struct compression *compression = compression_of(content);
	struct unpacking unpacking = { .error = error };

	if (!compression)
		return 0;

	int status = begin(&unpacking);
	if (status < 0)
		return status;
	status = read_compressed(&unpacking, compression, content);
	api.archive_read_free(unpacking.archive);
	free(content->data);
	*content = unpacking.member;
	return status < 0 ? status : gputopo__check_size(content, error);
}

static int store(struct unpacking *unpacking, const char *path, enum gputopo_entry_kind kind,
		 const char *data, size_t size)
{
	struct gputopo_error *error = unpacking->error;
	int status = -E2BIG;

	unpacking->bytes += size;
	if (unpacking->bytes <= MOST_BYTES)
		status = gputopo_snapshot_add(unpacking->files, path, kind, data, size);
	if (status == 0 || status == -ENOMEM)
		return status;
	if (status == -E2BIG)
		return refuse_large(MOST_BYTES, error);
	if (status == -EINVAL)
		return FAIL(error, -EINVAL, "member \"%.200s\" reaches outside the archive", path);
	if (status == -ENOTDIR)
		return FAIL(error, -EINVAL,
			    "member \"%.200s\" would be written through a link or a file", path);
	return FAIL(error, -EINVAL, "member \"%.200s\": %s", path, gputopo__error_text(status));
}

static int store_member(struct unpacking *unpacking, struct archive_entry *entry)
{
	const char *path = api.archive_entry_pathname(entry);
	const char *target = api.archive_entry_symlink(entry);
	const char *original = api.archive_entry_hardlink(entry);
	const struct bytes *member = &unpacking->member;

	/* The locale cannot spell this name, so it is not one of the kernel's. */
	if (!path)
		return 0;
	if (original) {
		const struct gputopo_entry *twin =
			gputopo_snapshot_find(unpacking->files, original);

		if (!twin)
			return refuse_damaged(unpacking, "a hard link leads to no member");
		return store(unpacking, path, twin->kind, twin->data, twin->size);
	}
	if (target)
		return store(unpacking, path, GPUTOPO_ENTRY_LINK, target, strlen(target));
	if (api.archive_entry_filetype(entry) == AE_IFDIR)
		return store(unpacking, path, GPUTOPO_ENTRY_DIRECTORY, "", 0);

	if ((size_t)api.archive_entry_size(entry) > MOST_BYTES - unpacking->bytes)
		return refuse_large(MOST_BYTES, unpacking->error);

	int status = read_member(unpacking);
	if (status < 0)
		return status;
	return store(unpacking, path, GPUTOPO_ENTRY_FILE, member->data, member->size);
}

/* libarchive also ends quietly where the data ends between two members. */
static int check_end_marker(const struct unpacking *unpacking, const struct bytes *content)
{
	size_t end = (size_t)api.archive_read_header_position(unpacking->archive);

	if (is_zip(content) || end + TAR_BLOCK_SIZE <= content->size)
		return 0;
	return refuse_damaged(unpacking, "it is cut short, since its end marker is missing");
}

static int store_members(struct unpacking *unpacking, const struct bytes *content)
{
	struct archive *archive = unpacking->archive;
	struct archive_entry *entry;

	/* The seekable reader needs the table at the end of a zip file, so it notices a cut. */
	int result = is_zip(content) ? api.archive_read_support_format_zip_seekable(archive)
				     : api.archive_read_support_format_tar(archive);
	if (result != ARCHIVE_OK ||
	    api.archive_read_open_memory(archive, content->data, content->size) != ARCHIVE_OK)
		return pass_on_failure(unpacking);

	for (size_t count = 0; count <= MOST_MEMBERS; count++) {
		result = api.archive_read_next_header(archive, &entry);
		if (result == ARCHIVE_EOF)
			return check_end_marker(unpacking, content);
		if (result != ARCHIVE_OK && result != ARCHIVE_WARN)
			return pass_on_failure(unpacking);

		int status = store_member(unpacking, entry);
		if (status < 0)
			return status;
	}
	return FAIL(unpacking->error, -E2BIG, "it exceeds the limit of 500,000 members");
}

int gputopo__unpack(const struct bytes *content, struct gputopo_snapshot *files,
		    struct gputopo_error *error)
{
	struct unpacking unpacking = { .error = error, .files = files };
	int status = begin(&unpacking);

	if (status < 0)
		return status;
	status = store_members(&unpacking, content);
	api.archive_read_free(unpacking.archive);
	free(unpacking.member.data);
	return status;
}

#else

int gputopo__decompress(struct bytes *content, struct gputopo_error *error)
{
	return compression_of(content) ? FAIL(error, -ELIBACC, BUILT_WITHOUT("libarchive")) : 0;
}

int gputopo__unpack(const struct bytes *content, struct gputopo_snapshot *files,
		    struct gputopo_error *error)
{
	(void)content, (void)files;
	return FAIL(error, -ELIBACC, BUILT_WITHOUT("libarchive"));
}

#endif
