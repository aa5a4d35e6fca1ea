/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

#define LANE_WIDTH 26
#define FIRST_LANE 26

/* Where a lane meets a GPU. */
struct stop {
	size_t gpu;
	int links; /* or -ENODATA */
};

struct lane {
	const char *far_end; /* NULL for a pair */
	struct list stops;
	int top;
	int bottom;
	size_t column;
};

static struct lane *add_lane(struct list *lanes, const char *far_end)
{
	struct lane *lane = NEW(struct lane, .far_end = far_end);

	push(lanes, lane);
	return lane;
}

static void add_stop(struct lane *lane, size_t gpu, int links)
{
	push(&lane->stops, NEW(struct stop, gpu, links));
}

/* Some sources say only that two AMD GPUs are joined, and the library then counts one link. */
static int links_of(const struct gputopo_edge *edge)
{
	const struct gputopo_gpu *peer = gputopo_object_gpu(edge->to);

	if (gputopo_gpu_get_vendor(peer) == GPUTOPO_VENDOR_AMD && edge->links->bandwidth < 0)
		return -ENODATA;
	return edge->links->count;
}

static int by_far_end(const void *a, const void *b)
{
	size_t first = gputopo_object_index((*(const struct gputopo_edge *const *)a)->to);
	size_t second = gputopo_object_index((*(const struct gputopo_edge *const *)b)->to);

	return (first > second) - (first < second);
}

static struct list edges_to(const struct drawn_gpu *gpu, enum gputopo_object_kind kind)
{
	struct list edges = { 0 };

	for (size_t i = 0; i < gputopo_object_edge_count(gpu->object); i++) {
		const struct gputopo_edge *edge = gputopo_object_edge_at(gpu->object, i);

		if (is_kind(edge->to, kind))
			push(&edges, edge);
	}
	if (edges.count)
		qsort(edges.items, edges.count, sizeof(void *), by_far_end);
	return edges;
}

/* The links between each two GPUs if that is one number for all, or else 0. */
static int links_of_full_mesh(const struct drawn_gpu *gpus, size_t count)
{
	int links = 0;

	if (count <= 2)
		return 0;
	for (size_t gpu = 0; gpu < count; gpu++) {
		struct list edges = edges_to(&gpus[gpu], GPUTOPO_OBJECT_GPU);

		if (edges.count != count - 1)
			return 0;
		for (size_t i = 0; i < edges.count; i++) {
			const struct gputopo_edge *edge = edges.items[i];

			if (links && links_of(edge) != links)
				return 0;
			links = links_of(edge);
		}
	}
	return links;
}

static void add_pair_lanes(struct list *lanes, const struct drawn_gpu *gpus, size_t gpu)
{
	struct list edges = edges_to(&gpus[gpu], GPUTOPO_OBJECT_GPU);

	for (size_t i = 0; i < edges.count; i++) {
		const struct gputopo_edge *edge = edges.items[i];
		size_t peer = gputopo_object_index(edge->to);

		if (peer < gpu)
			continue;

		struct lane *pair = add_lane(lanes, NULL);
		add_stop(pair, gpu, links_of(edge));
		add_stop(pair, peer, links_of(edge));
	}
}

static void add_switch_lane(struct list *lanes, const struct drawn_gpu *gpus, size_t count)
{
	struct lane *lane = NULL;

	for (size_t gpu = 0; gpu < count; gpu++) {
		int links = nvlinks_to(gputopo_object_gpu(gpus[gpu].object),
				       GPUTOPO_NVLINK_TO_SWITCH, NULL);

		if (links == 0)
			continue;
		if (!lane)
			lane = add_lane(lanes, "to the NVSwitches");
		add_stop(lane, gpu, links);
	}
}

static struct list gather_lanes(const struct drawn_gpu *gpus, size_t count)
{
	int mesh_links = links_of_full_mesh(gpus, count);
	struct list lanes = { 0 };

	if (mesh_links) {
		const char *far_end = mesh_links > 0 ? "to each other GPU" : "among these GPUs";
		struct lane *mesh = add_lane(&lanes, far_end);

		for (size_t gpu = 0; gpu < count; gpu++)
			add_stop(mesh, gpu, mesh_links);
	} else {
		for (size_t gpu = 0; gpu < count; gpu++)
			add_pair_lanes(&lanes, gpus, gpu);
	}
	add_switch_lane(&lanes, gpus, count);
	return lanes;
}

