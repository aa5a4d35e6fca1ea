/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLOCK_SIZE 65536

static int fail_with(const struct input *input, int status, struct gputopo_error *error)
{
	return FAIL(error, status, "%s: %s", input->name, gputopo__error_text(status));
}

static int read_to_end(int fd, struct input *input, struct gputopo_error *error)
{
	struct bytes *text = &input->text;

	for (;;) {
		if (gputopo__bytes_make_room(text, BLOCK_SIZE) < 0)
			return FAIL_NO_MEMORY(error);

		ssize_t got = read(fd, text->data + text->size, BLOCK_SIZE);
		if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
			/* The pipe has a writer that has not written yet. */
			poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
			continue;
		}
		if (got < 0)
			return fail_with(input, -errno, error);
		text->size += (size_t)got;
		text->data[text->size] = '\0';

		int status = gputopo__check_size(input->name, text, error);
		if (status < 0 || got == 0)
			return status;
	}
}

static int read_stream(int fd, struct input *input, struct gputopo_error *error)
{
	int status = read_to_end(fd, input, error);

	if (status < 0 || input->text.size > 0)
		return status;
	return FAIL(error, -EINVAL, "%s: it is empty, and no program is writing to it",
		    input->name);
}

static int read_opened(int fd, bool may_wait, struct input *input, struct gputopo_error *error)
{
	struct stat file;

	if (fstat(fd, &file) < 0)
		return fail_with(input, -errno, error);
	if (S_ISDIR(file.st_mode))
		return fail_with(input, -EISDIR, error);
	if (may_wait && S_ISFIFO(file.st_mode))
		return read_stream(fd, input, error);
	if (!S_ISREG(file.st_mode))
		return FAIL(error, -EINVAL, "%s: not a regular file%s", input->name,
			    may_wait ? " or a pipe" : "");

	int status = read_to_end(fd, input, error);
	if (status == 0 && input->text.size == 0)
		return FAIL(error, -EINVAL, "%s: the file is empty", input->name);
	return status;
}

static int read_whole(const char *path, bool may_wait, struct input *input,
		      struct gputopo_error *error)
{
	if (may_wait && strcmp(path, "-") == 0) {
		input->name = "standard input";
		return read_stream(STDIN_FILENO, input, error);
	}

	/* Without O_NONBLOCK, this would wait for a FIFO's writer, who may never come. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	if (fd < 0)
		return fail_with(input, -errno, error);

	int status = read_opened(fd, may_wait, input, error);
	close(fd);
	return status;
}

/* NULL unless the archive has just one file, and that is XML. */
static const struct gputopo_entry *lone_xml_file(const struct gputopo_snapshot *files)
{
	const struct gputopo_entry *found = NULL;

	for (size_t i = 0; gputopo_snapshot_at(files, i); i++) {
		const struct gputopo_entry *entry = gputopo_snapshot_at(files, i);

		if (entry->kind != GPUTOPO_ENTRY_FILE)
			continue;
		if (found)
			return NULL;
		found = entry;
	}
	return found && gputopo__starts_like_xml(found->data) ? found : NULL;
}

/* Turns the text, which is an archive, into its files. */
static int open_archive(struct input *input, struct gputopo_error *error)
{
	struct bytes *text = &input->text;

	if (gputopo_snapshot_new(&input->files) < 0)
		return FAIL_NO_MEMORY(error);

	int status = gputopo__unpack(input->name, text, input->files, error);
	free(text->data);
	*text = (struct bytes){ 0 };

	const struct gputopo_entry *xml = lone_xml_file(input->files);
	if (status < 0 || !xml)
		return status;
	if (gputopo__bytes_make_room(text, xml->size) < 0)
		return FAIL_NO_MEMORY(error);
	memcpy(text->data, xml->data, xml->size + 1);
	text->size = xml->size;
	gputopo_snapshot_free(input->files);
	input->files = NULL;
	return gputopo__check_size(input->name, text, error);
}

static int read_path(const char *path, bool may_wait, struct input *input,
		     struct gputopo_error *error)
{
	*input = (struct input){ .name = path };

	int status = read_whole(path, may_wait, input, error);
	if (status == 0)
		status = gputopo__gunzip(input->name, &input->text, error);
	if (status == 0)
		status = gputopo__decompress(input->name, &input->text, error);
	if (status == 0 && gputopo__is_archive(&input->text))
		status = open_archive(input, error);
	return status;
}

int gputopo__input_read(const char *path, struct input *input, struct gputopo_error *error)
{
	return read_path(path, true, input, error);
}

void gputopo__input_free(struct input *input)
{
	free(input->text.data);
	gputopo_snapshot_free(input->files);
	*input = (struct input){ 0 };
}

int gputopo__input_read_xml(const char *path, bool is_given, struct bytes *xml,
			    struct gputopo_error *error)
{
	struct input input;
	int status = read_path(path, is_given, &input, error);

	if (status == 0 && input.files)
		status = FAIL(error, -EINVAL, "%s: it is an archive, and not XML", input.name);
	*xml = input.text;
	gputopo_snapshot_free(input.files);
	return status;
}
