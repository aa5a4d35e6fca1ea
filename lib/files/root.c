/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#ifdef HAVE_LINUX_OPENAT2_H
#include <linux/openat2.h>
#endif

#define MOST_LINKS 40
#define SHORT_FILE 1024
#define READ_SIZE 4096
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/*
 * A capture keeps each failure as this text and the errno. It is the content of a file that could
 * not be read, the target of a link for a path that could not be reached, and a name in a folder
 * that could not be listed.
 */
#define FAILURE_PREFIX "gputopo-read-error "

/* The negative errno in such a text, or 0 for any other text. */
static int failure_in(const char *text)
{
	int error = gputopo__parse_int(gputopo__after(text, FAILURE_PREFIX));

	return error > 0 ? -error : 0;
}

/* A lack of memory says nothing about the machine, so it ends the load. */
static const char *failure_text(const struct root *root, int status)
{
	if (status == -ENOMEM)
		root->arena->failed = true;
	return gputopo__format(root->arena, FAILURE_PREFIX "%d", -status);
}

static bool is_this_machine(const struct root *root)
{
	return root->folder < 0 && !root->snapshot;
}

static void record(struct root *root, const char *path, enum gputopo_entry_kind kind,
		   const char *data, size_t size)
{
	if (root->capture && gputopo_snapshot_add(root->capture, path, kind, data, size) == -ENOMEM)
		root->arena->failed = true;
}

void gputopo__root_record(struct root *root, const char *path, const char *text)
{
	record(root, path, GPUTOPO_ENTRY_FILE, text, strlen(text));
}

void gputopo__root_record_failure(struct root *root, const char *path, int status)
{
	if (root->capture)
		gputopo__root_record(root, path, failure_text(root, status));
}

/* The capture's name for root->real. */
static const char *recorded_path(const struct root *root)
{
	return root->real + strlen(root->top);
}

static void record_link(struct root *root, const char *target)
{
	record(root, recorded_path(root), GPUTOPO_ENTRY_LINK, target, strlen(target));
}

/* Records only that root->real exists, unless more is known already. */
static void record_presence(struct root *root, enum gputopo_entry_kind kind)
{
	if (root->capture && !gputopo_snapshot_find(root->capture, recorded_path(root)))
		record(root, recorded_path(root), kind, "", 0);
}

/* Records why root->real cannot be reached, and gives that status back. */
static int unreachable(struct root *root, int status)
{
	if (!root->capture || status == -ENOENT)
		return status;
	if (status == -ENOTDIR) {
		*strrchr(root->real, '/') = '\0';
		record_presence(root, GPUTOPO_ENTRY_FILE);
	} else {
		record_link(root, failure_text(root, status));
	}
	return status;
}

/* The path to pass to an *at() call along with root->folder, which ignores -1 if it is absolute. */
static const char *at_path(const struct root *root, const char *real)
{
	if (root->folder < 0)
		return *real ? real : "/";
	return *real ? real + 1 : ".";
}

static bool is_below_file(struct root *root)
{
	char *slash = strrchr(root->real, '/');

	*slash = '\0';
	const struct gputopo_entry *parent = gputopo_snapshot_find(root->snapshot, root->real);
	*slash = '/';
	return parent && parent->kind == GPUTOPO_ENTRY_FILE;
}

/* These fill root->target, and give -EINVAL if the file is no link. */
static int read_link_at(struct root *root, int folder, const char *path)
{
	ssize_t length = readlinkat(folder, path, root->target, PATH_MAX - 1);

	if (length < 0)
		return -errno;
	root->target[length] = '\0';
	return 0;
}

static int read_link_in_snapshot(struct root *root)
{
	const struct gputopo_entry *entry = gputopo_snapshot_find(root->snapshot, root->real);

	if (!entry)
		return is_below_file(root) ? -ENOTDIR : -ENOENT;
	if (entry->kind != GPUTOPO_ENTRY_LINK)
		return -EINVAL;
	if (snprintf(root->target, PATH_MAX, "%s", entry->data) >= PATH_MAX)
		return -ENAMETOOLONG;
	return 0;
}

static int read_real_link(struct root *root)
{
	int status = root->snapshot ? read_link_in_snapshot(root)
				    : read_link_at(root, root->folder, at_path(root, root->real));

	if (status == -EINVAL)
		return status;
	if (status < 0)
		return unreachable(root, status);
	record_link(root, root->target);
	return failure_in(root->target);
}

