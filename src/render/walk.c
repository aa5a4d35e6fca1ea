/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

const struct gputopo_tree *tree_of(const struct gputopo_topology *topology)
{
	struct gputopo_tree *tree;

	check_memory(gputopo_tree_new(topology, &tree));
	return hold(tree);
}

bool is_kind(const struct gputopo_object *object, enum gputopo_object_kind kind)
{
	return gputopo_object_get_kind(object) == kind;
}

bool is_amd(const struct gputopo_topology *topology)
{
	return gputopo_get_vendor(topology) == GPUTOPO_VENDOR_AMD;
}

int nvlinks_to(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
	       const struct gputopo_gpu *peer)
{
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++) {
		const struct gputopo_nvlink *links = gputopo_gpu_nvlink_at(gpu, i);

		if (links->kind == kind && links->peer == peer)
			return links->count;
	}
	return 0;
}

static size_t index_of_nic(const struct gputopo_tree *tree, const struct gputopo_nic *nic)
{
	const struct gputopo_object *function = gputopo_tree_find_pci(tree, gputopo_nic_pci(nic));
	const struct gputopo_object *child;

	for_each_child(child, function)
		if (gputopo_object_nic(child) == nic)
			break;
	return gputopo_object_index(child);
}

const bool *find_assigned_nics(const struct gputopo_topology *topology,
			       const struct gputopo_tree *tree)
{
	bool *is_assigned = allocate(gputopo_nic_count(topology), sizeof(*is_assigned));

	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);

		for (size_t n = 0; n < gputopo_gpu_nic_count(gpu); n++)
			is_assigned[index_of_nic(tree, gputopo_gpu_nic_at(gpu, n))] = true;
	}
	return is_assigned;
}
