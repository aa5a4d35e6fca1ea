/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

/* Formats the arguments that follow `format` into reader->path. */
#define SET_PATH(reader, format)                                                      \
	do {                                                                          \
		va_list arguments;                                                    \
		va_start(arguments, format);                                          \
		vsnprintf((reader)->path, sizeof((reader)->path), format, arguments); \
		va_end(arguments);                                                    \
	} while (0)

static bool is_absent(int status)
{
	return status == -ENOENT || status == -ENOTDIR;
}

static const char *cause(int status)
{
	switch (status) {
	case -ENOENT:
		return "the file is missing";
	case -ENODATA:
		return "the file is empty or cut short";
	case -EBADMSG:
		return "the content makes no sense";
	case -EBADFD:
		return "it is not a regular file";
	case -E2BIG:
		return "it exceeds the limit of 64 MiB a file, or of 65536 on an id";
	default:
		return gputopo__error_text(status);
	}
}

static bool is_worth_a_warning(enum need need, int status)
{
	if (status == -EMFILE || status == -ENFILE)
		return true;
	if (need == LENIENT)
		return status == -ENODATA || status == -EBADMSG;
	return need == NEEDED || (need == OPTIONAL && !is_absent(status));
}

static void note_failure(struct reader *reader, enum need need, int status)
{
	reader->status = status;
	if (status == -ENOMEM)
		reader->root.arena->failed = true;
	if (reader->warnings && is_worth_a_warning(need, status))
		gputopo__warn(reader->root.arena, reader->warnings, "bad-file", "%s: %s",
			      reader->path, cause(status));
}

static void note_gap(struct reader *reader)
{
	reader->gaps++;
	note_failure(reader, NEEDED, reader->status);
}

int gputopo__reader_garbled(struct reader *reader)
{
	note_failure(reader, NEEDED, -EBADMSG);
	return -ENODATA;
}

/*
 * The kernel ends every line, so "0-1" without a newline may be what is left of "0-15". Only in a
 * tree that was written without newlines throughout does a missing one mean nothing.
 */
static bool tree_lacks_newlines(struct reader *reader)
{
	static const char *const witnesses[] = { "/sys/devices/system/cpu/online",
						 "/sys/devices/system/node/online" };
	struct bytes content = { 0 };
	bool lacks = false;

	for (size_t i = 0; i < ARRAY_SIZE(witnesses); i++) {
		if (strcmp(witnesses[i], reader->path) != 0 &&
		    gputopo__root_read(&reader->root, witnesses[i], 4096, &content) == 0) {
			lacks = content.size && !strchr(content.data, '\n');
			break;
		}
	}
	free(content.data);
	return lacks;
}

static const char *read_lines(struct reader *reader, enum need need, size_t most)
{
	reader->status = gputopo__root_read(&reader->root, reader->path, most, &reader->buffer);
	if (reader->status < 0) {
		note_failure(reader, need, reader->status);
		return NULL;
	}

	char *text = reader->buffer.data;
	char *end = strrchr(text, '\n');
	if (*text && (!end || end[1]) && reader->buffer.size < most) {
		if (tree_lacks_newlines(reader))
			end = text + strlen(text);
		else if (end)
			note_failure(reader, need, -ENODATA);
	}
	if (!end) {
		note_failure(reader, need, -ENODATA);
		return NULL;
	}
	while (end > text && isspace((unsigned char)end[-1]))
		end--;
	*end = '\0';
	return text;
}

const char *gputopo__read(struct reader *reader, enum need need, const char *path, ...)
{
	SET_PATH(reader, path);
	return read_lines(reader, need, GPUTOPO_MAX_FILE_SIZE);
}

const char *gputopo__read_start(struct reader *reader, enum need need, size_t most,
				const char *path)
{
	snprintf(reader->path, sizeof(reader->path), "%s", path);
	return read_lines(reader, need, most);
}

int64_t gputopo__read_number(struct reader *reader, enum need need, const char *path, ...)
{
	SET_PATH(reader, path);

	const char *text = read_lines(reader, need, GPUTOPO_MAX_FILE_SIZE);
	int64_t number = gputopo__parse_number(text, 10, INT64_MAX);
	if (text && number < 0 && strcmp(text, "-1") != 0)
		note_failure(reader, need, -EBADMSG);
	return number;
}

