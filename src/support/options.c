/* SPDX-License-Identifier: Apache-2.0 */
#include "support/options.h"

#include "support/report.h"

#include <gputopo/settings.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define MOST_SECONDS 86400

/* The place of a word in "a|b", or -1. */
static int word_index(const char *words, const char *word)
{
	for (int index = 0; *words; index++) {
		size_t length = strcspn(words, "|");

		if (strlen(word) == length && strncasecmp(words, word, length) == 0)
			return index;
		words += length;
		if (*words == '|')
			words++;
	}
	return -1;
}

/* Turns "a|b|c" into "a, b and c". */
static const char *words_in_prose(const char *words)
{
	const char *bar = strchr(words, '|');

	if (!bar)
		return words;

	const char *separator = strchr(bar + 1, '|') ? ", " : " and ";
	return format("%.*s%s%s", (int)(bar - words), words, separator, words_in_prose(bar + 1));
}

const char *read_count(const char *what, const char *text, int least, int most, int *count)
{
	bool is_number = *text && !text[strspn(text, "0123456789")];
	long number = is_number ? strtol(text, NULL, 10) : -1;

	if (number > most)
		return format("%s %s exceeds the limit of %d", what, text, most);
	if (number < least)
		return format("%s takes a whole number of %d or more, not \"%s\"", what, least,
			      text);
	*count = (int)number;
	return NULL;
}

static const char *store_count(const struct option_spec *spec, const char *text, int *count)
{
	if (text)
		return read_count(format("--%s", spec->name), text, spec->least, spec->most, count);
	*count = COUNT_NOT_GIVEN;
	return NULL;
}

static const char *store_seconds(const struct option_spec *spec, const char *text,
				 int *milliseconds)
{
	char *end;

	if (!text) {
		*milliseconds = COUNT_NOT_GIVEN;
		return NULL;
	}

	double seconds = strtod(text, &end);
	bool is_number = *end == '\0' && text[strspn(text, "0123456789.")] == '\0';
	if (!is_number || seconds < 0.001 || seconds > MOST_SECONDS)
		return format("--%s takes seconds from 0.001 to %d, not \"%s\"", spec->name,
			      MOST_SECONDS, text);
	*milliseconds = (int)(seconds * 1000 + 0.5);
	return NULL;
}

static const char *store_choice(const struct option_spec *spec, const char *text,
				unsigned int *choice)
{
	int index = text ? word_index(spec->argument, text) : 0;

	if (index < 0)
		return format("--%s takes %s, not \"%s\"", spec->name, spec->argument, text);
	*choice = (unsigned int)index;
	return NULL;
}

static const char *store_words(const struct option_spec *spec, const char *text, unsigned int *bits)
{
	struct vector given = text ? split(text) : (struct vector){ 0 };
	unsigned int found = 0;

	for (size_t i = 0; i < given.count; i++) {
		const char *word = given.items[i];
		int index = word_index(spec->words, word);

		if (index < 0)
			return format("--%s takes %s, not \"%s\"", spec->name,
				      words_in_prose(spec->words), word);
		found |= 1U << index;
	}
	*bits = found;
	return NULL;
}

static const char *store_set(const struct option_spec *spec, const char *text,
			     const struct gputopo_set **member)
{
	struct gputopo_set *set;

	if (!text) {
		*member = NULL;
		return NULL;
	}

	int status = gputopo_set_parse(text, &set);
	if (status == -E2BIG)
		return format("--%s %s exceeds the limit of %d", spec->name, text,
			      GPUTOPO_MAX_CPUS);
	if (status == -EINVAL)
		return format("--%s takes a list like 0-7,32-39, not \"%s\"", spec->name, text);
	check_memory(status);
	*member = hold(set);
	return NULL;
}

const char *store_option(const struct option_spec *spec, const char *text, void *values)
{
	void *member = (char *)values + spec->offset;

	switch (spec->type) {
	case OPTION_FLAG:
		*(bool *)member = text != NULL;
		break;
	case OPTION_TEXT:
		*(const char **)member = text;
		break;
	case OPTION_COUNT:
		return store_count(spec, text, member);
	case OPTION_SECONDS:
		return store_seconds(spec, text, member);
	case OPTION_CHOICE:
		return store_choice(spec, text, member);
	case OPTION_WORDS:
		return store_words(spec, text, member);
	case OPTION_SET:
		return store_set(spec, text, member);
	}
	return NULL;
}

bool is_name_of(const struct option_spec *spec, const char *name)
{
	return gputopo_setting_effect(name, NULL, spec->name, true) != GPUTOPO_SETTING_UNRELATED;
}

void *new_option_values(const struct option_table *table)
{
	void *values = allocate(1, table->size);

	for (const struct option_spec *spec = table->specs; spec->name; spec++)
		store_option(spec, NULL, values);
	return values;
}
