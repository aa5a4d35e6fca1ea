/* SPDX-License-Identifier: Apache-2.0 */
/* Ranks that drive no GPU go to the nodes in proportion to their cores. */
#include "plan/plan.h"

struct node_room {
	struct list cores;
	size_t ranks;
};

static struct list group_by_node(struct arena *arena, const struct list *cores)
{
	struct list rooms = { 0 };

	for (size_t next = 0; next < cores->count;) {
		const struct core *first = cores->items[next];
		struct node_room *room = gputopo__list_new(arena, &rooms, sizeof(*room));

		if (!room)
			break;
		room->cores = gputopo__cores_on(cores, first->node);
		next += room->cores.count;
	}
	return rooms;
}

/* The node in which one more rank would have the most cores. */
static struct node_room *roomiest(const struct list *rooms)
{
	struct node_room *best = rooms->items[0];
	struct node_room *room;

	list_for_each(room, rooms)
		if (room->cores.count * (best->ranks + 1) > best->cores.count * (room->ranks + 1))
			best = room;
	return best;
}

const struct gputopo_set **gputopo__spread_over_nodes(struct arena *arena, const struct list *cores,
						      size_t count)
{
	struct list rooms = group_by_node(arena, cores);
	const struct node_room *room;
	size_t next = 0;

	if (rooms.count == 0 || count < rooms.count)
		return gputopo__split_cores(arena, cores, count, NULL, false);

	const struct gputopo_set **parts = gputopo__new_parts(arena, count);
	for (size_t rank = 0; rank < count; rank++)
		roomiest(&rooms)->ranks++;
	list_for_each(room, &rooms) {
		const struct gputopo_set **cut =
			gputopo__split_cores(arena, &room->cores, room->ranks, NULL, false);

		for (size_t i = 0; parts && cut && i < room->ranks; i++)
			parts[next++] = cut[i];
	}
	return parts;
}
