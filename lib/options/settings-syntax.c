/* SPDX-License-Identifier: Apache-2.0 */
/* The two spellings of settings: a file with one on each line, and words as on a command line. */
#include "options/options.h"

#include <sys/stat.h>

#define LETTERS "abcdefghijklmnopqrstuvwxyz"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"
#define NO_BREAK_SPACE "\xc2\xa0"

struct parser {
	struct gputopo_settings *settings;
	struct gputopo_setting where; /* the origin, file and line of what is being read */
};

static void complain(const struct parser *parser, const char *text, const char *mistake)
{
	struct gputopo_settings *settings = parser->settings;

	gputopo__warn(&settings->arena, &settings->warnings, "bad-default",
		      "%s: \"%.200s\" %s, so it is ignored", parser->where.origin, text, mistake);
}

static bool is_one_of(char character, const char *set)
{
	return character != '\0' && strchr(set, character);
}

/* Turns "--No_SMT" into "no-smt". Returns NULL for what cannot be the name of an option. */
static const char *normal_name(struct arena *arena, const char *text, size_t length)
{
	char *name = gputopo__copy(arena, text, length);

	if (!name)
		return NULL;
	if (gputopo__after(name, "--"))
		name += 2;
	for (char *letter = name; *letter; letter++) {
		/* tolower() would depend on the host program's locale. */
		if (*letter >= 'A' && *letter <= 'Z')
			*letter += 'a' - 'A';
		if (*letter == '_')
			*letter = '-';
	}
	if (!is_one_of(*name, LETTERS) || name[strspn(name, LETTERS "0123456789-")])
		return NULL;
	return name;
}

/* Every rank reads a default, and standard input is the job's. */
static bool names_a_stream(const char *path)
{
	struct stat file;

	return strcmp(path, "-") == 0 || (stat(path, &file) == 0 && S_ISFIFO(file.st_mode));
}

/* The name is the first `length` bytes of `text`. */
static void add(const struct parser *parser, const char *text, size_t length, const char *value)
{
	struct arena *arena = &parser->settings->arena;
	const char *name = normal_name(arena, text, length);
	const char *printable = gputopo__printable(arena, value);
	struct gputopo_setting setting = parser->where;

	setting.name = name;
	setting.value = value;
	if (!name)
		complain(parser, text, "does not begin with the name of an option");
	else if (gputopo__option_named(name) == OPTION_COUNT &&
		 gputopo__option_undone_by(name) == OPTION_COUNT)
		gputopo__warn(arena, &parser->settings->warnings, "bad-default",
			      "%s: there is no option --%.200s; this default is ignored",
			      parser->where.origin, name);
	else if (value && !*value)
		complain(parser, name, "has an empty value");
	else if (value && (!printable || strcmp(printable, value) != 0))
		complain(parser, name, "has a value that is not printable UTF-8 text");
	else if (value && strcmp(name, "hints") == 0 && names_a_stream(value))
		complain(parser, name, "cannot be standard input or a pipe in a default");
	else
		gputopo__list_copy(arena, &parser->settings->entries, &setting, sizeof(setting));
}

/*
 * Cuts the next word off `*rest`, and removes its quotes as a shell would. Returns NULL at the end,
 * and at a quote that is not closed.
 */
static char *next_word(const struct parser *parser, char **rest)
{
	char *word = *rest + strspn(*rest, WHITE_SPACE);
	char *from = word;
	char *to = word;
	char quote = '\0';

	if (!*word)
		return NULL;
	for (; *from && (quote || !is_one_of(*from, WHITE_SPACE)); from++) {
		if (*from == quote)
			quote = '\0';
		else if (!quote && is_one_of(*from, "\"'"))
			quote = *from;
		else
			*to++ = *from;
	}
	*rest = *from ? from + 1 : from;
	*to = '\0';
	if (quote) {
		complain(parser, word, "lacks its closing quote");
		return NULL;
	}
	return word;
}

