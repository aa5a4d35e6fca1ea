/* SPDX-License-Identifier: Apache-2.0 */
/* Drawing the machine. */
#ifndef SRC_PICTURE_PICTURE_H
#define SRC_PICTURE_PICTURE_H

#include "render/render.h"

#include <gputopo/place.h>

/*
 * Drawing SVG. All text is monospaced, so its width is known and it can be cut to fit its box.
 */

#define INK "#1f2933"
#define FAINT_INK "#616e7c"
#define WIRE "#9aa5b1"
#define OUTLINE "#cbd2d9"
#define GREY "#e4e7eb"
#define PALE_GREY "#f5f7fa"
#define GREEN "#3f7d00"
#define PALE_GREEN "#eaf5dc"

#define PADDING 10

enum font {
	FONT_TITLE,
	FONT_BOLD,
	FONT_PLAIN,
	FONT_SMALL
};

struct box {
	int x;
	int y;
	int width;
	int height;
};

/* The pixels that a text takes at most. */
int text_pixels(const char *text, enum font font);

/* The lines of a text in the small font, each of which fits some pixels. None for NULL. */
struct list small_lines(const char *text, int pixels);

/* Draws text on the baseline at `y`, cut to `room` pixels. `anchor` is SVG's word. NULL is none. */
void draw_text(FILE *out, int x, int y, int room, enum font font, const char *anchor,
	       const char *colour, const char *text);

/* Draws such lines, `pitch` apart from the baseline at `y`, and returns their height. */
int draw_small_lines(FILE *out, int x, int y, int room, int pitch, const char *text);

void draw_box(FILE *out, struct box box, int radius, const char *fill, const char *stroke);

/* A line that goes across to `bend`, up or down, and across again. */
void draw_wire(FILE *out, int from_x, int from_y, int bend, int to_x, int to_y, const char *colour);

/* A strong colour for a rank, and a pale one of the same hue. Neither is ever grey. */
const char *rank_colour(int rank);
const char *rank_tint(int rank);

/*
 * The objects that are drawn, with their labels: sockets, nodes, bridges and devices.
 */

struct part {
	enum gputopo_object_kind kind;
	const struct gputopo_object *object; /* NULL for the node of devices that have none */
	const struct gputopo_pci *pci;
	const char *title;
	const char *name; /* of a NIC or a disk, or else its address */
	const char *detail;
	const char *link;		 /* the PCIe link above it */
	const struct gputopo_set *ranks; /* that use it */
	bool is_device;
	bool is_idle;  /* a hidden GPU, a NIC that is down */
	bool is_spare; /* a disk, or a NIC that no GPU has */
	size_t order;  /* among its siblings */
	struct list children;
};

/* `plan` may be NULL. */
const struct part *outline_machine(const struct gputopo_topology *topology,
				   const struct gputopo_plan *plan);

/* "rank 0", "ranks 2-3"; NULL for none. */
const char *ranks_text(const struct gputopo_set *ranks);

/*
 * A copy of an outline with one box for several NICs or disks that are side by side and alike. Such
 * a box has no `pci`, and its detail lists the names.
 */
struct part *fold(const struct part *part);

/*
 * NVLinks or xGMI links as lanes beside the GPUs: one for the switches or
 * a full mesh, else one for each pair.
 */

struct drawn_gpu {
	const struct gputopo_object *object;
	int y; /* the middle of its box */
};

/* Draws the links of all GPUs, which are in PCI order, to the right of `x`. Returns their width. */
int draw_nvlinks(FILE *out, const struct gputopo_topology *topology, const struct drawn_gpu *gpus,
		 int x);

/*
 * The box of a NUMA node, with a square for each core.
 */

#define PANEL_WIDTH 228

struct squares {
	const struct gputopo_topology *topology;
	int *rank_of_cpu; /* the lowest on the core; -1 where none runs */
	bool are_cores;	  /* otherwise they are CPUs */
	bool are_drawn;
	bool have_ranks;
};

/* `plan` may be NULL. */
struct squares plan_squares(const struct gputopo_topology *topology,
			    const struct gputopo_plan *plan);

int panel_height(const struct squares *squares, const struct part *node);
void draw_panel(FILE *out, const struct squares *squares, const struct part *node, struct box box);

/* A sentence that says what the squares are, or NULL if there are none. */
const char *squares_legend(const struct squares *squares);

/* The whole picture. `plan` and `notice` may be NULL. */
void draw_svg(FILE *out, const struct gputopo_topology *topology, const struct gputopo_plan *plan,
	      const char *notice);

#endif