static void measure(struct lane *lane, const struct drawn_gpu *gpus)
{
	lane->top = INT32_MAX;
	for (size_t i = 0; i < lane->stops.count; i++) {
		const struct stop *stop = lane->stops.items[i];
		int y = gpus[stop->gpu].y;

		if (y < lane->top)
			lane->top = y;
		if (y > lane->bottom)
			lane->bottom = y;
	}
}

static int by_top(const void *a, const void *b)
{
	const struct lane *first = *(const struct lane *const *)a;
	const struct lane *second = *(const struct lane *const *)b;

	if (first->top != second->top)
		return first->top - second->top;
	return first->bottom - second->bottom;
}

/* Lanes that do not meet share a column. Returns the number of columns. */
static size_t arrange(struct list *lanes, const struct drawn_gpu *gpus)
{
	int *bottoms = allocate(lanes->count, sizeof(*bottoms));
	size_t columns = 0;
	size_t column = 0;
	int last_top = 0;

	for (size_t i = 0; i < lanes->count; i++)
		measure(lanes->items[i], gpus);
	qsort(lanes->items, lanes->count, sizeof(void *), by_top);
	for (size_t i = 0; i < lanes->count; i++) {
		struct lane *lane = lanes->items[i];

		if (lane->top != last_top)
			column = 0;
		while (bottoms[column] >= lane->top)
			column++;
		last_top = lane->top;
		bottoms[column] = lane->bottom;
		lane->column = column;
		if (column == columns)
			columns++;
	}
	return columns;
}

static int column_offset(size_t column)
{
	return FIRST_LANE + (int)column * LANE_WIDTH;
}

static void draw_lines(FILE *out, const struct lane *lane, const struct drawn_gpu *gpus, int from_x)
{
	int x = from_x + column_offset(lane->column);

	for (size_t i = 0; i < lane->stops.count; i++) {
		const struct stop *stop = lane->stops.items[i];

		draw_wire(out, from_x, gpus[stop->gpu].y, x, x, gpus[stop->gpu].y, GREEN);
	}
	draw_wire(out, x, lane->top, x, x, lane->bottom, GREEN);
}

static void draw_counts(FILE *out, const struct lane *lane, const struct drawn_gpu *gpus, int x)
{
	for (size_t i = 0; i < lane->stops.count; i++) {
		const struct stop *stop = lane->stops.items[i];
		int y = gpus[stop->gpu].y;

		if (stop->links < 0) {
			draw_box(out, (struct box){ x - 5, y - 5, 10, 10 }, 5, GREEN, "none");
			continue;
		}
		draw_box(out, (struct box){ x - 11, y - 10, 22, 20 }, 10, GREEN, "none");
		draw_text(out, x, y + 4, 22, FONT_SMALL, ANCHOR_MIDDLE, "white",
			  number_text(stop->links));
	}
}

static void draw_title(FILE *out, const char *title, int x, int middle)
{
	int half = text_pixels(title, FONT_PLAIN) / 2;

	if (middle < half + 70)
		middle = half + 70;
	fprintf(out, "<g transform=\"translate(%d %d) rotate(90)\">\n", x, middle);
	draw_text(out, 0, 0, 2 * half + 2, FONT_PLAIN, ANCHOR_MIDDLE, GREEN, title);
	fputs("</g>\n", out);
}

static const char *title_of(const struct gputopo_topology *topology, const struct list *lanes)
{
	const struct lane *first = lanes->items[0];
	const char *links = format("%ss", gputopo_vendor_term(topology, GPUTOPO_TERM_LINK));

	if (lanes->count == 1)
		return PHRASE(" ", links, first->far_end);
	for (size_t i = 0; i < lanes->count; i++)
		if (((const struct lane *)lanes->items[i])->far_end)
			return format("%s to GPUs and NVSwitches", links);
	return links;
}

int draw_nvlinks(FILE *out, const struct gputopo_topology *topology, const struct drawn_gpu *gpus,
		 int x)
{
	struct list lanes = gather_lanes(gpus, gputopo_gpu_count(topology));
	int bottom = 0;

	if (lanes.count == 0)
		return 0;

	int width = column_offset(arrange(&lanes, gpus));
	for (size_t i = 0; i < lanes.count; i++)
		draw_lines(out, lanes.items[i], gpus, x);

	/* The counts go over all lines, so they come last. */
	for (size_t i = 0; i < lanes.count; i++) {
		const struct lane *lane = lanes.items[i];

		draw_counts(out, lane, gpus, x + column_offset(lane->column));
		if (lane->bottom > bottom)
			bottom = lane->bottom;
	}

	const struct lane *highest = lanes.items[0];
	draw_title(out, title_of(topology, &lanes), x + width - 6, (highest->top + bottom) / 2);
	return width + 10;
}
