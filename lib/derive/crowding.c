/* SPDX-License-Identifier: Apache-2.0 */
/* Finding GPU processes that are piled on the same cores. */
#include "derive/derive.h"

/* A process that may run anywhere on the node takes no core in particular. */
static int count_free_cores(struct gputopo_topology *topology, const struct list *masks,
			    const struct gputopo_node *node)
{
	struct set_builder bound = { .arena = &topology->arena };

	list_for_each(const struct gputopo_set *, mask, masks)
		if (gputopo_set_overlap(mask, node->cpus) &&
		    !gputopo_set_includes(mask, node->cpus))
			gputopo__set_add(&bound, mask);

	const struct gputopo_set *taken =
		gputopo__set_and(&topology->arena, gputopo__set_finish(&bound), node->cpus);
	int all_cores = gputopo_core_count(topology, node->cpus);
	return all_cores < 0 ? 0 : all_cores - gputopo_core_count(topology, taken);
}

static int is_crowded(struct gputopo_topology *topology, const struct list *masks,
		      const struct gputopo_set *cpus)
{
	int cores = gputopo_core_count(topology, cpus);
	int processes = 0;
	int free_cores = 0;

	if (cores <= 0)
		return UNKNOWN;
	list_for_each(const struct gputopo_set *, mask, masks)
		processes += gputopo_set_includes(cpus, mask);
	if (processes <= cores)
		return 0;
	for_each_node(node, topology)
		if (gputopo_set_overlap(cpus, node->cpus) &&
		    !gputopo_set_includes(cpus, node->cpus))
			free_cores += count_free_cores(topology, masks, node);
	if (free_cores == 0)
		return 0;
	WARN(topology, "crowded",
	     "%d GPU processes are bound to CPUs %s, which have fewer cores than that, and %d "
	     "more on their node stay free; start each with 'gputopo run'",
	     processes, gputopo_set_text(cpus), free_cores);
	return 1;
}

/* The first process with these CPUs, or NULL if they are unknown. */
static const struct gputopo_process *first_on(const struct gputopo_topology *topology,
					      const struct gputopo_set *cpus)
{
	list_for_each(const struct gputopo_process *, process, &topology->processes)
		if (process->cpus && cpus && gputopo__set_equal(process->cpus, cpus))
			return process;
	return NULL;
}

void gputopo__find_crowds(struct gputopo_topology *topology)
{
	struct list masks = { 0 };

	list_for_each(const struct gputopo_set *, mask, &topology->other_process_cpus)
		if (!gputopo__set_is_empty(mask))
			gputopo__list_add(&topology->arena, &masks, mask);
	list_for_each(struct gputopo_process *, process, &topology->processes)
		if (process->gpu_count && !gputopo__set_is_empty(process->cpus))
			gputopo__list_add(&topology->arena, &masks, process->cpus);
	list_for_each(struct gputopo_process *, process, &topology->processes) {
		const struct gputopo_process *first = first_on(topology, process->cpus);

		if (first && first != process)
			process->crowded = first->crowded;
		else
			process->crowded = is_crowded(topology, &masks, process->cpus);
	}
}
