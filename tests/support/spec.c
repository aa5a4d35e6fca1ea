/* SPDX-License-Identifier: Apache-2.0 */
#include "spec.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void parse_line(char *line, struct item *item)
{
	size_t count = 0;

	item->kind = strsep(&line, " ");
	while (line && *(line += strspn(line, " ")) && count < MOST_KEYS - 1) {
		item->keys[count] = strsep(&line, "=");
		if (!line) {
			fprintf(stderr, "spec: \"%s\" has no value\n", item->keys[count]);
			abort();
		}

		bool is_quoted = *line == '"';
		line += is_quoted;
		item->values[count++] = strsep(&line, is_quoted ? "\"" : " ");
	}
}

struct spec spec_parse(const char *text)
{
	struct spec spec = { .text = strdup(text) };
	size_t lines = 1;

	for (const char *c = text; *c; c++)
		lines += *c == '\n';
	spec.items = calloc(lines, sizeof(*spec.items));
	if (!spec.text || !spec.items)
		abort();
	for (char *rest = spec.text; rest;) {
		char *line = strsep(&rest, "\n");

		line += strspn(line, " \t");
		if (*line && *line != '#')
			parse_line(line, &spec.items[spec.count++]);
	}
	return spec;
}

void spec_free(struct spec *spec)
{
	free(spec->text);
	free(spec->items);
}

char *read_whole(const char *path)
{
	FILE *file = fopen(path, "re");
	char *text = NULL;
	size_t size = 0;

	if (!file)
		return NULL;
	if (getdelim(&text, &size, '\0', file) < 0) {
		free(text);
		text = strdup("");
	}
	fclose(file);
	return text;
}

const struct item *spec_item(const struct spec *spec, const char *kind, size_t nth)
{
	for (size_t i = 0; i < spec->count; i++)
		if (strcmp(spec->items[i].kind, kind) == 0 && nth-- == 0)
			return &spec->items[i];
	return NULL;
}

/* The last value wins, so that a test can append its changes to a line. */
const char *text_of(const struct item *item, const char *key, const char *fallback)
{
	for (size_t i = 0; item && item->keys[i]; i++)
		if (strcmp(item->keys[i], key) == 0)
			fallback = item->values[i];
	return fallback;
}

int number_of(const struct item *item, const char *key, int fallback)
{
	const char *text = text_of(item, key, NULL);

	return text ? (int)strtol(text, NULL, 0) : fallback;
}

bool is_set_to(const struct item *item, const char *key, const char *value)
{
	return strcmp(text_of(item, key, ""), value) == 0;
}

const char *whole_address(const char *text, char address[ADDRESS_SIZE])
{
	const char *colon = strchr(text, ':');

	snprintf(address, ADDRESS_SIZE, "%s%.16s%s",
		 colon && colon != strrchr(text, ':') ? "" : "0000:", text, colon ? "" : ":00.0");
	return address;
}

const char *spec_uuid(size_t gpu, int instance, char uuid[UUID_SIZE])
{
	snprintf(uuid, UUID_SIZE, "%s-%08x-aaaa-4bbb-8ccc-%012x", instance < 0 ? "GPU" : "MIG",
		 (unsigned int)(0x10000000 * (gpu % 15 + 1) + gpu / 15 +
				0x1000 * (size_t)(instance + 1)),
		 (unsigned int)gpu);
	return uuid;
}
