/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#include <fcntl.h>
#include <poll.h>
#include <sys/stat.h>

#define BLOCK_SIZE 65536

static int read_to_end(int fd, bool is_file, struct bytes *text, struct gputopo_error *error)
{
	for (ssize_t got = 1; got != 0;) {
		if (gputopo__bytes_make_room(text, BLOCK_SIZE) < 0)
			return -ENOMEM;
		got = read(fd, text->data + text->size, BLOCK_SIZE);
		if (got < 0 && (errno == EAGAIN || errno == EINTR)) {
			/* The pipe has a writer that has not written yet. */
			poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1);
			continue;
		}
		if (got < 0)
			return -errno;
		text->size += (size_t)got;
		text->data[text->size] = '\0';
		if (gputopo__check_size(text, error) < 0)
			return -E2BIG;
	}
	if (text->size > 0)
		return 0;
	return FAIL(error, -EINVAL, "%s",
		    is_file ? "the file is empty" : "it is empty, and no program is writing to it");
}

static int read_path(const char *path, bool may_wait, struct bytes *text,
		     struct gputopo_error *error)
{
	/* Without O_NONBLOCK, this would wait for a FIFO's writer, who may never come. */
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat file;
	int status;

	if (fd < 0)
		return -errno;
	if (fstat(fd, &file) < 0)
		status = -errno;
	else if (S_ISDIR(file.st_mode))
		status = -EISDIR;
	else if (S_ISREG(file.st_mode) || (may_wait && S_ISFIFO(file.st_mode)))
		status = read_to_end(fd, S_ISREG(file.st_mode), text, error);
	else
		status = FAIL(error, -EINVAL, "not a regular file%s", may_wait ? " or a pipe" : "");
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
		return -ENOMEM;

	int status = gputopo__unpack(text, input->files, error);
	free(text->data);
	*text = (struct bytes){ 0 };

	const struct gputopo_entry *xml = lone_xml_file(input->files);
	if (status < 0 || !xml)
		return status;
	if (gputopo__bytes_make_room(text, xml->size) < 0)
		return -ENOMEM;
	memcpy(text->data, xml->data, xml->size + 1);
	text->size = xml->size;
	gputopo_snapshot_free(input->files);
	input->files = NULL;
	return gputopo__check_size(text, error);
}

int gputopo__input_read(const char *path, bool may_wait, struct input *input,
			struct gputopo_error *error)
{
	bool is_standard = may_wait && strcmp(path, "-") == 0;
	struct gputopo_error cause = { 0 };

	*input = (struct input){ .name = is_standard ? "standard input" : path };

	int status = is_standard ? read_to_end(STDIN_FILENO, false, &input->text, &cause)
				 : read_path(path, may_wait, &input->text, &cause);
	if (status == 0)
		status = gputopo__gunzip(&input->text, &cause);
	if (status == 0)
		status = gputopo__decompress(&input->text, &cause);
	if (status == 0 && gputopo__is_archive(&input->text))
		status = open_archive(input, &cause);
	if (status == 0)
		return 0;
	if (status == -ENOMEM)
		return FAIL_NO_MEMORY(error);
	return FAIL(error, status, "%s: %s", input->name,
		    cause.code ? cause.message : gputopo__error_text(status));
}

void gputopo__input_free(struct input *input)
{
	free(input->text.data);
	gputopo_snapshot_free(input->files);
}
