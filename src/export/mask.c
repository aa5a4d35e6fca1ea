/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#define WORD_BITS 32

/* Returns the number of characters that it wrote. */
static int print_word(char *text, uint32_t word, enum mask_style style, bool is_first, bool is_last)
{
	if (style == MASK_NUMBER)
		return sprintf(text, is_first ? "0x%" PRIx32 : "%08" PRIx32, word);
	if (style == MASK_KERNEL)
		return sprintf(text, "%08" PRIx32, word);
	if (word == 0)
		return is_last ? sprintf(text, "0x0") : 0;
	return sprintf(text, "0x%08" PRIx32, word);
}

const char *mask_text(const struct gputopo_set *set, enum mask_style style)
{
	static char text[GPUTOPO_MAX_CPUS / WORD_BITS * sizeof("0x00000000,")];
	uint32_t words[GPUTOPO_MAX_CPUS / WORD_BITS] = { 0 };
	char *end = text;
	int highest = 0;

	gputopo_set_for_each(id, set) {
		highest = id / WORD_BITS;
		words[highest] |= UINT32_C(1) << id % WORD_BITS;
	}
	for (int i = highest; i >= 0; i--) {
		end += print_word(end, words[i], style, i == highest, i == 0);
		if (i > 0 && style != MASK_NUMBER)
			*end++ = ',';
	}
	return text;
}
