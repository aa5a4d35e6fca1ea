/* SPDX-License-Identifier: Apache-2.0 */
#include "files/files.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <sys/syscall.h>

#ifdef HAVE_LINUX_OPENAT2_H
#include <linux/openat2.h>
#endif

#define MOST_LINKS 40
#define CHECKED_SIZE 256
#define SHORT_FILE 2048
#define READ_SIZE 4096
#define READ_FLAGS (O_RDONLY | O_CLOEXEC | O_NONBLOCK | O_NOCTTY)

/* For following links without the kernel. It is too large for the stack of a small thread. */
struct walk {
	char real[PATH_MAX]; /* the latest path, without links, "." or "..", and with the top */
	char pending[PATH_MAX];
	char target[PATH_MAX];

	/*
	 * The latest paths that were found to exist and to have no link. sysfs reaches a device
	 * through a link in another branch, so there is one for each side of such a link.
	 */
	char checked_before_link[CHECKED_SIZE];
	char checked_after_link[CHECKED_SIZE];
};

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

/* The capture's name for the real path. */
static const char *recorded_path(const struct root *root)
{
	return root->walk->real + strlen(root->top);
}

static void record(struct root *root, const char *path, enum gputopo_entry_kind kind,
		   const char *data, size_t size)
{
	if (root->capture && gputopo_snapshot_add(root->capture, path, kind, data, size) == -ENOMEM)
		root->arena->failed = true;
}

static void record_link(struct root *root, const char *target)
{
	record(root, recorded_path(root), GPUTOPO_ENTRY_LINK, target, strlen(target));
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

/* Records only that the real path exists, unless more is known already. */
static void record_presence(struct root *root, enum gputopo_entry_kind kind)
{
	if (root->capture && !gputopo_snapshot_find(root->capture, recorded_path(root)))
		record(root, recorded_path(root), kind, "", 0);
}

/* Records why the real path cannot be reached, and gives that status back. */
static int unreachable(struct root *root, int status)
{
	if (!root->capture || status == -ENOENT)
		return status;
	if (status == -ENOTDIR) {
		*strrchr(root->walk->real, '/') = '\0';
		record_presence(root, GPUTOPO_ENTRY_FILE);
	} else {
		record_link(root, failure_text(root, status));
	}
	return status;
}

/* The real path for an *at() call with root->folder, which ignores -1 if it is absolute. */
static const char *at_path(const struct root *root)
{
	const char *real = root->walk->real;

	if (root->folder < 0)
		return *real ? real : "/";
	return *real ? real + 1 : ".";
}

static const struct gputopo_entry *real_entry(const struct root *root)
{
	return gputopo_snapshot_find(root->snapshot, root->walk->real);
}

static bool is_below_file(struct root *root)
{
	char *slash = strrchr(root->walk->real, '/');

	*slash = '\0';
	const struct gputopo_entry *parent = real_entry(root);
	*slash = '/';
	return parent && parent->kind == GPUTOPO_ENTRY_FILE;
}

/* These give -EINVAL if the file is no link. */
static int read_link_at(int folder, const char *path, char target[PATH_MAX])
{
	ssize_t length = readlinkat(folder, path, target, PATH_MAX - 1);

	if (length < 0)
		return -errno;
	target[length] = '\0';
	return 0;
}

static int read_link_in_snapshot(struct root *root, char target[PATH_MAX])
{
	const struct gputopo_entry *entry = real_entry(root);

	if (!entry)
		return is_below_file(root) ? -ENOTDIR : -ENOENT;
	if (entry->kind != GPUTOPO_ENTRY_LINK)
		return -EINVAL;
	return snprintf(target, PATH_MAX, "%s", entry->data) < PATH_MAX ? 0 : -ENAMETOOLONG;
}

static int read_real_link(struct root *root, char target[PATH_MAX])
{
	int status = root->snapshot ? read_link_in_snapshot(root, target)
				    : read_link_at(root->folder, at_path(root), target);

	if (status == -EINVAL)
		return status;
	if (status < 0)
		return unreachable(root, status);
	record_link(root, target);
	return failure_in(target);
}

/* Files that are read in a row share most of their folders, so each is looked at only once. */
static int read_link_unless_checked(struct root *root, char *checked)
{
	const char *below = gputopo__after(checked, root->walk->real);

	if (below && (*below == '/' || *below == '\0'))
		return -EINVAL;

	int status = read_real_link(root, root->walk->target);
	size_t size = strlen(root->walk->real) + 1;
	if (status == -EINVAL && size <= CHECKED_SIZE)
		memcpy(checked, root->walk->real, size);
	return status;
}

/* Finds the real path. It follows links as the kernel would if the root were "/". */
static int resolve(struct root *root, const char *path, bool follow_last)
{
	if (!root->walk)
		root->walk = calloc(1, sizeof(*root->walk));
	if (!root->walk) {
		root->arena->failed = true;
		return -ENOMEM;
	}

	char *real = root->walk->real;
	char *target = root->walk->target;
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

		char *checked =
			links ? root->walk->checked_after_link : root->walk->checked_before_link;
		int status = read_link_unless_checked(root, checked);
		if (status == -EINVAL)
			continue;
		if (status < 0)
			return status;
		if (++links > MOST_LINKS || strlen(target) + strlen(rest) >= PATH_MAX)
			return -ELOOP;
		memcpy(target + strlen(target), rest, strlen(rest) + 1);
		rest = memcpy(root->walk->pending, target, strlen(target) + 1);
		used = target[0] == '/' ? top : parent;
		real[used] = '\0';
	}
	return 0;
}

