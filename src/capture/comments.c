/* SPDX-License-Identifier: Apache-2.0 */
#include "capture/comments.h"

#include <stdbool.h>
#include <string.h>

static bool starts_with(const char *text, const char *start)
{
	return strncmp(text, start, strlen(start)) == 0;
}

/* The length of the part from `opening` through `closing`; 0 if the text starts otherwise. */
static size_t span(const char *text, const char *opening, const char *closing)
{
	if (!starts_with(text, opening))
		return 0;

	const char *end = strstr(text + strlen(opening), closing);
	return end ? (size_t)(end - text) + strlen(closing) : strlen(text);
}

static size_t comment_length(const char *text)
{
	if (starts_with(text, "<?xml "))
		return 0;
	if (starts_with(text, "<?"))
		return span(text, "<?", "?>");
	if (starts_with(text, "<![CDATA["))
		return span(text, "<![CDATA[", "]]>");
	return span(text, "<!--", "-->");
}

void remove_xml_comments(char *text)
{
	char *kept = text;

	while (*text) {
		size_t length = comment_length(text);

		if (length)
			text += length;
		else
			*kept++ = *text++;
	}
	*kept = '\0';
}
