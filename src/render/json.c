/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#define SCHEMA 1

#ifdef HAVE_JANSSON

#include <jansson.h>

#define JANSSON_FUNCTIONS(X)     \
	X(json_vpack_ex)         \
	X(json_object_set_new)   \
	X(json_array_append_new) \
	X(json_dumpf)

LAZY_LIBRARY(library, jansson, JANSSON, "json", "recommended", "Prints JSON");

/* Makes one value, as json_pack() does. */
static json_t *make(const char *kind, ...)
{
	va_list arguments;

	load_library(&library);
	va_start(arguments, kind);
	json_t *value = jansson.json_vpack_ex(NULL, 0, kind, arguments);
	va_end(arguments);
	return value;
}

static json_t *add(json_t *parent, const char *key, json_t *value)
{
	check_memory(key ? jansson.json_object_set_new(parent, key, value)
			 : jansson.json_array_append_new(parent, value));
	return value;
}

static int dump(const json_t *doc, size_t indent)
{
	return jansson.json_dumpf(doc, stdout, JSON_INDENT(indent) | JSON_PRESERVE_ORDER);
}

#else

typedef struct json_t json_t;

static json_t *make(const char *kind, ...)
{
	(void)kind;
	fail(EXIT_FAILED, BUILT_WITHOUT("jansson"));
}

static json_t *add(json_t *parent, const char *key, json_t *value)
{
	(void)parent, (void)key;
	return value;
}

static int dump(const json_t *doc, size_t indent)
{
	(void)doc, (void)indent;
	return -1;
}

#endif

json_t *doc_begin(void)
{
	json_t *doc = hold(make("{}"));

	doc_number(doc, "schema", SCHEMA);
	return doc;
}

void doc_warning(json_t *array, const struct gputopo_warning *warning)
{
	json_t *object = doc_object(array, NULL);

	doc_text(object, "code", warning->code);
	doc_text(object, "message", warning->message);
}

void doc_print(json_t *doc, bool in_one_line)
{
	json_t *array = doc_array(doc, "warnings");

	for (size_t i = 0; i < warnings()->count; i++)
		doc_warning(array, warnings()->items[i]);
	if (dump(doc, in_one_line ? 0 : 2) < 0 && !ferror(stdout))
		fail_for_memory();
	putchar('\n');
}

json_t *doc_object(json_t *parent, const char *key)
{
	return add(parent, key, make("{}"));
}

json_t *doc_array(json_t *parent, const char *key)
{
	return add(parent, key, make("[]"));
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
	json_t *value = text ? make("s", text) : make("n");

	add(parent, key, value || !text ? value : make("s", as_ascii(text)));
}

void doc_set(json_t *parent, const char *key, const struct gputopo_set *set)
{
	doc_text(parent, key, gputopo_set_text(set));
}

void doc_signed(json_t *parent, const char *key, int64_t number)
{
	add(parent, key, make("I", (long long)number));
}

void doc_number(json_t *parent, const char *key, int64_t number)
{
	add(parent, key, number < 0 ? make("n") : make("I", (long long)number));
}

void doc_flag(json_t *parent, const char *key, int flag)
{
	add(parent, key, flag < 0 ? make("n") : make("b", flag));
}

void doc_texts(json_t *parent, const char *key, struct list texts)
{
	json_t *array = doc_array(parent, key);

	for (size_t i = 0; i < texts.count; i++)
		doc_text(array, NULL, texts.items[i]);
}
