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

bool has_cpus(const struct gputopo_node *node)
{
	return node && gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU;
}

bool is_amd(const struct gputopo_topology *topology)
{
	return gputopo_get_vendor(topology) == GPUTOPO_VENDOR_AMD;
}

bool has_warning(const struct gputopo_topology *topology, const char *code)
{
	for (size_t i = 0; i < gputopo_warning_count(topology); i++)
		if (is_same(gputopo_warning_at(topology, i)->code, code))
			return true;
	return false;
}

const struct gputopo_nvlink *links_to_cpu(const struct gputopo_gpu *gpu)
{
	const struct gputopo_nvlink *links;

	for (size_t i = 0; (links = gputopo_gpu_nvlink_at(gpu, i)); i++)
		if (links->kind == GPUTOPO_NVLINK_C2C || links->kind == GPUTOPO_NVLINK_TO_CPU)
			break;
	return links;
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

bool serves_a_gpu(const struct gputopo_topology *topology, const struct gputopo_nic *nic)
{
	for_each_gpu(gpu, topology)
		for (size_t i = 0; i < gputopo_gpu_nic_count(gpu); i++)
			if (gputopo_gpu_nic_at(gpu, i) == nic)
				return true;
	return false;
}
