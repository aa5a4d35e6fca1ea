/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

static uint64_t node_key(const void *node)
{
	return (uint64_t)gputopo_node_id(node);
}

struct gputopo_node *gputopo__node_find(const struct gputopo_topology *topology, int id)
{
	return id < 0 ? NULL : gputopo__sorted_find(&topology->nodes, node_key, (uint64_t)id);
}

struct gputopo_node *gputopo__node_add(struct gputopo_topology *topology, int id)
{
	struct gputopo_node added = { .id = id, .has_memory = UNKNOWN, .memory = UNKNOWN };
	struct gputopo_node *node = gputopo__node_find(topology, id);

	if (node)
		return node;
	node = gputopo__sorted_copy(&topology->arena, &topology->nodes, node_key, &added,
				    sizeof(added));

	/* It has pushed back the nodes with higher ids. */
	for (size_t index = topology->nodes.count; index--;) {
		struct gputopo_node *moved = topology->nodes.items[index];

		if (moved->id < id)
			break;
		moved->index = index;
	}
	return node;
}

void gputopo__node_set_distance(struct gputopo_topology *topology, struct gputopo_node *from,
				const struct gputopo_node *to, int distance)
{
	if (!from->distances)
		from->distances =
			gputopo__alloc(&topology->arena, topology->nodes.count, sizeof(int));
	if (from->distances)
		from->distances[to->index] = distance;
}

int gputopo_node_distance(const struct gputopo_node *from, const struct gputopo_node *to)
{
	if (!from->distances || from->distances[to->index] <= 0)
		return UNKNOWN;
	return from->distances[to->index];
}

size_t gputopo_node_count(const struct gputopo_topology *topology)
{
	return topology->nodes.count;
}

const struct gputopo_node *gputopo_node_at(const struct gputopo_topology *topology, size_t index)
{
	return gputopo__list_at(&topology->nodes, index);
}

const struct gputopo_node *gputopo_node_find(const struct gputopo_topology *topology, int id)
{
	return gputopo__node_find(topology, id);
}

int gputopo_node_id(const struct gputopo_node *node)
{
	return node->id;
}

enum gputopo_node_kind gputopo_node_get_kind(const struct gputopo_node *node)
{
	if (node->is_gpu_memory)
		return GPUTOPO_NODE_GPU_MEMORY;
	if (!gputopo__set_is_empty(node->cpus))
		return GPUTOPO_NODE_CPU;
	if (!node->cpus || node->has_memory < 0)
		return GPUTOPO_NODE_UNKNOWN;
	return node->has_memory ? GPUTOPO_NODE_MEMORY : GPUTOPO_NODE_EMPTY;
}

const struct gputopo_set *gputopo_node_cpus(const struct gputopo_node *node)
{
	return node->cpus;
}

int64_t gputopo_node_memory(const struct gputopo_node *node)
{
	return node->memory;
}
