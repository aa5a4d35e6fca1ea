/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#include <jansson.h>

#define SCHEMA 1

#define JANSSON_FUNCTIONS(X)     \
	X(json_object)           \
	X(json_array)            \
	X(json_string)           \
	X(json_integer)          \
	X(json_true)             \
	X(json_false)            \
	X(json_null)             \
	X(json_object_set_new)   \
	X(json_array_append_new) \
	X(json_dumpf)

LAZY_LIBRARY(library, jansson, JANSSON, "json", "recommended", "Prints JSON");

static json_t *add(json_t *parent, const char *key, json_t *value)
{
	check_memory(key ? jansson.json_object_set_new(parent, key, value)
			 : jansson.json_array_append_new(parent, value));
	return value;
}

json_t *doc_begin(void)
{
	load_library(&library);

	json_t *doc = hold(jansson.json_object());
	doc_number(doc, "schema", SCHEMA);
	return doc;
}

static void print(json_t *doc, size_t layout)
{
	json_t *list = doc_array(doc, "warnings");

	for (size_t i = 0; i < warnings()->count; i++) {
		const struct gputopo_warning *warning = warnings()->items[i];
		json_t *entry = doc_object(list, NULL);

		doc_text(entry, "code", warning->code);
		doc_text(entry, "message", warning->message);
	}
	if (jansson.json_dumpf(doc, stdout, layout | JSON_PRESERVE_ORDER) < 0 && !ferror(stdout))
		fail_for_memory();
	putchar('\n');
}

void doc_print(json_t *doc)
{
	print(doc, JSON_INDENT(2));
}

void doc_print_line(json_t *doc)
{
	print(doc, JSON_INDENT(0));
}

json_t *doc_object(json_t *parent, const char *key)
{
	return add(parent, key, jansson.json_object());
}

json_t *doc_array(json_t *parent, const char *key)
{
	return add(parent, key, jansson.json_array());
}

/* File names need not be UTF-8, and JSON must be. */
static const char *as_ascii(const char *text)
{
	char *copy = format("%s", text);

	for (char *c = copy; *c; c++)
		if ((unsigned char)*c > 0x7f)
			*c = '?';
	return copy;
}

void doc_text(json_t *parent, const char *key, const char *text)
{
	json_t *value = text ? jansson.json_string(text) : jansson.json_null();

	add(parent, key, value || !text ? value : jansson.json_string(as_ascii(text)));
}

void doc_set(json_t *parent, const char *key, const struct gputopo_set *set)
{
	doc_text(parent, key, gputopo_set_text(set));
}

void doc_signed(json_t *parent, const char *key, int64_t number)
{
	add(parent, key, jansson.json_integer(number));
}

void doc_number(json_t *parent, const char *key, int64_t number)
{
	add(parent, key, number < 0 ? jansson.json_null() : jansson.json_integer(number));
}

void doc_flag(json_t *parent, const char *key, int flag)
{
	if (flag < 0)
		add(parent, key, jansson.json_null());
	else
		add(parent, key, flag ? jansson.json_true() : jansson.json_false());
}

void doc_gpus(json_t *parent, const char *key, const struct gputopo_gpu *const *gpus, size_t count)
{
	json_t *list = doc_array(parent, key);

	for (size_t i = 0; i < count; i++)
		doc_text(list, NULL, gputopo_gpu_address(gpus[i]));
}
