/* SPDX-License-Identifier: Apache-2.0 */
/* Finding the table in a text, and reading its cells. */
#include "source/matrix/matrix.h"

#include <strings.h>

#define MOST_DEVICES (2 * GPUTOPO_MAX_GPUS)
#define MOST_LINKS 1024

/* The columns after the devices. Older tables have only the first, or the first two. */
enum place {
	PLACE_CPUS,
	PLACE_NODE,
	PLACE_MEMORY_NODE,
	PLACES,
};

static const char *const place_titles[PLACES] = { "CPU Affinity", "NUMA Affinity", "GPU NUMA ID" };

/* A row's cells, whichever way it is laid out. */
struct cells {
	struct list paths;
	const char *places[PLACES];
	bool may_be_cut; /* its last cells are absent, and not just blank */
};

struct parser {
	struct load *load;
	struct arena *arena;
	struct matrix *matrix;
	const char *text;
	const char *line;
	size_t place_count;
	bool places_come_first;
	size_t earlier_place_words; /* in the row above */
	struct list titles;	    /* of all columns, if it is a Markdown table */
};

static size_t line_number(const struct parser *parser)
{
	size_t number = 1;

	for (const char *c = parser->text; c < parser->line; c++)
		number += *c == '\n';
	return number;
}

#define REFUSE(parser, ...) \
	gputopo__refuse((parser)->load, line_number(parser), -EINVAL, __VA_ARGS__)

static bool is_going_well(const struct parser *parser)
{
	return parser->load->status == 0 && !parser->arena->failed;
}

static bool is_word(const char *text, const char *word)
{
	return text && strcasecmp(text, word) == 0;
}

/* The index of a word, or the count of the list. */
static size_t index_of(const struct list *words, const char *word)
{
	size_t index = 0;

	while (index < words->count && !is_word(words->items[index], word))
		index++;
	return index;
}

static bool has_word(const struct list *words, const char *word)
{
	return index_of(words, word) < words->count;
}

/* The next line that is neither blank nor a rule. It is empty at the end of the text. */
static const char *next_line(const char *line)
{
	const char *end = strchrnul(line, '\n');
	const char *content = end + strspn(end, "\n \t>#|`*\"-:+=");

	while (*content && content[-1] != '\n')
		content--;
	return content;
}

/* What follows `prefix` as a number of links, or a negative number. */
static int count_after(const char *text, const char *prefix)
{
	if (strncasecmp(text, prefix, strlen(prefix)) != 0)
		return UNKNOWN;
	return (int)gputopo__parse_number(text + strlen(prefix), 10, MOST_LINKS);
}

static bool is_blank(const char *cell)
{
	return !cell || !*cell || is_word(cell, "N/A");
}

/* Sets the vendor where the cell gives it away. Returns false if the cell is no path. */
static bool parse_path(const char *cell, struct stated_path *path, enum gputopo_vendor *vendor)
{
	int nvlinks = count_after(cell, "NV");
	int xgmi_links = is_word(cell, "XGMI") ? 1 : count_after(cell, "XGMI");

	*path = (struct stated_path){ 0 };
	if (nvlinks > 0 || xgmi_links > 0) {
		path->links = nvlinks > 0 ? nvlinks : xgmi_links;
		*vendor = nvlinks > 0 ? GPUTOPO_VENDOR_NVIDIA : GPUTOPO_VENDOR_AMD;
		return true;
	}
	for (enum gputopo_path_class class = GPUTOPO_PATH_SELF; class <= GPUTOPO_PATH_SYS; class ++)
		if (is_word(cell, gputopo_path_class_name(class)))
			path->class = class;

	/* The name that early drivers had for it. */
	if (is_word(cell, "SOC"))
		path->class = GPUTOPO_PATH_SYS;
	return path->class != GPUTOPO_PATH_UNKNOWN || is_blank(cell);
}

