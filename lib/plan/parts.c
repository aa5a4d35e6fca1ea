/* SPDX-License-Identifier: Apache-2.0 */
/* Below the rank: its cores one by one, and parts of them for its threads and workers. */
#include "model/group.h"
#include "model/node.h"

#include <gputopo/bind.h>
#include <sys/param.h>

/* A core, with what decides its place in the order. */
struct core {
	int node;
	int cache; /* the lowest CPU of its L3 group */
	int cpu;
	const struct gputopo_set *cpus;
};

static int node_of(const struct gputopo_topology *topology, int cpu)
{
	const struct gputopo_node *node;

	for_each_node(node, topology)
		if (gputopo_set_contains(node->cpus, cpu))
			return node->id;
	return UNKNOWN;
}

static int cache_of(const struct gputopo_topology *topology, int cpu)
{
	const struct gputopo_group *cache = gputopo_group_of(topology, GPUTOPO_GROUP_L3, cpu);

	return cache ? gputopo__set_first(cache->cpus) : UNKNOWN;
}

static int compare_cores(const void *first, const void *second)
{
	const struct core *a = first;
	const struct core *b = second;

	if (a->node != b->node)
		return a->node - b->node;
	if (a->cache != b->cache)
		return a->cache - b->cache;
	return a->cpu - b->cpu;
}

static struct list cores_in_order(struct arena *arena, const struct gputopo_topology *topology,
				  const struct gputopo_set *cpus)
{
	struct list cores = { 0 };

	gputopo_set_for_each(cpu, cpus) {
		if (!gputopo__leads_core(topology, cpus, cpu))
			continue;

		const struct gputopo_group *group =
			gputopo_group_of(topology, GPUTOPO_GROUP_CORE, cpu);
		struct core *core = gputopo__list_new(arena, &cores, sizeof(*core));
		if (!core)
			break;
		core->node = node_of(topology, cpu);
		core->cache = cache_of(topology, cpu);
		core->cpu = cpu;
		core->cpus = gputopo__set_and(arena, group->cpus, cpus);
	}
	gputopo__list_sort(&cores, compare_cores);
	return cores;
}

/* With more parts than cores, a part is the one core on which it starts. */
static int make_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		     int index, int count, struct gputopo_set **part)
{
	struct arena scratch = { 0 };
	struct list cores = cores_in_order(&scratch, topology, cpus);
	struct list taken = { 0 };
	size_t first = (size_t)index * cores.count / (size_t)count;
	size_t end = ((size_t)index + 1) * cores.count / (size_t)count;

	end = MIN(MAX(end, first + 1), cores.count);
	for (size_t i = first; i < end; i++) {
		const struct core *core = cores.items[i];

		gputopo__list_add(&scratch, &taken, core->cpus);
	}
	return gputopo__set_hand_over(&scratch, gputopo__set_union(&scratch, &taken), part);
}

int gputopo_cpus_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count, struct gputopo_set **part)
{
	int cores = gputopo_core_count(topology, cpus);

	if (index < 0 || index >= count)
		return -EINVAL;
	if (cores < 0)
		return cores;
	if (cores < count)
		return -ERANGE;
	return make_part(topology, cpus, index, count, part);
}

int gputopo_cpus_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, struct gputopo_set **core)
{
	int cores = gputopo_core_count(topology, cpus);

	if (cores < 0)
		return cores;
	return gputopo_cpus_part(topology, cpus, index, cores, core);
}

int gputopo_bind_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count)
{
	int cores = gputopo_core_count(topology, cpus);
	struct gputopo_set *part;

	if (!topology->is_this_machine)
		return -EXDEV;
	if (index < 0 || index >= count)
		return -EINVAL;
	if (cores < 0)
		return cores;

	int status = make_part(topology, cpus, index, count, &part);
	if (status < 0)
		return status;
	status = gputopo_bind_thread(0, part);
	gputopo_set_free(part);
	return status;
}
