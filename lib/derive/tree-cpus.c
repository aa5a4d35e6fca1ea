/* SPDX-License-Identifier: Apache-2.0 */
/* Objects are inserted from large to small, each below the last one that holds its CPUs. */
#include "derive/derive.h"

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
			.subject = group,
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
			.subject = node,
			.index = i,
			.cpus = gputopo_node_cpus(node),
		};

		tree->nodes[i] = gputopo__object_new(tree, object);
	}
}

void gputopo__tree_add_cpus(struct gputopo_tree *tree)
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