const struct bytes *gputopo__read_bytes(struct reader *reader, size_t most, const char *path, ...)
{
	SET_PATH(reader, path);
	reader->status = gputopo__root_read(&reader->root, reader->path, most, &reader->buffer);
	return reader->status < 0 ? NULL : &reader->buffer;
}

static const struct gputopo_set *read_set(struct reader *reader, enum need need, bool is_mask)
{
	const char *text = read_lines(reader, need, GPUTOPO_MAX_FILE_SIZE);
	const struct gputopo_set *set = NULL;

	if (!text)
		return NULL;

	int status = is_mask ? gputopo__set_parse_mask(reader->root.arena, text, &set)
			     : gputopo__set_parse_list(reader->root.arena, text, &set);
	if (status < 0)
		note_failure(reader, need, status == -E2BIG ? status : -EBADMSG);
	return set;
}

const struct gputopo_set *gputopo__read_list(struct reader *reader, enum need need,
					     const char *path, ...)
{
	SET_PATH(reader, path);
	return read_set(reader, need, false);
}

const struct gputopo_set *gputopo__read_set(struct reader *reader, enum need need,
					    const struct set_files *files, const char *directory,
					    ...)
{
	bool all_absent = true;

	SET_PATH(reader, directory);

	/* There is such a file for each core, so its name is added without a second printf. */
	char *name = stpcpy(reader->path + strnlen(reader->path, PATH_MAX - NAME_MAX), "/");
	for (size_t i = 0; i <= ARRAY_SIZE(files->lists); i++) {
		bool is_mask = i == ARRAY_SIZE(files->lists);
		const char *file = is_mask ? files->mask : files->lists[i];

		if (!file)
			continue;
		stpcpy(name, file);

		const struct gputopo_set *set =
			read_set(reader, need == QUIET ? QUIET : OPTIONAL, is_mask);
		if (set)
			return set;
		all_absent = all_absent && is_absent(reader->status);
	}
	if (all_absent) {
		stpcpy(name, files->lists[0]);
		note_failure(reader, need, -ENOENT);
	}
	return NULL;
}

struct list gputopo__read_directory(struct reader *reader, const char *path, ...)
{
	struct list names = { 0 };

	SET_PATH(reader, path);
	reader->status = gputopo__root_list(&reader->root, reader->path, &names);
	if (reader->status < 0 && reader->status != -ENOENT)
		note_gap(reader);
	return names;
}

const char *gputopo__read_link(struct reader *reader, const char *path, ...)
{
	char target[PATH_MAX];

	SET_PATH(reader, path);
	reader->status = gputopo__root_read_link(&reader->root, reader->path, target);
	if (reader->status == 0)
		return gputopo__copy(reader->root.arena, target, strlen(target));
	if (reader->status != -EINVAL && !is_absent(reader->status))
		note_gap(reader);
	return NULL;
}

bool gputopo__can_access(struct reader *reader, int mode, const char *path, ...)
{
	SET_PATH(reader, path);
	reader->status = gputopo__root_access(&reader->root, reader->path, mode);

	bool is_refused = reader->status == -EACCES || reader->status == -EPERM;
	if (reader->status < 0 && !is_refused)
		note_failure(reader, OPTIONAL, reader->status);
	return reader->status == 0;
}

/* It is not in the arena, so that a rank's several readers all use the same pages. */
struct reader *gputopo__reader_new(struct arena *arena, struct list *warnings, const char *folder)
{
	struct reader *reader = calloc(1, sizeof(*reader));

	if (!reader) {
		arena->failed = true;
		return NULL;
	}
	reader->root = (struct root){ .arena = arena, .folder = -1, .top = "" };
	reader->warnings = warnings;

	int status = folder ? gputopo__root_open(&reader->root, folder) : 0;
	if (status == 0)
		return reader;
	gputopo__warn(arena, warnings, "bad-file", "%s: %s", folder, gputopo__error_text(status));
	free(reader);
	return NULL;
}

void gputopo__reader_close(struct reader *reader)
{
	gputopo__root_close(&reader->root);
	free(reader->buffer.data);
	free(reader);
}