/* Files that are read in a row share most of their folders, so each is looked at only once. */
static int read_link_unless_checked(struct root *root, char *checked)
{
	const char *below = gputopo__after(checked, root->real);

	if (below && (*below == '/' || *below == '\0'))
		return -EINVAL;

	int status = read_real_link(root);
	size_t size = strlen(root->real) + 1;
	if (status == -EINVAL && size <= CHECKED_SIZE)
		memcpy(checked, root->real, size);
	return status;
}

/* Fills root->real. It follows links as the kernel would if the root were "/". */
static int resolve(struct root *root, const char *path, bool follow_last)
{
	char *real = root->real;
	char *target = root->target;
	const size_t top = strlen(root->top);
	const char *rest = path;
	size_t used = top;
	int links = 0;

	if (snprintf(real, PATH_MAX, "%s", root->top) >= PATH_MAX)
		return -ENAMETOOLONG;
	for (rest += strspn(rest, "/"); *rest; rest += strspn(rest, "/")) {
		size_t length = (size_t)(strchrnul(rest, '/') - rest), parent = used;
		const char *name = rest;

		rest += length;
		if (length <= 2 && strncmp(name, "..", length) == 0) {
			while (length == 2 && used > top && real[--used] != '/')
				continue;
			real[used] = '\0';
			continue;
		}
		if (used + length + 2 > PATH_MAX)
			return -ENAMETOOLONG;
		real[used++] = '/';
		memcpy(real + used, name, length);
		used += length;
		real[used] = '\0';

		/* A capture should not depend on the pid of the process that made it. */
		if ((!*rest && !follow_last) ||
		    (is_this_machine(root) && strcmp(real, "/proc/self") == 0))
			continue;

		char *checked = links ? root->checked_after_link : root->checked_before_link;
		int status = read_link_unless_checked(root, checked);
		if (status == -EINVAL)
			continue;
		if (status < 0)
			return status;
		if (++links > MOST_LINKS || strlen(target) + strlen(rest) >= PATH_MAX)
			return -ELOOP;
		memcpy(target + strlen(target), rest, strlen(rest) + 1);
		rest = memcpy(root->pending, target, strlen(target) + 1);
		used = target[0] == '/' ? top : parent;
		real[used] = '\0';
	}
	return 0;
}

void gputopo__root_record_instead(struct root *root, const char *path, const char *text)
{
	if (!root->capture)
		return;
	if (resolve(root, path, true) == 0)
		path = recorded_path(root);
	gputopo__root_record(root, path, text);
}

/* Has the kernel resolve a path and open it, in one call. -ENOSYS if we must resolve it. */
static int open_by_kernel(struct root *root, const char *path, int flags)
{
	/* A capture needs every link on the way. */
	if (root->snapshot || root->capture || root->resolves_links)
		return -ENOSYS;
	if (is_this_machine(root)) {
		int fd = open(path, flags);

		return fd < 0 ? -errno : fd;
	}

#if defined(HAVE_LINUX_OPENAT2_H) && defined(SYS_openat2)
	struct open_how how = { .flags = (unsigned int)flags, .resolve = RESOLVE_IN_ROOT };
	int fd = (int)syscall(SYS_openat2, root->folder, path, &how, sizeof(how));

	if (fd >= 0)
		return fd;
	if (errno == ENOENT)
		return -ENOENT;
	root->resolves_links = errno == ENOSYS || errno == EPERM;
#endif
	return -ENOSYS;
}

/* Opens root->real, which is no link. */
static int open_real(struct root *root, int flags)
{
	int fd = openat(root->folder, at_path(root, root->real), flags | O_NOFOLLOW);

	return fd < 0 ? -errno : fd;
}

/* sysfs gives a small file whole, which saves the read that would find its end. */
static int read_descriptor(int fd, size_t most, bool is_sysfs, struct bytes *content)
{
	content->size = 0;
	for (;;) {
		if (gputopo__bytes_make_room(content, READ_SIZE) < 0)
			return -ENOMEM;

		size_t room = content->capacity - 1 < most ? content->capacity - 1 : most;
		ssize_t got = read(fd, content->data + content->size, room - content->size);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		content->size += (size_t)got;
		content->data[content->size] = '\0';
		if (got == 0 || content->size == most || (is_sysfs && got < SHORT_FILE))
			return 0;
	}
}

static int check_regular(int fd)
{
	struct stat status;

	if (fstat(fd, &status) < 0)
		return -errno;
	if (!S_ISREG(status.st_mode))
		return S_ISDIR(status.st_mode) ? -EISDIR : -EBADFD;
	return (uint64_t)status.st_size > GPUTOPO_MAX_FILE_SIZE ? -E2BIG : 0;
}

