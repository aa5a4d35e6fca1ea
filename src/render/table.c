/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#include <langinfo.h>
#include <locale.h>
#include <sys/param.h>
#include <wchar.h>

#define MOST_WIDTH 100
#define GAP 2
#define LEAST_ELASTIC_WIDTH 10

struct row *table_add(struct table *table, const char *const *cells)
{
	struct row *row = NEW(struct row, .cells = allocate(table->column_count, sizeof(*cells)));

	for (size_t i = 0; i < table->column_count; i++)
		row->cells[i] = cells[i] ? printable(cells[i]) : NULL;
	push(&table->rows, row);
	return row;
}

static bool is_in_utf8(void)
{
	return strcmp(nl_langinfo(CODESET), "UTF-8") == 0;
}

bool terminal_takes_utf8(void)
{
	return setlocale(LC_CTYPE, "") && is_in_utf8();
}

/* The columns that a text takes on a terminal: two for a wide character, and none for an accent. */
static size_t shown_width(const char *text)
{
	size_t size = 0;

	while (text[size] && (unsigned char)text[size] < 0x80)
		size++;
	if (!text[size])
		return size;

	/* Loading a locale takes a tenth of a short command's time, so ASCII does without. */
	if (!is_in_utf8() && !terminal_takes_utf8() && !setlocale(LC_CTYPE, "C.UTF-8"))
		return text_width(text);

	wchar_t *wide = allocate(strlen(text), sizeof(*wide));
	size_t count = mbstowcs(wide, text, strlen(text));
	int width = count == (size_t)-1 ? -1 : wcswidth(wide, count);
	return width < 0 ? text_width(text) : (size_t)width;
}

/* The lines of a cell that has `room` columns. */
static struct list lines_of(const char *cell, size_t room)
{
	struct list lines = { 0 };

	if (shown_width(cell) > room)
		return wrap(cell, room);
	push(&lines, cell);
	return lines;
}

/* 0 for a column that nothing fills. */
static size_t column_width(const struct table *table, size_t column, size_t room)
{
	const char *title = table->columns[column].title;
	const struct row *row;
	const char *line;
	size_t width = 0;

	list_for_each(row, &table->rows) {
		if (!row->cells[column])
			continue;

		struct list lines = lines_of(row->cells[column], room);
		list_for_each(line, &lines)
			width = MAX(width, shown_width(line));
	}
	return width && title ? MAX(width, strlen(title)) : width;
}

static bool has_flag(const struct table *table, size_t column, enum column_flag flag)
{
	return table->columns[column].flags & flag;
}

static bool fits(const struct table *table, const size_t *widths)
{
	size_t total = 0;

	for (size_t column = 0; column < table->column_count; column++)
		if (widths[column])
			total += widths[column] + GAP;
	return total <= MOST_WIDTH + GAP;
}

static void squeeze(const struct table *table, size_t *widths)
{
	while (!fits(table, widths)) {
		size_t *widest = NULL;

		for (size_t column = 0; column < table->column_count; column++) {
			size_t to_beat = widest ? *widest : LEAST_ELASTIC_WIDTH;

			if (has_flag(table, column, COLUMN_ELASTIC) && widths[column] > to_beat)
				widest = &widths[column];
		}
		if (!widest)
			return;
		--*widest;
	}
}

/* Spaces are printed only once something follows them. */
static void print_line(const struct table *table, const size_t *widths, const char *const *texts,
		       const char *colour)
{
	bool is_coloured = colour && use_colour();
	size_t start = 0;
	size_t printed = 0;

	fputs(is_coloured ? colour : "", stdout);
	for (size_t column = 0; column < table->column_count; column++) {
		if (!widths[column])
			continue;
		if (texts[column] && *texts[column]) {
			size_t width = shown_width(texts[column]);
			size_t left = start;

			if (has_flag(table, column, COLUMN_RIGHT))
				left += widths[column] - width;
			printf("%*s%s", (int)(left - printed), "", texts[column]);
			printed = left + width;
		}
		start += widths[column] + GAP;
	}
	puts(is_coloured ? COLOUR_OFF : "");
}

static void print_row(const struct table *table, const size_t *rooms, const size_t *widths,
		      const struct row *row)
{
	struct list *lines = allocate(table->column_count, sizeof(*lines));
	const char **texts = allocate(table->column_count, sizeof(*texts));
	size_t height = 0;

	for (size_t column = 0; column < table->column_count; column++) {
		if (rooms[column] && row->cells[column])
			lines[column] = lines_of(row->cells[column], rooms[column]);
		else if (rooms[column] && !has_flag(table, column, COLUMN_SPARSE))
			push(&lines[column], "-");
		height = MAX(height, lines[column].count);
	}
	for (size_t line = 0; line < height; line++) {
		for (size_t column = 0; column < table->column_count; column++)
			texts[column] = gputopo__list_at(&lines[column], line);
		if (!texts[0])
			texts[0] = row->continuation;
		print_line(table, widths, texts, row->colour);
	}
}

/* Prints the columns that have some room. */
static void print_part(const struct table *table, size_t *rooms)
{
	size_t *widths = allocate(table->column_count, sizeof(*widths));
	const char **titles = allocate(table->column_count, sizeof(*titles));
	const struct row *row;

	squeeze(table, rooms);
	for (size_t column = 0; column < table->column_count; column++) {
		titles[column] = table->columns[column].title;
		widths[column] = rooms[column] ? column_width(table, column, rooms[column]) : 0;
	}
	if (titles[0])
		print_line(table, widths, titles, COLOUR_BOLD);
	list_for_each(row, &table->rows)
		print_row(table, rooms, widths, row);
}

/* Gives `part` the widths of the key columns and of those from `first` to `end`, and no others. */
static void choose_columns(const struct table *table, const size_t *widths, size_t first,
			   size_t end, size_t *part)
{
	for (size_t column = 0; column < table->column_count; column++) {
		bool is_chosen = column >= first && column < end;

		part[column] =
			is_chosen || has_flag(table, column, COLUMN_KEY) ? widths[column] : 0;
	}
}

static size_t end_of_topic(const struct table *table, size_t first)
{
	size_t end = first + 1;

	while (end < table->column_count && !has_flag(table, end, COLUMN_NEW_TOPIC))
		end++;
	return end;
}

/* Each part has the key columns, and as many whole topics as fit. */
void table_print(const struct table *table)
{
	size_t *widths = allocate(table->column_count, sizeof(*widths));
	size_t *part = allocate(table->column_count, sizeof(*part));
	bool is_part_filled = false;
	size_t first = 0;

	if (table->rows.count == 0)
		return;
	for (size_t topic = 0, end; topic < table->column_count; topic = end) {
		bool is_topic_filled = false;

		end = end_of_topic(table, topic);
		for (size_t column = topic; column < end; column++) {
			widths[column] = column_width(table, column, SIZE_MAX);
			is_topic_filled |= widths[column] && !has_flag(table, column, COLUMN_KEY);
		}
		choose_columns(table, widths, first, end, part);
		if (is_part_filled && is_topic_filled && !fits(table, part)) {
			choose_columns(table, widths, first, topic, part);
			print_part(table, part);
			putchar('\n');
			first = topic;
		}
		is_part_filled |= is_topic_filled;
	}
	choose_columns(table, widths, first, table->column_count, part);
	print_part(table, part);
}
