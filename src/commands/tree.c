/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo tree */
#include "commands/commands.h"
#include "picture/picture.h"
#include "placement/placement.h"

struct branches {
	const char *fork;
	const char *last;
	const char *trunk;
};

/* `branch` goes before the part's title, and `indent` before all that is below it. */
static void add_rows(struct list *table, const struct branches *art, const struct part *part,
		     const char *branch, const char *indent)
{
	struct row *row = add_row(table);

	add_cell(row, NULL, 0, format("%s%s", branch, part->title));
	add_cell(row, NULL, COLUMN_SPARSE, part->pci ? known_address(part->pci) : NULL);
	add_cell(row, NULL, COLUMN_SPARSE, part->link);
	add_cell(row, NULL, COLUMN_SPARSE | COLUMN_ELASTIC, part->detail);
	add_cell(row, NULL, COLUMN_SPARSE, ranks_text(part->ranks));
	row->continuation = format("%s%s", indent, part->children.count ? art->trunk : "");
	if (part->is_idle)
		row->colour = COLOUR_DIM;
	else if (part->kind == GPUTOPO_OBJECT_GPU)
		row->colour = COLOUR_GREEN;
	for (size_t i = 0; i < part->children.count; i++) {
		bool is_last = i + 1 == part->children.count;

		add_rows(table, art, part->children.items[i],
			 format("%s%s", indent, is_last ? art->last : art->fork),
			 format("%s%s", indent, is_last ? "  " : art->trunk));
	}
}

static void print_text(const struct part *machine, const struct gputopo_plan *plan,
		       const char *notice)
{
	static const struct branches in_ascii = { "|-", "`-", "| " };
	static const struct branches in_utf8 = { "├─", "└─", "│ " };
	struct list table = { 0 };

	if (notice)
		printf("%s\n\n", notice);
	add_rows(&table, terminal_takes_utf8() ? &in_utf8 : &in_ascii, machine, "", "");
	table_print(&table);
	for (size_t i = 0; plan && i < gputopo_plan_rank_count(plan); i++)
		if (gputopo_plan_rank_at(plan, i)->cpus)
			printf("%sRank %zu runs on CPUs %s\n", i ? "" : "\n", i,
			       cpus_text(gputopo_plan_rank_at(plan, i)->cpus));
}

static void add_link(struct json_t *object, const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);

	doc_number(object, "speed", link.speed);
	doc_number(object, "width", link.width);
	doc_number(object, "max_speed", link.max_speed);
	doc_number(object, "max_width", link.max_width);
	doc_number(object, "bandwidth", link.bandwidth);
}

static void add_part(struct json_t *object, const struct part *part)
{
	doc_text(object, "kind", gputopo_object_kind_name(part->kind));
	doc_text(object, "title", part->title);
	doc_text(object, "detail", part->detail);
	doc_text(object, "pci", part->pci ? known_address(part->pci) : NULL);
	if (part->pci && part->kind != GPUTOPO_OBJECT_HOST_BRIDGE)
		add_link(doc_object(object, "link"), part->pci);
	doc_set(object, "ranks", part->ranks);

	struct json_t *children = doc_array(object, "children");
	for (size_t i = 0; i < part->children.count; i++)
		add_part(doc_object(children, NULL), part->children.items[i]);
}

/* Whether the file is empty, or its first element is <svg>. */
static bool holds_only_a_picture(const struct destination *destination)
{
	char start[1024] = "";

	if (!S_ISREG(destination->file.st_mode))
		return false;
	if (destination->file.st_size == 0)
		return true;

	FILE *file = fopen(destination->path, "re");
	if (!file)
		return false;
	start[fread(start, 1, sizeof(start) - 1, file)] = '\0';
	fclose(file);

	/* Editors put a byte order mark, a declaration and comments before it. */
	const char *tag = start + strspn(start, "\xef\xbb\xbf \t\r\n");
	while (gputopo__after(tag, "<?") || gputopo__after(tag, "<!"))
		tag = strchrnul(tag + 1, '<');
	return gputopo__after(tag, "<svg") && !isalnum((unsigned char)tag[4]);
}

static void write_picture(const struct arguments *arguments,
			  const struct gputopo_topology *topology, const struct gputopo_plan *plan)
{
	struct buffer *picture = buffer_begin();

	draw_svg(picture->out, topology, plan, sample_notice(arguments));
	buffer_end(picture);

	struct destination destination = find_destination(option_text(arguments, "svg"));
	if (destination.fd == STDOUT_FILENO && arguments->json)
		fail_usage(arguments, "the picture and --json cannot share standard output");
	if (would_replace(&destination) && !flag(arguments, "force") &&
	    !holds_only_a_picture(&destination))
		fail(EXIT_FAILED, "%s exists, and is no SVG file; give --force to replace it",
		     destination.path);
	write_file(&destination, picture);
}

static int tree(const struct arguments *arguments)
{
	const char *svg = option_text(arguments, "svg");

	const struct gputopo_topology *topology = load_machine(
		arguments, GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS |
				   GPUTOPO_LOAD_DRIVERS_IF_NEEDED | (svg ? GPUTOPO_LOAD_NVML : 0U));
	const struct gputopo_plan *plan =
		first_placement_option(arguments) ? make_plan(arguments, topology) : NULL;
	if (svg)
		write_picture(arguments, topology, plan);
	if (arguments->json)
		add_part(doc_object(arguments->json, "tree"), outline_machine(topology, plan));
	else if (!svg)
		print_text(outline_machine(topology, plan), plan, sample_notice(arguments));
	return EXIT_DONE;
}

const struct command tree_command = {
	.name = "tree",
	.summary = "Draw the machine and, with --ranks, a placement on it",
	.run = tree,
};
