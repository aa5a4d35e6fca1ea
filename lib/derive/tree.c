/* SPDX-License-Identifier: Apache-2.0 */
/* The tree is built in steps: its CPUs, its PCI functions, their devices, and then the NVLinks. */
#include "model/model.h"

#include <gputopo/tree.h>

struct gputopo_object {
	enum gputopo_object_kind kind;
	size_t index;
	const struct gputopo_set *cpus;
	const struct gputopo_group *group;
	const struct gputopo_node *node;
	const struct gputopo_pci *pci;
	const struct gputopo_gpu *gpu;
	const struct gputopo_nic *nic;
	const struct gputopo_disk *disk;
	struct gputopo_object *parent;
	struct list children;
	struct list gpus;
	struct list edges;
	size_t home; /* of a function or bridge: the index of the node above it, or else SIZE_MAX */
};

struct gputopo_tree {
	struct arena arena;
	const struct gputopo_topology *topology;
	struct gputopo_object root;
	struct gputopo_object nvswitches;
	struct list nodes;
	struct list *pci; /* for each function or bridge, its objects in the order of their homes */
};

static struct gputopo_object *add_object(struct gputopo_tree *tree, struct list *list,
					 struct gputopo_object object)
{
	return gputopo__list_copy(&tree->arena, list, &object, sizeof(object));
}

static void attach(struct gputopo_tree *tree, struct gputopo_object *object)
{
	gputopo__list_add(&tree->arena, &object->parent->children, object);
}

/* Whether the CPUs have a part of some node, and something outside of it too. */
static bool cuts_a_node(const struct gputopo_set *cpus, const struct gputopo_set **node_around)
{
	if (gputopo_set_includes(node_around[gputopo__set_first(cpus)], cpus))
		return false;
	gputopo_set_for_each(cpu, cpus) {
		/* Each node is compared only once, at its first CPU. */
		int first = gputopo__set_first(node_around[cpu]);

		if (first >= 0 && !gputopo_set_contains(cpus, first))
			return true;
		if (first == cpu && !gputopo_set_includes(cpus, node_around[cpu]))
			return true;
	}
	return false;
}

/* The nodes with CPUs, the groups that cut none of them, and the CPUs. */
static struct list objects_with_cpus(struct gputopo_tree *tree,
				     const struct gputopo_set **node_around)
{
	static const enum gputopo_object_kind kinds[] = {
		[GPUTOPO_GROUP_SOCKET] = GPUTOPO_OBJECT_SOCKET,
		[GPUTOPO_GROUP_CORE] = GPUTOPO_OBJECT_CORE,
		[GPUTOPO_GROUP_L1D] = GPUTOPO_OBJECT_L1D,
		[GPUTOPO_GROUP_L2] = GPUTOPO_OBJECT_L2,
		[GPUTOPO_GROUP_L3] = GPUTOPO_OBJECT_L3,
	};
	struct list objects = { 0 };

	list_for_each(const struct gputopo_object *, node, &tree->nodes) {
		if (gputopo__set_is_empty(node->cpus) ||
		    !gputopo_set_includes(tree->root.cpus, node->cpus))
			continue;
		gputopo__list_add(&tree->arena, &objects, node);
		gputopo_set_for_each(cpu, node->cpus)
			node_around[cpu] = node->cpus;
	}
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		list_for_each(const struct gputopo_group *, group,
			      &tree->topology->groupings[i].groups) {
			struct gputopo_object object = { .kind = kinds[i],
							 .index = group_index,
							 .cpus = group->cpus,
							 .group = group };

			if (!cuts_a_node(group->cpus, node_around))
				add_object(tree, &objects, object);
		}
	}
	gputopo_set_for_each(cpu, tree->root.cpus) {
		struct gputopo_object object = { .kind = GPUTOPO_OBJECT_CPU, .index = (size_t)cpu };

		object.cpus = gputopo__set_single(&tree->arena, cpu);
		add_object(tree, &objects, object);
	}
	return objects;
}

static int by_first_cpu(const void *a, const void *b)
{
	return gputopo__set_first(gputopo_object_cpus(a)) -
	       gputopo__set_first(gputopo_object_cpus(b));
}

static int outermost_first(const void *a, const void *b)
{
	const struct gputopo_object *first = a;
	const struct gputopo_object *second = b;
	int larger_by = gputopo_set_count(second->cpus) - gputopo_set_count(first->cpus);

	if (larger_by != 0)
		return larger_by;
	if (first->kind != second->kind)
		return (int)first->kind - (int)second->kind;
	return by_first_cpu(first, second);
}

/*
 * `deepest` has the smallest object so far around each CPU. An object whose CPUs lie in more than
 * one of those is left out.
 */
static void nest(struct gputopo_tree *tree, struct gputopo_object *object,
		 struct gputopo_object **deepest)
{
	struct gputopo_object *parent = deepest[gputopo__set_first(object->cpus)];

