/* SPDX-License-Identifier: Apache-2.0 */
/* The table of options: their long names, and how their values are spelled. */
#include "options/options.h"

#include "base/join.h"
#include "base/report.h"
#include "base/text.h"

#include <string.h>
#include <strings.h>

enum kind {
	KIND_FLAG,
	KIND_COUNT,
	KIND_CHOICE,
	KIND_WORDS,
	KIND_SET,
	KIND_GPUS,
	KIND_TEXT,
};

struct spelling {
	const char *name;
	enum kind kind;
	const char *words; /* as "a|b", in the order of their values or bits */
	int least;
	int most;
};

static const struct spelling spellings[OPTION_COUNT] = {
	[OPTION_RANK] = { "rank", KIND_COUNT, .most = GPUTOPO_MAX_RANKS - 1 },
	[OPTION_RANKS] = { "ranks", KIND_COUNT, .least = 1, .most = GPUTOPO_MAX_RANKS },
	[OPTION_CPUS] = { "cpus", .kind = KIND_SET },
	[OPTION_MEMS] = { "mems", .kind = KIND_SET },
	[OPTION_SCOPE] = { "scope", KIND_CHOICE, .words = "exclusive|l3|node|socket|gpu|given" },
	[OPTION_MEM] = { "mem", KIND_CHOICE, .words = "preferred|bind|interleave|host|none" },
	[OPTION_ASSIGN] = { "assign", KIND_CHOICE, .words = "round-robin|block|spread|nearest" },
	[OPTION_GPU] = { "gpu", .kind = KIND_GPUS },
	[OPTION_GPUS_PER_RANK] = { "gpus-per-rank", KIND_COUNT, .least = 1,
				   .most = GPUTOPO_MAX_GPUS },
	[OPTION_VISIBLE] = { "visible", KIND_CHOICE, .words = "keep|first|only" },
	[OPTION_VISIBLE_AS] = { "visible-as", KIND_CHOICE, .words = "uuid|index" },
	[OPTION_NO_SMT] = { "no-smt", .kind = KIND_FLAG },
	[OPTION_RESERVE] = { "reserve", KIND_COUNT, .most = GPUTOPO_MAX_CPUS },
	[OPTION_FILL] = { "fill", .kind = KIND_FLAG },
	[OPTION_SET_ENV] = { "set-env", KIND_WORDS, .words = "threads|omp|ucx|nccl" },
	[OPTION_REBIND] = { "rebind", .kind = KIND_FLAG },
	[OPTION_VIEW] = { "view", KIND_CHOICE, .words = "auto|whole" },
	[OPTION_MIN_CORES] = { "min-cores", KIND_COUNT, .most = GPUTOPO_MAX_CPUS },
	[OPTION_TOP_UP] = { "top-up", .kind = KIND_FLAG },
	[OPTION_STRICT] = { "strict", .kind = KIND_FLAG },
	[OPTION_JOB_GPUS] = { "job-gpus", .kind = KIND_GPUS },
	[OPTION_RANK_GPUS] = { "rank-gpus", .kind = KIND_GPUS },
	[OPTION_VENDOR] = { "vendor", KIND_CHOICE, .words = "auto|nvidia|amd" },
	[OPTION_HINTS] = { "hints", .kind = KIND_TEXT },
	[OPTION_NICS] = { "nics", .kind = KIND_TEXT },
	[OPTION_NIC_MAP] = { "nic-map", .kind = KIND_TEXT },
	[OPTION_KEEP_POLICY] = { "keep-policy", .kind = KIND_FLAG },
	[OPTION_FOR_COMMAND] = { "for-command", .kind = KIND_FLAG },
	[OPTION_COUNT_THREADS] = { "count-threads", .kind = KIND_FLAG },
	[OPTION_UNASKED] = { "unasked", .kind = KIND_FLAG },
};

/* One option's value on its way from text to a setting. */
struct reading {
	struct arena *arena;
	const struct spelling *spelling;
	const char *text;
	struct setting setting;
	struct gputopo_error *error;
};

/* The place of a word in "a|b", or -1. */
static int place_of_word(const char *words, const char *word)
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

static int refuse(const struct reading *reading, const char *expected, const char *found)
{
	return FAIL(reading->error, -EINVAL, "--%s takes %s, not \"%s\"", reading->spelling->name,
		    expected, found);
}

static int refuse_as_too_big(const struct reading *reading, int most)
{
	return FAIL(reading->error, -E2BIG, "--%s %s exceeds the limit of %d",
		    reading->spelling->name, reading->text, most);
}

static int read_flag(struct reading *reading)
{
	if (!*reading->text || place_of_word("yes|on|true|1", reading->text) >= 0)
		reading->setting.number = 1;
	else if (place_of_word("no|off|false|0", reading->text) < 0)
		return refuse(reading, "yes or no", reading->text);
	return 0;
}

static int read_count(struct reading *reading)
{
	const struct spelling *spelling = reading->spelling;
	const char *text = reading->text;
	bool is_number = *text && !text[strspn(text, "0123456789")];
	int number = (int)gputopo__parse_number(text, 10, spelling->most);

	if (is_number && number < 0)
		return refuse_as_too_big(reading, spelling->most);
	if (!is_number || number < spelling->least)
		return FAIL(reading->error, -EINVAL,
			    "--%s takes a whole number of %d or more, not \"%s\"", spelling->name,
			    spelling->least, text);
	reading->setting.number = number;
	return 0;
}

