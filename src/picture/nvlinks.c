/* SPDX-License-Identifier: Apache-2.0 */
/* NVLinks as lanes beside the GPUs: one for the switches or a full mesh, else one for each pair. */
#include "picture/canvas.h"
#include "render/words.h"
#include "support/links.h"

#define LANE_WIDTH 26
#define FIRST_LANE 26

struct lane {
	const char *title;
	int *counts; /* each GPU's links in this lane */
};

static int links_between(const struct gputopo_topology *topology, size_t a, size_t b)
{
	return count_nvlinks(gputopo_gpu_at(topology, a), GPUTOPO_NVLINK_TO_GPU,
			     gputopo_gpu_at(topology, b));
}

static struct lane *add_lane(struct vector *lanes, const struct gputopo_topology *topology,
			     const char *title)
{
	struct lane *lane = push_new(lanes, sizeof(*lane));

	*lane = (struct lane){ title, allocate(gputopo_gpu_count(topology), sizeof(int)) };
	return lane;
}

static bool is_full_mesh(const struct gputopo_topology *topology)
{
	for (size_t a = 0; a < gputopo_gpu_count(topology); a++)
		for (size_t b = 0; b < a; b++)
			if (!links_between(topology, a, b) ||
			    links_between(topology, a, b) != links_between(topology, 0, 1))
				return false;
	return gputopo_gpu_count(topology) > 2;
}

static struct vector gather_lanes(const struct gputopo_topology *topology)
{
	struct lane *switches = NULL, *mesh = NULL;
	struct vector lanes = { 0 };

	if (is_full_mesh(topology))
		mesh = add_lane(&lanes, topology, "NVLinks to each other GPU");
	for (size_t a = 0; a < gputopo_gpu_count(topology); a++) {
		if (mesh)
			mesh->counts[a] = links_between(topology, 0, 1);
		for (size_t b = a + 1; !mesh && b < gputopo_gpu_count(topology); b++) {
			struct lane *pair = links_between(topology, a, b)
						    ? add_lane(&lanes, topology, "NVLinks")
						    : NULL;

			if (pair)
				pair->counts[a] = pair->counts[b] = links_between(topology, a, b);
		}
	}
	for (size_t a = 0; a < gputopo_gpu_count(topology); a++) {
		int count =
			count_nvlinks(gputopo_gpu_at(topology, a), GPUTOPO_NVLINK_TO_SWITCH, NULL);

		if (count && !switches)
			switches = add_lane(&lanes, topology, "NVLinks to the NVSwitches");
		if (count)
			switches->counts[a] = count;
	}
	return lanes;
}

/* Returns the middle of the lane's height. */
static int draw_lines(FILE *out, const struct lane *lane, size_t gpus, const int *heights,
		      int from_x, int x)
{
	int top = INT32_MAX, bottom = 0;

	for (size_t i = 0; i < gpus; i++) {
		if (!lane->counts[i])
			continue;
		draw_wire(out, from_x, heights[i], x, x, heights[i], NVLINK_INK);
		top = heights[i] < top ? heights[i] : top;
		bottom = heights[i] > bottom ? heights[i] : bottom;
	}
	draw_wire(out, x, top, x, x, bottom, NVLINK_INK);
	return top + (bottom - top) / 2;
}

int draw_nvlinks(FILE *out, const struct gputopo_topology *topology, int x, const int *heights)
{
	struct vector lanes = gather_lanes(topology);
	size_t gpus = gputopo_gpu_count(topology);
	int width = FIRST_LANE + (int)lanes.count * LANE_WIDTH, middle = 0;

	if (lanes.count == 0)
		return 0;
	for (size_t i = 0; i < lanes.count; i++)
		middle = draw_lines(out, lanes.items[i], gpus, heights, x,
				    x + FIRST_LANE + (int)i * LANE_WIDTH);

	/* The counts go over all lines, so they come last. */
	for (size_t i = 0; i < lanes.count; i++) {
		const struct lane *lane = lanes.items[i];
		int lane_x = x + FIRST_LANE + (int)i * LANE_WIDTH;

		for (size_t gpu = 0; gpu < gpus; gpu++) {
			if (!lane->counts[gpu])
				continue;
			draw_box(out, (struct box){ lane_x - 11, heights[gpu] - 10, 22, 20 }, 10,
				 NVLINK_INK, "none");
			draw_text(out, lane_x, heights[gpu] + 4, 22, FONT_SMALL, ANCHOR_MIDDLE,
				  "white", number_text(lane->counts[gpu]));
		}
	}

	const char *title = ((const struct lane *)lanes.items[lanes.count - 1])->title;
	int half = text_pixels(title, FONT_PLAIN) / 2;
	middle = middle < half + 70 ? half + 70 : middle;
	fprintf(out, "<g transform=\"translate(%d %d) rotate(90)\">\n", x + width - 6, middle);
	draw_text(out, 0, 0, 2 * half + 2, FONT_PLAIN, ANCHOR_MIDDLE, NVLINK_INK, title);
	fputs("</g>\n", out);
	return width + 10;
}
