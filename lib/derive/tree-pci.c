/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A virtual machine may have one bus for all of its nodes, so the bridges above a function are
 * made once for each node. The functions are taken node by node, so that the newest object of a
 * bridge is the only one that can be used again.
 */
#include "derive/derive.h"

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

struct gputopo_object *gputopo__tree_find_pci(const struct gputopo_tree *tree,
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

void gputopo__tree_add_pci(struct gputopo_tree *tree)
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
