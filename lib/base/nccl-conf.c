/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

#include <fcntl.h>
#include <sys/stat.h>

#define MOST_BYTES (1 << 20)
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define BLANKS " \t"

const char *gputopo__nccl_conf_value(struct arena *arena, const char *text, const char *name)
{
	const char *after_mark = gputopo__after(text, BYTE_ORDER_MARK);
	struct list lines = gputopo__split(arena, after_mark ? after_mark : text, "\r\n");

	list_for_each(const char *, line, &lines) {
		const char *value = gputopo__after(gputopo__after(line, name), "=");

		if (!value)
			continue;
		value += strspn(value, BLANKS);

		size_t length = strlen(value);
		while (length && strchr(BLANKS, value[length - 1]))
			length--;
		return gputopo__copy(arena, value, length);
	}
	return NULL;
}

/* Like NCCL, this passes over a file that it cannot read. */
static const char *value_in_file(struct arena *arena, const char *path, const char *name)
{
	int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY);
	struct stat file;
	char *text = NULL;

	if (fd < 0)
		return NULL;
	if (fstat(fd, &file) == 0 && S_ISREG(file.st_mode)) {
		size_t size = file.st_size < MOST_BYTES ? (size_t)file.st_size : MOST_BYTES;

		text = gputopo__alloc(arena, size + 1, 1);
		if (text && read(fd, text, size) < 0)
			text = NULL;
	}
	close(fd);
	return gputopo__nccl_conf_value(arena, text, name);
}

const char *gputopo__machine_path(struct arena *arena, const struct environment *environment,
				  const char *path)
{
	const char *root = gputopo__path_variable(environment, "GPUTOPO_SYSROOT");

	return root ? gputopo__format(arena, "%s/%s", root, path) : path;
}

const char *gputopo__nccl_file_setting(struct arena *arena, const struct environment *environment,
				       const char *name)
{
	const char *path = gputopo__path_variable(environment, "NCCL_CONF_FILE");
	const char *home = gputopo__path_variable(environment, "HOME");

	/* NCCL asks the password database for the home. That may be a server, so HOME must do. */
	if (!path && home)
		path = gputopo__format(arena, "%s/.nccl.conf", home);

	const char *value = path ? value_in_file(arena, path, name) : NULL;
	if (value)
		return value;
	return value_in_file(arena, gputopo__machine_path(arena, environment, "/etc/nccl.conf"),
			     name);
}