	gputopo_set_for_each(cpu, object->cpus)
		if (deepest[cpu] != parent)
			return;
	gputopo_set_for_each(cpu, object->cpus)
		deepest[cpu] = object;
	object->parent = parent ? parent : &tree->root;
	attach(tree, object);
}

static void nest_by_cpus(struct gputopo_tree *tree)
{
	size_t cpu_count = (size_t)gputopo__set_last(tree->root.cpus) + 1;
	const struct gputopo_set **around = gputopo__alloc(&tree->arena, cpu_count, sizeof(void *));
	struct gputopo_object **deepest = gputopo__alloc(&tree->arena, cpu_count, sizeof(void *));

	if (!around || !deepest)
		return;

	struct list objects = objects_with_cpus(tree, around);
	if (tree->arena.failed)
		return;
	gputopo__list_sort(&objects, outermost_first);
	list_for_each(struct gputopo_object *, object, &objects)
		nest(tree, object, deepest);
	gputopo__list_sort(&tree->root.children, by_first_cpu);
	list_for_each(struct gputopo_object *, object, &objects)
		gputopo__list_sort(&object->children, by_first_cpu);
}

static void add_cpus_and_nodes(struct gputopo_tree *tree)
{
	for_each_node(node, tree->topology)
		add_object(tree, &tree->nodes,
			   (struct gputopo_object){ .kind = GPUTOPO_OBJECT_NODE,
						    .index = node->index,
						    .cpus = node->cpus,
						    .node = node });
	if (!gputopo__set_is_empty(tree->root.cpus))
		nest_by_cpus(tree);
	list_for_each(struct gputopo_object *, object, &tree->nodes) {
		if (object->parent)
			continue;
		object->parent = &tree->root;
		attach(tree, object);
	}
}

/* A bridge has the node of a device behind it, but one host bridge may serve many nodes. */
static size_t home_of(const struct gputopo_tree *tree, const struct gputopo_pci *pci)
{
	for (; pci && pci->kind != GPUTOPO_PCI_HOST_BRIDGE; pci = pci->parent) {
		const struct gputopo_node *node = gputopo_node_find(tree->topology, pci->node);

		if (node)
			return node->index;
	}
	return SIZE_MAX;
}

static uint64_t home_key(const void *object)
{
	return ((const struct gputopo_object *)object)->home;
}

/*
 * Makes the objects of a function and of the bridges above it. A virtual machine may have one bus
 * for all of its nodes, so a bridge is made once for each home.
 */
static void add_branch(struct gputopo_tree *tree, const struct gputopo_pci *pci)
{
	static const enum gputopo_object_kind kinds[] = {
		[GPUTOPO_PCI_ENDPOINT] = GPUTOPO_OBJECT_FUNCTION,
		[GPUTOPO_PCI_HOST_BRIDGE] = GPUTOPO_OBJECT_HOST_BRIDGE,
		[GPUTOPO_PCI_ROOT_PORT] = GPUTOPO_OBJECT_PORT,
		[GPUTOPO_PCI_SWITCH] = GPUTOPO_OBJECT_SWITCH,
		[GPUTOPO_PCI_DOWNSTREAM_PORT] = GPUTOPO_OBJECT_PORT,
	};
	size_t home = home_of(tree, pci);

	for (; pci && !gputopo__sorted_find(&tree->pci[pci->index], home_key, home);
	     pci = pci->parent) {
		struct gputopo_object object = {
			.kind = kinds[pci->kind], .index = pci->index, .pci = pci, .home = home
		};

		gputopo__sorted_copy(&tree->arena, &tree->pci[pci->index], home_key, &object,
				     sizeof(object));
	}
}

static struct gputopo_object *parent_of(struct gputopo_tree *tree,
					const struct gputopo_object *object)
{
	const struct gputopo_pci *bridge = object->pci->parent;

	if (bridge)
		return gputopo__sorted_find(&tree->pci[bridge->index], home_key, object->home);
	return object->home == SIZE_MAX ? &tree->root : tree->nodes.items[object->home];
}

static void add_pci_tree(struct gputopo_tree *tree)
{
	const struct list *all = &tree->topology->pci;
	bool *is_parent = gputopo__alloc(&tree->arena, all->count, sizeof(bool));

	tree->pci = gputopo__alloc(&tree->arena, all->count, sizeof(*tree->pci));
	if (!is_parent || !tree->pci)
		return;
	list_for_each(const struct gputopo_pci *, pci, all)
		if (pci->parent)
			is_parent[pci->parent->index] = true;
	list_for_each(const struct gputopo_pci *, pci, all) {
		bool is_leaf = pci->kind != GPUTOPO_PCI_HOST_BRIDGE && !is_parent[pci->index];

		if (is_leaf || pci->kind == GPUTOPO_PCI_ENDPOINT)
			add_branch(tree, pci);
	}
	for (size_t i = 0; i < all->count && !tree->arena.failed; i++) {
		list_for_each(struct gputopo_object *, object, &tree->pci[i]) {
			object->parent = parent_of(tree, object);
			attach(tree, object);
		}
	}
}

