/* SPDX-License-Identifier: Apache-2.0 */
/* What happens to a text on its way through terminals, mail, web pages and Windows. */
#include "source/matrix/matrix.h"

/* Besides white space, these quote a line or mark it up. No cell holds one. */
#define SEPARATORS " \t>#|`*\""

/* The length of a colour code, or 0. Its escape character is often lost, or shown as a sign. */
static size_t colour_code_at(const char *text)
{
	static const char *const escapes[] = { "\033", "^[", "\\x1b", "\u241b", "\ufffd" };
	const char *bracket = text;

	for (size_t i = 0; i < ARRAY_SIZE(escapes); i++)
		if (gputopo__after(text, escapes[i]))
			bracket = gputopo__after(text, escapes[i]);
	if (*bracket != '[')
		return 0;

	const char *end = bracket + 1 + strspn(bracket + 1, "0123456789;");
	return *end == 'm' ? (size_t)(end + 1 - text) : 0;
}

/* The length of what should count as a space, or 0. */
static size_t blank_at(const char *text)
{
	/* Spaces that do not break, and the byte order mark. */
	static const char *const blanks[] = { "\u00a0", "\u202f", "\ufeff" };

	if (gputopo__after(text, "\r\n"))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(blanks); i++)
		if (gputopo__after(text, blanks[i]))
			return strlen(blanks[i]);
	return colour_code_at(text);
}

char *gputopo__clean_paste(struct arena *arena, const struct bytes *input)
{
	bool is_utf16 =
		gputopo__after(input->data, "\xff\xfe") || gputopo__after(input->data, "\xfe\xff");
	size_t size = input->size;
	char *text = is_utf16 ? gputopo__from_utf16(arena, input, &size)
			      : gputopo__copy(arena, input->data, input->size);

	for (char *c = text; text && c < text + size; c++) {
		if (*c == '\0')
			*c = ' ';
		memset(c, ' ', blank_at(c));
		if (*c == '\r')
			*c = '\n';
	}
	return text;
}

struct list gputopo__words_of_line(struct arena *arena, const char *line)
{
	return gputopo__split(arena, gputopo__copy(arena, line, strcspn(line, "\n")), SEPARATORS);
}

struct list gputopo__cells_of_line(struct arena *arena, const char *line)
{
	char *rest = gputopo__copy(arena, line, strcspn(line, "\n"));
	struct list cells = { 0 };

	while (rest)
		gputopo__list_add(arena, &cells, gputopo__trim(strsep(&rest, "|"), SEPARATORS));
	return cells;
}