void gputopo__root_record_instead(struct root *root, const char *path, const char *text)
{
	if (root->capture && resolve(root, path, true) == 0)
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

/* What a path has led to: an entry of the snapshot, or else a descriptor or a negative errno. */
struct file {
	const struct gputopo_entry *entry;
	int fd;
};

/* It fails only where a link cannot be followed, which a capture has then recorded. */
static int find_file(struct root *root, const char *path, int flags, struct file *file)
{
	*file = (struct file){ .fd = open_by_kernel(root, path, flags) };
	if (file->fd != -ENOSYS)
		return 0;

	int status = resolve(root, path, true);
	if (status == 0 && root->snapshot) {
		file->entry = real_entry(root);
	} else if (status == 0) {
		int fd = openat(root->folder, at_path(root), flags | O_NOFOLLOW);

		file->fd = fd < 0 ? -errno : fd;
	}
	return status;
}

/* The kernel gives these whole if they are short, which saves the read that would find the end. */
static bool comes_whole(const char *path)
{
	return gputopo__after(path, "/sys/") || gputopo__after(path, "/proc/self/") ||
	       gputopo__after(path, "/proc/driver/") || strcmp(basename(path), "status") == 0;
}

static int read_descriptor(int fd, size_t most, bool is_whole, struct bytes *content)
{
	for (;;) {
		if (gputopo__bytes_make_room(content, READ_SIZE) < 0)
			return -ENOMEM;

		size_t room = MIN(content->capacity - 1, most);
		ssize_t got = read(fd, content->data + content->size, room - content->size);
		if (got < 0 && errno == EINTR)
			continue;
		if (got < 0)
			return -errno;
		content->size += (size_t)got;
		content->data[content->size] = '\0';
		if (got == 0 || content->size == most || (is_whole && got < SHORT_FILE))
			return 0;
	}
}

static int read_regular(int fd, size_t most, struct bytes *content)
{
	struct stat file;

	if (fstat(fd, &file) < 0)
		return -errno;
	if (!S_ISREG(file.st_mode))
		return S_ISDIR(file.st_mode) ? -EISDIR : -EBADFD;
	if ((uint64_t)file.st_size > GPUTOPO_MAX_FILE_SIZE)
		return -E2BIG;
	return read_descriptor(fd, most, false, content);
}

static int copy_start(const char *data, size_t size, size_t most, struct bytes *content)
{
	size = MIN(size, most);
	if (gputopo__bytes_make_room(content, size) < 0)
		return -ENOMEM;
	memcpy(content->data, data, size);
	content->data[size] = '\0';
	content->size = size;
	return 0;
}

/*
 * Nearly every file of a folder is short, and then one call reads it whole: pread() refuses a FIFO,
 * and a device gives either nothing or all that is asked.
 */
static int read_from_folder(int fd, size_t most, bool is_whole, struct bytes *content)
{
	char start[SHORT_FILE];
	ssize_t size = is_whole ? pread(fd, start, sizeof(start), 0) : 0;

	if (size > 0 && size < SHORT_FILE)
		return copy_start(start, (size_t)size, most, content);
	return read_regular(fd, most, content);
}

static int read_entry(const struct gputopo_entry *entry, size_t most, struct bytes *content)
{
	if (entry->kind != GPUTOPO_ENTRY_FILE)
		return -EISDIR;
	if (entry->size > GPUTOPO_MAX_FILE_SIZE)
		return -E2BIG;
	return copy_start(entry->data, entry->size, most, content);
}

static void record_content(struct root *root, int status, const struct bytes *content)
{
	if (status == 0)
		record(root, recorded_path(root), GPUTOPO_ENTRY_FILE, content->data, content->size);
	else if (status == -EISDIR)
		record_presence(root, GPUTOPO_ENTRY_DIRECTORY);
	else
		gputopo__root_record_failure(root, recorded_path(root), status);
}

int gputopo__root_read(struct root *root, const char *path, size_t most, struct bytes *content)
{
	struct file file;
	int status = find_file(root, path, READ_FLAGS, &file);

	if (status < 0)
		return status;
	content->size = 0;
	if (file.entry)
		status = read_entry(file.entry, most, content);
	else if (file.fd < 0)
		status = file.fd;
	else if (is_this_machine(root))
		status = read_descriptor(file.fd, most, comes_whole(path), content);
	else
		status = read_from_folder(file.fd, most, comes_whole(path), content);
	if (file.fd >= 0)
		close(file.fd);
	if (root->capture)
		record_content(root, status, content);
	if (status == -ENOMEM)
		root->arena->failed = true;
	return status < 0 ? status : failure_in(content->data);
}

int gputopo__read_file(const char *path, struct bytes *content)
{
	int fd = open(path, READ_FLAGS);

	if (fd < 0)
		return -errno;
	content->size = 0;

	int status = read_regular(fd, GPUTOPO_MAX_FILE_SIZE, content);
	close(fd);
	return status;
}

static void add_name(struct root *root, struct list *names, const char *name)
{
	if (strcmp(name, ".") != 0 && strcmp(name, "..") != 0)
		gputopo__list_add(root->arena, names,
				  gputopo__copy(root->arena, name, strlen(name)));
}

static int list_entry(struct root *root, const struct gputopo_entry *entry, struct list *names)
{
	if (entry->kind != GPUTOPO_ENTRY_DIRECTORY)
		return -ENOTDIR;
	for (const struct member *child = ((const struct member *)entry)->first_child; child;
	     child = child->next_sibling)
		add_name(root, names, basename(child->public.path));
	return 0;
}

/* fdopendir() would cost a rank three more calls for each folder, and the pages of 32 KiB. */
static int list_descriptor(struct root *root, int fd, struct list *names)
{
	_Alignas(struct dirent64) char batch[READ_SIZE];
	const struct dirent64 *entry;
	long size;

	while ((size = syscall(SYS_getdents64, fd, batch, sizeof(batch))) > 0) {
		for (long at = 0; at < size; at += entry->d_reclen) {
			entry = (const void *)(batch + at);
			add_name(root, names, entry->d_name);
		}
	}
	return size < 0 ? -errno : 0;
}

static void record_listing(struct root *root, int status, const struct list *names)
{
	if (status == -ENOTDIR) {
		record_presence(root, GPUTOPO_ENTRY_FILE);
		return;
	}
	record(root, recorded_path(root), GPUTOPO_ENTRY_DIRECTORY, "", 0);

	const char *folder = gputopo__format(root->arena, "%s", recorded_path(root));
	if (status < 0) {
		const char *name = failure_text(root, status);

		gputopo__root_record(root, gputopo__format(root->arena, "%s/%s", folder, name), "");
		return;
	}

	/* A name counts even if nothing below it can be read. */
	list_for_each(const char *, name, names)
		gputopo__root_access(root, gputopo__format(root->arena, "%s/%s", folder, name),
				     F_OK);
}

static int compare_names(const void *a, const void *b)
{
	return strverscmp(a, b);
}

int gputopo__root_list(struct root *root, const char *path, struct list *names)
{
	struct file file;
	int status = find_file(root, path, READ_FLAGS | O_DIRECTORY, &file);

	if (status < 0)
		return status;
	if (file.entry)
		status = list_entry(root, file.entry, names);
	else
		status = file.fd < 0 ? file.fd : list_descriptor(root, file.fd, names);
	if (file.fd >= 0)
		close(file.fd);
	if (root->capture)
		record_listing(root, status, names);
	for (size_t i = 0; i < names->count && status == 0; i++)
		status = failure_in(names->items[i]);
	if (status < 0)
		names->count = 0;
	gputopo__list_sort(names, compare_names);
	return status;
}

int gputopo__root_read_link(struct root *root, const char *path, char target[PATH_MAX])
{
	if (is_this_machine(root) && !root->capture)
		return read_link_at(AT_FDCWD, path, target);

	int fd = open_by_kernel(root, path, O_PATH | O_NOFOLLOW | O_CLOEXEC);
	int status = fd == -ENOSYS ? resolve(root, path, false) : fd;
	if (status < 0)
		return status;
	if (fd < 0)
		return read_real_link(root, target);
	status = read_link_at(fd, "", target);
	close(fd);

	/* For an empty path, that is the kernel's way to say that the file is no link. */
	return status == -ENOENT ? -EINVAL : status;
}

static int access_on_disk(struct root *root, int mode)
{
	struct stat file;

	if (fstatat(root->folder, at_path(root), &file, 0) < 0)
		return unreachable(root, -errno);

	/* A plain file stands for a device that was usable, whoever owns the copy. */
	if (!S_ISREG(file.st_mode) && faccessat(root->folder, at_path(root), mode, 0) < 0)
		return unreachable(root, -errno);
	record_presence(root, S_ISDIR(file.st_mode) ? GPUTOPO_ENTRY_DIRECTORY : GPUTOPO_ENTRY_FILE);
	return 0;
}

int gputopo__root_access(struct root *root, const char *path, int mode)
{
	if (is_this_machine(root) && !root->capture)
		return access(path, mode) < 0 ? -errno : 0;

	/* A descriptor tells that a file exists, but not who may use it. */
	int fd = mode == F_OK ? open_by_kernel(root, path, O_PATH | O_CLOEXEC) : -ENOSYS;
	if (fd >= 0)
		return close(fd) < 0 ? -errno : 0;

	int status = fd == -ENOSYS ? resolve(root, path, true) : fd;
	if (status < 0)
		return status;
	if (!root->snapshot)
		return access_on_disk(root, mode);
	record_presence(root, real_entry(root)->kind);
	return 0;
}

int gputopo__root_open(struct root *root, const char *folder)
{
	/* What lies in a folder may not lead out of it. */
	int flags = O_PATH | O_DIRECTORY | O_CLOEXEC | (root->folder < 0 ? 0 : O_NOFOLLOW);
	int fd = openat(root->folder < 0 ? AT_FDCWD : root->folder, folder, flags);

	if (fd < 0)
		return -errno;
	gputopo__root_close(root);
	root->folder = fd;
	return 0;
}

void gputopo__root_close(struct root *root)
{
	if (root->folder >= 0)
		close(root->folder);
	free(root->walk);
	root->walk = NULL;
}
