/* SPDX-License-Identifier: Apache-2.0 */
/* Reading files: of this machine, a folder, an archive or XML. */
#ifndef LIB_FILES_FILES_H
#define LIB_FILES_FILES_H

#include "base/base.h"

#include <gputopo/snapshot.h>

/*
 * A root is where a machine's files are: this machine, a folder or a snapshot. Paths are absolute
 * as that machine would spell them, and no link leads out. All functions give 0 or -errno.
 */

struct root {
	struct arena *arena;
	int folder; /* a descriptor, or -1 */
	const struct gputopo_snapshot *snapshot;
	const char *top;		  /* the snapshot's folder that stands for "/" */
	struct gputopo_snapshot *capture; /* gets a copy of all that is read */
	bool resolves_links;		  /* without the kernel's help */
	struct walk *walk;		  /* what that takes */
};

/* An entry of a snapshot. The top of a snapshot is the directory at "". */
struct member {
	struct gputopo_entry public;
	struct member *first_child;
	struct member *next_sibling;
	size_t hash; /* of its path */
};

/* Makes a folder the root. If the root is a folder already, the new one lies in it. */
int gputopo__root_open(struct root *root, const char *folder);
void gputopo__root_close(struct root *root);

/* Reads up to `most` bytes of a regular file, and puts a NUL after them. */
int gputopo__root_read(struct root *root, const char *path, size_t most, struct bytes *content);

/* Fills an empty list with all of a directory's names, sorted, or else with none. */
int gputopo__root_list(struct root *root, const char *path, struct list *names);

/* -EINVAL if the file is no link. */
int gputopo__root_read_link(struct root *root, const char *path, char target[PATH_MAX]);

/* Like access(2), which opens nothing. In a snapshot, whatever exists is accessible. */
int gputopo__root_access(struct root *root, const char *path, int mode);

/* Puts a file of our own making into the capture, if there is one. */
void gputopo__root_record(struct root *root, const char *path, const char *text);

/* The same for a file that could not be read. Reading it from the capture gives `status`. */
void gputopo__root_record_failure(struct root *root, const char *path, int status);

/* Puts `text` into the capture in place of a file that was read, wherever its links led. */
void gputopo__root_record_instead(struct root *root, const char *path, const char *text);

/* Reads a whole regular file from outside any root. -EBADFD for a FIFO or device, -E2BIG. */
int gputopo__read_file(const char *path, struct bytes *content);

/*
 * Archives and compressed files, from memory into memory. Nothing is unpacked on disk, and no
 * program is started. Functions give 0 or -errno, and fill the error where that does not say all.
 */

/* Whether these are the first bytes of a tar or zip archive. */
bool gputopo__is_archive(const struct bytes *content);

/* Fails with -E2BIG once there is more content than its kind may have. */
int gputopo__check_size(const struct bytes *content, struct gputopo_error *error);

/*
 * These replace compressed content with what it holds, and leave any other alone. The first is for
 * gzip, and the second for bzip2, lz4, xz and zstd.
 */
int gputopo__gunzip(struct bytes *content, struct gputopo_error *error);
int gputopo__decompress(struct bytes *content, struct gputopo_error *error);

/* Adds an archive's members to a snapshot. */
int gputopo__unpack(const struct bytes *content, struct gputopo_snapshot *files,
		    struct gputopo_error *error);

/* A file that a user named, compressed or not. It holds either a text or an archive's files. */
struct input {
	const char *name;  /* for messages */
	struct bytes text; /* with a NUL after it, and in UTF-16 also within it */
	struct gputopo_snapshot *files;
};

/*
 * With `may_wait`, the path may be a pipe, or "-". A file that the user did not give may not, since
 * a job would wait for it. Gives 0 or a negative errno. Free the input even on failure.
 */
int gputopo__input_read(const char *path, bool may_wait, struct input *input,
			struct gputopo_error *error);
void gputopo__input_free(struct input *input);

/*
 * The one reader of sysfs and procfs: typed values from a root. A file that cannot be read or
 * understood gives "unknown" and a warning that names it.
 */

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
	LENIENT,  /* if the content is damaged: a driver may well refuse the read */
	QUIET,	  /* only if descriptors have run out: other failures are normal */
};

/* The file's whole lines, without the last newline. Valid until the next read. NULL on failure. */
const char *gputopo__read(struct reader *reader, enum need need, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* The same for the first `most` bytes of a file that is costly to read whole. */
const char *gputopo__read_start(struct reader *reader, enum need need, size_t most,
				const char *path);

/* Up to `most` bytes as they are, valid until the next read. NULL on failure, with no warning. */
const struct bytes *gputopo__read_bytes(struct reader *reader, size_t most, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* A decimal number; -ENODATA on failure, and for the kernel's "-1". */
int64_t gputopo__read_number(struct reader *reader, enum need need, const char *path, ...)
	PRINTF_LIKE(3, 4);

/* The names that kernels have had for one set. Unused ones are NULL. */
struct set_files {
	const char *lists[4];
	const char *mask;
};

/* A set from the first of `files` that gives one, or NULL. */
const struct gputopo_set *gputopo__read_set(struct reader *reader, enum need need,
					    const struct set_files *files, const char *directory,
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

/* Warns that the file read last makes no sense. Gives -ENODATA. */
int gputopo__reader_garbled(struct reader *reader);

/* A reader of a folder, or for NULL of this machine. NULL without memory or the folder. */
struct reader *gputopo__reader_new(struct arena *arena, struct list *warnings, const char *folder);
void gputopo__reader_close(struct reader *reader);

/*
 * XML as a small tree. expat reads it, so encodings, comments and quoting are its concern.
 */

struct xml_element {
	const char *name;
	const char **attributes; /* name, value, name, value, NULL */
	const char *text;	 /* never NULL */
	unsigned long line;
	struct xml_element *parent;
	struct xml_element *first_child;
	struct xml_element *next;
};

/* The first of an element and its later siblings that has this name, or NULL. NULL is any name. */
const struct xml_element *gputopo__xml_find(const struct xml_element *element, const char *name);

#define xml_for_each_child(child, parent, name)                                                  \
	for (const struct xml_element *(child) = gputopo__xml_find((parent)->first_child, name); \
	     (child); (child) = gputopo__xml_find((child)->next, name))

/* Errors give `name`, the line and the cause: -EINVAL, -E2BIG, -ELIBACC or -ENOMEM. */
int gputopo__xml_parse(struct arena *arena, const char *name, const struct bytes *text,
		       const struct xml_element **top, struct gputopo_error *error);

/* Writes the elements and their attributes in UTF-8. Comments and text are left out. */
void gputopo__xml_write(FILE *out, const struct xml_element *element);

bool gputopo__starts_like_xml(const char *start);
bool gputopo__xml_is(const struct xml_element *element, const char *name);
bool gputopo__xml_has(const struct xml_element *element, const char *attribute, const char *value);

/* An attribute's value, or NULL. */
const char *gputopo__xml_get(const struct xml_element *element, const char *attribute);

/* The same as a decimal int, or -ENODATA. */
int gputopo__xml_int(const struct xml_element *element, const char *attribute);

/* The value of a child <info name="NAME" value="VALUE"/>, as hwloc writes them, or NULL. */
const char *gputopo__xml_info(const struct xml_element *object, const char *name);

#endif
