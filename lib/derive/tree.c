/* SPDX-License-Identifier: Apache-2.0 */
/* Builds the tree: first its CPUs and its PCI functions, then the devices and their NVLinks. */
#include "derive/derive.h"

#include <stdlib.h>

/* Objects are inserted from large to small, each below the last one that holds its CPUs. */

static const struct {
	enum gputopo_group_kind group;
	enum gputopo_object_kind object;
} group_kinds[] = {
	{ GPUTOPO_GROUP_SOCKET, GPUTOPO_OBJECT_SOCKET }, { GPUTOPO_GROUP_L3, GPUTOPO_OBJECT_L3 },
	{ GPUTOPO_GROUP_L2, GPUTOPO_OBJECT_L2 },	 { GPUTOPO_GROUP_L1D, GPUTOPO_OBJECT_L1D },
	{ GPUTOPO_GROUP_CORE, GPUTOPO_OBJECT_CORE },
};

struct nesting {
	struct gputopo_tree *tree;
	struct arena scratch;
	struct list objects;
	const struct gputopo_object **node_of_cpu;
	const struct gputopo_set **last_compared; /* with each node, by its index */
	struct gputopo_object **deepest;	  /* the smallest object so far around each CPU */
};

static void add_candidate(struct nesting *nesting, struct gputopo_object object)
{
	gputopo__list_add(&nesting->scratch, &nesting->objects,
			  gputopo__object_new(nesting->tree, object));
}

static void gather_nodes(struct nesting *nesting)
{
	struct gputopo_tree *tree = nesting->tree;

	for (size_t i = 0; i < gputopo_node_count(tree->topology); i++) {
		struct gputopo_object *node = tree->nodes[i];

		if (gputopo__set_is_empty(node->cpus) ||
		    !gputopo_set_includes(tree->root.cpus, node->cpus))
			continue;
		gputopo__list_add(&nesting->scratch, &nesting->objects, node);
		gputopo_set_for_each(cpu, node->cpus)
			nesting->node_of_cpu[cpu] = node;
	}
}

/* Whether the CPUs have a part of some node, and something outside of it too. */
static bool cuts_a_node(struct nesting *nesting, const struct gputopo_set *cpus)
{
	const struct gputopo_object *first = nesting->node_of_cpu[gputopo__set_first(cpus)];

	if (first && gputopo_set_includes(first->cpus, cpus))
		return false;
	gputopo_set_for_each(cpu, cpus) {
		const struct gputopo_object *node = nesting->node_of_cpu[cpu];

		if (!node || nesting->last_compared[node->index] == cpus)
			continue;
		if (!gputopo_set_includes(cpus, node->cpus))
			return true;
		nesting->last_compared[node->index] = cpus;
	}
	return false;
}

static void gather_groups(struct nesting *nesting, enum gputopo_group_kind group_kind,
			  enum gputopo_object_kind object_kind)
{
	const struct gputopo_topology *topology = nesting->tree->topology;

	for (size_t i = 0; i < gputopo_group_count(topology, group_kind); i++) {
		const struct gputopo_group *group = gputopo_group_at(topology, group_kind, i);
		struct gputopo_object object = {
			.kind = object_kind,
			.item = group,
			.index = i,
			.cpus = gputopo_group_cpus(group),
		};

		if (!cuts_a_node(nesting, object.cpus))
			add_candidate(nesting, object);
	}
}

static void gather_cpus(struct nesting *nesting)
{
	gputopo_set_for_each(cpu, nesting->tree->root.cpus) {
		struct gputopo_object object = {
			.kind = GPUTOPO_OBJECT_CPU,
			.index = (size_t)cpu,
			.cpus = gputopo__set_single(&nesting->tree->arena, cpu),
		};

		add_candidate(nesting, object);
	}
}