static int read_choice(struct reading *reading)
{
	reading->setting.number = place_of_word(reading->spelling->words, reading->text);
	if (reading->setting.number < 0)
		return refuse(reading, reading->spelling->words, reading->text);
	return 0;
}

/* Turns "a|b|c" into "a, b and c". */
static const char *words_in_prose(struct arena *arena, const char *words)
{
	struct list parts = gputopo__split(arena, words, "|");

	if (parts.count == 0)
		return words;

	const char *last = parts.items[--parts.count];
	return gputopo__format(arena, "%s and %s", gputopo__join(arena, &parts, ", "), last);
}

static int read_words(struct reading *reading)
{
	const char *known = reading->spelling->words;
	struct list words = gputopo__split(reading->arena, reading->text, ", ");
	const char *word;

	list_for_each(word, &words) {
		int index = place_of_word(known, word);

		if (index < 0)
			return refuse(reading, words_in_prose(reading->arena, known), word);
		reading->setting.number |= 1 << index;
	}
	return 0;
}

static int read_set(struct reading *reading)
{
	struct gputopo_set *set = NULL;
	int status = gputopo_set_parse(reading->text, &set);

	if (status == -ENOMEM)
		return FAIL_NO_MEMORY(reading->error);
	if (status == -E2BIG)
		return refuse_as_too_big(reading, GPUTOPO_MAX_CPUS);
	if (gputopo__set_is_empty(set))
		status = refuse(reading, "a list like 0-7,32-39", reading->text);
	else
		reading->setting.text =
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

static int read_gpus(struct reading *reading)
{
	if (has_empty_name(reading->text))
		return FAIL(reading->error, -EINVAL, "--%s has an empty name in \"%s\"",
			    reading->spelling->name, reading->text);
	reading->setting.text = reading->text;
	return 0;
}

static int read_value(struct reading *reading)
{
	switch (reading->spelling->kind) {
	case KIND_FLAG:
		return read_flag(reading);
	case KIND_COUNT:
		return read_count(reading);
	case KIND_CHOICE:
		return read_choice(reading);
	case KIND_WORDS:
		return read_words(reading);
	case KIND_SET:
		return read_set(reading);
	case KIND_GPUS:
		return read_gpus(reading);
	default:
		reading->setting.text = reading->text;
		return 0;
	}
}

enum option gputopo__option_named(const char *name)
{
	enum option option = 0;

	while (option < OPTION_COUNT && strcmp(spellings[option].name, name) != 0)
		option++;
	return option;
}

const char *gputopo__option_name(enum option option)
{
	return spellings[option].name;
}

/* The option that a name such as "no-scope" undoes, or OPTION_COUNT. Flags have "no" for that. */
static enum option option_undone_by(const char *name)
{
	const char *rest = gputopo__after(name, "no-");
	enum option option = rest ? gputopo__option_named(rest) : OPTION_COUNT;

	if (option == OPTION_COUNT || spellings[option].kind == KIND_FLAG)
		return OPTION_COUNT;
	return option;
}

int gputopo__read_option(struct arena *arena, const char *name, const char *value,
			 enum option *option, struct setting *setting, struct gputopo_error *error)
{
	struct reading reading = { .arena = arena, .text = value ? value : "", .error = error };

	*option = option_undone_by(name);
	if (*option != OPTION_COUNT) {
		if (value)
			return FAIL(error, -EINVAL, "--%s takes no value", name);
		*setting = (struct setting){ .is_undone = true };
		return 0;
	}

	*option = gputopo__option_named(name);
	if (*option == OPTION_COUNT)
		return FAIL(error, -ENOENT, "there is no option --%s", name);
	reading.spelling = &spellings[*option];
	if (!value && reading.spelling->kind != KIND_FLAG)
		return FAIL(error, -EINVAL, "--%s needs a value", name);

	int status = read_value(&reading);
	if (arena->failed)
		return FAIL_NO_MEMORY(error);
	if (status == 0)
		*setting = reading.setting;
	return status;
}

static const char *chosen_words(struct arena *arena, const char *words, unsigned int bits)
{
	struct list known = gputopo__split(arena, words, "|");
	struct list chosen = { 0 };

	for (size_t i = 0; i < known.count; i++)
		if (bits & (1U << i))
			gputopo__list_add(arena, &chosen, known.items[i]);
	return gputopo__join(arena, &chosen, ",");
}

const char *gputopo__setting_text(struct arena *arena, enum option option,
				  const struct setting *setting)
{
	const struct spelling *spelling = &spellings[option];

	if (setting->text)
		return setting->text;
	if (spelling->kind == KIND_CHOICE)
		return chosen_words(arena, spelling->words, 1U << setting->number);
	if (spelling->kind == KIND_WORDS)
		return chosen_words(arena, spelling->words, (unsigned int)setting->number);
	return gputopo__format(arena, "%d", setting->number);
}
