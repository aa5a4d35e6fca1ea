/* SPDX-License-Identifier: Apache-2.0 */
#include "support/file.h"

#include "support/report.h"

#include <fcntl.h>
#include <libgen.h>
#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static ssize_t append(void *cookie, const char *bytes, size_t size)
{
	struct draft *draft = cookie;
	char *data = realloc(draft->data, draft->size + size + 1);

	if (!data)
		return 0;
	memcpy(data + draft->size, bytes, size);
	draft->data = data;
	draft->size += size;
	data[draft->size] = '\0';
	return (ssize_t)size;
}

/* glibc's open_memstream() would drop what it has no room for, and set no error. */
struct draft *draft_begin(void)
{
	struct draft *draft = allocate(1, sizeof(*draft));

	draft->data = strdup("");
	draft->out = fopencookie(draft, "w", (cookie_io_functions_t){ .write = append });
	if (!draft->data || !draft->out)
		fail_for_memory();
	return draft;
}

void draft_end(struct draft *draft)
{
	bool is_whole = !ferror(draft->out);

	if (fclose(draft->out) != 0 || !is_whole)
		fail_for_memory();
}

void refuse_existing(const char *path)
{
	struct stat file;

	if (strcmp(path, "-") != 0 && lstat(path, &file) == 0)
		fail(EXIT_FAILED, "%s exists; give --force to replace it", path);
}

/* These give 0 or an errno. */
static int write_all(int fd, const struct draft *content)
{
	for (size_t done = 0; done < content->size;) {
		ssize_t written = write(fd, content->data + done, content->size - done);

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

static int write_atomically(const char *path, const struct draft *content, bool may_replace)
{
	char *temporary = format("%s/.gputopo-XXXXXX", dirname(format("%s", path)));
	int fd = mkostemp(temporary, O_CLOEXEC);
	mode_t mask = umask(0);

	umask(mask);
	if (fd < 0)
		return errno;

	int error = write_all(fd, content);
	if (!error && (fsync(fd) < 0 || fchmod(fd, 0666 & ~mask) < 0))
		error = errno;
	if (close(fd) < 0 && !error)
		error = errno;
	if (!error)
		error = publish(temporary, path, may_replace);
	if (error)
		unlink(temporary);
	return error;
}

/* A device or a pipe must be written to, not replaced. */
static int write_through(const char *path, const struct draft *content)
{
	int fd = open(path, O_WRONLY | O_CLOEXEC | O_NOCTTY | O_NONBLOCK);

	if (fd < 0)
		return errno;

	int error = fcntl(fd, F_SETFL, 0) < 0 ? errno : write_all(fd, content);
	close(fd);
	return error;
}

void write_file(const char *path, const struct draft *content, bool may_replace)
{
	char *target = may_replace ? realpath(path, NULL) : NULL;
	sigset_t all, before;
	struct stat file;
	int error;

	if (target)
		hold(target);
	if (strcmp(path, "-") == 0) {
		error = write_all(STDOUT_FILENO, content);
	} else if (may_replace && stat(path, &file) == 0 && !S_ISREG(file.st_mode)) {
		error = write_through(path, content);
	} else {
		/* No signal may end the program while the temporary file exists. */
		signal(SIGXFSZ, SIG_IGN);
		sigfillset(&all);
		sigprocmask(SIG_BLOCK, &all, &before);
		error = write_atomically(target ? target : path, content, may_replace);
		sigprocmask(SIG_SETMASK, &before, NULL);
	}
	if (error)
		fail(EXIT_FAILED, "cannot write %s: %s", path, strerror(error));
}