/* Adds a device below its function. Returns NULL if memory runs out. */
static struct gputopo_object *add_device(struct gputopo_tree *tree, enum gputopo_object_kind kind,
					 size_t index, struct gputopo_object device)
{
	device.kind = kind;
	device.index = index;
	device.parent = tree->pci[device.pci->index].items[0];
	return add_object(tree, &device.parent->children, device);
}

static void add_devices(struct gputopo_tree *tree)
{
	for_each_gpu(gpu, tree->topology) {
		struct gputopo_object *object =
			add_device(tree, GPUTOPO_OBJECT_GPU, gpu_index,
				   (struct gputopo_object){ .gpu = gpu, .pci = gpu->pci });

		for (; object; object = object->parent)
			gputopo__list_add(&tree->arena, &object->gpus, gpu);
	}
	for_each_nic(nic, tree->topology)
		add_device(tree, GPUTOPO_OBJECT_NIC, nic_index,
			   (struct gputopo_object){ .nic = nic, .pci = nic->pci });
	for_each_disk(disk, tree->topology)
		add_device(tree, GPUTOPO_OBJECT_DISK, disk_index,
			   (struct gputopo_object){ .disk = disk, .pci = disk->pci });
}

static struct gputopo_object *object_of_gpu(const struct gputopo_tree *tree,
					    const struct gputopo_gpu *gpu)
{
	list_for_each(struct gputopo_object *, child,
		      &gputopo_tree_find_pci(tree, gpu->pci)->children)
		if (child->gpu == gpu)
			return child;
	return NULL;
}

static struct gputopo_object *far_end_of(struct gputopo_tree *tree, struct gputopo_object *gpu,
					 const struct gputopo_nvlink *links)
{
	struct gputopo_object *end = &tree->root;

	if (links->kind == GPUTOPO_NVLINK_TO_GPU)
		return object_of_gpu(tree, links->peer);
	if (links->kind == GPUTOPO_NVLINK_TO_SWITCH)
		return &tree->nvswitches;
	for (struct gputopo_object *above = gpu; above; above = above->parent) {
		if (above->kind == GPUTOPO_OBJECT_SOCKET)
			return above;
		if (above->node && !end->node)
			end = above;
	}
	return end;
}

static void add_edges(struct gputopo_tree *tree)
{
	for_each_gpu(gpu, tree->topology) {
		struct gputopo_object *near = object_of_gpu(tree, gpu);

		list_for_each(const struct gputopo_nvlink *, links, &gpu->nvlinks) {
			struct gputopo_object *far = far_end_of(tree, near, links);
			struct gputopo_edge out = { .to = far, .links = links };
			struct gputopo_edge back = { .to = near, .links = links };

			gputopo__list_copy(&tree->arena, &near->edges, &out, sizeof(out));
			if (!far->gpu)
				gputopo__list_copy(&tree->arena, &far->edges, &back, sizeof(back));
		}
	}
	if (tree->nvswitches.edges.count)
		attach(tree, &tree->nvswitches);
}

int gputopo_tree_new(const struct gputopo_topology *topology, struct gputopo_tree **tree)
{
	/* A step may rely on all before it. */
	static void (*const steps[])(struct gputopo_tree *) = { add_cpus_and_nodes, add_pci_tree,
								add_devices, add_edges };
	struct gputopo_tree *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	made->topology = topology;
	made->root.kind = GPUTOPO_OBJECT_MACHINE;
	made->root.cpus = topology->cpus;
	made->nvswitches.kind = GPUTOPO_OBJECT_NVSWITCHES;
	made->nvswitches.parent = &made->root;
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
	if (tree)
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
	return tree->nodes.items[node->index];
}

const struct gputopo_object *gputopo_tree_find_pci(const struct gputopo_tree *tree,
						   const struct gputopo_pci *pci)
{
	if (!pci || gputopo_pci_at(tree->topology, pci->index) != pci)
		return NULL;
	return gputopo__list_at(&tree->pci[pci->index], 0);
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
	return object->group;
}

const struct gputopo_node *gputopo_object_node(const struct gputopo_object *object)
{
	return object->node;
}

const struct gputopo_pci *gputopo_object_pci(const struct gputopo_object *object)
{
	return object->pci;
}

const struct gputopo_gpu *gputopo_object_gpu(const struct gputopo_object *object)
{
	return object->gpu;
}

const struct gputopo_nic *gputopo_object_nic(const struct gputopo_object *object)
{
	return object->nic;
}

const struct gputopo_disk *gputopo_object_disk(const struct gputopo_object *object)
{
	return object->disk;
}

size_t gputopo_object_edge_count(const struct gputopo_object *object)
{
	return object->edges.count;
}

const struct gputopo_edge *gputopo_object_edge_at(const struct gputopo_object *object, size_t index)
{
	return gputopo__list_at(&object->edges, index);
}
