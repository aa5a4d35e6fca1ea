/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#include <langinfo.h>
#include <locale.h>
#include <wchar.h>

#define MOST_WIDTH 100
#define GAP 2
#define LEAST_ELASTIC_WIDTH 10

struct cell {
	const char *title;
	unsigned int flags;
	const char *text;
};

/* A column as it is printed. */
struct column {
	const char *title;
	unsigned int flags;
	size_t index; /* of its cells */
	size_t room;  /* beyond which a text is wrapped */
	size_t width;
	struct list lines; /* of the row that is being printed */
};

static bool is_in_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool terminal_takes_utf8(void)
{
	return setlocale(LC_CTYPE, "") && is_in_utf8();
}

/* Loading a locale takes a tenth of a short command's time, so ASCII does without. */
static bool load_locale_for(const char *text)
{
	while (*text && (unsigned char)*text < 0x80)
		text++;
	return *text && (is_in_utf8() || terminal_takes_utf8() || setlocale(LC_CTYPE, "C.UTF-8"));
}

/* The columns that a text takes on a terminal: two for a wide character, and none for an accent. */
static size_t shown_width(const char *text)
{
	if (!load_locale_for(text))
		return text_width(text);

	wchar_t *wide = allocate(strlen(text), sizeof(*wide));
	size_t count = mbstowcs(wide, text, strlen(text));
	int width = count == (size_t)-1 ? -1 : wcswidth(wide, count);
	return width < 0 ? text_width(text) : (size_t)width;
}

/* A printable copy, with "?" also for what has no known width, such as a line separator. */
static const char *cell_text(const char *text)
{
	char *copy = printable(text);
	wchar_t character;
	int size;

	if (!load_locale_for(copy))
		return copy;
	for (char *c = copy; (size = mbtowc(&character, c, MB_CUR_MAX)) > 0; c += size)
		if (wcwidth(character) < 0)
			memset(c, '?', (size_t)size);
	return copy;
}

struct row *add_row(struct list *table)
{
	struct row *row = allocate(1, sizeof(*row));

	push(table, row);
	return row;
}

void add_cell(struct row *row, const char *title, unsigned int flags, const char *text)
{
	push(&row->cells, NEW(struct cell, title, flags, text ? cell_text(text) : NULL));
}

void add_pair(struct list *table, const char *name, const char *text)
{
	struct row *row = add_row(table);

	add_cell(row, NULL, 0, name);
	add_cell(row, NULL, 0, text);
}

/* There are none if the text is unknown. */
static struct list lines_of(const struct row *row, const struct column *column)
{
	const struct cell *cell = row->cells.items[column->index];
	struct list lines = { 0 };

	if (cell->text && shown_width(cell->text) > column->room)
		return wrap(cell->text, column->room);
	if (cell->text)
		push(&lines, cell->text);
	return lines;
}

/* 0 for a column that nothing fills. */
static size_t measure(const struct list *table, const struct column *column)
{
	size_t width = 0;

	list_for_each(const struct row *, row, table) {
		struct list lines = lines_of(row, column);

		list_for_each(const char *, line, &lines)
			width = MAX(width, shown_width(line));
	}
	return width && column->title ? MAX(width, strlen(column->title)) : width;
}

static size_t total_room(const struct list *columns)
{
	size_t total = 0;

	list_for_each(const struct column *, column, columns)
		total += column->room + GAP;
	return total;
}

static void squeeze(const struct list *columns)
{
	while (total_room(columns) > MOST_WIDTH + GAP) {
		struct column *widest = NULL;

		list_for_each(struct column *, column, columns)
			if ((column->flags & COLUMN_ELASTIC) &&
			    column->room > (widest ? widest->room : LEAST_ELASTIC_WIDTH))
				widest = column;
		if (!widest)
			return;
		widest->room--;
	}
}

/* Prints one of the columns' lines. Spaces come out only once something follows them. */
static void print_line(const struct list *columns, size_t line, const struct row *row)
{
	bool is_coloured = row->colour && use_colour();
	size_t spaces = 0;

	fputs(is_coloured ? row->colour : "", stdout);
	list_for_each(const struct column *, column, columns) {
		const char *text = gputopo__list_at(&column->lines, line);

		if (!text && column_index == 0)
			text = row->continuation;

		size_t padding = column->width - (text ? shown_width(text) : 0);
		size_t before = column->flags & COLUMN_RIGHT ? padding : 0;
		spaces += before;
		if (text && *text) {
			printf("%*s%s", (int)spaces, "", text);
			spaces = 0;
		}
		spaces += padding - before + GAP;
	}
	puts(is_coloured ? COLOUR_OFF : "");
}

static void print_part(const struct list *table, const struct list *columns)
{
	bool has_titles = false;

	squeeze(columns);
	list_for_each(struct column *, column, columns) {
		column->width = measure(table, column);
		column->lines = (struct list){ 0 };
		push(&column->lines, column->title);
		has_titles = column->title != NULL;
	}
	if (has_titles)
		print_line(columns, 0, &(struct row){ .colour = COLOUR_BOLD });
	list_for_each(const struct row *, row, table) {
		size_t height = 0;

		list_for_each(struct column *, column, columns) {
			column->lines = lines_of(row, column);
			if (column->lines.count == 0 && !(column->flags & COLUMN_SPARSE))
				push(&column->lines, "-");
			height = MAX(height, column->lines.count);
		}
		for (size_t line = 0; line < height; line++)
			print_line(columns, line, row);
	}
}

/* The filled columns of the topic that starts at `*next`, which moves past it. */
static struct list next_topic(const struct list *table, size_t *next)
{
	const struct row *first = table->items[0];
	const struct cell *cell = first->cells.items[*next];
	struct list topic = { 0 };

	do {
		struct column *column =
			NEW(struct column, cell->title, cell->flags, *next, .room = SIZE_MAX);

		column->room = measure(table, column);
		if (column->room)
			push(&topic, column);
		cell = gputopo__list_at(&first->cells, ++*next);
	} while (cell && !(cell->flags & COLUMN_NEW_TOPIC));
	return topic;
}

/* Each part has the key columns, and as many whole topics as fit. */
void table_print(const struct list *table)
{
	const struct row *first = gputopo__list_at(table, 0);
	struct list part = { 0 };
	size_t key_count = 0;

	if (!first)
		return;
	for (size_t next = 0; next < first->cells.count;) {
		struct list topic = next_topic(table, &next);

		if (part.count > key_count && topic.count &&
		    total_room(&part) + total_room(&topic) > MOST_WIDTH + GAP) {
			print_part(table, &part);
			putchar('\n');
			part.count = key_count;
		}
		list_for_each(struct column *, column, &topic) {
			push(&part, column);
			key_count += (column->flags & COLUMN_KEY) != 0;
		}
	}
	print_part(table, &part);
}
