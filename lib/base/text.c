/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

int64_t gputopo__parse_number(const char *text, int base, int64_t most)
{
	char *end;

	if (!text || !isxdigit((unsigned char)*text))
		return -ENODATA;

	unsigned long long number = strtoull(text, &end, base);
	if (*end || number > (unsigned long long)most)
		return -ENODATA;
	return (int64_t)number;
}

int gputopo__parse_int(const char *text)
{
	return (int)gputopo__parse_number(text, 10, INT_MAX);
}

char *gputopo__put_number(char *text, unsigned int number, unsigned int base, int least_digits)
{
	if (number >= base || least_digits > 1)
		text = gputopo__put_number(text, number / base, base, least_digits - 1);
	*text++ = "0123456789abcdef"[number % base];
	*text = '\0';
	return text;
}

/* The bytes in a unit such as "KiB" or "MB", or 0 if it is none. */
static int64_t bytes_in(const char *unit)
{
	int64_t binary = 1, decimal = 1;

	for (const char *prefix = "KMGT"; *prefix; prefix++) {
		binary *= 1024;
		decimal *= 1000;
		if (toupper((unsigned char)*unit) == *prefix && strcmp(unit + 1, "iB") == 0)
			return binary;
		if (toupper((unsigned char)*unit) == *prefix && strcmp(unit + 1, "B") == 0)
			return decimal;
	}
	return strcmp(unit, "B") == 0;
}

int64_t gputopo__parse_size(const char *text, int64_t unit)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return -ENODATA;

	unsigned long long number = strtoull(text, &end, 10);
	if (*end)
		unit = bytes_in(end + strspn(end, " "));
	if (unit == 0 || number > (unsigned long long)(INT64_MAX / unit))
		return -ENODATA;
	return (int64_t)number * unit;
}

int64_t gputopo__parse_thousandths(const char *text)
{
	char *end;

	if (!text || !isdigit((unsigned char)*text))
		return -ENODATA;
	long long whole = strtoll(text, &end, 10);
	if (whole > 1000000)
		return -ENODATA;

	int64_t value = whole * 1000;
	if (*end == '.')
		for (int64_t unit = 100; unit && isdigit((unsigned char)*++end); unit /= 10)
			value += (*end - '0') * unit;
	return value;
}

const char *gputopo__field(struct arena *arena, const char *text, const char *key)
{
	for (const char *line = text; line && *line; line += *line == '\n') {
		const char *value = gputopo__after(line, key);

		line = strchrnul(line, '\n');
		if (!value)
			continue;
		value += strspn(value, " \t");
		if (*value != ':')
			continue;
		value += 1 + strspn(value + 1, " \t");

		size_t length = (size_t)(line - value);
		while (length && isspace((unsigned char)value[length - 1]))
			length--;
		return gputopo__copy(arena, value, length);
	}
	return NULL;
}

struct list gputopo__split(struct arena *arena, const char *text, const char *separators)
{
	struct list parts = { 0 };
	char *rest = text ? gputopo__copy(arena, text, strlen(text)) : NULL;

	while (rest) {
		const char *part = strsep(&rest, separators);

		if (*part)
			gputopo__list_add(arena, &parts, part);
	}
	return parts;
}

const char *gputopo__parse_uuid(struct arena *arena, const char *text, const char *prefix)
{
	char uuid[] = "xxxxxxxx-xxxx-xxxx-xxxx-xxxxxxxxxxxx";
	const char *digits = gputopo__after(text, prefix);

	if (!digits || strlen(digits) != sizeof(uuid) - 1)
		return NULL;
	for (size_t i = 0; uuid[i]; i++) {
		bool fits = uuid[i] == '-' ? digits[i] == '-' : isxdigit((unsigned char)digits[i]);

		if (!fits)
			return NULL;
		uuid[i] = (char)tolower((unsigned char)digits[i]);
	}
	return gputopo__format(arena, "%s%s", prefix, uuid);
}
