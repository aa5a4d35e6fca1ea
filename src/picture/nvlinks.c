/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

#define LANE_WIDTH 26

/* Where a lane meets a GPU. */
struct stop {
	int y;
	int links; /* or -ENODATA */
};

struct lane {
	const char *far_end; /* NULL for a pair */
	struct list stops;
	int top;
	int bottom;
	int x;
};

static void add_stop(struct lane *lane, int y, int links)
{
	lane->top = lane->stops.count ? MIN(lane->top, y) : y;
	lane->bottom = MAX(lane->bottom, y);
	push(&lane->stops, NEW(struct stop, y, links));
}

/* Some sources say only that two AMD GPUs are joined, and the library then counts one link. */
static int links_of(const struct gputopo_edge *edge)
{
	const struct gputopo_gpu *peer = gputopo_object_gpu(edge->to);

	if (gputopo_gpu_get_vendor(peer) == GPUTOPO_VENDOR_AMD && edge->links->bandwidth < 0)
		return -ENODATA;
	return edge->links->count;
}

static struct list pair_lanes(const struct drawn_gpu *gpus, size_t count)
{
	const struct gputopo_edge *edge;
	struct list lanes = { 0 };

	for (size_t gpu = 0; gpu < count; gpu++) {
		for (size_t i = 0; (edge = gputopo_object_edge_at(gpus[gpu].object, i)); i++) {
			size_t peer = gputopo_object_index(edge->to);

			if (!is_kind(edge->to, GPUTOPO_OBJECT_GPU) || peer < gpu)
				continue;

			struct lane *pair = allocate(1, sizeof(*pair));
			add_stop(pair, gpus[gpu].y, links_of(edge));
			add_stop(pair, gpus[peer].y, links_of(edge));
			push(&lanes, pair);
		}
	}
	return lanes;
}

/* The links between each two GPUs if that is one number for all, or else 0. */
static int links_of_full_mesh(const struct list *pairs, size_t gpu_count)
{
	int links = 0;

	if (gpu_count <= 2 || pairs->count != gpu_count * (gpu_count - 1) / 2)
		return 0;
	list_for_each(const struct lane *, pair, pairs) {
		const struct stop *stop = pair->stops.items[0];

		if (links && stop->links != links)
			return 0;
		links = stop->links;
	}
	return links;
}

static struct list gather_lanes(const struct drawn_gpu *gpus, size_t count)
{
	struct list lanes = pair_lanes(gpus, count);
	int mesh_links = links_of_full_mesh(&lanes, count);
	struct lane *mesh = NEW(struct lane, .far_end = mesh_links > 0 ? "to each other GPU"
								       : "among these GPUs");
	struct lane *switches = NEW(struct lane, .far_end = "to the NVSwitches");

	for (const struct drawn_gpu *gpu = gpus; gpu < gpus + count; gpu++) {
		int links =
			nvlinks_to(gputopo_object_gpu(gpu->object), GPUTOPO_NVLINK_TO_SWITCH, NULL);

		add_stop(mesh, gpu->y, mesh_links);
		if (links)
			add_stop(switches, gpu->y, links);
	}
	if (mesh_links) {
		lanes.count = 0;
		push(&lanes, mesh);
	}
	if (switches->stops.count)
		push(&lanes, switches);
	return lanes;
}

static int by_top(const void *a, const void *b)
{
	const struct lane *first = a;
	const struct lane *second = b;

	return first->top != second->top ? first->top - second->top
					 : first->bottom - second->bottom;
}

/* Lanes that do not meet share a column. Returns the width of the columns. */
static int arrange(struct list *lanes, int left)
{
	int *bottoms = allocate(lanes->count, sizeof(*bottoms));
	int width = 0;
	int column = 0;
	int last_top = 0;

	gputopo__list_sort(lanes, by_top);
	list_for_each(struct lane *, lane, lanes) {
		if (lane->top != last_top)
			column = 0;
		while (bottoms[column] >= lane->top)
			column++;
		last_top = lane->top;
		bottoms[column] = lane->bottom;
		lane->x = left + (column + 1) * LANE_WIDTH;
		width = MAX(width, (column + 2) * LANE_WIDTH);
	}
	return width;
}

static void draw_count(FILE *out, int x, int y, int links)
{
	if (links < 0) {
		draw_box(out, (struct box){ x - 5, y - 5, 10, 10 }, 5, GREEN, "none");
		return;
	}
	draw_box(out, (struct box){ x - 11, y - 10, 22, 20 }, 10, GREEN, "none");
	draw_text(out, x, y + 4, 22, FONT_SMALL, "middle", "white", number_text(links));
}

static void draw_title(FILE *out, const struct gputopo_topology *topology, const struct list *lanes,
		       int x)
{
	const struct lane *highest = lanes->items[0];
	const char *far_end = NULL;
	int bottom = 0;

	list_for_each(const struct lane *, lane, lanes) {
		bottom = MAX(bottom, lane->bottom);
		if (lane->far_end)
			far_end = lanes->count == 1 ? lane->far_end : "to GPUs and NVSwitches";
	}

	const char *title = PHRASE(
		" ", format("%ss", gputopo_vendor_term(topology, GPUTOPO_TERM_LINK)), far_end);
	int half = text_pixels(title, FONT_PLAIN) / 2;
	fprintf(out, "<g transform=\"translate(%d %d) rotate(90)\">\n", x,
		MAX((highest->top + bottom) / 2, half + 70));
	draw_text(out, 0, 0, 2 * half + 2, FONT_PLAIN, "middle", GREEN, title);
	fputs("</g>\n", out);
}

int draw_nvlinks(FILE *out, const struct gputopo_topology *topology, const struct drawn_gpu *gpus,
		 int x)
{
	struct list lanes = gather_lanes(gpus, gputopo_gpu_count(topology));
	int width = arrange(&lanes, x);

	if (lanes.count == 0)
		return 0;
	list_for_each(const struct lane *, lane, &lanes) {
		list_for_each(const struct stop *, stop, &lane->stops)
			draw_wire(out, x, stop->y, lane->x, lane->x, stop->y, GREEN);
		draw_wire(out, lane->x, lane->top, lane->x, lane->x, lane->bottom, GREEN);
	}

	/* The counts go over all lines, so they come last. */
	list_for_each(const struct lane *, lane, &lanes)
		list_for_each(const struct stop *, stop, &lane->stops)
			draw_count(out, lane->x, stop->y, stop->links);
	draw_title(out, topology, &lanes, x + width - 6);
	return width + 10;
}
