/* SPDX-License-Identifier: Apache-2.0 */
/* Builds the tree: first its CPUs and its PCI functions, then the devices and their NVLinks. */
#include "derive/derive.h"

#include <stdlib.h>

/* Adds a device below its function. Returns NULL if memory runs out. */
static struct gputopo_object *add_device(struct gputopo_tree *tree, enum gputopo_object_kind kind,
					 const void *device, size_t index,
					 const struct gputopo_pci *pci)
{
	struct gputopo_object *function = gputopo__tree_find_pci(tree, pci);
	struct gputopo_object *object = gputopo__object_new(
		tree, (struct gputopo_object){
			      .kind = kind, .subject = device, .index = index, .pci = pci });

	if (object)
		gputopo__object_attach(tree, function, object);
	return object;
}

static void add_gpus(struct gputopo_tree *tree)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, tree->topology) {
		struct gputopo_object *object =
			add_device(tree, GPUTOPO_OBJECT_GPU, gpu, gpu_index, gpu->pci);

		for (; object; object = object->parent)
			gputopo__list_add(&tree->arena, &object->gpus, gpu);
	}
}

static void add_nics(struct gputopo_tree *tree)
{
	const struct gputopo_nic *nic;

	for_each_nic(nic, tree->topology)
		add_device(tree, GPUTOPO_OBJECT_NIC, nic, nic_index, nic->pci);
}

static void add_disks(struct gputopo_tree *tree)
{
	for (size_t i = 0; i < gputopo_disk_count(tree->topology); i++) {
		const struct gputopo_disk *disk = gputopo_disk_at(tree->topology, i);

		add_device(tree, GPUTOPO_OBJECT_DISK, disk, i, gputopo_disk_pci(disk));
	}
}

static struct gputopo_object *object_of_gpu(const struct gputopo_tree *tree,
					    const struct gputopo_gpu *gpu)
{
	struct gputopo_object *child;

	list_for_each(child, &gputopo__tree_find_pci(tree, gpu->pci)->children)
		if (child->subject == gpu)
			return child;
	return NULL;
}

static struct gputopo_object *nearest_above(struct gputopo_object *object,
					    enum gputopo_object_kind kind)
{
	while (object && object->kind != kind)
		object = object->parent;
	return object;
}

static struct gputopo_object *cpu_end_of(struct gputopo_tree *tree, struct gputopo_object *gpu)
{
	struct gputopo_object *socket = nearest_above(gpu, GPUTOPO_OBJECT_SOCKET);
	struct gputopo_object *node = nearest_above(gpu, GPUTOPO_OBJECT_NODE);

	if (socket)
		return socket;
	return node ? node : &tree->root;
}

/* They are added when the first link leads to them, so they are the machine's last child. */
static struct gputopo_object *nvswitches_of(struct gputopo_tree *tree)
{
	const struct list *children = &tree->root.children;
	struct gputopo_object *object = gputopo__list_at(children, children->count - 1);

	if (object && object->kind == GPUTOPO_OBJECT_NVSWITCHES)
		return object;
	object = gputopo__object_new(tree,
				     (struct gputopo_object){ .kind = GPUTOPO_OBJECT_NVSWITCHES });
	if (object)
		gputopo__object_attach(tree, &tree->root, object);
	return object;
}

static struct gputopo_object *far_end_of(struct gputopo_tree *tree, struct gputopo_object *gpu,
					 const struct gputopo_nvlink *links)
{
	switch (links->kind) {
	case GPUTOPO_NVLINK_TO_GPU:
		return object_of_gpu(tree, links->peer);
	case GPUTOPO_NVLINK_TO_SWITCH:
		return nvswitches_of(tree);
	default:
		return cpu_end_of(tree, gpu);
	}
}

static void add_edge(struct gputopo_tree *tree, struct gputopo_object *from,
		     const struct gputopo_object *to, const struct gputopo_nvlink *links)
{
	struct gputopo_edge *edge = gputopo__list_new(&tree->arena, &from->edges, sizeof(*edge));

	if (edge)
		*edge = (struct gputopo_edge){ .to = to, .links = links };
}

static void add_edges(struct gputopo_tree *tree)
{
	const struct gputopo_nvlink *links;
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, tree->topology) {
		struct gputopo_object *near = object_of_gpu(tree, gpu);

		list_for_each(links, &gpu->nvlinks) {
			struct gputopo_object *far = far_end_of(tree, near, links);

			if (!far)
				return;
			add_edge(tree, near, far, links);
			if (far->kind != GPUTOPO_OBJECT_GPU)
				add_edge(tree, far, near, links);
		}
	}
}

/* A step may rely on all before it. A new kind of device needs a step like add_nics(). */
static void (*const steps[])(struct gputopo_tree *tree) = {
	gputopo__tree_add_cpus, gputopo__tree_add_pci, add_gpus, add_nics, add_disks, add_edges,
};

int gputopo_tree_new(const struct gputopo_topology *topology, struct gputopo_tree **tree)
{
	struct gputopo_tree *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->topology = topology;
	made->root.kind = GPUTOPO_OBJECT_MACHINE;
	made->root.cpus = gputopo_host_cpus(topology);
	for (size_t i = 0; i < ARRAY_SIZE(steps); i++) {
		steps[i](made);
		if (made->arena.failed) {
			gputopo_tree_free(made);
			return -ENOMEM;
		}
	}
	*tree = made;
	return 0;
}

void gputopo_tree_free(struct gputopo_tree *tree)
{
	if (!tree)
		return;
	gputopo__arena_free(&tree->arena);
	free(tree);
}

const struct gputopo_object *gputopo_tree_root(const struct gputopo_tree *tree)
{
	return &tree->root;
}

const struct gputopo_object *gputopo_tree_find_node(const struct gputopo_tree *tree,
						    const struct gputopo_node *node)
{
	if (!node || gputopo_node_at(tree->topology, node->index) != node)
		return NULL;
	return tree->nodes[node->index];
}

const struct gputopo_object *gputopo_tree_find_pci(const struct gputopo_tree *tree,
						   const struct gputopo_pci *pci)
{
	return gputopo__tree_find_pci(tree, pci);
}