/*
 * Nearly every file of a folder is short, and then one call reads it whole: pread() refuses a FIFO,
 * and a device gives either nothing or all that is asked. False if the file needs a closer look.
 */
static bool read_if_short(int fd, struct bytes *content)
{
	ssize_t size = pread(fd, content->data, SHORT_FILE, 0);

	if (size <= 0 || size == SHORT_FILE)
		return false;
	content->size = (size_t)size;
	content->data[size] = '\0';
	return true;
}

static int read_from_folder(int fd, size_t most, bool is_sysfs, struct bytes *content)
{
	content->size = 0;
	if (gputopo__bytes_make_room(content, SHORT_FILE) < 0)
		return -ENOMEM;
	if (is_sysfs && most >= SHORT_FILE && read_if_short(fd, content))
		return 0;

	int status = check_regular(fd);
	if (status < 0)
		return status;
	return read_descriptor(fd, most, is_sysfs, content);
}

/* Closes the descriptor. A negative one is a failure to open the file. */
static int read_opened(struct root *root, int fd, const char *path, size_t most,
		       struct bytes *content)
{
	bool is_sysfs = gputopo__after(path, "/sys/");
	int status;

	if (fd < 0)
		return fd;
	if (is_this_machine(root))
		status = read_descriptor(fd, most, is_sysfs, content);
	else
		status = read_from_folder(fd, most, is_sysfs, content);
	close(fd);
	return status;
}

static int read_from_snapshot(struct root *root, size_t most, struct bytes *content)
{
	const struct gputopo_entry *entry = gputopo_snapshot_find(root->snapshot, root->real);

	if (entry->kind != GPUTOPO_ENTRY_FILE)
		return -EISDIR;
	if (entry->size > GPUTOPO_MAX_FILE_SIZE)
		return -E2BIG;

	size_t size = entry->size < most ? entry->size : most;
	content->size = 0;
	if (gputopo__bytes_make_room(content, size) < 0)
		return -ENOMEM;
	memcpy(content->data, entry->data, size);
	content->data[size] = '\0';
	content->size = size;
	return 0;
}

static int resolve_and_read(struct root *root, const char *path, size_t most, struct bytes *content)
{
	int status = resolve(root, path, true);

	if (status < 0)
		return status;
	if (root->snapshot)
		status = read_from_snapshot(root, most, content);
	else
		status = read_opened(root, open_real(root, READ_FLAGS), path, most, content);

	if (status == 0)
		record(root, recorded_path(root), GPUTOPO_ENTRY_FILE, content->data, content->size);
	else if (status == -EISDIR)
		record_presence(root, GPUTOPO_ENTRY_DIRECTORY);
	else
		gputopo__root_record_failure(root, recorded_path(root), status);
	return status;
}

int gputopo__root_read(struct root *root, const char *path, size_t most, struct bytes *content)
{
	int fd = open_by_kernel(root, path, READ_FLAGS);
	int status = fd == -ENOSYS ? resolve_and_read(root, path, most, content)
				   : read_opened(root, fd, path, most, content);

	if (status == -ENOMEM)
		root->arena->failed = true;
	return status < 0 ? status : failure_in(content->data);
}

int gputopo__read_file(const char *path, struct bytes *content)
{
	int fd = open(path, READ_FLAGS);

	if (fd < 0)
		return -errno;

	int status = check_regular(fd);
	if (status == 0)
		status = read_descriptor(fd, GPUTOPO_MAX_FILE_SIZE, false, content);
	close(fd);
	return status;
}

static void add_name(struct root *root, struct list *names, const char *name)
{
	if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
		gputopo__list_add(root->arena, names,
				  gputopo__copy(root->arena, name, strlen(name)));
}

static int list_snapshot(struct root *root, struct list *names)
{
	const struct gputopo_entry *entry = gputopo_snapshot_find(root->snapshot, root->real);

	if (entry->kind != GPUTOPO_ENTRY_DIRECTORY)
		return -ENOTDIR;
	for (entry = gputopo__entry_first_child(entry); entry;
	     entry = gputopo__entry_next_sibling(entry))
		add_name(root, names, basename(entry->path));
	return 0;
}

