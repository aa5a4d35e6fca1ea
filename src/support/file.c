/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <dirent.h>
#include <fcntl.h>
#include <libgen.h>
#include <signal.h>

struct buffer *buffer_begin(void)
{
	struct buffer *buffer = allocate(1, sizeof(*buffer));

	buffer->bytes.data = strdup("");
	buffer->out = gputopo__bytes_open(&buffer->bytes);
	if (!buffer->bytes.data || !buffer->out)
		fail_for_memory();
	return buffer;
}

const char *buffer_end(struct buffer *buffer)
{
	check_memory(gputopo__bytes_close(buffer->out));
	return buffer->bytes.data;
}

static _Noreturn void fail_to_write(const char *path, int error)
{
	fail(EXIT_FAILED, "cannot write %s: %s", path, strerror(error));
}

static bool writes_to(int fd, const struct stat *file)
{
	struct stat opened;

	if (fstat(fd, &opened) < 0 || (fcntl(fd, F_GETFL) & O_ACCMODE) == O_RDONLY)
		return false;
	return opened.st_dev == file->st_dev && opened.st_ino == file->st_ino;
}

/* The descriptor with which this process already writes to the file, or -1. */
static int find_descriptor(const struct destination *destination)
{
	DIR *folder = opendir("/proc/self/fd");
	const struct dirent *entry;
	int found = -1;

	if (!folder && errno == ENOENT)
		return -1;
	if (!folder)
		fail_to_write(destination->path, errno);
	while (found < 0 && (entry = readdir(folder))) {
		int fd = (int)strtol(entry->d_name, NULL, 10);

		if (fd > STDIN_FILENO && writes_to(fd, &destination->file))
			found = fd;
	}
	closedir(folder);
	return found;
}

struct destination find_destination(const char *path)
{
	struct destination destination = { .path = path, .fd = -1 };

	if (strcmp(path, "-") == 0) {
		destination.fd = STDOUT_FILENO;
		return destination;
	}
	destination.exists = lstat(path, &destination.file) == 0;
	if (!destination.exists && errno != ENOENT)
		fail_to_write(path, errno);

	/* /dev/stdout and /dev/fd/3 are links, and the file behind them may be a job's log. */
	if (destination.exists && S_ISLNK(destination.file.st_mode)) {
		if (stat(path, &destination.file) < 0)
			fail_to_write(path, errno);
		destination.fd = find_descriptor(&destination);
	}
	return destination;
}

bool would_replace(const struct destination *destination)
{
	mode_t mode = destination->file.st_mode;

	if (!destination->exists || destination->fd >= 0)
		return false;
	return S_ISREG(mode) || S_ISBLK(mode);
}

/* These give 0 or an errno. */
static int write_all(int fd, const struct buffer *content)
{
	for (size_t done = 0; done < content->bytes.size;) {
		ssize_t written = write(fd, content->bytes.data + done, content->bytes.size - done);

		if (written < 0 && errno != EINTR)
			return errno;
		done += written > 0 ? (size_t)written : 0;
	}
	return 0;
}

static int publish(const char *temporary, const char *path, bool may_replace)
{
	if (may_replace)
		return rename(temporary, path) < 0 ? errno : 0;
	if (renameat2(AT_FDCWD, temporary, AT_FDCWD, path, RENAME_NOREPLACE) == 0)
		return 0;

	/* NFS and Lustre lack that flag, but link() does not replace either. */
	if (errno == EEXIST || link(temporary, path) < 0)
		return errno;
	unlink(temporary);
	return 0;
}

static int set_permissions(int fd, const struct destination *destination)
{
	const struct stat *old = &destination->file;
	mode_t mask = umask(0);
	mode_t mode = destination->exists ? old->st_mode & 0777 : 0666 & ~mask;

	umask(mask);

	/* Only root may give a file away. Another group must not get the rights of the old one. */
	if (destination->exists && fchown(fd, old->st_uid, old->st_gid) < 0 &&
	    fchown(fd, (uid_t)-1, old->st_gid) < 0)
		mode &= ~(mask & S_IRWXG);
	return fchmod(fd, mode) < 0 ? errno : 0;
}

static int write_atomically(const struct destination *destination, const struct buffer *content)
{
	char real[PATH_MAX];

	/* A link stays, and the file behind it is replaced. */
	const char *path = destination->path;
	if (destination->exists)
		path = realpath(path, real);
	if (!path)
		return errno;

	char *temporary = format("%s/.gputopo-XXXXXX", dirname(format("%s", path)));
	int fd = mkostemp(temporary, O_CLOEXEC);
	if (fd < 0)
		return errno;

	int error = write_all(fd, content);
	if (!error)
		error = set_permissions(fd, destination);
	if (!error && fsync(fd) < 0)
		error = errno;
	if (close(fd) < 0 && !error)
		error = errno;
	if (!error)
		error = publish(temporary, path, destination->exists);
	if (error)
		unlink(temporary);
	return error;
}

/* A device or a pipe must be written to, not replaced. */
static int write_through(const char *path, const struct buffer *content)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0)
		return errno;

	int error = fcntl(fd, F_SETFL, 0) < 0 ? errno : write_all(fd, content);
	close(fd);
	return error;
}

void write_file(const struct destination *destination, const struct buffer *content)
{
	sigset_t all, before;
	int error;

	if (destination->fd >= 0) {
		error = write_all(destination->fd, content);
	} else if (destination->exists && !S_ISREG(destination->file.st_mode)) {
		error = write_through(destination->path, content);
	} else {
		/* No signal may end the program while the temporary file exists. */
		signal(SIGXFSZ, SIG_IGN);
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, &before);
		error = write_atomically(destination, content);
		sigprocmask(SIG_SETMASK, &before, NULL);
	}
	if (error)
		fail_to_write(destination->path, error);
}
