/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

static void number_below(const struct gputopo_topology *topology,
			 const struct gputopo_object *object, const struct gputopo_set *seen,
			 int *numbers, int *next)
{
	int cpu = (int)gputopo_object_index(object);

	for_each_child(child, object)
		number_below(topology, child, seen, numbers, next);
	if (!is_kind(object, GPUTOPO_OBJECT_CPU) || numbers[cpu] >= 0 ||
	    !gputopo_set_contains(seen, cpu))
		return;

	const struct gputopo_group *core = gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);
	gputopo_set_for_each(sibling, gputopo_group_cpus(core))
		numbers[sibling] = *next;
	++*next;
}

const int *number_cores(const struct gputopo_topology *topology, const struct gputopo_set *seen)
{
	int *numbers = allocate(GPUTOPO_MAX_CPUS, sizeof(*numbers));
	int next = 0;

	if (gputopo_core_count(topology, gputopo_host_cpus(topology)) < 0)
		fail(EXIT_UNKNOWN,
		     "this format counts in cores, and which CPUs share a core is unknown");
	gputopo_set_for_each(cpu, gputopo_host_cpus(topology))
		numbers[cpu] = -1;
	number_below(topology, gputopo_tree_root(tree_of(topology)), seen, numbers, &next);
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
