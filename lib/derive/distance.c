/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

#define SAME_SOCKET 1000
#define ELSEWHERE 1001

const struct gputopo_group *gputopo__socket_of(const struct gputopo_topology *topology,
					       const struct gputopo_node *node)
{
	return gputopo_group_of(topology, GPUTOPO_GROUP_SOCKET, gputopo__set_first(node->cpus));
}

int gputopo__node_remoteness(const struct gputopo_topology *topology,
			     const struct gputopo_node *from, const struct gputopo_node *to)
{
	if (from == to)
		return 0;
	if (gputopo_node_distance(from, to) >= 0)
		return gputopo_node_distance(from, to);

	const struct gputopo_group *socket = gputopo__socket_of(topology, from);
	if (socket && socket == gputopo__socket_of(topology, to))
		return SAME_SOCKET;
	return ELSEWHERE;
}

bool gputopo__node_has_host_memory(const struct gputopo_topology *topology,
				   const struct gputopo_node *node)
{
	if (gputopo_node_get_kind(node) == GPUTOPO_NODE_MEMORY)
		return !topology->gpu_memory_is_unclear;
	if (gputopo_node_get_kind(node) != GPUTOPO_NODE_CPU && !node->has_unlisted_cpus)
		return false;
	return node->has_memory != 0;
}

const struct gputopo_node *gputopo__nearest_memory(const struct gputopo_topology *topology,
						   const struct gputopo_node *from,
						   const struct gputopo_set *allowed)
{
	const struct gputopo_node *nearest = NULL;
	int64_t least = INT64_MAX;

	if (!from)
		return NULL;
	for_each_node(node, topology) {
		if (!gputopo__node_has_host_memory(topology, node) ||
		    (allowed && !gputopo_set_contains(allowed, node->id)))
			continue;

		/* Memory without CPUs is usually a slower tier, so it loses a tie. */
		int64_t cost = 2 * (int64_t)gputopo__node_remoteness(topology, from, node) +
			       gputopo__set_is_empty(node->cpus);
		if (cost < least) {
			least = cost;
			nearest = node;
		}
	}
	return nearest;
}

struct distance gputopo__device_distance(const struct gputopo_gpu *gpu,
					 const struct gputopo_pci *device)
{
	const struct gputopo_node *from = gputopo__node_find(gpu->topology, gpu->pci->node);
	const struct gputopo_node *to = gputopo__node_find(gpu->topology, device->node);
	bool knows_nodes = from && to;
	enum gputopo_path_class class = gputopo__path_outline(gpu->pci, device).pcie_class;
	struct distance distance = { .path = (int)class };

	/* Without the PCI tree, a shared node still beats another. */
	if (class == GPUTOPO_PATH_UNKNOWN)
		distance.path = knows_nodes && from == to ? GPUTOPO_PATH_NODE : NO_KNOWN_PATH;
	if (class == GPUTOPO_PATH_SYS && knows_nodes)
		distance.remoteness = gputopo__node_remoteness(gpu->topology, from, to);
	return distance;
}

int gputopo__compare_distances(struct distance a, struct distance b)
{
	if (a.path != b.path)
		return a.path - b.path;
	return a.remoteness - b.remoteness;
}

static struct list nearest_within(int farthest_path, const struct gputopo_gpu *gpu,
				  const struct list *devices, const struct device_kind *kind)
{
	struct distance least = { .path = farthest_path };
	struct list nearest = { 0 };

	list_for_each(const void *, device, devices) {
		if (least.path < GPUTOPO_PATH_SYS && kind->is_on_another_node(gpu, device))
			continue;

		struct distance distance = kind->distance(gpu, device);
		int order = gputopo__compare_distances(distance, least);
		if (order < 0) {
			nearest.count = 0;
			least = distance;
		}
		if (order <= 0)
			gputopo__list_add(&gpu->topology->arena, &nearest, device);
	}
	return nearest;
}

struct list gputopo__nearest(const struct gputopo_gpu *gpu, const struct list *devices,
			     const struct device_kind *kind)
{
	if (gpu->state == GPUTOPO_GPU_LOST)
		return (struct list){ 0 };

	/* On a large machine, weighing the other nodes' devices would be nearly all of the work. */
	struct list nearest = nearest_within(GPUTOPO_PATH_NODE, gpu, devices, kind);
	return nearest.count ? nearest : nearest_within(NO_KNOWN_PATH, gpu, devices, kind);
}
