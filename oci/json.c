/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Values in JSON. A change is made in the text, because writing the whole document anew would
 * round its large numbers.
 */
#include "oci.h"

#define SPACE " \t\r\n"

/* Moves `path` past its first key. */
static const char *take_key(const char **path)
{
	size_t length = strcspn(*path, ".");
	const char *key = format("%.*s", (int)length, *path);

	*path += length + strspn(*path + length, ".");
	return key;
}

json_t *value_at(json_t *root, const char *path)
{
	while (root && *path)
		root = json_object_get(root, take_key(&path));
	return json_is_null(root) ? NULL : root;
}

struct list items_at(json_t *root, const char *path)
{
	json_t *array = value_at(root, path);
	struct list items = { 0 };

	for (size_t i = 0; i < json_array_size(array); i++)
		gputopo__list_add(&child_arena, &items, json_array_get(array, i));
	return items;
}

struct list keys_at(json_t *root, const char *path)
{
	json_t *object = value_at(root, path);
	struct list keys = { 0 };

	for (void *at = json_object_iter(object); at; at = json_object_iter_next(object, at))
		gputopo__list_add(&child_arena, &keys, json_object_iter_key(at));
	return keys;
}

const char *variable_in(const json_t *environment, const char *name)
{
	const char *value = NULL;

	for (size_t i = json_array_size(environment); i && !value; i--)
		value = gputopo__value_in(json_string_value(json_array_get(environment, i - 1)),
					  name);
	return value;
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
static const char *nested(const char *path, const char *value)
{
	if (!*path)
		return value;

	const char *key = take_key(&path);
	return format("{\"%s\":%s}", key, nested(path, value));
}

const char *with_value(const char *text, const char *path, const char *value)
{
	int indent = (int)strspn(text, SPACE);
	const char *rest = text + indent;

	if (!*path || strncmp(rest, "null", strlen("null")) == 0) {
		pass_value(&rest, NULL);
		return format("%.*s%s%s", indent, text, nested(path, value), rest);
	}
	if (*rest != '{')
		return NULL;

	const char *key = take_key(&path);
	const char *member = find_member(rest++, key);
	if (!member)
		return format("%.*s{\"%s\":%s%s%s", indent, text, key, nested(path, value),
			      rest[strspn(rest, SPACE)] == '}' ? "" : ",", rest);
	rest = with_value(member, path, value);
	return rest ? format("%.*s%s", (int)(member - text), text, rest) : NULL;
}
