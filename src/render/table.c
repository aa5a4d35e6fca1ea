/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#include <locale.h>
#include <string.h>

#define MOST_WIDTH 100
#define GAP 2
#define BRANCH_WIDTH 2
#define LEAST_ELASTIC_WIDTH 10

struct row *table_add(struct table *table, const char *const *cells)
{
	struct row *row = push_new(&table->rows, sizeof(*row));

	row->cells = memcpy(allocate(table->column_count, sizeof(*cells)), cells,
			    table->column_count * sizeof(*cells));
	return row;
}

#ifdef HAVE_SMARTCOLS

#include <libsmartcols.h>

#define SMARTCOLS_FUNCTIONS(X)              \
	X(scols_new_table)                  \
	X(scols_unref_table)                \
	X(scols_table_new_column)           \
	X(scols_table_new_line)             \
	X(scols_line_set_data)              \
	X(scols_line_set_color)             \
	X(scols_column_set_wrapfunc)        \
	X(scols_column_set_safechars)       \
	X(scols_wrapnl_chunksize)           \
	X(scols_wrapnl_nextchunk)           \
	X(scols_column_get_header)          \
	X(scols_cell_set_data)              \
	X(scols_cell_set_color)             \
	X(scols_table_enable_colors)        \
	X(scols_table_enable_noheadings)    \
	X(scols_table_set_column_separator) \
	X(scols_table_set_termforce)        \
	X(scols_table_set_stream)           \
	X(scols_print_table)

LAZY_LIBRARY(library, scols, SMARTCOLS, "tables", "required", "Prints tables");

/* 0 for a column that nothing fills. */
static size_t natural_width(const struct table *table, size_t column)
{
	const char *title = table->columns[column].title;
	size_t width = 0;

	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = table->rows.items[i];

		if (row->cells[column] && text_width(row->cells[column]) > width)
			width = text_width(row->cells[column]);
	}
	if (width && title && strlen(title) > width)
		return strlen(title);
	return width;
}

static bool has_flag(const struct table *table, size_t column, enum column_flag flag)
{
	return table->columns[column].flags & flag;
}

/* The width of a tree's first column, with its branches. */
static size_t branches_width(const struct table *table)
{
	size_t most = 0;

	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = table->rows.items[i];
		size_t width = text_width(row->cells[0]);

		for (; row->parent; row = row->parent)
			width += BRANCH_WIDTH;
		if (width > most)
			most = width;
	}
	return most;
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

static void add_column(struct libscols_table *out, const struct column *column)
{
	int flags = 0;

	if (column->flags & COLUMN_RIGHT)
		flags |= SCOLS_FL_RIGHT;
	if (column->flags & COLUMN_TREE)
		flags |= SCOLS_FL_TREE;
	if (column->flags & COLUMN_ELASTIC)
		flags |= SCOLS_FL_WRAP;

	struct libscols_column *added = scols.scols_table_new_column(out, "", 0, flags);
	if (!added)
		fail_for_memory();

	struct libscols_cell *header = scols.scols_column_get_header(added);
	check_memory(scols.scols_cell_set_data(header, column->title ? column->title : ""));
	check_memory(scols.scols_cell_set_color(header, COLOUR_BOLD));
	if (column->flags & COLUMN_ELASTIC) {
		scols.scols_column_set_wrapfunc(added, scols.scols_wrapnl_chunksize,
						scols.scols_wrapnl_nextchunk, NULL);
		check_memory(scols.scols_column_set_safechars(added, "\n"));
	}
}

static const char *cell_text(const struct column *column, const char *cell, size_t width)
{
	if (!cell)
		return column->flags & COLUMN_SPARSE ? "" : "-";
	if (text_width(cell) <= width)
		return cell;

	struct list lines = wrap(cell, width);
	return join(&lines, "\n");
}

static void add_line(struct libscols_table *out, const struct table *table, const size_t *widths,
		     struct row *row)
{
	size_t shown = 0;

	row->line = scols.scols_table_new_line(out, row->parent ? row->parent->line : NULL);
	if (!row->line)
		fail_for_memory();
	if (row->colour)
		scols.scols_line_set_color(row->line, row->colour);
	for (size_t i = 0; i < table->column_count; i++) {
		if (!widths[i])
			continue;

		const char *text = cell_text(&table->columns[i], row->cells[i], widths[i]);
		check_memory(scols.scols_line_set_data(row->line, shown++, text));
	}
}

