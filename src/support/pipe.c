/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <fcntl.h>
#include <sys/mman.h>

static const char *copy_to_memory(int from, const char *name)
{
	int copy = memfd_create("pipe", MFD_CLOEXEC);
	char block[BUFSIZ];

	for (size_t size = 0; size <= GPUTOPO_MAX_FILE_SIZE;) {
		ssize_t got = read(from, block, sizeof(block));

		if (got == 0)
			return format("/proc/self/fd/%d", copy);
		if (got < 0 || write(copy, block, (size_t)got) != got)
			fail(EXIT_FAILED, "%s: %s", name, strerror(errno));
		size += (size_t)got;
	}
	fail(EXIT_FAILED, "%s: it holds more than the limit of 64 MiB; save it in a file", name);
}

static const char *copy_if_pipe(const char *path)
{
	struct stat file;

	if (path && strcmp(path, "-") == 0)
		return copy_to_memory(STDIN_FILENO, "standard input");
	if (!path || stat(path, &file) < 0 || !S_ISFIFO(file.st_mode))
		return path;

	/* Opening must not wait for a writer, but reading waits for one that is there. */
	int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
	if (fd < 0 || fcntl(fd, F_SETFL, 0) < 0)
		fail(EXIT_FAILED, "%s: %s", path, strerror(errno));

	const char *copy = copy_to_memory(fd, path);
	close(fd);
	return copy;
}

const char *rereadable(const char *path)
{
	static const char *original;
	static const char *copy;

	if (path != original) {
		original = path;
		copy = copy_if_pipe(path);
	}
	return copy;
}