static int by_first_cpu(const void *a, const void *b)
{
	const struct gputopo_object *first = a;
	const struct gputopo_object *second = b;

	return gputopo__set_first(first->cpus) - gputopo__set_first(second->cpus);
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

/* An object whose CPUs lie in more than one larger object is left out. */
static void insert(struct nesting *nesting, struct gputopo_object *object)
{
	struct gputopo_object *parent = nesting->deepest[gputopo__set_first(object->cpus)];

	gputopo_set_for_each(cpu, object->cpus)
		if (nesting->deepest[cpu] != parent)
			return;
	gputopo__object_attach(nesting->tree, parent, object);
	gputopo_set_for_each(cpu, object->cpus)
		nesting->deepest[cpu] = object;
}

static void nest(struct nesting *nesting)
{
	struct gputopo_object *root = &nesting->tree->root;
	struct gputopo_object *object;

	gather_nodes(nesting);
	for (size_t i = 0; i < ARRAY_SIZE(group_kinds); i++)
		gather_groups(nesting, group_kinds[i].group, group_kinds[i].object);
	gather_cpus(nesting);
	if (nesting->tree->arena.failed)
		return;

	gputopo_set_for_each(cpu, root->cpus)
		nesting->deepest[cpu] = root;
	gputopo__list_sort(&nesting->objects, outermost_first);
	list_for_each(object, &nesting->objects)
		insert(nesting, object);

	gputopo__list_sort(&root->children, by_first_cpu);
	list_for_each(object, &nesting->objects)
		gputopo__list_sort(&object->children, by_first_cpu);
}

static void nest_by_cpus(struct gputopo_tree *tree)
{
	size_t cpu_count = (size_t)gputopo__set_last(tree->root.cpus) + 1;
	size_t node_count = gputopo_node_count(tree->topology);
	struct nesting nesting = { .tree = tree };
	struct arena *scratch = &nesting.scratch;

	nesting.node_of_cpu = gputopo__alloc(scratch, cpu_count, sizeof(struct gputopo_object *));
	nesting.deepest = gputopo__alloc(scratch, cpu_count, sizeof(struct gputopo_object *));
	nesting.last_compared = gputopo__alloc(scratch, node_count, sizeof(struct gputopo_set *));
	if (!scratch->failed)
		nest(&nesting);
	if (scratch->failed)
		tree->arena.failed = true;
	gputopo__arena_free(scratch);
}

static void make_nodes(struct gputopo_tree *tree)
{
	size_t count = gputopo_node_count(tree->topology);

	tree->nodes = gputopo__alloc(&tree->arena, count, sizeof(struct gputopo_object *));
	for (size_t i = 0; tree->nodes && i < count; i++) {
		const struct gputopo_node *node = gputopo_node_at(tree->topology, i);
		struct gputopo_object object = {
			.kind = GPUTOPO_OBJECT_NODE,
			.item = node,
			.index = i,
			.cpus = gputopo_node_cpus(node),
		};

		tree->nodes[i] = gputopo__object_new(tree, object);
	}
}

/* Adds sockets, nodes, caches, cores and CPUs below the root, and fills `tree->nodes`. */
static void add_upper_part(struct gputopo_tree *tree)
{
	make_nodes(tree);
	if (tree->arena.failed)
		return;
	if (!gputopo__set_is_empty(tree->root.cpus))
		nest_by_cpus(tree);
	for (size_t i = 0; i < gputopo_node_count(tree->topology); i++)
		if (!tree->nodes[i]->parent)
			gputopo__object_attach(tree, &tree->root, tree->nodes[i]);
}

/*
 * A virtual machine may have one bus for all of its nodes, so the bridges above a function are
 * made once for each node. The functions are taken node by node, so that the newest object of a
 * bridge is the only one that can be used again.
 */

/* Where a function or bridge is in the tree. */
struct place {
	const struct gputopo_pci *pci;
	size_t index;
	bool has_functions_below;
	struct gputopo_object *home; /* the node or the machine that `newest` is below */
	struct gputopo_object *first;
	struct gputopo_object *newest;
};

static uint64_t place_key(const void *item)
{
	const struct place *place = item;

	return (uintptr_t)place->pci;
}

static int by_key(const void *a, const void *b)
{
	return place_key(a) < place_key(b) ? -1 : 1;
}

static struct place *place_of(const struct gputopo_tree *tree, const struct gputopo_pci *pci)
{
	return gputopo__sorted_find(&tree->places, place_key, (uintptr_t)pci);
}

/* The first object of a function or bridge, or NULL. */
static struct gputopo_object *first_object_of(const struct gputopo_tree *tree,
					      const struct gputopo_pci *pci)
{
	const struct place *place = place_of(tree, pci);

	return place ? place->first : NULL;
}

static enum gputopo_object_kind kind_of(const struct gputopo_pci *pci)
{
	switch (pci->kind) {
	case GPUTOPO_PCI_HOST_BRIDGE:
		return GPUTOPO_OBJECT_HOST_BRIDGE;
	case GPUTOPO_PCI_ROOT_PORT:
	case GPUTOPO_PCI_DOWNSTREAM_PORT:
		return GPUTOPO_OBJECT_PORT;
	case GPUTOPO_PCI_SWITCH:
		return GPUTOPO_OBJECT_SWITCH;
	default:
		return GPUTOPO_OBJECT_FUNCTION;
	}
}

/* A bridge has the node of a device behind it, but one host bridge may serve many nodes. */
static struct gputopo_object *home_of(struct gputopo_tree *tree, const struct gputopo_pci *pci)
{
	for (; pci && pci->kind != GPUTOPO_PCI_HOST_BRIDGE; pci = pci->parent) {
		const struct gputopo_node *node = gputopo_node_find(tree->topology, pci->node);

		if (node)
			return tree->nodes[node->index];
	}
	return &tree->root;
}

static struct gputopo_object *new_object(struct gputopo_tree *tree, struct place *place,
					 struct gputopo_object *home)
{
	struct gputopo_object object = {
		.kind = kind_of(place->pci),
		.index = place->index,
		.pci = place->pci,
	};

	place->home = home;
	place->newest = gputopo__object_new(tree, object);
	if (!place->first)
		place->first = place->newest;
	return place->newest;
}

/* Makes the objects of a function and of those bridges above it that `home` still lacks. */
static void add_branch(struct gputopo_tree *tree, struct list *made, struct place *place,
		       struct gputopo_object *home)
{
	struct gputopo_object *below = NULL;

	for (; place; place = place_of(tree, place->pci->parent)) {
		bool exists = place->newest && place->home == home;
		struct gputopo_object *object =
			exists ? place->newest : new_object(tree, place, home);

		if (below)
			below->parent = object;
		if (exists || !object)
			return;
		gputopo__list_add(&tree->arena, made, object);
		object->parent = home;
		below = object;
	}
}

static void make_places(struct gputopo_tree *tree)
{
	const struct gputopo_pci *pci;

	list_for_each(pci, &tree->topology->pci) {
		struct place *place =
			gputopo__list_new(&tree->arena, &tree->places, sizeof(*place));

		if (!place)
			return;
		*place = (struct place){ .pci = pci, .index = pci_index };
	}
	gputopo__list_sort(&tree->places, by_key);
	list_for_each(pci, &tree->topology->pci)
		if (pci->parent)
			place_of(tree, pci->parent)->has_functions_below = true;
}

static bool starts_a_branch(const struct place *place)
{
	if (place->pci->kind == GPUTOPO_PCI_HOST_BRIDGE)
		return false;
	return place->pci->kind == GPUTOPO_PCI_ENDPOINT || !place->has_functions_below;
}

/* One list of places for each node, and a last one for the machine. */
static struct list *branches_by_home(struct gputopo_tree *tree)
{
	size_t node_count = gputopo_node_count(tree->topology);
	struct list *lists = gputopo__alloc(&tree->arena, node_count + 1, sizeof(*lists));
	struct place *place;

	if (!lists)
		return NULL;
	list_for_each(place, &tree->places) {
		if (!starts_a_branch(place))
			continue;

		const struct gputopo_object *home = home_of(tree, place->pci);
		size_t index = home == &tree->root ? node_count : home->index;
		gputopo__list_add(&tree->arena, &lists[index], place);
	}
	return lists;
}

static int by_address(const void *a, const void *b)
{
	const struct gputopo_object *first = a;
	const struct gputopo_object *second = b;

	return (first->index > second->index) - (first->index < second->index);
}

/* The nodes must be in the tree already. */
static void add_pci_tree(struct gputopo_tree *tree)
{
	size_t node_count = gputopo_node_count(tree->topology);
	struct gputopo_object *object;
	struct list made = { 0 };
	struct place *place;

	make_places(tree);

	const struct list *branches = branches_by_home(tree);
	if (tree->arena.failed)
		return;
	for (size_t i = 0; i <= node_count; i++) {
		struct gputopo_object *home = i < node_count ? tree->nodes[i] : &tree->root;

		list_for_each(place, &branches[i])
			add_branch(tree, &made, place, home);
	}
	if (tree->arena.failed)
		return;

	gputopo__list_sort(&made, by_address);
	list_for_each(object, &made)
		gputopo__object_attach(tree, object->parent, object);
}

/* Adds a device below its function. Returns NULL if memory runs out. */
static struct gputopo_object *add_device(struct gputopo_tree *tree, enum gputopo_object_kind kind,
					 const void *device, size_t index,
					 const struct gputopo_pci *pci)
{
	struct gputopo_object *function = first_object_of(tree, pci);
	struct gputopo_object *object = gputopo__object_new(
		tree, (struct gputopo_object){
			      .kind = kind, .item = device, .index = index, .pci = pci });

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

	list_for_each(child, &first_object_of(tree, gpu->pci)->children)
		if (child->item == gpu)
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
	add_upper_part, add_pci_tree, add_gpus, add_nics, add_disks, add_edges,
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
	return first_object_of(tree, pci);
}
