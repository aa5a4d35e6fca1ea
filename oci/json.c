/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Values in JSON. A change is made in the text, because writing the whole document anew would
 * round its large numbers.
 */
#include "oci.h"

#include <stdlib.h>
#include <string.h>

#define SPACE " \t\r\n"

/* Moves `path` past its first key. */
static void take_key(const char **path, char key[NAME_MAX])
{
	size_t length = strcspn(*path, ".");

	snprintf(key, NAME_MAX, "%.*s", (int)length, *path);
	*path += length + strspn(*path + length, ".");
}

json_t *value_at(json_t *root, const char *path)
{
	char key[NAME_MAX];

	while (*path) {
		take_key(&path, key);
		root = json_object_get(root, key);
	}
	return json_is_null(root) ? NULL : root;
}

const char *variable_in(const json_t *environment, const char *name)
{
	size_t length = strlen(name);

	for (size_t i = json_array_size(environment); i--;) {
		const char *entry = json_string_value(json_array_get(environment, i));

		if (entry && strncmp(entry, name, length) == 0 && entry[length] == '=')
			return entry + length + 1;
	}
	return NULL;
}

/* Moves `text` past one value, and says whether that was the string `wanted`. */
static bool pass_value(const char **text, const char *wanted)
{
	json_error_t end;
	json_t *value =
		json_loads(*text, JSON_READING | JSON_DECODE_ANY | JSON_DISABLE_EOF_CHECK, &end);
	bool is_wanted =
		wanted && json_is_string(value) && !strcmp(json_string_value(value), wanted);

	*text += end.position;
	json_decref(value);
	return is_wanted;
}

/* Where the value of an object's member begins, or NULL. */
static const char *find_member(const char *object, const char *key)
{
	const char *text = object + 1;

	for (text += strspn(text, SPACE); *text == '"'; text += strspn(text, SPACE ",")) {
		bool is_found = pass_value(&text, key);

		text += strspn(text, SPACE ":");
		if (is_found)
			return text;
		pass_value(&text, NULL);
	}
	return NULL;
}

/* The text of the value, inside an object for each key of the path. */
static char *nested(const char *path, const json_t *value)
{
	char key[NAME_MAX];

	if (!*path)
		return json_dumps(value, JSON_COMPACT | JSON_ENCODE_ANY);
	take_key(&path, key);

	char *inner = nested(path, value);
	char *outer = format("{\"%s\":%s}", key, inner);
	free(inner);
	return outer;
}

static char *with_replacement(const char *text, const char *old, const char *path,
			      const json_t *value)
{
	char *replacement = nested(path, value);
	const char *rest = old;

	pass_value(&rest, NULL);

	char *changed = format("%.*s%s%s", (int)(old - text), text, replacement, rest);
	free(replacement);
	return changed;
}

static char *with_first_member(const char *text, const char *object, const char *path,
			       const json_t *value)
{
	char *opening = nested(path, value);
	const char *members = object + 1;
	bool is_empty = members[strspn(members, SPACE)] == '}';

	/* The old object has the closing brace. */
	opening[strlen(opening) - 1] = is_empty ? '\0' : ',';

	char *changed = format("%.*s%s%s", (int)(object - text), text, opening, members);
	free(opening);
	return changed;
}

char *with_value(const char *text, const char *path, const json_t *value)
{
	const char *place = text + strspn(text, SPACE);
	char key[NAME_MAX];

	while (*path && strncmp(place, "null", strlen("null")) != 0) {
		const char *rest = path;

		if (*place != '{')
			return NULL;
		take_key(&rest, key);

		const char *member = find_member(place, key);
		if (!member)
			return with_first_member(text, place, path, value);
		place = member;
		path = rest;
	}
	return with_replacement(text, place, path, value);
}