/* The table of `nvidia-smi topo -p2p` has the same form, but neither affinities nor paths. */
static bool is_header(struct arena *arena, const char *line, bool needs_affinity)
{
	SCRATCH struct arena scratch = { 0 };
	struct list header = gputopo__words_of_line(&scratch, line);
	struct list row = gputopo__words_of_line(&scratch, next_line(line));
	size_t label = index_of(&row, "GPU0");
	const char *second_cell = gputopo__list_at(&row, label + 2);
	enum gputopo_vendor vendor;
	struct stated_path path;
	bool is_match = has_word(&header, "GPU0") && !has_word(&header, "X");

	if (needs_affinity)
		is_match = is_match && has_word(&header, "Affinity") &&
			   (has_word(&row, "X") || !*next_line(next_line(line)));
	else
		is_match = is_match && is_word(gputopo__list_at(&row, label + 1), "X") &&
			   second_cell && parse_path(second_cell, &path, &vendor);
	arena->failed |= scratch.failed;
	return is_match;
}

static const char *find_header(struct arena *arena, const char *text, bool needs_affinity)
{
	for (const char *line = text; *line; line = next_line(line)) {
		size_t length = strcspn(line, "\n");

		if (memmem(line, length, "GPU0", strlen("GPU0")) &&
		    is_header(arena, line, needs_affinity))
			return line;
	}
	return NULL;
}

const char *gputopo__find_matrix(struct arena *arena, const char *text)
{
	const char *header = find_header(arena, text, true);

	/* People also leave the affinities out. */
	return header ? header : find_header(arena, text, false);
}

static void add_device(struct parser *parser, const char *label)
{
	struct load *load = parser->load;
	struct matrix *matrix = parser->matrix;
	int gpu_number = gputopo__parse_int(gputopo__after(label, "GPU"));
	bool is_numbered_nic = gputopo__parse_int(gputopo__after(label, "NIC")) >= 0;

	if (load->status < 0)
		return;
	if (matrix->rows.count == MOST_DEVICES || gpu_number >= GPUTOPO_MAX_GPUS)
		END_LOAD(load, -E2BIG, "%s: the table exceeds the limit of %d GPUs or %d devices",
			 load->name, GPUTOPO_MAX_GPUS, MOST_DEVICES);
	if (gpu_number >= 0 &&
	    ((size_t)gpu_number != matrix->gpu_count || matrix->rows.count != matrix->gpu_count))
		REFUSE(parser, "the column %s is out of order, or one before it is missing", label);

	struct matrix_row *row = gputopo__list_new(parser->arena, &matrix->rows, sizeof(*row));
	if (!row)
		return;
	*row = (struct matrix_row){ .label = label, .node = UNKNOWN, .memory_node = UNKNOWN };
	if (gpu_number >= 0)
		matrix->gpu_count++;
	else if (!is_numbered_nic)
		row->name = gputopo__printable(load->arena, label);
}

static bool is_device_title(const char *title)
{
	for (size_t i = 0; i < PLACES; i++)
		if (is_word(title, place_titles[i]))
			return false;
	return *title;
}

static void read_place_titles(struct parser *parser, const struct list *words, size_t at,
			      size_t end)
{
	for (; at < end && parser->place_count < PLACES; parser->place_count++) {
		const char *title = place_titles[parser->place_count];
		struct list parts = gputopo__split(parser->arena, title, " ");

		list_for_each(const char *, part, &parts)
			if (!is_word(gputopo__list_at(words, at++), part))
				REFUSE(parser,
				       "the table is cut or changed: \"%s\" should be its next "
				       "column",
				       title);
	}
}

/* Other words before GPU0 are the mark of a quotation, or the time in a log. */
static void read_plain_header(struct parser *parser)
{
	struct list words = gputopo__words_of_line(parser->arena, parser->line);
	size_t devices = index_of(&words, "GPU0");
	size_t places = index_of(&words, "CPU");

	parser->places_come_first = places < devices;
	for (size_t at = devices; at < words.count && at != places; at++)
		add_device(parser, words.items[at]);
	read_place_titles(parser, &words, places, places < devices ? devices : words.count);
}

static struct cells markdown_cells(struct parser *parser, const char *label)
{
	struct list all = gputopo__cells_of_line(parser->arena, parser->line);
	const struct list *titles = &parser->titles;
	struct cells cells = { 0 };

	if (!has_word(&all, label) || all.count < titles->count)
		return cells;
	for (size_t i = index_of(titles, "GPU0"); i < titles->count; i++)
		if (is_device_title(titles->items[i]))
			gputopo__list_add(parser->arena, &cells.paths, all.items[i]);
	for (size_t i = 0; i < PLACES; i++)
		if (has_word(titles, place_titles[i]))
			cells.places[i] = all.items[index_of(titles, place_titles[i])];
	return cells;
}

