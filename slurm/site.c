/* SPDX-License-Identifier: Apache-2.0 */
#include "plugin.h"

#include <string.h>

struct site read_site(int count, char *const *arguments)
{
	static const char partitions[] = "partitions=";
	struct site site = { .is_on = true };

	for (int i = 0; i < count; i++) {
		if (strcmp(arguments[i], "default=on") == 0)
			site.is_on = true;
		else if (strcmp(arguments[i], "default=off") == 0)
			site.is_on = false;
		else if (strncmp(arguments[i], partitions, strlen(partitions)) == 0)
			site.partitions = arguments[i] + strlen(partitions);
		else
			return (struct site){ .mistake = arguments[i] };
	}
	return site;
}

static bool list_has(const char *list, const char *name)
{
	while (*list) {
		size_t length = strcspn(list, ",");

		if (length == strlen(name) && strncmp(list, name, length) == 0)
			return true;
		list += length;
		list += strspn(list, ",");
	}
	return false;
}

bool site_is_on(const struct site *site, const char *partition)
{
	if (!site->is_on || !site->partitions)
		return site->is_on;
	return partition && list_has(site->partitions, partition);
}
