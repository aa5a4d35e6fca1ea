/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <search.h>

struct slot {
	const char *key;
	int64_t number;
};

static int compare_keys(const void *first, const void *second)
{
	return strcmp(((const struct slot *)first)->key, ((const struct slot *)second)->key);
}

int64_t *index_entry(struct index *index, const char *key)
{
	struct slot wanted = { key, 0 };
	struct slot **found = tfind(&wanted, &index->tree, compare_keys);

	if (!found)
		found = hold(tsearch(copy_of(&wanted, sizeof(wanted)), &index->tree, compare_keys));
	return &(*found)->number;
}

bool is_new(struct index *index, const char *key)
{
	return ++*index_entry(index, key) == 1;
}