/* Tabs are no guide to blank cells, since nvidia-smi adds some to align its columns. */
static struct cells plain_cells(struct parser *parser, const char *label)
{
	struct list words = gputopo__words_of_line(parser->arena, parser->line);
	size_t start = index_of(&words, label);
	size_t at = start + 1;
	struct cells cells = { 0 };

	for (; at < words.count && cells.paths.count < parser->matrix->rows.count; at++)
		gputopo__list_add(parser->arena, &cells.paths, words.items[at]);

	size_t count = at < words.count ? words.count - at : 0;
	if (parser->places_come_first) {
		count = MIN(start, parser->place_count);
		at = start - count;
	}
	if (count >= parser->place_count) {
		for (size_t i = 0; i < parser->place_count; i++)
			cells.places[i] = words.items[at + i];
	} else {
		/* Some cells are blank, so a lone number could belong to any column. */
		if (count > 0 && strpbrk(words.items[at], ",-"))
			cells.places[PLACE_CPUS] = words.items[at];
		cells.may_be_cut = count == 0 || !is_blank(words.items[words.count - 1]);
		if (count == parser->earlier_place_words)
			cells.may_be_cut = false;
	}
	parser->earlier_place_words = count;
	return cells;
}

static void read_paths(struct parser *parser, size_t index, const struct list *cells)
{
	struct matrix *matrix = parser->matrix;
	struct matrix_row *row = matrix->rows.items[index];

	if (cells->count < matrix->rows.count)
		REFUSE(parser, "the table is cut: the row of %.40s is missing or too short",
		       row->label);
	row->paths = gputopo__alloc(parser->arena, matrix->rows.count, sizeof(*row->paths));
	for (size_t i = 0; i < cells->count && is_going_well(parser); i++) {
		const struct matrix_row *other = matrix->rows.items[i];
		bool is_path = parse_path(cells->items[i], &row->paths[i], &matrix->vendor);
		bool is_self = row->paths[i].class == GPUTOPO_PATH_SELF;
		bool joins_gpus = index < matrix->gpu_count && i < matrix->gpu_count;

		if (!is_path || is_self != (i == index) || (row->paths[i].links && !joins_gpus))
			REFUSE(parser,
			       "\"%.40s\" is no path from %.40s to %.40s; the table "
			       "may be cut",
			       (const char *)cells->items[i], row->label, other->label);
	}
}

static void read_places(struct parser *parser, struct matrix_row *row, const struct cells *cells)
{
	const struct gputopo_set *sets[PLACES] = { NULL };

	if (cells->may_be_cut && !*next_line(parser->line))
		REFUSE(parser, "the table is cut: the row of %s ends early", row->label);
	for (size_t i = 0; i < PLACES; i++) {
		const char *cell = cells->places[i];

		if (!is_blank(cell) &&
		    gputopo__set_parse_list(parser->load->arena, cell, &sets[i]) < 0)
			REFUSE(parser, "\"%.40s\" is no %s; the table may be cut", cell,
			       place_titles[i]);
	}
	row->cpus = sets[PLACE_CPUS];

	/* Where a GPU has no node, nvidia-smi lists them all. */
	if (gputopo_set_count(sets[PLACE_NODE]) == 1)
		row->node = gputopo__set_first(sets[PLACE_NODE]);
	if (!gputopo__set_is_empty(sets[PLACE_MEMORY_NODE]))
		row->memory_node = gputopo__set_first(sets[PLACE_MEMORY_NODE]);
	if (row->node >= GPUTOPO_MAX_NODES || row->memory_node >= GPUTOPO_MAX_NODES)
		REFUSE(parser, "a node exceeds the limit of %d nodes", GPUTOPO_MAX_NODES);
}

/* A list that is cut is still a list, but then it is only a part of its neighbour's. */
static bool last_list_is_cut(const struct parser *parser)
{
	const struct list *rows = &parser->matrix->rows;
	const struct matrix_row *last = rows->items[rows->count - 1];

	if (!last->cpus || last->node >= 0 || strchr(parser->line, '\n'))
		return false;
	list_for_each(const struct matrix_row *, row, rows)
		if (row->cpus && gputopo_set_overlap(row->cpus, last->cpus) &&
		    !gputopo__set_equal(row->cpus, last->cpus))
			return true;
	return false;
}