static void print_without_trailing_spaces(char *text)
{
	while (text && *text) {
		const char *line = strsep(&text, "\n");
		size_t length = strlen(line);

		while (length && line[length - 1] == ' ')
			length--;
		printf("%.*s\n", (int)length, line);
	}
}

static bool is_ascii(const char *text)
{
	for (; text && *text; text++)
		if ((unsigned char)*text > 0x7f)
			return false;
	return true;
}

/* Only then does the locale matter, and loading it takes a tenth of a short command's time. */
static bool goes_beyond_ascii(const struct table *table)
{
	for (size_t i = 0; i < table->rows.count; i++) {
		const struct row *row = table->rows.items[i];

		for (size_t column = 0; column < table->column_count; column++)
			if (!is_ascii(row->cells[column]))
				return true;
	}
	return has_flag(table, 0, COLUMN_TREE);
}

/*
 * libsmartcols leaves out a cell that it has no memory for, and only errno tells. malloc() may also
 * set that while it succeeds in another way, so there is a second try.
 */
static char *render(struct libscols_table *out)
{
	for (int tries = 0; tries < 2; tries++) {
		struct buffer *text = buffer_begin();

		scols.scols_table_set_stream(out, text->out);
		errno = 0;
		check_memory(scols.scols_print_table(out));

		bool is_whole = errno != ENOMEM;
		buffer_end(text);
		if (is_whole)
			return text->bytes.data;
	}
	fail_for_memory();
}

/* Prints the columns that have a width. */
static void print_part(const struct table *table, size_t *widths)
{
	squeeze(table, widths);

	struct libscols_table *out = scols.scols_new_table();
	if (!out)
		fail_for_memory();
	scols.scols_table_set_termforce(out, SCOLS_TERMFORCE_NEVER);
	check_memory(scols.scols_table_set_column_separator(out, "  "));
	scols.scols_table_enable_colors(out, use_colour());
	scols.scols_table_enable_noheadings(out, !table->columns[0].title);
	for (size_t i = 0; i < table->column_count; i++)
		if (widths[i])
			add_column(out, &table->columns[i]);
	for (size_t i = 0; i < table->rows.count; i++)
		add_line(out, table, widths, table->rows.items[i]);
	print_without_trailing_spaces(render(out));
	scols.scols_unref_table(out);
}

static bool any_width(const size_t *widths, size_t first, size_t end)
{
	for (size_t column = first; column < end; column++)
		if (widths[column])
			return true;
	return false;
}

static size_t end_of_topic(const struct table *table, size_t first)
{
	size_t end = first + 1;

	while (end < table->column_count && !has_flag(table, end, COLUMN_NEW_TOPIC))
		end++;
	return end;
}

/* Each part has the key columns, and as many whole topics as fit. */
static void print_in_parts(const struct table *table, const size_t *widths)
{
	size_t *part = allocate(table->column_count, sizeof(*part));
	size_t keys = 0;

	while (has_flag(table, keys, COLUMN_KEY))
		keys++;
	memcpy(part, widths, keys * sizeof(*part));
	for (size_t first = keys, end; first < table->column_count; first = end) {
		end = end_of_topic(table, first);

		size_t size = (end - first) * sizeof(*part);
		memcpy(part + first, widths + first, size);
		if (fits(table, part) || !any_width(part, keys, first) ||
		    !any_width(part, first, end))
			continue;

		memset(part + first, 0, size);
		print_part(table, part);
		putchar('\n');
		memset(part + keys, 0, (first - keys) * sizeof(*part));
		memcpy(part + first, widths + first, size);
	}
	print_part(table, part);
}

void table_print(const struct table *table)
{
	size_t *widths = allocate(table->column_count, sizeof(*widths));

	if (table->rows.count == 0)
		return;
	if (!scols.scols_new_table)
		load_library(&library);
	if (goes_beyond_ascii(table))
		setlocale(LC_CTYPE, "");
	for (size_t column = 0; column < table->column_count; column++)
		widths[column] = natural_width(table, column);
	if (has_flag(table, 0, COLUMN_TREE))
		widths[0] = branches_width(table);

	if (has_flag(table, 0, COLUMN_KEY))
		print_in_parts(table, widths);
	else
		print_part(table, widths);
}

#else

void table_print(const struct table *table)
{
	if (table->rows.count)
		fail(EXIT_FAILED, BUILT_WITHOUT("libsmartcols"));
}

#endif
