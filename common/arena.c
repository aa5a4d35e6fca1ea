/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

/* Each object is a malloc() of its own, so that sanitizers see its bounds. */
union arena_block {
	union arena_block *next;
	max_align_t alignment;
};

void *gputopo__alloc(struct arena *arena, size_t count, size_t size)
{
	union arena_block *block = NULL;

	if (size == 0 || count <= (SIZE_MAX - sizeof(*block)) / size)
		block = calloc(1, sizeof(*block) + count * size);
	if (!block) {
		arena->failed = true;
		return NULL;
	}
	block->next = arena->blocks;
	arena->blocks = block;
	return block + 1;
}

void gputopo__arena_free(struct arena *arena)
{
	while (arena->blocks) {
		union arena_block *block = arena->blocks;

		arena->blocks = block->next;
		free(block);
	}
}

char *gputopo__copy(struct arena *arena, const char *text, size_t length)
{
	char *copy = gputopo__alloc(arena, length + 1, 1);

	if (copy && length)
		memcpy(copy, text, length);
	return copy;
}

const char *gputopo__vformat(struct arena *arena, const char *format, va_list arguments)
{
	char start[256];
	va_list again;

	va_copy(again, arguments);
	size_t size = (size_t)vsnprintf(start, sizeof(start), format, again) + 1;
	va_end(again);

	char *text = gputopo__alloc(arena, size, 1);
	if (!text)
		return "";
	if (size <= sizeof(start))
		memcpy(text, start, size);
	else
		vsnprintf(text, size, format, arguments);
	return text;
}

const char *gputopo__format(struct arena *arena, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	const char *text = gputopo__vformat(arena, format, arguments);
	va_end(arguments);
	return text;
}
