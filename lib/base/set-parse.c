/* SPDX-License-Identifier: Apache-2.0 */
/* Reading sets from text: lists such as "0-7,32-39", and hexadecimal masks. */
#include "base/base.h"

/* In a mask, a comma stands between words of this many bits. */
#define MASK_WORD_BITS 32
#define SPACES " \t\r\n"
#define MOST_RANGES ((size_t)16 * GPUTOPO_MAX_CPUS)

static int finish_parse(struct set_builder *builder, int status, const struct gputopo_set **set)
{
	if (status < 0)
		builder->count = 0;

	const struct gputopo_set *parsed = gputopo__set_finish(builder);
	if (status == 0)
		*set = parsed;
	return status;
}

static int parse_id(const char **cursor)
{
	int id = 0;

	if (!isdigit((unsigned char)**cursor))
		return -EINVAL;
	for (; isdigit((unsigned char)**cursor); (*cursor)++) {
		id = id * 10 + (**cursor - '0');
		if (id >= GPUTOPO_MAX_CPUS)
			return -E2BIG;
	}
	return id;
}

/* Returns whether `wanted` is next, and if so steps over it. */
static bool take(const char **cursor, char wanted)
{
	if (**cursor != wanted)
		return false;
	(*cursor)++;
	return true;
}

/* Reads "4", "4-15", or "4-15:2" for every second id. */
static int parse_range(struct set_builder *builder, const char **cursor)
{
	int first = parse_id(cursor);
	int last = first;
	int stride = 1;

	if (first < 0)
		return first;
	if (take(cursor, '-')) {
		last = parse_id(cursor);
		if (last < 0)
			return last;
		if (take(cursor, ':'))
			stride = parse_id(cursor);
	}
	if (last < first || stride < 1)
		return -EINVAL;

	if (stride == 1)
		gputopo__set_add_range(builder, first, last);
	else
		for (int id = first; id <= last; id += stride)
			gputopo__set_add_range(builder, id, id);

	/* A short text with many strides would otherwise take gigabytes. */
	return builder->count > MOST_RANGES ? -E2BIG : 0;
}

static int parse_ranges(struct set_builder *builder, const char *text)
{
	if (*text == '\0')
		return 0;
	do {
		text += strspn(text, SPACES);

		int status = parse_range(builder, &text);
		if (status < 0)
			return status;
		text += strspn(text, SPACES);
	} while (take(&text, ','));
	return *text == '\0' ? 0 : -EINVAL;
}

int gputopo__set_parse_list(struct arena *arena, const char *text, const struct gputopo_set **set)
{
	struct set_builder builder = { .arena = arena };

	return finish_parse(&builder, parse_ranges(&builder, text), set);
}

int gputopo_set_parse(const char *list, struct gputopo_set **set)
{
	struct arena scratch = { 0 };
	const struct gputopo_set *parsed = NULL;
	int status = gputopo__set_parse_list(&scratch, list, &parsed);

	if (status < 0)
		return status;
	return gputopo__set_hand_over(&scratch, parsed, set);
}

static int add_digit(struct set_builder *builder, char digit, size_t lowest_bit)
{
	if (!isxdigit((unsigned char)digit))
		return -EINVAL;

	int value = digit <= '9' ? digit - '0' : (digit | ' ') - 'a' + 10;
	if (value && lowest_bit >= GPUTOPO_MAX_CPUS)
		return -E2BIG;
	for (int i = 0; i < 4; i++)
		if (value & (1 << i))
			gputopo__set_add_range(builder, (int)lowest_bit + i, (int)lowest_bit + i);
	return 0;
}

/* The lowest bit comes last, so this reads backwards. */
static int parse_bits(struct set_builder *builder, const char *text)
{
	const char *cursor = text + strlen(text);
	size_t word_start = 0;
	size_t bit = 0;

	while (cursor > text) {
		cursor--;
		if (*cursor == ',') {
			if (bit - word_start > MASK_WORD_BITS)
				return -EINVAL;
			word_start += MASK_WORD_BITS;
			bit = word_start;
		} else if ((*cursor == 'x' || *cursor == 'X') && cursor > text &&
			   cursor[-1] == '0') {
			cursor--;
			if (cursor > text && cursor[-1] != ',')
				return -EINVAL;
		} else {
			int status = add_digit(builder, *cursor, bit);

			if (status < 0)
				return status;
			bit += 4;
		}
	}
	return bit > word_start ? 0 : -EINVAL;
}

int gputopo__set_parse_mask(struct arena *arena, const char *text, const struct gputopo_set **set)
{
	struct set_builder builder = { .arena = arena };

	return finish_parse(&builder, parse_bits(&builder, text), set);
}

const struct gputopo_set *gputopo__set_in(struct arena *arena, const char *text)
{
	const struct gputopo_set *set = NULL;

	if (text)
		gputopo__set_parse_list(arena, text, &set);
	return gputopo__set_is_empty(set) ? NULL : set;
}
