/* SPDX-License-Identifier: Apache-2.0 */
/* Lists that have each item once: of devices, of seats and of nodes. */
#include "job/job.h"

bool gputopo__has_all(const struct list *whole, const struct list *part)
{
	list_for_each(const void *, item, part)
		if (!gputopo__list_has(whole, item))
			return false;
	return true;
}

void gputopo__add_once(struct arena *arena, struct list *list, const void *item)
{
	if (!gputopo__list_has(list, item))
		gputopo__list_add(arena, list, item);
}

void gputopo__add_all(struct arena *arena, struct list *list, const struct list *items)
{
	list_for_each(const void *, item, items)
		gputopo__add_once(arena, list, item);
}

struct list gputopo__in_bus_order(const struct process *process, const struct list *devices)
{
	struct list sorted = { 0 };

	list_for_each(const struct device *, device, &process->devices.all)
		if (gputopo__list_has(devices, device))
			gputopo__list_add(process->arena, &sorted, device);
	return sorted;
}

void gputopo__add_seat(struct arena *arena, struct list *seats, int rank, struct list devices)
{
	struct seat seat = { .devices = devices, .rank = rank };

	gputopo__list_copy(arena, seats, &seat, sizeof(seat));
}

struct list gputopo__nodes_of(struct arena *arena, const struct gputopo_topology *topology,
			      const struct gputopo_set *cpus)
{
	struct list nodes = { 0 };

	for_each_node(node, topology)
		if (gputopo_set_overlap(node->cpus, cpus))
			gputopo__list_add(arena, &nodes, node);
	return nodes;
}
