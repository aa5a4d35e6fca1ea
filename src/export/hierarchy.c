/* SPDX-License-Identifier: Apache-2.0 */
#include "export/hierarchy.h"

#include "support/report.h"

#include <stdlib.h>

static bool cuts_a_node(const struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	for (size_t i = 0; i < gputopo_node_count(topology); i++) {
		const struct gputopo_set *node = gputopo_node_cpus(gputopo_node_at(topology, i));

		if (node && gputopo_set_overlap(cpus, node) && !gputopo_set_includes(node, cpus) &&
		    !gputopo_set_includes(cpus, node))
			return true;
	}
	return false;
}

static void add_object(struct vector *objects, struct cpu_object object)
{
	*(struct cpu_object *)push_new(objects, sizeof(object)) = object;
}

static struct vector gather_objects(const struct gputopo_topology *topology)
{
	static const enum level levels[] = {
		[GPUTOPO_GROUP_SOCKET] = LEVEL_PACKAGE, [GPUTOPO_GROUP_CORE] = LEVEL_CORE,
		[GPUTOPO_GROUP_L1D] = LEVEL_L1,		[GPUTOPO_GROUP_L2] = LEVEL_L2,
		[GPUTOPO_GROUP_L3] = LEVEL_L3,
	};
	struct vector objects = { 0 };

	for (size_t kind = 0; kind < ARRAY_SIZE(levels); kind++) {
		for (size_t i = 0; i < gputopo_group_count(topology, (enum gputopo_group_kind)kind);
		     i++) {
			const struct gputopo_group *group =
				gputopo_group_at(topology, (enum gputopo_group_kind)kind, i);

			if (!cuts_a_node(topology, gputopo_group_cpus(group)))
				add_object(&objects,
					   (struct cpu_object){ .level = levels[kind],
								.cpus = gputopo_group_cpus(group),
								.group = group });
		}
	}
	for (size_t i = 0; i < gputopo_node_count(topology); i++) {
		const struct gputopo_node *node = gputopo_node_at(topology, i);

		if (gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU)
			add_object(&objects, (struct cpu_object){ .level = LEVEL_NODE,
								  .cpus = gputopo_node_cpus(node),
								  .node = node });
	}
	gputopo_set_for_each(cpu, gputopo_host_cpus(topology))
		add_object(&objects,
			   (struct cpu_object){ .level = LEVEL_PU, .cpus = make_set(&cpu, 1) });
	return objects;
}

static int by_first_cpu(const void *a, const void *b)
{
	return gputopo_set_next((*(struct cpu_object *const *)a)->cpus, -1) -
	       gputopo_set_next((*(struct cpu_object *const *)b)->cpus, -1);
}

static int outermost_first(const void *a, const void *b)
{
	const struct cpu_object *first = *(struct cpu_object *const *)a,
				*second = *(struct cpu_object *const *)b;

	if (gputopo_set_count(first->cpus) != gputopo_set_count(second->cpus))
		return gputopo_set_count(second->cpus) - gputopo_set_count(first->cpus);
	return first->level != second->level ? (int)first->level - (int)second->level
					     : by_first_cpu(a, b);
}

/* `deepest` holds the smallest object so far around each CPU. */
static void insert(struct cpu_object **deepest, struct cpu_object *object)
{
	struct cpu_object *parent = deepest[gputopo_set_next(object->cpus, -1)];

	gputopo_set_for_each(cpu, object->cpus)
		if (deepest[cpu] != parent)
			return;
	if (object->level == LEVEL_NODE &&
	    gputopo_set_count(parent->cpus) == gputopo_set_count(object->cpus) && !parent->node) {
		parent->node = object->node;
		return;
	}
	push(&parent->children, object);
	gputopo_set_for_each(cpu, object->cpus)
		deepest[cpu] = object;
}

static void sort_children(struct cpu_object *object)
{
	if (object->children.count)
		qsort(object->children.items, object->children.count, sizeof(void *), by_first_cpu);
	for (size_t i = 0; i < object->children.count; i++)
		sort_children(object->children.items[i]);
}

const struct cpu_object *build_hierarchy(const struct gputopo_topology *topology)
{
	struct cpu_object *machine = allocate(1, sizeof(*machine));
	struct cpu_object **deepest = allocate(GPUTOPO_MAX_CPUS, sizeof(struct cpu_object *));
	struct vector objects = gather_objects(topology);

	machine->cpus = gputopo_host_cpus(topology);
	gputopo_set_for_each(cpu, machine->cpus)
		deepest[cpu] = machine;
	if (objects.count)
		qsort(objects.items, objects.count, sizeof(void *), outermost_first);
	for (size_t i = 0; i < objects.count; i++)
		insert(deepest, objects.items[i]);
	sort_children(machine);
	return machine;
}

static void number_below(const struct gputopo_topology *topology, const struct cpu_object *object,
			 const struct gputopo_set *seen, int *numbers, int *next)
{
	int cpu = gputopo_set_next(object->cpus, -1);

	if (object->level == LEVEL_PU && numbers[cpu] < 0 && gputopo_set_contains(seen, cpu)) {
		gputopo_set_for_each(sibling, gputopo_group_cpus(gputopo_group_of(
						      topology, GPUTOPO_GROUP_CORE, cpu)))
			numbers[sibling] = *next;
		++*next;
	}
	for (size_t i = 0; i < object->children.count; i++)
		number_below(topology, object->children.items[i], seen, numbers, next);
}

const int *number_cores(const struct gputopo_topology *topology, const struct gputopo_set *seen)
{
	int *numbers = allocate(GPUTOPO_MAX_CPUS, sizeof(*numbers)), next = 0;

	if (gputopo_core_count(topology, gputopo_host_cpus(topology)) < 0)
		fail(EXIT_UNKNOWN,
		     "this format counts in cores, and which CPUs share a core is unknown");
	gputopo_set_for_each(cpu, gputopo_host_cpus(topology))
		numbers[cpu] = -1;
	number_below(topology, build_hierarchy(topology), seen, numbers, &next);
	return numbers;
}

const char *logical_cores(const int *numbers, const struct gputopo_set *cpus)
{
	int *ids = allocate((size_t)gputopo_set_count(cpus), sizeof(*ids));
	size_t count = 0;

	gputopo_set_for_each(cpu, cpus)
		ids[count++] = numbers[cpu];
	return gputopo_set_text(make_set(ids, count));
}
