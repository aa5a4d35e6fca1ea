/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

struct gputopo_object *gputopo__object_new(struct gputopo_tree *tree, struct gputopo_object object)
{
	struct gputopo_object *copy = gputopo__alloc(&tree->arena, 1, sizeof(*copy));

	if (copy)
		*copy = object;
	return copy;
}

void gputopo__object_attach(struct gputopo_tree *tree, struct gputopo_object *parent,
			    struct gputopo_object *child)
{
	child->parent = parent;
	gputopo__list_add(&tree->arena, &parent->children, child);
}

const char *gputopo_object_kind_name(enum gputopo_object_kind kind)
{
	static const char *const names[] = {
		[GPUTOPO_OBJECT_MACHINE] = "machine",
		[GPUTOPO_OBJECT_SOCKET] = "socket",
		[GPUTOPO_OBJECT_NODE] = "node",
		[GPUTOPO_OBJECT_L3] = "l3",
		[GPUTOPO_OBJECT_L2] = "l2",
		[GPUTOPO_OBJECT_L1D] = "l1d",
		[GPUTOPO_OBJECT_CORE] = "core",
		[GPUTOPO_OBJECT_CPU] = "cpu",
		[GPUTOPO_OBJECT_HOST_BRIDGE] = "host-bridge",
		[GPUTOPO_OBJECT_PORT] = "port",
		[GPUTOPO_OBJECT_SWITCH] = "switch",
		[GPUTOPO_OBJECT_FUNCTION] = "function",
		[GPUTOPO_OBJECT_GPU] = "gpu",
		[GPUTOPO_OBJECT_NIC] = "nic",
		[GPUTOPO_OBJECT_NVSWITCHES] = "nvswitches",
		[GPUTOPO_OBJECT_DISK] = "disk",
	};

	return (size_t)kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

enum gputopo_object_kind gputopo_object_get_kind(const struct gputopo_object *object)
{
	return object->kind;
}

const struct gputopo_object *gputopo_object_parent(const struct gputopo_object *object)
{
	return object->parent;
}

size_t gputopo_object_child_count(const struct gputopo_object *object)
{
	return object->children.count;
}

const struct gputopo_object *gputopo_object_child_at(const struct gputopo_object *object,
						     size_t index)
{
	return gputopo__list_at(&object->children, index);
}

size_t gputopo_object_gpu_count(const struct gputopo_object *object)
{
	return object->gpus.count;
}

const struct gputopo_gpu *gputopo_object_gpu_at(const struct gputopo_object *object, size_t index)
{
	return gputopo__list_at(&object->gpus, index);
}

size_t gputopo_object_index(const struct gputopo_object *object)
{
	return object->index;
}

const struct gputopo_set *gputopo_object_cpus(const struct gputopo_object *object)
{
	return object->cpus;
}

const struct gputopo_group *gputopo_object_group(const struct gputopo_object *object)
{
	switch (object->kind) {
	case GPUTOPO_OBJECT_SOCKET:
	case GPUTOPO_OBJECT_L3:
	case GPUTOPO_OBJECT_L2:
	case GPUTOPO_OBJECT_L1D:
	case GPUTOPO_OBJECT_CORE:
		return object->item;
	default:
		return NULL;
	}
}

const struct gputopo_node *gputopo_object_node(const struct gputopo_object *object)
{
	return object->kind == GPUTOPO_OBJECT_NODE ? object->item : NULL;
}

const struct gputopo_pci *gputopo_object_pci(const struct gputopo_object *object)
{
	return object->pci;
}

const struct gputopo_gpu *gputopo_object_gpu(const struct gputopo_object *object)
{
	return object->kind == GPUTOPO_OBJECT_GPU ? object->item : NULL;
}

const struct gputopo_nic *gputopo_object_nic(const struct gputopo_object *object)
{
	return object->kind == GPUTOPO_OBJECT_NIC ? object->item : NULL;
}

const struct gputopo_disk *gputopo_object_disk(const struct gputopo_object *object)
{
	return object->kind == GPUTOPO_OBJECT_DISK ? object->item : NULL;
}

size_t gputopo_object_edge_count(const struct gputopo_object *object)
{
	return object->edges.count;
}

const struct gputopo_edge *gputopo_object_edge_at(const struct gputopo_object *object, size_t index)
{
	return gputopo__list_at(&object->edges, index);
}
