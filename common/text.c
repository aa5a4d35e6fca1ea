/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

#include <iconv.h>

/* The number of bytes in a UTF-8 character that starts with this one; 0 if none does. */
static size_t encoded_length(unsigned char first)
{
	if (first < 0x80)
		return 1;
	if (first < 0xc0)
		return 0;
	if (first < 0xe0)
		return 2;
	return first < 0xf0 ? 3 : 4;
}

/* The length of the printable character at `text`, or 0 if there is none. */
static size_t printable_length(const unsigned char *text)
{
	/* By length. A lower code is a control character, or is not in its shortest form. */
	static const uint32_t least[] = { 0, 0x20, 0xa0, 0x800, 0x10000 };
	size_t length = encoded_length(*text);
	uint32_t code = length == 1 ? *text : *text & (0xffU >> length);

	for (size_t i = 1; i < length; i++) {
		if ((text[i] & 0xc0) != 0x80)
			return 0;
		code = code << 6 | (text[i] & 0x3fU);
	}

	bool is_control = code < least[length] || code == 0x7f;
	bool is_surrogate = code >= 0xd800 && code <= 0xdfff;
	bool is_barred_from_xml = code == 0xfffe || code == 0xffff || code > 0x10ffff;
	if (is_control || is_surrogate || is_barred_from_xml)
		return 0;
	return length;
}

void gputopo__make_printable(char *text)
{
	while (*text) {
		size_t length = printable_length((const unsigned char *)text);

		if (length)
			text += length;
		else
			*text++ = '?';
	}
}

const char *gputopo__printable(struct arena *arena, const char *text)
{
	char *copy = text && *text ? gputopo__copy(arena, text, strlen(text)) : NULL;

	if (copy)
		gputopo__make_printable(copy);
	return copy;
}

const char *gputopo__after(const char *text, const char *prefix)
{
	size_t length = strlen(prefix);

	return text && strncmp(text, prefix, length) == 0 ? text + length : NULL;
}

const char *gputopo__value_in(const char *entry, const char *name)
{
	/* A rank looks for dozens of names among a launcher's hundreds, and most differ at once. */
	if (!entry || *entry != *name)
		return NULL;
	return gputopo__after(gputopo__after(entry, name), "=");
}

char *gputopo__trim(char *text, const char *blanks)
{
	size_t length = strlen(text);

	while (length > 0 && strchr(blanks, text[length - 1]))
		length--;
	text[length] = '\0';
	return text + strspn(text, blanks);
}

void gputopo__set_error(struct gputopo_error *error, int code, const char *format, ...)
{
	va_list arguments;

	if (!error)
		return;
	error->code = code;
	va_start(arguments, format);
	vsnprintf(error->message, sizeof(error->message), format, arguments);
	va_end(arguments);
	gputopo__make_printable(error->message);
}

/* This is not in lib/, where the headers of a prefix with hwloc may bring another iconv.h. */
char *gputopo__from_utf16(struct arena *arena, const struct bytes *input, size_t *size)
{
	/* Two bytes become at most three. */
	size_t room = input->size / 2 * 3;
	size_t left = input->size;
	char *text = gputopo__alloc(arena, room + 1, 1);
	char *from = input->data;
	char *to = text;

	if (!text)
		return NULL;

	iconv_t converter = iconv_open("UTF-8", "UTF-16");
	if ((intptr_t)converter == -1)
		return NULL;

	size_t result = iconv(converter, &from, &left, &to, &room);
	iconv_close(converter);
	*size = (size_t)(to - text);
	return result == (size_t)-1 ? NULL : text;
}