/* "--scope gpu --mem=bind --no-smt". A word that does not begin with "--" is a value. */
static void parse_words(const struct parser *parser, char *text)
{
	char *word = next_word(parser, &text);

	while (word) {
		char *following = next_word(parser, &text);
		size_t length = strcspn(word, "=");

		if (!gputopo__after(word, "--")) {
			complain(parser, word, "is neither an option like --scope nor its value");
		} else if (word[length] == '=') {
			add(parser, word, length, word + length + 1);
		} else if (following && !gputopo__after(following, "--")) {
			add(parser, word, length, following);
			following = next_word(parser, &text);
		} else {
			add(parser, word, length, NULL);
		}
		word = following;
	}
}

/* A comment begins with '#' at the start of a word, outside quotes. */
static void cut_comment(char *line)
{
	char quote = '\0';

	for (char *next = line; *next; next++) {
		bool starts_word = next == line || is_one_of(next[-1], WHITE_SPACE "=");

		if (*next == quote) {
			quote = '\0';
		} else if (!quote && starts_word && is_one_of(*next, "\"'")) {
			quote = *next;
		} else if (!quote && starts_word && *next == '#') {
			*next = '\0';
			return;
		}
	}
}

/* Turns "a, b" into "a,b". */
static void tighten_list(char *value)
{
	char *to = value;

	for (const char *from = value; *from; from++) {
		bool follows_comma = to > value && to[-1] == ',';

		if (follows_comma && is_one_of(*from, WHITE_SPACE))
			continue;
		while (*from == ',' && to > value && is_one_of(to[-1], WHITE_SPACE))
			to--;
		*to++ = *from;
	}
	*to = '\0';
}

/* "name", "name = value", "name: value" or "name value". */
static void parse_assignment(const struct parser *parser, char *line)
{
	size_t length = strcspn(line, "=:" WHITE_SPACE);
	char *value = line + length;

	if (!*value) {
		add(parser, line, length, NULL);
		return;
	}
	value += strspn(value, WHITE_SPACE);
	if (is_one_of(*value, "=:"))
		value = gputopo__trim(value + 1, WHITE_SPACE);

	if (is_one_of(*value, "\"'")) {
		char *end = strchr(value + 1, *value);

		if (!end || end[1] != '\0') {
			complain(parser, line, "does not end with its closing quote");
			return;
		}
		*end = '\0';
		value++;
	} else {
		tighten_list(value);
	}
	add(parser, line, length, value);
}

/* Text that was copied from a web page has no-break spaces, and joined files have several marks. */
static void blank_out(char *text, const char *character)
{
	for (char *found = strstr(text, character); found; found = strstr(found, character))
		memset(found, ' ', strlen(character));
}

void gputopo__settings_parse_file(struct gputopo_settings *settings, const char *path,
				  const char *text, size_t size)
{
	struct arena *arena = &settings->arena;
	struct parser parser = { settings, { .file = gputopo__printable(arena, path) } };
	char *rest = gputopo__copy(arena, text, size);

	if (!rest || !parser.where.file)
		return;
	if (strlen(rest) != size) {
		gputopo__warn(arena, &settings->warnings, "bad-default",
			      "%s: the file is not UTF-8 text, so it is ignored", path);
		return;
	}
	blank_out(rest, BYTE_ORDER_MARK);
	blank_out(rest, NO_BREAK_SPACE);
	while (rest) {
		/* Lines end with LF, CRLF or CR. */
		bool ends_with_both = gputopo__after(rest + strcspn(rest, "\r\n"), "\r\n");
		char *line = strsep(&rest, ends_with_both ? "\n" : "\r\n");

		parser.where.line++;
		parser.where.origin =
			gputopo__format(arena, "%s:%d", parser.where.file, parser.where.line);
		cut_comment(line);
		line = gputopo__trim(line, WHITE_SPACE);
		if (gputopo__after(line, "--") && strstr(line, " --"))
			parse_words(&parser, line);
		else if (*line && *line != ';')
			parse_assignment(&parser, line);
	}
}

void gputopo__settings_parse_variable(struct gputopo_settings *settings, const char *variable,
				      const char *text)
{
	const struct parser parser = { settings, { .origin = variable } };
	char *words = gputopo__copy(&settings->arena, text, strlen(text));

	if (words)
		parse_words(&parser, words);
}
