/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#include <sched.h>

struct gputopo_group *gputopo__group_add(struct gputopo_topology *topology,
					 enum gputopo_group_kind kind,
					 const struct gputopo_set *cpus, enum gputopo_source source)
{
	struct grouping *grouping = &topology->groupings[kind];
	struct arena *arena = &topology->arena;

	if (!cpus || !topology->cpus)
		return NULL;
	if (!grouping->of_cpu)
		grouping->of_cpu =
			gputopo__alloc(arena, (size_t)gputopo__set_last(topology->cpus) + 1,
				       sizeof(struct gputopo_group *));
	if (!grouping->of_cpu)
		return NULL;

	cpus = gputopo__set_and(arena, cpus, topology->cpus);
	gputopo_set_for_each(cpu, cpus)
		if (grouping->of_cpu[cpu])
			cpus = gputopo__set_minus(arena, cpus, grouping->of_cpu[cpu]->cpus);
	if (gputopo__set_is_empty(cpus))
		return NULL;

	struct gputopo_group added = {
		.cpus = cpus, .source = source, .id = UNKNOWN, .size = UNKNOWN
	};
	struct gputopo_group *group =
		gputopo__list_copy(arena, &grouping->groups, &added, sizeof(added));
	gputopo_set_for_each(cpu, cpus)
		grouping->of_cpu[cpu] = group;
	return group;
}

static int compare_groups(const void *a, const void *b)
{
	return gputopo__set_first(gputopo_group_cpus(a)) -
	       gputopo__set_first(gputopo_group_cpus(b));
}

void gputopo__groups_sort(struct gputopo_topology *topology)
{
	for (size_t kind = 0; kind < GROUP_KINDS; kind++)
		gputopo__list_sort(&topology->groupings[kind].groups, compare_groups);
}

size_t gputopo_group_count(const struct gputopo_topology *topology, enum gputopo_group_kind kind)
{
	return (size_t)kind < GROUP_KINDS ? topology->groupings[kind].groups.count : 0;
}

const struct gputopo_group *gputopo_group_at(const struct gputopo_topology *topology,
					     enum gputopo_group_kind kind, size_t index)
{
	if ((size_t)kind >= GROUP_KINDS)
		return NULL;
	return gputopo__list_at(&topology->groupings[kind].groups, index);
}

const struct gputopo_group *gputopo_group_of(const struct gputopo_topology *topology,
					     enum gputopo_group_kind kind, int cpu)
{
	if (gputopo_group_count(topology, kind) == 0 || cpu < 0 ||
	    cpu > gputopo__set_last(topology->cpus))
		return NULL;
	return topology->groupings[kind].of_cpu[cpu];
}

const struct gputopo_set *gputopo_group_cpus(const struct gputopo_group *group)
{
	return group->cpus;
}

int gputopo_group_id(const struct gputopo_group *group)
{
	return group->id;
}

int64_t gputopo_group_size(const struct gputopo_group *group)
{
	return group->size;
}

bool gputopo__leads_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
			 int cpu)
{
	const struct gputopo_group *core = gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);

	if (!core)
		return true;
	gputopo_set_for_each(sibling, core->cpus)
		if (gputopo_set_contains(cpus, sibling))
			return sibling == cpu;
	return true;
}

int gputopo_core_count(const struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	int count = 0;

	if (!cpus)
		return UNKNOWN;
	gputopo_set_for_each(cpu, cpus) {
		if (!gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu))
			return UNKNOWN;
		count += gputopo__leads_core(topology, cpus, cpu);
	}
	return count;
}

int64_t gputopo_cache_size(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
			   enum gputopo_group_kind level)
{
	int cpu = !cpus && topology->is_this_machine ? sched_getcpu() : gputopo__set_first(cpus);
	const struct gputopo_group *cache = gputopo_group_of(topology, level, cpu);

	if (!cache && topology->cache_samples && gputopo_set_contains(topology->cpus, cpu))
		cache = gputopo_group_of(topology, level, topology->cache_samples[cpu]);
	return cache ? cache->size : UNKNOWN;
}

void gputopo__note_line_size(struct gputopo_topology *topology, int64_t size)
{
	if (size > 0 && size > topology->cache_line_size)
		topology->cache_line_size = size;
}

int64_t gputopo_cache_line_size(const struct gputopo_topology *topology)
{
	return topology->cache_line_size;
}
