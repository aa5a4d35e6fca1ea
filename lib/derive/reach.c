/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

struct reach gputopo__reach(const struct gputopo_gpu *gpu, const struct gputopo_pci *device)
{
	const struct gputopo_node *from = gputopo__node_find(gpu->topology, gpu->pci->node);
	const struct gputopo_node *to = gputopo__node_find(gpu->topology, device->node);
	bool knows_nodes = from && to;
	enum gputopo_path_class class = gputopo_path_between(gpu->pci, device).pcie_class;
	struct reach reach = { .path = (int)class };

	/* Without the PCI tree, a shared node still beats another. */
	if (class == GPUTOPO_PATH_UNKNOWN)
		reach.path = knows_nodes && from == to ? GPUTOPO_PATH_NODE : NO_KNOWN_PATH;
	if (class == GPUTOPO_PATH_SYS && knows_nodes)
		reach.remoteness = gputopo__node_remoteness(gpu->topology, from, to);
	return reach;
}

int gputopo__reach_compare(struct reach a, struct reach b)
{
	if (a.path != b.path)
		return a.path - b.path;
	return a.remoteness - b.remoteness;
}

const struct gputopo_set *gputopo__cpus_near(const struct gputopo_topology *topology,
					     const struct gputopo_pci *device)
{
	const struct gputopo_node *node = gputopo__node_find(topology, device->node);

	return node ? node->cpus : NULL;
}
