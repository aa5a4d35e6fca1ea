/* SPDX-License-Identifier: Apache-2.0 */
/* Cores in the order in which they are divided: by node, and then by L3 cache. */
#include "derive/derive.h"

static int place_of(const struct core *core)
{
	return core->l3 ? gputopo__set_first(core->l3->cpus) : core->id;
}

static size_t node_index_of(const struct core *core)
{
	return core->node ? core->node->index : SIZE_MAX;
}

static int compare_cores(const void *first, const void *second)
{
	const struct core *a = first;
	const struct core *b = second;

	if (a->node != b->node)
		return node_index_of(a) < node_index_of(b) ? -1 : 1;
	if (place_of(a) != place_of(b))
		return place_of(a) - place_of(b);
	return a->id - b->id;
}

static const struct gputopo_node *node_of(const struct gputopo_topology *topology, int cpu)
{
	for_each_node(node, topology)
		if (gputopo_set_contains(node->cpus, cpu))
			return node;
	return NULL;
}

struct list gputopo__cores_in(struct arena *arena, const struct gputopo_topology *topology,
			      const struct gputopo_set *cpus)
{
	const struct gputopo_node *node = NULL;
	struct list cores = { 0 };

	gputopo_set_for_each(cpu, cpus) {
		if (!gputopo__leads_core(topology, cpus, cpu))
			continue;

		struct core *core = gputopo__list_new(arena, &cores, sizeof(*core));
		if (!core)
			break;
		if (!node || !gputopo_set_contains(node->cpus, cpu))
			node = node_of(topology, cpu);

		const struct gputopo_group *whole =
			gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);
		core->id = whole ? gputopo__set_first(whole->cpus) : cpu;
		core->cpus = whole ? gputopo__set_and(arena, whole->cpus, cpus)
				   : gputopo__set_single(arena, cpu);
		core->node = node;
		core->l3 = gputopo_group_of(topology, GPUTOPO_GROUP_L3, cpu);
		core->kind = gputopo_group_of(topology, GPUTOPO_GROUP_CPU_KIND, cpu);
	}
	gputopo__list_sort(&cores, compare_cores);
	return cores;
}

struct list gputopo__run_of_cores(const struct list *all, const struct gputopo_set *cpus)
{
	int lowest = gputopo__set_first(cpus);
	int missing = gputopo_set_count(cpus);
	size_t first = 0;

	while (first < all->count && ((const struct core *)all->items[first])->id != lowest)
		first++;
	for (size_t i = first; i < all->count; i++) {
		const struct core *core = all->items[i];

		if (!gputopo_set_includes(cpus, core->cpus))
			break;
		missing -= gputopo_set_count(core->cpus);
		if (missing == 0)
			return (struct list){ .items = all->items + first, .count = i + 1 - first };
	}
	return (struct list){ 0 };
}
