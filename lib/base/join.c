/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

#include <string.h>

const char *gputopo__join(struct arena *arena, const struct list *parts, const char *separator)
{
	const char *part;
	size_t size = 1;

	list_for_each(part, parts)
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
