/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The picture reads left to right: node, host bridge, switches, device, NVLinks. Each device has a
 * row of its own, so nothing can overlap, however large the machine.
 */
#include "picture/picture.h"

enum {
	MARGIN = 16,
	ROW = 48,
	BOX_HEIGHT = 38,
	BRIDGE_WIDTH = 112,
	LEAST_DEVICE_WIDTH = 300,
	MOST_DEVICE_WIDTH = 640,
	MOST_RANKS_WIDTH = 24, /* in characters */
	WIRE_LENGTH = 82,
	SHORT_WIRE = 24,
	BEND = 12,
	LEGEND_LINE = 13,
	SOCKET_HEADING = 28,
	LEAST_HEIGHT = 310, /* holds the NVLinks' title */
};

struct picture {
	FILE *out;
	struct squares squares;
	struct drawn_gpu *gpus;
	bool has_plan;
	int device_x;
	int device_width;
};

static int larger(int a, int b)
{
	return a > b ? a : b;
}

static int rows_below(const struct part *part)
{
	int rows = part->is_device;

	for (size_t i = 0; i < part->children.count; i++)
		rows += rows_below(part->children.items[i]);
	return rows;
}

/* Where a part starts, if what is above it ends at `x`. */
static int start_of(const struct part *part, int x)
{
	return x + (part->kind == GPUTOPO_OBJECT_HOST_BRIDGE ? SHORT_WIRE : WIRE_LENGTH);
}

static int device_column(const struct part *part, int x)
{
	int column = part->is_device ? start_of(part, x) : x;

	if (part->kind == GPUTOPO_OBJECT_HOST_BRIDGE || part->kind == GPUTOPO_OBJECT_SWITCH)
		x = start_of(part, x) + BRIDGE_WIDTH;
	for (size_t i = 0; i < part->children.count; i++)
		column = larger(column, device_column(part->children.items[i], x));
	return column;
}

/* A device's box has two lines, each with a text on the left and one on the right. */
struct line {
	const char *left;
	enum font left_font;
	const char *right;
	enum font right_font;
};

static const char *short_ranks_text(const struct part *part)
{
	return part->ranks ? shorten(ranks_text(part->ranks), MOST_RANKS_WIDTH) : NULL;
}

static struct line first_line(const struct part *part)
{
	if (!part->pci)
		return (struct line){ part->title, FONT_BOLD, short_ranks_text(part), FONT_BOLD };
	return (struct line){ part->title, FONT_BOLD, gputopo_pci_address(part->pci), FONT_SMALL };
}

static struct line second_line(const struct part *part)
{
	return (struct line){ part->detail, FONT_SMALL, part->pci ? short_ranks_text(part) : NULL,
			      FONT_BOLD };
}

static int width_of_line(struct line line)
{
	return text_pixels(line.left, line.left_font) + text_pixels(line.right, line.right_font) +
	       3 * PADDING;
}

static int device_width(const struct part *part)
{
	int width = LEAST_DEVICE_WIDTH;

	if (part->is_device)
		width = larger(width_of_line(first_line(part)), width_of_line(second_line(part)));
	for (size_t i = 0; i < part->children.count; i++)
		width = larger(width, device_width(part->children.items[i]));
	return width < MOST_DEVICE_WIDTH ? width : MOST_DEVICE_WIDTH;
}

static void draw_line(FILE *out, struct line line, struct box box, int y, const char *ink)
{
	int room = box.width - 3 * PADDING - text_pixels(line.right, line.right_font);

	draw_text(out, box.x + PADDING, box.y + y, room, line.left_font, ANCHOR_START, ink,
		  line.left);
	draw_text(out, box.x + box.width - PADDING, box.y + y, box.width, line.right_font,
		  ANCHOR_END, line.right_font == FONT_BOLD ? ink : FAINT_INK, line.right);
}

/* With a plan, only ranks have colours, so that none can be mistaken for an unused GPU. */
static void draw_device_box(const struct picture *picture, const struct part *part, struct box box)
{
	int rank = gputopo_set_next(part->ranks, -1);
	bool is_gpu = part->kind == GPUTOPO_OBJECT_GPU;
	int radius = part->kind == GPUTOPO_OBJECT_NIC ? 12 : 4;
	FILE *out = picture->out;

	if (rank >= 0)
		draw_box(out, box, radius, rank_tint(rank), rank_colour(rank));
	else if (part->is_idle)
		draw_box(out, box, radius, PALE_GREY, OUTLINE);
	else if (is_gpu && picture->has_plan)
		draw_box(out, box, radius, "white", INK);
	else if (is_gpu)
		draw_box(out, box, radius, PALE_GREEN, GREEN);
	else
		draw_box(out, box, radius, "white", WIRE);
}

static void draw_device(const struct picture *picture, const struct part *part, struct box box)
{
	const char *ink = part->is_idle ? FAINT_INK : INK;

	draw_device_box(picture, part, box);
	draw_line(picture->out, first_line(part), box, 16, ink);
	draw_line(picture->out, second_line(part), box, 31, ink);
	if (part->kind == GPUTOPO_OBJECT_GPU)
		picture->gpus[gputopo_object_index(part->object)] =
			(struct drawn_gpu){ part->object, box.y + box.height / 2 };
}

static void draw_bridge(FILE *out, const struct part *part, struct box box)
{
	int middle = box.x + box.width / 2;

	draw_box(out, box, 4, part->kind == GPUTOPO_OBJECT_SWITCH ? GREY : "white", WIRE);
	draw_text(out, middle, box.y + 16, box.width, FONT_PLAIN, ANCHOR_MIDDLE, INK, part->title);
	draw_text(out, middle, box.y + 30, box.width - 4, FONT_SMALL, ANCHOR_MIDDLE, FAINT_INK,
		  gputopo_pci_address(part->pci));
}

