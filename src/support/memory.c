/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

static struct arena arena;
static struct list held;

static void check_arena(void)
{
	if (arena.failed)
		fail_for_memory();
}

void *hold(void *object)
{
	if (!gputopo__list_add(&arena, &held, object))
		fail_for_memory();
	return object;
}

void *allocate(size_t count, size_t size)
{
	void *memory = gputopo__alloc(&arena, count, size);

	check_arena();
	return memory;
}

char *vformat(const char *pattern, va_list arguments)
{
	const char *text = gputopo__vformat(&arena, pattern, arguments);

	check_arena();

	/* Only the text that stands in for a failed allocation is a constant. */
	return (char *)text;
}

char *format(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	char *text = vformat(pattern, arguments);
	va_end(arguments);
	return text;
}

void push(struct list *list, const void *item)
{
	gputopo__list_append(&arena, list, item);
	check_arena();
}

void *copy_of(const void *object, size_t size)
{
	return memcpy(allocate(1, size), object, size);
}

const char *join(struct list texts, const char *separator)
{
	if (texts.count == 0)
		return NULL;

	const char *joined = gputopo__join(&arena, &texts, separator);
	check_arena();
	return joined;
}

struct list split(const char *text, const char *separators)
{
	struct list parts = { 0 };

	for (char *rest = format("%s", text); rest;)
		push(&parts, strsep(&rest, separators));
	return parts;
}

size_t place_in(const struct list *texts, const char *text)
{
	for (size_t i = 0; i < texts->count; i++)
		if (is_same(texts->items[i], text))
			return i + 1;
	return 0;
}

bool is_same(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

char *lower_case(const char *text)
{
	char *copy = format("%s", text);

	for (char *c = copy; *c; c++)
		*c = (char)tolower((unsigned char)*c);
	return copy;
}

const struct gputopo_set *make_set(const int *ids, size_t count)
{
	struct gputopo_set *set;

	check_memory(gputopo_set_from_ids(ids, count, &set));
	return hold(set);
}