/* Closes the descriptor. A negative one is a failure to open the folder. */
static int list_opened(struct root *root, int fd, struct list *names)
{
	const struct dirent *entry;

	if (fd < 0)
		return fd;

	DIR *folder = fdopendir(fd);
	if (!folder) {
		int status = -errno;

		close(fd);
		return status;
	}

	/* Only errno tells a failure from the end. */
	for (errno = 0; (entry = readdir(folder)); errno = 0)
		add_name(root, names, entry->d_name);

	int status = -errno;
	closedir(folder);
	return status;
}

static void record_listing(struct root *root, int status, const struct list *names)
{
	if (status == -ENOTDIR) {
		record_presence(root, GPUTOPO_ENTRY_FILE);
		return;
	}
	record(root, recorded_path(root), GPUTOPO_ENTRY_DIRECTORY, "", 0);

	const char *folder = gputopo__format(root->arena, "%s", recorded_path(root));
	const char *name;
	if (status < 0) {
		name = failure_text(root, status);
		gputopo__root_record(root, gputopo__format(root->arena, "%s/%s", folder, name), "");
		return;
	}

	/* A name counts even if nothing below it can be read. */
	list_for_each(name, names)
		gputopo__root_access(root, gputopo__format(root->arena, "%s/%s", folder, name),
				     F_OK);
}

static int resolve_and_list(struct root *root, const char *path, struct list *names)
{
	int status = resolve(root, path, true);

	if (status < 0)
		return status;
	if (root->snapshot)
		status = list_snapshot(root, names);
	else
		status = list_opened(root, open_real(root, READ_FLAGS | O_DIRECTORY), names);
	if (root->capture)
		record_listing(root, status, names);
	return status;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

int gputopo__root_list(struct root *root, const char *path, struct list *names)
{
	struct list found = { 0 };
	int fd = open_by_kernel(root, path, READ_FLAGS | O_DIRECTORY);
	int status = fd == -ENOSYS ? resolve_and_list(root, path, &found)
				   : list_opened(root, fd, &found);

	for (size_t i = 0; i < found.count && status == 0; i++)
		status = failure_in(found.items[i]);
	if (status < 0)
		return status;
	gputopo__list_sort(&found, compare_names);
	*names = found;
	return 0;
}

/* Takes a descriptor of the link itself, and closes it. */
static int read_opened_link(struct root *root, int fd)
{
	int status = read_link_at(root, fd, "");

	close(fd);

	/* For an empty path, that is the kernel's way to say that the file is no link. */
	return status == -ENOENT ? -EINVAL : status;
}

int gputopo__root_read_link(struct root *root, const char *path)
{
	if (is_this_machine(root) && !root->capture)
		return read_link_at(root, AT_FDCWD, path);

	int fd = open_by_kernel(root, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	if (fd >= 0)
		return read_opened_link(root, fd);
	if (fd != -ENOSYS)
		return fd;

	int status = resolve(root, path, false);
	if (status < 0)
		return status;
	return read_real_link(root);
}

/* Answers for a plain file, and for whether anything exists. -ENOSYS for the rest. */
static int access_by_kernel(struct root *root, const char *path, int mode)
{
	int fd = open_by_kernel(root, path, O_PATH | O_CLOEXEC);
	struct stat file;

	if (fd < 0)
		return fd;

	bool is_settled = mode == F_OK || (fstat(fd, &file) == 0 && S_ISREG(file.st_mode));
	close(fd);
	return is_settled ? 0 : -ENOSYS;
}

static int access_on_disk(struct root *root, int mode)
{
	const char *path = at_path(root, root->real);
	struct stat file;

	if (fstatat(root->folder, path, &file, 0) < 0)
		return unreachable(root, -errno);

	/* A plain file stands for a device that was usable, whoever owns the copy. */
	if (!S_ISREG(file.st_mode) && faccessat(root->folder, path, mode, 0) < 0)
		return unreachable(root, -errno);
	record_presence(root, S_ISDIR(file.st_mode) ? GPUTOPO_ENTRY_DIRECTORY : GPUTOPO_ENTRY_FILE);
	return 0;
}

int gputopo__root_access(struct root *root, const char *path, int mode)
{
	if (is_this_machine(root) && !root->capture)
		return access(path, mode) < 0 ? -errno : 0;

	int status = access_by_kernel(root, path, mode);
	if (status != -ENOSYS)
		return status;
	status = resolve(root, path, true);
	if (status < 0)
		return status;
	if (!root->snapshot)
		return access_on_disk(root, mode);
	record_presence(root, gputopo_snapshot_find(root->snapshot, root->real)->kind);
	return 0;
}