static struct box box_of(const struct picture *picture, const struct part *part, int x, int middle)
{
	int y = middle - BOX_HEIGHT / 2;

	if (part->is_device)
		return (struct box){ picture->device_x, y, picture->device_width, BOX_HEIGHT };
	return (struct box){ start_of(part, x), y, BRIDGE_WIDTH, BOX_HEIGHT };
}

/* Draws all that hangs off a box whose right edge has its middle at (x, y), in rows from `top`. */
static void draw_below(const struct picture *picture, const struct part *parent, int x, int y,
		       int top)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part = parent->children.items[i];
		int height = rows_below(part) * ROW;
		int middle = top + height / 2;
		struct box box = box_of(picture, part, x, middle);

		draw_wire(picture->out, x, y, x + BEND, box.x, middle, WIRE);
		draw_text(picture->out, box.x - 4, middle - 5, WIRE_LENGTH - BEND - 6, FONT_SMALL,
			  ANCHOR_END, FAINT_INK, part->link);
		if (part->is_device) {
			draw_device(picture, part, box);
		} else {
			draw_bridge(picture->out, part, box);
			draw_below(picture, part, box.x + box.width, middle, top);
		}
		top += height;
	}
}

static int height_of(const struct picture *picture, const struct part *part)
{
	int height = SOCKET_HEADING;

	if (part->kind == GPUTOPO_OBJECT_NODE)
		return larger(panel_height(&picture->squares, part) + PADDING,
			      rows_below(part) * ROW);
	for (size_t i = 0; i < part->children.count; i++)
		height += height_of(picture, part->children.items[i]) + PADDING / 2;
	return height;
}

static void draw_node(const struct picture *picture, const struct part *node, int top)
{
	int middle = top + height_of(picture, node) / 2;
	int height = panel_height(&picture->squares, node);
	struct box box = { MARGIN + PADDING, middle - height / 2, PANEL_WIDTH, height };

	draw_panel(picture->out, &picture->squares, node, box);
	draw_below(picture, node, box.x + box.width, middle, middle - rows_below(node) * ROW / 2);
}

static int right_edge(const struct picture *picture)
{
	return picture->device_x + picture->device_width;
}

static void draw_socket(const struct picture *picture, const struct part *socket, int top)
{
	struct box box = { MARGIN, top, right_edge(picture) + PADDING - MARGIN,
			   height_of(picture, socket) };

	draw_box(picture->out, box, 8, PALE_GREY, OUTLINE);
	draw_text(picture->out, box.x + PADDING, top + 19, box.width, FONT_BOLD, ANCHOR_START, INK,
		  PHRASE(": ", socket->title, socket->detail));
	top += SOCKET_HEADING;
	for (size_t i = 0; i < socket->children.count; i++) {
		draw_node(picture, socket->children.items[i], top);
		top += height_of(picture, socket->children.items[i]) + PADDING / 2;
	}
}

/* These draw from `y` downwards, and return where they end. */
static int draw_machine(const struct picture *picture, const struct part *machine, int y)
{
	for (size_t i = 0; i < machine->children.count; i++) {
		const struct part *part = machine->children.items[i];

		if (part->kind == GPUTOPO_OBJECT_SOCKET)
			draw_socket(picture, part, y);
		else
			draw_node(picture, part, y);
		y += height_of(picture, part) + PADDING;
	}
	return y;
}

static int draw_legend(const struct picture *picture, const char *notice, int y)
{
	const char *legend = PHRASE(" ", notice, squares_legend(&picture->squares));
	int room = right_edge(picture) - MARGIN;

	if (!legend)
		return y;

	struct list lines = wrap(legend, columns_in(room, FONT_SMALL));
	for (size_t i = 0; i < lines.count; i++) {
		draw_text(picture->out, MARGIN, y + 8, room, FONT_SMALL, ANCHOR_START, FAINT_INK,
			  lines.items[i]);
		y += LEGEND_LINE;
	}
	return y;
}

void draw_svg(FILE *out, const struct gputopo_topology *topology, const struct gputopo_plan *plan,
	      const char *notice)
{
	const struct part *machine = fold(outline_machine(topology, plan));
	const char *title = machine->detail ? machine->detail : machine->title;
	size_t gpu_count = gputopo_gpu_count(topology);
	struct buffer *body = buffer_begin();
	struct picture picture = {
		.out = body->out,
		.squares = plan_squares(topology, plan),
		.gpus = allocate(gpu_count, sizeof(struct drawn_gpu)),
		.has_plan = plan,
		.device_x = device_column(machine, MARGIN + PADDING + PANEL_WIDTH),
		.device_width = device_width(machine),
	};
	int width = right_edge(&picture);

	draw_text(body->out, MARGIN, 28, width - MARGIN, FONT_TITLE, ANCHOR_START, INK, title);
	draw_text(body->out, MARGIN, 48, width - MARGIN, FONT_PLAIN, ANCHOR_START, FAINT_INK,
		  PHRASE(", ", host_totals(topology), count_text((int64_t)gpu_count, "GPU")));

	int bottom = draw_legend(&picture, notice, draw_machine(&picture, machine, 64));
	int links_width = draw_nvlinks(body->out, topology, picture.gpus, width);
	int height = larger(bottom + PADDING, links_width ? LEAST_HEIGHT : 0);

	buffer_end(body);
	width += larger(links_width, PADDING) + MARGIN;
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 "
		"0 %d %d\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n"
		"<title>%s</title>\n<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n%s</svg>\n",
		width, height, width, height, xml_text(title), width, height, body->bytes.data);
}
