/* SPDX-License-Identifier: Apache-2.0 */
/* A growing array of pointers, in an arena. */
#ifndef LIB_BASE_LIST_H
#define LIB_BASE_LIST_H

#include "base/arena.h"

#include <stdint.h>

struct list {
	void **items;
	size_t count;
	size_t capacity;
};

#define list_for_each(item, list)                                                    \
	for (size_t item##_index = 0;                                                \
	     item##_index < (list)->count && ((item) = (list)->items[item##_index]); \
	     item##_index++)

/* Adds an item, unless it is NULL or memory runs out. */
bool gputopo__list_add(struct arena *arena, struct list *list, const void *item);

/* Allocates a zeroed item and adds it. */
void *gputopo__list_new(struct arena *arena, struct list *list, size_t size);

/* NULL past the end. */
void *gputopo__list_at(const struct list *list, size_t index);

bool gputopo__list_has(const struct list *list, const void *item);

/* A stable order needs a total `compare`, which is given the items themselves. */
void gputopo__list_sort(struct list *list, int (*compare)(const void *a, const void *b));

/* For a list that is kept in the order of a key. */
typedef uint64_t key_function(const void *item);
void *gputopo__sorted_find(const struct list *list, key_function *key_of, uint64_t key);
bool gputopo__sorted_add(struct arena *arena, struct list *list, key_function *key_of, void *item);

#endif
