/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A library for LD_PRELOAD that makes one allocation or one system call fail, also inside libc and
 * other libraries. FAIL_ALLOCATION=N or FAIL_CALL=N chooses it, FAIL_ERRNO may name another cause
 * than ENOMEM, and the file "injected" appears when it has failed. Only the first call with each
 * chain of callers counts, which keeps N small.
 */
#include <dirent.h>
#include <dlfcn.h>
#include <errno.h>
#include <execinfo.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MOST_CHAINS 8192
#define MOST_DEPTH 16

#define EXPORTED __attribute__((visibility("default")))
#define NEXT(function) (__extension__(__typeof__(&(function))) dlsym(RTLD_NEXT, #function))

struct kind {
	int depth; /* of the chains that are told apart */
	long turn;
};

static struct kind allocations = { .depth = 5 };
static struct kind calls = { .depth = 9 };
static int call_error = ENOMEM;
static bool is_armed;

static long number_in(const char *variable)
{
	const char *text = getenv(variable);

	return text ? strtol(text, NULL, 10) : 0;
}

__attribute__((constructor)) static void arm(void)
{
	void *frame;

	/* Its first call loads the unwinder. */
	backtrace(&frame, 1);
	allocations.turn = number_in("FAIL_ALLOCATION");
	calls.turn = number_in("FAIL_CALL");
	if (getenv("FAIL_ERRNO"))
		call_error = (int)number_in("FAIL_ERRNO");
	is_armed = true;
}

static bool is_new_chain(int depth)
{
	static uintptr_t seen[MOST_CHAINS];
	static size_t count;
	void *frames[MOST_DEPTH];
	uintptr_t hash = 0;

	/* Three frames are this file's own. */
	for (int i = backtrace(frames, depth + 3); i-- > 0;)
		hash = hash * 31 + (uintptr_t)frames[i];
	for (size_t i = 0; i < count; i++)
		if (seen[i] == hash)
			return false;
	if (count == MOST_CHAINS)
		abort();
	seen[count++] = hash;
	return true;
}

static bool fails(struct kind *kind, int error)
{
	if (!is_armed || kind->turn <= 0 || !is_new_chain(kind->depth) || --kind->turn > 0)
		return false;
	mknod("injected", S_IFREG | 0644, 0);
	errno = error;
	return true;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): libc's are reserved. */

/* dlsym() may allocate, so these take glibc's other names for its allocator. */
/* NOLINTBEGIN(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */
void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *old, size_t size);
/* NOLINTEND(bugprone-reserved-identifier,cert-dcl37-c,cert-dcl51-cpp) */

#define FAILING_ALLOCATION(name, parameters, arguments)                              \
	EXPORTED void *name parameters                                               \
	{                                                                            \
		return fails(&allocations, ENOMEM) ? NULL : __libc_##name arguments; \
	}
FAILING_ALLOCATION(malloc, (size_t size), (size))
FAILING_ALLOCATION(calloc, (size_t count, size_t size), (count, size))
FAILING_ALLOCATION(realloc, (void *old, size_t size), (old, size))

/* NOLINTBEGIN(bugprone-macro-parentheses): these are lists in parentheses already. */
#define FAILING_CALL(type, failure, name, parameters, arguments)                   \
	EXPORTED type name parameters                                              \
	{                                                                          \
		return fails(&calls, call_error) ? failure : NEXT(name) arguments; \
	}
/* NOLINTEND(bugprone-macro-parentheses) */
FAILING_CALL(ssize_t, -1, read, (int fd, void *data, size_t size), (fd, data, size))
FAILING_CALL(ssize_t, -1, pread, (int fd, void *data, size_t size, off_t at), (fd, data, size, at))
FAILING_CALL(ssize_t, -1, write, (int fd, const void *data, size_t size), (fd, data, size))
FAILING_CALL(ssize_t, -1, readlinkat, (int fd, const char *path, char *target, size_t size),
	     (fd, path, target, size))
FAILING_CALL(DIR *, NULL, opendir, (const char *path), (path))
FAILING_CALL(struct dirent *, NULL, readdir, (DIR * folder), (folder))
FAILING_CALL(int, -1, faccessat, (int fd, const char *path, int mode, int flags),
	     (fd, path, mode, flags))
FAILING_CALL(char *, NULL, realpath, (const char *path, char *real), (path, real))
FAILING_CALL(int, -1, fsync, (int fd), (fd))
FAILING_CALL(int, -1, fchmod, (int fd, mode_t mode), (fd, mode))
FAILING_CALL(int, -1, rename, (const char *from, const char *to), (from, to))

/* Before glibc 2.33 these had other names. */
#if __GLIBC_PREREQ(2, 33)
FAILING_CALL(int, -1, stat, (const char *path, struct stat *file), (path, file))
FAILING_CALL(int, -1, lstat, (const char *path, struct stat *file), (path, file))
FAILING_CALL(int, -1, fstat, (int fd, struct stat *file), (fd, file))
FAILING_CALL(int, -1, fstatat, (int fd, const char *path, struct stat *file, int flags),
	     (fd, path, file, flags))
#endif

/* The program creates no file with these, so they pass no mode. */
FAILING_CALL(int, -1, open, (const char *path, int flags, ...), (path, flags))
FAILING_CALL(int, -1, openat, (int fd, const char *path, int flags, ...), (fd, path, flags))

/* The library lists folders with this. */
EXPORTED long syscall(long number, ...)
{
	va_list arguments;
	long words[6];

	if (number == SYS_getdents64 && fails(&calls, call_error))
		return -1;
	va_start(arguments, number);
	for (size_t i = 0; i < 6; i++)
		words[i] = va_arg(arguments, long);
	va_end(arguments);
	return NEXT(syscall)(number, words[0], words[1], words[2], words[3], words[4], words[5]);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
