/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

#include <sys/auxv.h>

char *const *gputopo__environment_entries(const struct environment *environment)
{
	static char *const none[] = { NULL };

	if (environment && environment->entries)
		return environment->entries;
	return environ ? environ : none;
}

const char *gputopo__variable(const struct environment *environment, const char *name)
{
	for (char *const *entry = gputopo__environment_entries(environment); *entry; entry++) {
		const char *value = gputopo__value_in(*entry, name);

		if (value)
			return value;
	}
	return NULL;
}

const char *gputopo__path_variable(const struct environment *environment, const char *name)
{
	const char *path = gputopo__variable(environment, name);

	if (!path || !*path || getauxval(AT_SECURE))
		return NULL;
	return path;
}

/* Takes a copy of the entries, in one block, with `name` set to `value` if it is given. */
static int replace(struct environment *environment, char *const *entries, const char *name,
		   const char *value)
{
	size_t text_size = value ? strlen(name) + strlen(value) + sizeof("=") : 0;
	size_t count = 0;

	for (; entries[count]; count++)
		text_size += strlen(entries[count]) + 1;

	size_t slots = count + 2;
	char **copy = malloc(slots * sizeof(*copy) + text_size);
	if (!copy)
		return -ENOMEM;

	char **slot = copy;
	char *text = (char *)(copy + slots);
	for (size_t i = 0; i < count; i++) {
		if (name && gputopo__value_in(entries[i], name))
			continue;
		*slot++ = text;
		text = stpcpy(text, entries[i]) + 1;
	}
	if (value) {
		*slot++ = text;
		sprintf(text, "%s=%s", name, value);
	}
	*slot = NULL;
	free(environment->entries);
	environment->entries = copy;
	return 0;
}

void gputopo__environment_free(struct environment *environment)
{
	free(environment->entries);
	environment->entries = NULL;
}

int gputopo__environment_copy(struct environment *environment, char *const *entries)
{
	if (entries)
		return replace(environment, entries, NULL, NULL);
	gputopo__environment_free(environment);
	return 0;
}

int gputopo__environment_put(struct environment *environment, const char *name, const char *value)
{
	if (!*name || strchr(name, '='))
		return -EINVAL;
	return replace(environment, gputopo__environment_entries(environment), name, value);
}
