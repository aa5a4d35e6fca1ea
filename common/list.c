/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

bool gputopo__list_append(struct arena *arena, struct list *list, const void *item)
{
	if (list->count == list->capacity) {
		size_t capacity = list->capacity ? list->capacity * 2 : 4;
		void **items = gputopo__alloc(arena, capacity, sizeof(*items));

		if (!items)
			return false;
		for (size_t i = 0; i < list->count; i++)
			items[i] = list->items[i];
		list->items = items;
		list->capacity = capacity;
	}
	list->items[list->count++] = (void *)item;
	return true;
}

bool gputopo__list_add(struct arena *arena, struct list *list, const void *item)
{
	return item && gputopo__list_append(arena, list, item);
}

void *gputopo__list_new(struct arena *arena, struct list *list, size_t size)
{
	void *item = gputopo__alloc(arena, 1, size);

	return gputopo__list_add(arena, list, item) ? item : NULL;
}

void *gputopo__list_copy(struct arena *arena, struct list *list, const void *item, size_t size)
{
	void *copy = gputopo__list_new(arena, list, size);

	return copy ? memcpy(copy, item, size) : NULL;
}

void *gputopo__list_at(const struct list *list, size_t index)
{
	return index < list->count ? list->items[index] : NULL;
}

bool gputopo__list_has(const struct list *list, const void *item)
{
	for (size_t i = 0; i < list->count; i++)
		if (list->items[i] == item)
			return true;
	return false;
}

static int compare_slots(const void *a, const void *b, void *data)
{
	int (**compare)(const void *, const void *) = data;

	return (*compare)(*(void *const *)a, *(void *const *)b);
}

void gputopo__list_sort(struct list *list, int (*compare)(const void *a, const void *b))
{
	if (list->count > 1)
		qsort_r(list->items, list->count, sizeof(*list->items), compare_slots, &compare);
}

/* The index of the first item whose key is `key` or more. */
static size_t lower_bound(const struct list *list, key_function *key_of, uint64_t key)
{
	size_t low = 0, high = list->count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (key_of(list->items[middle]) < key)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

void *gputopo__sorted_find(const struct list *list, key_function *key_of, uint64_t key)
{
	void *item = gputopo__list_at(list, lower_bound(list, key_of, key));

	return item && key_of(item) == key ? item : NULL;
}

bool gputopo__sorted_add(struct arena *arena, struct list *list, key_function *key_of, void *item)
{
	size_t place = lower_bound(list, key_of, key_of(item));

	if (!gputopo__list_add(arena, list, item))
		return false;
	memmove(list->items + place + 1, list->items + place,
		(list->count - 1 - place) * sizeof(item));
	list->items[place] = item;
	return true;
}

void *gputopo__sorted_copy(struct arena *arena, struct list *list, key_function *key_of,
			   const void *item, size_t size)
{
	void *copy = gputopo__alloc(arena, 1, size);

	if (!copy || !gputopo__sorted_add(arena, list, key_of, memcpy(copy, item, size)))
		return NULL;
	return copy;
}

const char *gputopo__join(struct arena *arena, const struct list *parts, const char *separator)
{
	size_t size = 1;

	list_for_each(const char *, part, parts)
		size += strlen(part) + strlen(separator);

	char *text = gputopo__alloc(arena, size, 1);
	if (!text)
		return "";

	char *end = text;
	for (size_t i = 0; i < parts->count; i++) {
		if (i > 0)
			end = stpcpy(end, separator);
		end = stpcpy(end, parts->items[i]);
	}
	return text;
}
