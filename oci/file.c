/* SPDX-License-Identifier: Apache-2.0 */
/* Reading and replacing whole files. */
#include "oci.h"

#include <fcntl.h>
#include <sys/stat.h>

const char *sysroot(void)
{
	const char *folder = secure_getenv("GPUTOPO_SYSROOT");

	return folder ? folder : "";
}

/* A pipe is not read, since the runtime would then find it empty. */
static int refusal_of(const char *path)
{
	struct stat file;

	if (lstat(path, &file) < 0)
		return errno;
	if (!S_ISREG(file.st_mode))
		return EBADFD;
	return (size_t)file.st_size > GPUTOPO_MAX_FILE_SIZE ? EFBIG : 0;
}

char *read_file(const char *path)
{
	char *text = NULL;
	size_t room = 0;

	errno = refusal_of(path);

	FILE *file = errno ? NULL : fopen(path, "re");
	if (!file)
		return NULL;

	/* This stops after a NUL, which no text has. */
	ssize_t size = getdelim(&text, &room, '\0', file);
	bool is_whole = size > 0 && text[size - 1] != '\0' && feof(file);
	int error = ferror(file) ? errno : EILSEQ;

	fclose(file);
	if (is_whole)
		return text;
	free(text);
	errno = error;
	return NULL;
}

void replace_file(const char *path, const char *text)
{
	char *temporary = format("%s.XXXXXX", path);
	struct stat old;
	int fd = stat(path, &old) < 0 ? -1 : mkstemp(temporary);
	bool is_filled = fd >= 0 && dprintf(fd, "%s", text) >= 0 &&
			 fchown(fd, old.st_uid, old.st_gid) == 0 &&
			 fchmod(fd, old.st_mode & ALLPERMS) == 0;

	if (is_filled && close(fd) == 0 && rename(temporary, path) == 0)
		return;

	int error = errno;
	if (fd >= 0)
		unlink(temporary);
	LEAVE_ALONE(LOG_WARNING, "cannot replace %s: %s", path, strerror(error));
}
