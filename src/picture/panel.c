/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

enum {
	HEADING = 30,
	LINE = 12,
	ROOM = PANEL_WIDTH - 2 * PADDING,
	PITCH = 13,
	SQUARES_A_ROW = 16,
};

/* The CPU that stands for the square of `cpu`. */
static int leader_of(const struct squares *squares, int cpu)
{
	const struct gputopo_group *core =
		gputopo_group_of(squares->topology, GPUTOPO_GROUP_CORE, cpu);

	return squares->are_cores && core ? gputopo_set_next(gputopo_group_cpus(core), -1) : cpu;
}

static bool any_node_has_cpus(const struct gputopo_topology *topology)
{
	for_each_node(node, topology)
		if (has_cpus(node))
			return true;
	return false;
}

struct squares plan_squares(const struct gputopo_topology *topology,
			    const struct gputopo_plan *plan)
{
	struct squares squares = {
		.topology = topology,
		.rank_of_cpu = allocate(GPUTOPO_MAX_CPUS, sizeof(int)),
		.are_cores = gputopo_core_count(topology, gputopo_host_cpus(topology)) > 0,
	};

	gputopo_set_for_each(cpu, gputopo_host_cpus(topology))
		squares.rank_of_cpu[cpu] = -1;
	for (size_t i = plan ? gputopo_plan_rank_count(plan) : 0; i--;) {
		const struct gputopo_rank *rank = gputopo_plan_rank_at(plan, i);

		gputopo_set_for_each(cpu, rank->cpus) {
			squares.rank_of_cpu[leader_of(&squares, cpu)] = rank->rank;
			squares.have_ranks = true;
		}
	}
	squares.are_drawn =
		(squares.are_cores || squares.have_ranks) && any_node_has_cpus(topology);
	return squares;
}

static const struct gputopo_set *cpus_of(const struct part *node)
{
	return node->object ? gputopo_object_cpus(node->object) : NULL;
}

static const char *memory_of(const struct part *node)
{
	if (!node->object)
		return NULL;
	return size_text(gputopo_node_memory(gputopo_object_node(node->object)));
}

static struct list cpu_lines(const struct part *node)
{
	const char *text = labelled("CPUs", cpus_text(cpus_of(node)));

	return text ? wrap(text, columns_in(ROOM, FONT_SMALL)) : (struct list){ 0 };
}

static int square_rows(const struct squares *squares, const struct part *node)
{
	int count = 0;

	if (!squares->are_drawn)
		return 0;
	gputopo_set_for_each(cpu, cpus_of(node))
		if (leader_of(squares, cpu) == cpu)
			count++;
	return (count + SQUARES_A_ROW - 1) / SQUARES_A_ROW;
}

int panel_height(const struct squares *squares, const struct part *node)
{
	int rows = square_rows(squares, node);

	return HEADING + (int)cpu_lines(node).count * LINE + rows * PITCH + (rows ? 8 : 0);
}

static void draw_squares(FILE *out, const struct squares *squares, const struct gputopo_set *cpus,
			 int x, int y)
{
	int count = 0;

	gputopo_set_for_each(cpu, cpus) {
		int rank = squares->rank_of_cpu[cpu];
		struct box box = { x + count % SQUARES_A_ROW * PITCH,
				   y + count / SQUARES_A_ROW * PITCH, PITCH - 2, PITCH - 2 };

		if (leader_of(squares, cpu) != cpu)
			continue;
		draw_box(out, box, 2, rank < 0 ? OUTLINE : rank_colour(rank), "none");
		count++;
	}
}

void draw_panel(FILE *out, const struct squares *squares, const struct part *node, struct box box)
{
	struct list lines = cpu_lines(node);
	int left = box.x + PADDING;
	int y = box.y + HEADING;

	draw_box(out, box, 4, "white", FAINT_INK);
	draw_text(out, left, box.y + 19, ROOM / 2, FONT_BOLD, ANCHOR_START, INK, node->title);
	draw_text(out, left + ROOM, box.y + 19, ROOM / 2, FONT_PLAIN, ANCHOR_END, INK,
		  memory_of(node));
	for (size_t i = 0; i < lines.count; i++) {
		draw_text(out, left, y + 4, ROOM, FONT_SMALL, ANCHOR_START, FAINT_INK,
			  lines.items[i]);
		y += LINE;
	}
	if (squares->are_drawn)
		draw_squares(out, squares, cpus_of(node), left, y);
}

const char *squares_legend(const struct squares *squares)
{
	if (!squares->are_drawn)
		return NULL;
	return format("Each square is a %s%s.", squares->are_cores ? "core" : "CPU",
		      squares->have_ranks ? ", in the colour of its rank" : "");
}
