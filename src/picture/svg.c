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

/* A device's box has two lines, each with a text on the left and one on the right. */
struct line {
	const char *left;
	enum font left_font;
	const char *right;
	enum font right_font;
};

static struct line line_of(const struct part *part, bool is_first)
{
	const char *ranks = part->ranks ? shorten(ranks_text(part->ranks), MOST_RANKS_WIDTH) : NULL;

	if (!is_first)
		return (struct line){ part->detail, FONT_SMALL, part->pci ? ranks : NULL,
				      FONT_BOLD };
	if (!part->pci)
		return (struct line){ part->title, FONT_BOLD, ranks, FONT_BOLD };
	return (struct line){ part->title, FONT_BOLD, gputopo_pci_address(part->pci), FONT_SMALL };
}

static int width_of_line(struct line line)
{
	return text_pixels(line.left, line.left_font) + text_pixels(line.right, line.right_font) +
	       3 * PADDING;
}

/* Makes room for the devices at and below a part, if what is above it ends at `x`. */
static void measure_devices(struct picture *picture, const struct part *part, int x)
{
	int width = MAX(width_of_line(line_of(part, true)), width_of_line(line_of(part, false)));

	if (part->is_device)
		picture->device_width = MIN(MAX(picture->device_width, width), MOST_DEVICE_WIDTH);
	if (part->pci || part->is_device)
		x = start_of(part, x) + (part->is_device ? 0 : BRIDGE_WIDTH);
	picture->device_x = MAX(picture->device_x, x);
	for (size_t i = 0; i < part->children.count; i++)
		measure_devices(picture, part->children.items[i], x);
}

static void draw_line(FILE *out, struct line line, struct box box, int y, const char *ink)
{
	int room = box.width - 3 * PADDING - text_pixels(line.right, line.right_font);

	draw_text(out, box.x + PADDING, box.y + y, room, line.left_font, "start", ink, line.left);
	draw_text(out, box.x + box.width - PADDING, box.y + y, box.width, line.right_font, "end",
		  line.right_font == FONT_BOLD ? ink : FAINT_INK, line.right);
}

/* With a plan, only ranks have colours, so that none can be mistaken for an unused GPU. */
static void draw_device(const struct picture *picture, const struct part *part, struct box box)
{
	int rank = gputopo_set_next(part->ranks, -1);
	bool is_gpu = part->kind == GPUTOPO_OBJECT_GPU;
	int radius = part->kind == GPUTOPO_OBJECT_NIC ? 12 : 4;
	const char *ink = part->is_idle ? FAINT_INK : INK;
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
	draw_line(out, line_of(part, true), box, 16, ink);
	draw_line(out, line_of(part, false), box, 31, ink);
	if (is_gpu)
		picture->gpus[gputopo_object_index(part->object)] =
			(struct drawn_gpu){ part->object, box.y + box.height / 2 };
}

static void draw_bridge(FILE *out, const struct part *part, struct box box)
{
	int middle = box.x + box.width / 2;

	draw_box(out, box, 4, part->kind == GPUTOPO_OBJECT_SWITCH ? GREY : "white", WIRE);
	draw_text(out, middle, box.y + 16, box.width, FONT_PLAIN, "middle", INK, part->title);
	draw_text(out, middle, box.y + 30, box.width - 4, FONT_SMALL, "middle", FAINT_INK,
		  gputopo_pci_address(part->pci));
}

/* Draws all that hangs off a box whose right edge has its middle at (x, y), in rows from `top`. */
static void draw_below(const struct picture *picture, const struct part *parent, int x, int y,
		       int top)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		const struct part *part = parent->children.items[i];
		int height = rows_below(part) * ROW;
		int middle = top + height / 2;
		struct box box = { start_of(part, x), middle - BOX_HEIGHT / 2, BRIDGE_WIDTH,
				   BOX_HEIGHT };

		if (part->is_device)
			box = (struct box){ picture->device_x, box.y, picture->device_width,
					    box.height };
		draw_wire(picture->out, x, y, x + BEND, box.x, middle, WIRE);
		draw_text(picture->out, box.x - 4, middle - 5, WIRE_LENGTH - BEND - 6, FONT_SMALL,
			  "end", FAINT_INK, part->link);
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
		return MAX(panel_height(&picture->squares, part) + PADDING, rows_below(part) * ROW);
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

static void draw_socket(const struct picture *picture, const struct part *socket, int top)
{
	int width = picture->device_x + picture->device_width + PADDING - MARGIN;

	draw_box(picture->out, (struct box){ MARGIN, top, width, height_of(picture, socket) }, 8,
		 PALE_GREY, OUTLINE);
	draw_text(picture->out, MARGIN + PADDING, top + 19, width, FONT_BOLD, "start", INK,
		  PHRASE(": ", socket->title, socket->detail));
	top += SOCKET_HEADING;
	list_for_each(const struct part *, node, &socket->children) {
		draw_node(picture, node, top);
		top += height_of(picture, node) + PADDING / 2;
	}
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
		.device_width = LEAST_DEVICE_WIDTH,
	};
	int y = 64;

	measure_devices(&picture, machine, MARGIN + PADDING + PANEL_WIDTH);

	int width = picture.device_x + picture.device_width;
	draw_text(body->out, MARGIN, 28, width - MARGIN, FONT_TITLE, "start", INK, title);
	draw_text(body->out, MARGIN, 48, width - MARGIN, FONT_PLAIN, "start", FAINT_INK,
		  PHRASE(", ", host_totals(topology), count_text((int64_t)gpu_count, "GPU")));
	list_for_each(const struct part *, part, &machine->children) {
		if (part->kind == GPUTOPO_OBJECT_SOCKET)
			draw_socket(&picture, part, y);
		else
			draw_node(&picture, part, y);
		y += height_of(&picture, part) + PADDING;
	}
	y += draw_small_lines(body->out, MARGIN, y + 8, width - MARGIN, LEGEND_LINE,
			      PHRASE(" ", notice, squares_legend(&picture.squares)));

	int links_width = draw_nvlinks(body->out, topology, picture.gpus, width);
	int height = MAX(y + PADDING, links_width ? LEAST_HEIGHT : 0);
	width += MAX(links_width, PADDING) + MARGIN;
	fprintf(out,
		"<svg xmlns=\"http://www.w3.org/2000/svg\" width=\"%d\" height=\"%d\" viewBox=\"0 "
		"0 %d %d\" font-family=\"DejaVu Sans Mono, Menlo, Consolas, monospace\">\n"
		"<title>%s</title>\n<rect width=\"%d\" height=\"%d\" fill=\"white\"/>\n%s</svg>\n",
		width, height, width, height, xml_text(title), width, height, buffer_end(body));
}
