/* SPDX-License-Identifier: Apache-2.0 */
/* How the values of options are spelled. */
#include "options/options.h"

#define DIGITS "0123456789"

/* One option's value on its way from text to a setting. */
struct reading {
	struct arena *arena;
	const struct option_row *row;
	const char *name; /* as it was given */
	struct setting *setting;
	struct gputopo_error *error;
};

int gputopo__parse_truth(const char *text)
{
	if (gputopo__place_of_word("yes on true 1", text) >= 0)
		return 1;
	return gputopo__place_of_word("no off false 0", text) >= 0 ? 0 : -EINVAL;
}

static int refuse(const struct reading *reading, const char *expected, const char *found)
{
	return FAIL(reading->error, -EINVAL, "--%s takes %s, not \"%s\"", reading->name, expected,
		    found);
}

static int refuse_as_too_big(const struct reading *reading, const char *text, int most)
{
	return FAIL(reading->error, -E2BIG, "--%s %s exceeds the limit of %d", reading->name, text,
		    most);
}

static int read_count(const struct reading *reading, const char *text)
{
	const struct option_row *row = reading->row;
	bool is_number = !text[strspn(text, DIGITS)];
	int number = (int)gputopo__parse_number(text, 10, row->most);

	if (is_number && number < 0)
		return refuse_as_too_big(reading, text, row->most);
	if (!is_number || number < row->least)
		return refuse(
			reading,
			gputopo__format(reading->arena, "a whole number of %d or more", row->least),
			text);
	reading->setting->number = number;
	return 0;
}

/* The number counts milliseconds. */
static int read_seconds(const struct reading *reading, const char *text)
{
	const char *fraction = text + strspn(text, DIGITS);
	const char *padded = gputopo__format(reading->arena, "0%s", text);
	int64_t milliseconds = gputopo__parse_thousandths(padded);

	if (*fraction == '.')
		fraction++;
	if (fraction[strspn(fraction, DIGITS)] || milliseconds < reading->row->least ||
	    milliseconds > reading->row->most)
		return refuse(reading, "seconds from 0.001 to 86400", text);
	reading->setting->number = (int)milliseconds;
	return 0;
}

/* Turns "a|b|c" into "a, b and c". */
static const char *in_prose(struct arena *arena, const char *words)
{
	const char *last = strrchr(words, '|');
	struct list others =
		gputopo__split(arena, gputopo__copy(arena, words, (size_t)(last - words)), "|");

	return gputopo__format(arena, "%s and %s", gputopo__join(arena, &others, ", "), last + 1);
}

static int read_words(const struct reading *reading, const char *text)
{
	const char *known = reading->row->words;
	struct list words = gputopo__split(reading->arena, text, ", ");

	list_for_each(const char *, word, &words) {
		int index = gputopo__place_of_word(known, word);

		if (index < 0)
			return refuse(reading, in_prose(reading->arena, known), word);
		reading->setting->number |= 1 << index;
	}
	return 0;
}

static int read_set(const struct reading *reading, const char *text)
{
	struct gputopo_set *set = NULL;
	int status = gputopo_set_parse(text, &set);

	if (status == -ENOMEM)
		return FAIL_NO_MEMORY(reading->error);
	if (status == -E2BIG)
		return refuse_as_too_big(reading, text, GPUTOPO_MAX_CPUS);
	if (gputopo__set_is_empty(set))
		status = refuse(reading, "a list like 0-7,32-39", text);
	else
		reading->setting->text =
			gputopo__format(reading->arena, "%s", gputopo_set_text(set));
	gputopo_set_free(set);
	return status;
}

/* Commas join the names, and a plus joins those of one rank. */
static bool has_empty_name(const char *list)
{
	for (;;) {
		list += strspn(list, " ");
		if (*list == '\0' || strchr(",+", *list))
			return true;
		list = strpbrk(list, ",+");
		if (!list)
			return false;
		list++;
	}
}

static int read_value(const struct reading *reading, const char *text)
{
	const char *argument = reading->row->public.argument;

	if (!text || !*text)
		return FAIL(reading->error, -EINVAL, "--%s needs a value: %s", reading->name,
			    argument);
	reading->setting->text = gputopo__format(reading->arena, "%s", text);
	switch (reading->row->kind) {
	case KIND_COUNT:
		return read_count(reading, text);
	case KIND_SECONDS:
		return read_seconds(reading, text);
	case KIND_CHOICE:
		reading->setting->number = gputopo__place_of_word(argument, text);
		return reading->setting->number < 0 ? refuse(reading, argument, text) : 0;
	case KIND_WORDS:
		return read_words(reading, text);
	case KIND_SET:
		return read_set(reading, text);
	default:
		if (reading->row->kind == KIND_GPUS && has_empty_name(text))
			return FAIL(reading->error, -EINVAL, "--%s has an empty name in \"%s\"",
				    reading->name, text);
		return 0;
	}
}

int gputopo__read_option(struct arena *arena, const char *name, const char *value,
			 enum option *option, struct setting *setting, struct gputopo_error *error)
{
	enum option named = gputopo__option_named(name);
	bool is_opposite = named == OPTION_COUNT;
	int status = 0;

	*option = is_opposite ? gputopo__option_undone_by(name) : named;
	if (*option == OPTION_COUNT)
		return FAIL(error, -ENOENT, "there is no option --%s", name);

	const struct reading reading = { arena, &gputopo__options[*option], name, setting, error };
	*setting = (struct setting){ 0 };
	if (reading.row->kind == KIND_FLAG) {
		int truth = value ? gputopo__parse_truth(value) : 1;

		status = truth < 0 ? refuse(&reading, "yes or no", value) : 0;
		setting->number = truth != is_opposite;
	} else if (!is_opposite) {
		status = read_value(&reading, value);
	} else {
		status = value ? FAIL(error, -EINVAL, "--%s takes no value", name) : 0;
		setting->is_undone = true;
	}
	return arena->failed ? FAIL_NO_MEMORY(error) : status;
}

const char *gputopo__setting_text(struct arena *arena, enum option option,
				  const struct setting *setting)
{
	const char *words = gputopo__options[option].words;
	struct list chosen = { 0 };

	if (!has_value(setting))
		return NULL;
	if (!words)
		return setting->text ? setting->text
				     : gputopo__format(arena, "%d", setting->number);

	/* An earlier run may have added to those of the text. */
	struct list known = gputopo__split(arena, words, "|");
	for (size_t i = 0; i < known.count; i++)
		if (setting->number & (1 << i))
			gputopo__list_add(arena, &chosen, known.items[i]);
	return gputopo__join(arena, &chosen, ",");
}
