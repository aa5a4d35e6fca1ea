/* SPDX-License-Identifier: Apache-2.0 */
#include "files/root.h"

#include "base/text.h"
#include "files/snapshot.h"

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
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* In a recording, a file that could not be read holds this and the errno. */
#define FAILURE_MARK "gputopo-read-error "

static bool is_this_machine(const struct root *root)
{
	return root->folder < 0 && !root->snapshot;
}

static void record(struct root *root, const char *path, enum gputopo_entry_kind kind,
		   const char *data, size_t size)
{
	if (root->recording &&
	    gputopo_snapshot_add(root->recording, path, kind, data, size) == -ENOMEM)
		root->arena->failed = true;
}

void gputopo__root_record(struct root *root, const char *path, const char *text)
{
	record(root, path, GPUTOPO_ENTRY_FILE, text, strlen(text));
}

/* Puts root->real into the recording, if there is one. */
static void record_real(struct root *root, enum gputopo_entry_kind kind, const char *data,
			size_t size)
{
	record(root, root->real + strlen(root->top), kind, data, size);
}

/* The path to pass to an *at() call along with root->folder, which ignores -1 if it is absolute. */
static const char *at_path(const struct root *root, const char *real)
{
	if (root->folder < 0)
		return *real ? real : "/";
	return *real ? real + 1 : ".";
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
		return -ENOENT;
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

	if (status == 0)
		record_real(root, GPUTOPO_ENTRY_LINK, root->target, strlen(root->target));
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
		size_t length = strcspn(rest, "/"), parent = used;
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
		used += (size_t)sprintf(real + used, "/%.*s", (int)length, name);

		/* A recording should not depend on the pid of the process that made it. */
		if ((!*rest && !follow_last) ||
		    (is_this_machine(root) && strcmp(real, "/proc/self") == 0))
			continue;

		int status = read_real_link(root);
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

/* Has the kernel resolve a path inside the folder, in one call. -ENOSYS if we must do it. */
static int open_by_kernel(struct root *root, const char *path, int flags)
{
	/* A recording needs every link on the way. */
	if (root->folder < 0 || root->recording || root->resolves_links)
		return -ENOSYS;

#if defined(HAVE_LINUX_OPENAT2_H) && defined(SYS_openat2)
	struct open_how how = { .flags = (unsigned int)flags, .resolve = RESOLVE_IN_ROOT };
	int fd = (int)syscall(SYS_openat2, root->folder, path, &how, sizeof(how));

	if (fd >= 0)
		return fd;
	if (errno == ENOENT)
		return -ENOENT;
	root->resolves_links = errno == ENOSYS || errno == EPERM;
#else
	(void)path;
	(void)flags;
#endif
	return -ENOSYS;
}

/* Opens a file of this machine or a folder. */
static int open_in_root(struct root *root, const char *path, int flags)
{
	int fd;

	if (is_this_machine(root) && !root->recording) {
		fd = open(path, flags);
		return fd < 0 ? -errno : fd;
	}
	fd = open_by_kernel(root, path, flags);
	if (fd != -ENOSYS)
		return fd;

	int status = resolve(root, path, true);
	if (status < 0)
		return status;
	fd = openat(root->folder, at_path(root, root->real), flags | O_NOFOLLOW);
	return fd < 0 ? -errno : fd;
}

int gputopo__bytes_reserve(struct bytes *content, size_t capacity)
{
	if (capacity <= content->capacity)
		return 0;

	char *data = realloc(content->data, capacity);
	if (!data)
		return -ENOMEM;
	content->data = data;
	content->capacity = capacity;
	return 0;
}

/* sysfs gives a small file whole, which saves the read that would find its end. */
static int read_descriptor(int fd, size_t most, bool is_sysfs, struct bytes *content)
{
	content->size = 0;
	for (;;) {
		if (content->size + 1 >= content->capacity &&
		    gputopo__bytes_reserve(content, 2 * content->size + 4096) < 0)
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
	if (gputopo__bytes_reserve(content, SHORT_FILE + 1) < 0)
		return -ENOMEM;
	if (is_sysfs && most >= SHORT_FILE && read_if_short(fd, content))
		return 0;

	int status = check_regular(fd);
	if (status < 0)
		return status;
	return read_descriptor(fd, most, is_sysfs, content);
}

static int read_from_disk(struct root *root, const char *path, size_t most, struct bytes *content)
{
	bool is_sysfs = gputopo__after(path, "/sys/");
	int fd = open_in_root(root, path, READ_FLAGS);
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

static int find_in_snapshot(struct root *root, const char *path, const struct gputopo_entry **entry)
{
	int status = resolve(root, path, true);

	*entry = NULL;
	if (status < 0)
		return status;
	*entry = gputopo_snapshot_find(root->snapshot, root->real);
	return *entry ? 0 : -ENOENT;
}

static int read_from_snapshot(struct root *root, const char *path, size_t most,
			      struct bytes *content)
{
	const struct gputopo_entry *entry;
	int status = find_in_snapshot(root, path, &entry);

	if (!entry)
		return status;
	if (entry->kind != GPUTOPO_ENTRY_FILE)
		return -EISDIR;

	size_t size = entry->size < most ? entry->size : most;
	if (gputopo__bytes_reserve(content, size + 1) < 0)
		return -ENOMEM;
	memcpy(content->data, entry->data, size);
	content->data[size] = '\0';
	content->size = size;
	return 0;
}

int gputopo__root_read(struct root *root, const char *path, size_t most, struct bytes *content)
{
	int status = root->snapshot ? read_from_snapshot(root, path, most, content)
				    : read_from_disk(root, path, most, content);
	if (status == -ENOMEM)
		root->arena->failed = true;
	if (status == 0) {
		int recorded_error =
			gputopo__parse_int(gputopo__after(content->data, FAILURE_MARK));

		record_real(root, GPUTOPO_ENTRY_FILE, content->data, content->size);
		return recorded_error > 0 ? -recorded_error : 0;
	}
	if (root->recording && status != -ENOENT && status != -ENOTDIR)
		gputopo__root_record(root, root->real + strlen(root->top),
				     gputopo__format(root->arena, FAILURE_MARK "%d", -status));
	return status;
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

static int list_snapshot(struct root *root, const char *path, struct list *names)
{
	const struct gputopo_entry *entry;
	int status = find_in_snapshot(root, path, &entry);

	if (!entry)
		return status;
	if (entry->kind != GPUTOPO_ENTRY_DIRECTORY)
		return -ENOTDIR;
	for (entry = gputopo__entry_first_child(entry); entry;
	     entry = gputopo__entry_next_sibling(entry))
		add_name(root, names, basename(entry->path));
	return 0;
}

/* readdir() would cost three more calls and a buffer of 32 KiB, for a handful of names. */
static void add_names(struct root *root, int fd, struct list *names)
{
	_Alignas(struct dirent64) char records[4096];
	long size;

	while ((size = syscall(SYS_getdents64, fd, records, sizeof(records))) > 0) {
		for (long at = 0; at < size;) {
			const struct dirent64 *entry = (const struct dirent64 *)(records + at);

			add_name(root, names, entry->d_name);
			at += entry->d_reclen;
		}
	}
}

static int list_disk(struct root *root, const char *path, struct list *names)
{
	int fd = open_in_root(root, path, READ_FLAGS | O_DIRECTORY);

	if (fd < 0)
		return fd;
	add_names(root, fd, names);
	close(fd);
	return 0;
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

int gputopo__root_list(struct root *root, const char *path, struct list *names)
{
	int status =
		root->snapshot ? list_snapshot(root, path, names) : list_disk(root, path, names);
	if (status < 0)
		return status;
	record_real(root, GPUTOPO_ENTRY_DIRECTORY, "", 0);
	gputopo__list_sort(names, compare_names);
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
	if (is_this_machine(root) && !root->recording)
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

int gputopo__root_access(struct root *root, const char *path, int mode)
{
	struct stat file;
	bool is_directory;

	if (is_this_machine(root) && !root->recording)
		return access(path, mode) < 0 ? -errno : 0;

	int status = access_by_kernel(root, path, mode);
	if (status != -ENOSYS)
		return status;
	status = resolve(root, path, true);
	if (status < 0)
		return status;
	if (root->snapshot) {
		const struct gputopo_entry *entry =
			gputopo_snapshot_find(root->snapshot, root->real);

		is_directory = entry && entry->kind == GPUTOPO_ENTRY_DIRECTORY;
	} else {
		if (fstatat(root->folder, at_path(root, root->real), &file, 0) < 0)
			return -errno;

		/* A plain file stands for a device that was usable, whoever owns the copy. */
		if (!S_ISREG(file.st_mode) &&
		    faccessat(root->folder, at_path(root, root->real), mode, 0) < 0)
			return -errno;
		is_directory = S_ISDIR(file.st_mode);
	}
	if (root->recording &&
	    !gputopo_snapshot_find(root->recording, root->real + strlen(root->top)))
		record_real(root, is_directory ? GPUTOPO_ENTRY_DIRECTORY : GPUTOPO_ENTRY_FILE, "",
			    0);
	return 0;
}