/* Whether the line has a path after a label, which always ends in a digit. */
static bool is_row(const struct parser *parser, const char *line)
{
	struct list words = gputopo__words_of_line(parser->arena, line);
	enum gputopo_vendor vendor;
	struct stated_path path;

	for (size_t i = 1; i < words.count; i++) {
		const char *label = words.items[i - 1];

		if (isdigit((unsigned char)label[strlen(label) - 1]) && !is_blank(words.items[i]) &&
		    parse_path(words.items[i], &path, &vendor))
			return true;
	}
	return false;
}

static void read_rows(struct parser *parser)
{
	struct matrix *matrix = parser->matrix;

	for (size_t i = 0; i < matrix->rows.count && is_going_well(parser); i++) {
		struct matrix_row *row = matrix->rows.items[i];

		parser->line = next_line(parser->line);

		struct cells cells = parser->titles.count ? markdown_cells(parser, row->label)
							  : plain_cells(parser, row->label);
		read_paths(parser, i, &cells.paths);
		if (i < matrix->gpu_count)
			read_places(parser, row, &cells);
	}
	if (last_list_is_cut(parser))
		REFUSE(parser, "the table is cut: its last %s ends early",
		       place_titles[PLACE_CPUS]);
	if (is_row(parser, next_line(parser->line)))
		REFUSE(parser, "the table is cut: it has %zu columns, and more rows",
		       matrix->rows.count);
}

/* A line of the legend reads "NIC0: mlx5_0". */
static void read_nic_name(struct parser *parser, const struct list *words)
{
	const struct matrix *matrix = parser->matrix;

	if (words->count < 2)
		return;

	const char *key = words->items[words->count - 2];
	for (size_t i = matrix->gpu_count; i < matrix->rows.count; i++) {
		struct matrix_row *row = matrix->rows.items[i];

		if (!row->name && is_word(gputopo__after(key, row->label), ":"))
			row->name = gputopo__printable(parser->load->arena,
						       words->items[words->count - 1]);
	}
}

/* The legend ends with the text, or where the table of another machine starts. */
static void read_legend(struct parser *parser)
{
	struct matrix *matrix = parser->matrix;
	const char *start = next_line(parser->line);
	const char *next_table = find_header(parser->arena, start, true);

	matrix->has_more_tables = next_table != NULL;
	for (const char *line = start; *line && line != next_table; line = next_line(line)) {
		SCRATCH struct arena scratch = { 0 };
		struct list words = gputopo__words_of_line(&scratch, line);

		read_nic_name(parser, &words);

		/* These two are in the legend of our own `matrix`. */
		if (is_word(gputopo__list_at(&words, index_of(&words, "XGMI") + 1), "="))
			matrix->vendor = GPUTOPO_VENDOR_AMD;
		if (has_word(&words, "(unknown") && has_word(&words, "lacks"))
			matrix->lacks_links = true;
		parser->arena->failed |= scratch.failed;
	}
}

struct matrix gputopo__parse_matrix(struct load *load, struct arena *scratch, const char *text,
				    const char *header)
{
	struct matrix matrix = { .vendor = GPUTOPO_VENDOR_AUTO };
	struct parser parser = { .load = load,
				 .arena = scratch,
				 .matrix = &matrix,
				 .text = text,
				 .line = header,
				 .earlier_place_words = PLACES };
	struct list titles = gputopo__cells_of_line(scratch, header);

	/* Markdown's columns may be in any order, and unknown ones before the GPUs are skipped. */
	if (has_word(&titles, "GPU0") && titles.count > 1) {
		parser.titles = titles;
		for (size_t i = index_of(&titles, "GPU0"); i < titles.count; i++)
			if (is_device_title(titles.items[i]))
				add_device(&parser, titles.items[i]);
	} else {
		read_plain_header(&parser);
	}
	if (matrix.gpu_count == 0)
		REFUSE(&parser, "the table has no column GPU0");
	else
		read_rows(&parser);
	if (is_going_well(&parser))
		read_legend(&parser);
	return matrix;
}
