/* SPDX-License-Identifier: Apache-2.0 */
/* What the library and its front ends share. Each of them is linked with a copy of its own. */
#ifndef COMMON_H
#define COMMON_H

#include <gputopo/base.h>

/* Nearly every file needs some of these, so none includes them again. */
#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <limits.h>
#include <stdarg.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <unistd.h>

/*
 * An arena owns everything that a topology or a plan allocates, and frees it at once. A failed
 * allocation is remembered, so code may carry on without the object and check once, at the end.
 */

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))

struct arena {
	union arena_block *blocks;
	bool failed;
};

/* Zeroed memory, or NULL. */
void *gputopo__alloc(struct arena *arena, size_t count, size_t size);

void gputopo__arena_free(struct arena *arena);

/* These give an empty string, never NULL, when memory runs out. */
const char *gputopo__format(struct arena *arena, const char *format, ...) PRINTF_LIKE(2, 3);
const char *gputopo__vformat(struct arena *arena, const char *format, va_list arguments)
	PRINTF_LIKE(2, 0);

/* A copy of `length` bytes with a NUL after them, or NULL. */
char *gputopo__copy(struct arena *arena, const char *text, size_t length);

/*
 * A growing array of pointers, in an arena.
 */

struct list {
	void **items;
	size_t count;
	size_t capacity;
};

