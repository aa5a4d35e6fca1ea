/* SPDX-License-Identifier: Apache-2.0 */
/*
 * An arena owns everything that a topology or a plan allocates, and frees it at once. A failed
 * allocation is remembered, so code may carry on without the object and check once, at the end.
 */
#ifndef LIB_BASE_ARENA_H
#define LIB_BASE_ARENA_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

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

#endif
