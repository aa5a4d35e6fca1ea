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
	for_each_node(node, topology)
		if (has_cpus(node))
			squares.are_drawn = squares.are_cores || squares.have_ranks;
	return squares;
}

static const struct gputopo_set *cpus_of(const struct part *node)
{
	return node->object ? gputopo_object_cpus(node->object) : NULL;
}

static const char *cpus_line(const struct part *node)
{
	return labelled("CPUs", cpus_text(cpus_of(node)));
}

int panel_height(const struct squares *squares, const struct part *node)
{
	int count = 0;

	gputopo_set_for_each(cpu, cpus_of(node))
		if (squares->are_drawn && leader_of(squares, cpu) == cpu)
			count++;

	int rows = (count + SQUARES_A_ROW - 1) / SQUARES_A_ROW;
	return HEADING + (int)small_lines(cpus_line(node), ROOM).count * LINE + rows * PITCH +
	       (rows ? 8 : 0);
}

void draw_panel(FILE *out, const struct squares *squares, const struct part *node, struct box box)
{
	int64_t memory =
		node->object ? gputopo_node_memory(gputopo_object_node(node->object)) : -ENODATA;
	int x = box.x + PADDING;
	int y = box.y + HEADING;
	int count = 0;

	draw_box(out, box, 4, "white", FAINT_INK);
	draw_text(out, x, box.y + 19, ROOM / 2, FONT_BOLD, "start", INK, node->title);
	draw_text(out, x + ROOM, box.y + 19, ROOM / 2, FONT_PLAIN, "end", INK, size_text(memory));
	y += draw_small_lines(out, x, y + 4, ROOM, LINE, cpus_line(node));
	gputopo_set_for_each(cpu, cpus_of(node)) {
		int rank = squares->rank_of_cpu[cpu];
		struct box square = { x + count % SQUARES_A_ROW * PITCH,
				      y + count / SQUARES_A_ROW * PITCH, PITCH - 2, PITCH - 2 };

		if (!squares->are_drawn || leader_of(squares, cpu) != cpu)
			continue;
		draw_box(out, square, 2, rank < 0 ? OUTLINE : rank_colour(rank), "none");
		count++;
	}
}

const char *squares_legend(const struct squares *squares)
{
	if (!squares->are_drawn)
		return NULL;
	return format("Each square is a %s%s.", squares->are_cores ? "core" : "CPU",
		      squares->have_ranks ? ", in the colour of its rank" : "");
}