/* Declares `item` and `item_index`, and loops until `value` is NULL. The outer loop runs once. */
#define FOR_EACH(type, item, value)                                                  \
	for (size_t item##_index = 0, item##_once = 1; item##_once; item##_once = 0) \
		for (type item; ((item) = (value)); item##_index++)

#define list_for_each(type, item, list) \
	FOR_EACH(type, item, item##_index < (list)->count ? (list)->items[item##_index] : NULL)

/* Adds an item, unless it is NULL or memory runs out. */
bool gputopo__list_add(struct arena *arena, struct list *list, const void *item);

/* The same for a list in which NULL has a meaning. */
bool gputopo__list_append(struct arena *arena, struct list *list, const void *item);

/* These allocate an item, zeroed or as a copy, and add it. They return it, or NULL. */
void *gputopo__list_new(struct arena *arena, struct list *list, size_t size);
void *gputopo__list_copy(struct arena *arena, struct list *list, const void *item, size_t size);

/* NULL past the end. */
void *gputopo__list_at(const struct list *list, size_t index);

bool gputopo__list_has(const struct list *list, const void *item);

/* A stable order needs a total `compare`, which is given the items themselves. */
void gputopo__list_sort(struct list *list, int (*compare)(const void *a, const void *b));

/* For a list that is kept in the order of a key. */
typedef uint64_t key_function(const void *item);
void *gputopo__sorted_find(const struct list *list, key_function *key_of, uint64_t key);
bool gputopo__sorted_add(struct arena *arena, struct list *list, key_function *key_of, void *item);
void *gputopo__sorted_copy(struct arena *arena, struct list *list, key_function *key_of,
			   const void *item, size_t size);

/* The strings of a list, with `separator` between them. Empty when memory runs out. */
const char *gputopo__join(struct arena *arena, const struct list *parts, const char *separator);

/*
 * A buffer that grows. The caller frees `data`.
 */

struct bytes {
	char *data;
	size_t size;
	size_t capacity;
};

/* Makes room for `more` bytes after the present ones, and for a NUL. */
int gputopo__bytes_make_room(struct bytes *content, size_t more);

/*
 * A stream that appends to the buffer, or NULL. Closing it gives -ENOMEM if anything was lost,
 * which glibc's open_memstream() does not tell.
 */
FILE *gputopo__bytes_open(struct bytes *content);
int gputopo__bytes_close(FILE *out);

/*
 * Text from outside, which must neither command a terminal nor forge a line of a log.
 */

/* Replaces control characters and bytes that are not UTF-8 with '?'. */
void gputopo__make_printable(char *text);

/* The text in UTF-8, and its size. NULL if the input is not UTF-16 with a byte order mark. */
char *gputopo__from_utf16(struct arena *arena, const struct bytes *input, size_t *size);

/* A printable copy; NULL if `text` is NULL or empty. */
const char *gputopo__printable(struct arena *arena, const char *text);

#define WHITE_SPACE " \t\r\n\f\v"

/* What follows `prefix`, or NULL if `text` is NULL or does not start with it. */
const char *gputopo__after(const char *text, const char *prefix);

/* The value in "NAME=VALUE", or NULL if the entry has another name. */
const char *gputopo__value_in(const char *entry, const char *name);

/* Cuts any of `blanks` off the end of a text, and returns what follows those at its start. */
char *gputopo__trim(char *text, const char *blanks);

/* Fills `error`, which may be NULL, with a printable message. */
void gputopo__set_error(struct gputopo_error *error, int code, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* The same as an expression whose value is `code`. */
#define FAIL(error, code, ...) (gputopo__set_error((error), (code), __VA_ARGS__), (code))
#define FAIL_NO_MEMORY(error) FAIL((error), -ENOMEM, "out of memory")

/*
 * Libraries that are loaded on first use, so that a caller pays only for those it needs.
 */

struct library {
	const char *soname;
	const char *directory; /* where configure found it; tried first */
	const char *variable;  /* an environment variable that may name another file */
	const char *const *names;
	size_t name_count;
	void *table; /* a struct with a function pointer for each name, in their order */
	bool names_are_optional; /* drivers of any age are welcome; what they lack stays NULL */
	atomic_bool loaded;
};

/*
 * Fills the table once. Returns 0 or -ELIBACC. It may be called from any thread, from a
 * constructor, and in the child of a fork. The library is never unloaded.
 */
int gputopo__library_load(struct library *library, struct gputopo_error *error);

/* Whether anybody has loaded it into this process already. */
bool gputopo__library_is_present(const struct library *library);

/* Other uses of the dynamic loader go between these. */
void gputopo__hold_forks(void);
void gputopo__release_forks(void);

/* The message of a feature whose header was missing. Its code is -ELIBACC. */
#define BUILT_WITHOUT(package) \
	"gputopo was built without " package "; install its headers, and build gputopo again"

#define LIBRARY_POINTER(function) __typeof__(function) *(function);
#define LIBRARY_NAME(function) #function,

/*
 * Defines the static struct library `name`, its table `functions`, and its note for packagers.
 * `package` is its name in configure.ac, and the macro PACKAGE_FUNCTIONS(X) lists the functions.
 */
#define LAZY_LIBRARY(name, functions, package, feature, priority, description)           \
	DLOPEN_NOTE(name, package##_SONAME, feature, priority, description);             \
	static struct {                                                                  \
		package##_FUNCTIONS(LIBRARY_POINTER)                                     \
	} functions;                                                                     \
	static const char *const name##_names[] = { package##_FUNCTIONS(LIBRARY_NAME) }; \
	static struct library name = {                                                   \
		.soname = package##_SONAME,                                              \
		.directory = package##_DIRECTORY,                                        \
		.names = name##_names,                                                   \
		.name_count = ARRAY_SIZE(name##_names),                                  \
		.table = &(functions),                                                   \
	}

/*
 * An ELF note that tells packagers about such a library: https://systemd.io/ELF_DLOPEN_METADATA/
 */

#define DLOPEN_NOTE_TYPE 0x407c0c0a
#define DLOPEN_NOTE_OWNER "FDO"

/* Clang's AddressSanitizer would put padding between the notes, which readers cannot parse. */
#ifdef __clang__
#define DLOPEN_NOTE_UNPADDED __attribute__((no_sanitize("address")))
#else
#define DLOPEN_NOTE_UNPADDED
#endif

#define DLOPEN_NOTE_PLACE \
	__attribute__((used, section(".note.dlopen"), aligned(4))) DLOPEN_NOTE_UNPADDED

#define DLOPEN_NOTE_WITH_JSON(name, text)                                            \
	DLOPEN_NOTE_PLACE static const struct {                                      \
		uint32_t owner_size;                                                 \
		uint32_t json_size;                                                  \
		uint32_t type;                                                       \
		char owner[sizeof(DLOPEN_NOTE_OWNER)];                               \
		char json[sizeof(text)];                                             \
	} name##_note = { sizeof(DLOPEN_NOTE_OWNER), sizeof(text), DLOPEN_NOTE_TYPE, \
			  DLOPEN_NOTE_OWNER, text }

/* All but `name` are string literals. `priority` is "required", "recommended" or "suggested". */
#define DLOPEN_NOTE(name, soname, feature, priority, description)                          \
	DLOPEN_NOTE_WITH_JSON(name, "[{\"soname\":[\"" soname "\"],\"feature\":\"" feature \
				    "\",\"priority\":\"" priority                          \
				    "\",\"description\":\"" description "\"}]")

#endif
