/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static struct held {
	void *object;
	struct held *next;
} *volatile all_held;

void *hold(void *object)
{
	struct held *held = object ? malloc(sizeof(*held)) : NULL;

	if (!held)
		fail_for_memory();
	*held = (struct held){ object, all_held };
	all_held = held;
	return object;
}

void *allocate(size_t count, size_t size)
{
	return hold(calloc(count ? count : 1, size));
}

char *vformat(const char *pattern, va_list arguments)
{
	char *text;

	return hold(vasprintf(&text, pattern, arguments) < 0 ? NULL : text);
}

char *format(const char *pattern, ...)
{
	va_list arguments;

	va_start(arguments, pattern);
	char *text = vformat(pattern, arguments);
	va_end(arguments);
	return text;
}

void push(struct vector *vector, const void *item)
{
	if (vector->count == vector->capacity) {
		size_t capacity = 2 * vector->capacity + 4;
		void **items = allocate(capacity, sizeof(*items));

		for (size_t i = 0; i < vector->count; i++)
			items[i] = vector->items[i];
		vector->items = items;
		vector->capacity = capacity;
	}
	vector->items[vector->count++] = (void *)item;
}

void *push_new(struct vector *vector, size_t size)
{
	void *item = allocate(1, size);

	push(vector, item);
	return item;
}

const char *join(const struct vector *texts, const char *separator)
{
	size_t size = 1;

	if (texts->count == 0)
		return NULL;
	for (size_t i = 0; i < texts->count; i++)
		size += strlen(texts->items[i]) + strlen(separator);

	char *joined = allocate(size, 1), *end = joined;
	for (size_t i = 0; i < texts->count; i++)
		end = stpcpy(stpcpy(end, i ? separator : ""), texts->items[i]);
	return joined;
}

struct vector split(const char *text)
{
	struct vector parts = { 0 };

	for (char *rest = format("%s", text); rest;)
		push(&parts, strsep(&rest, ","));
	return parts;
}

char *trimmed(const char *text)
{
	char *copy = format("%s", text + strspn(text, " "));

	for (size_t length = strlen(copy); length && copy[length - 1] == ' '; length--)
		copy[length - 1] = '\0';
	return copy;
}

const struct gputopo_set *make_set(const int *ids, size_t count)
{
	struct gputopo_set *set;

	check_memory(gputopo_set_from_ids(ids, count, &set));
	return hold(set);
}
