/* SPDX-License-Identifier: Apache-2.0 */
#include "derive/derive.h"

struct census {
	struct gputopo_topology *topology;
	struct arena scratch;
	struct list masks;  /* of every process that uses a GPU */
	struct list warned; /* the masks that a warning has named */
};

static int count_within(const struct census *census, const struct gputopo_set *cpus)
{
	const struct gputopo_set *mask;
	int count = 0;

	list_for_each(mask, &census->masks)
		if (gputopo_set_includes(cpus, mask))
			count++;
	return count;
}

/* A process that may run anywhere on the node takes no core in particular. */
static int count_free_cores(struct census *census, const struct gputopo_node *node)
{
	struct list bound = { 0 };
	const struct gputopo_set *mask;

	list_for_each(mask, &census->masks)
		if (!gputopo_set_includes(mask, node->cpus))
			gputopo__list_add(&census->scratch, &bound, mask);

	const struct gputopo_set *anywhere = gputopo__set_union(&census->scratch, &bound);
	const struct gputopo_set *taken = gputopo__set_and(&census->scratch, anywhere, node->cpus);
	int all_cores = gputopo_core_count(census->topology, node->cpus);
	int taken_cores = gputopo_core_count(census->topology, taken);
	return all_cores < 0 || taken_cores < 0 ? 0 : all_cores - taken_cores;
}

/* On the nodes of which these CPUs are only a part. */
static int count_free_cores_beside(struct census *census, const struct gputopo_set *cpus)
{
	const struct gputopo_node *node;
	int count = 0;

	for_each_node(node, census->topology) {
		if (!node->cpus || gputopo_set_overlap(cpus, node->cpus) <= 0)
			continue;
		if (!gputopo_set_includes(cpus, node->cpus))
			count += count_free_cores(census, node);
	}
	return count;
}

static bool has_warned_of(const struct census *census, const struct gputopo_set *cpus)
{
	const struct gputopo_set *mask;

	list_for_each(mask, &census->warned)
		if (gputopo__set_equal(mask, cpus))
			return true;
	return false;
}

static int is_crowded(struct census *census, const struct gputopo_set *cpus)
{
	int cores = gputopo_core_count(census->topology, cpus);
	int processes = count_within(census, cpus);

	if (cores <= 0)
		return UNKNOWN;
	if (processes <= cores)
		return 0;
	if (has_warned_of(census, cpus))
		return 1;

	int free_cores = count_free_cores_beside(census, cpus);
	if (free_cores == 0)
		return 0;
	gputopo__list_add(&census->scratch, &census->warned, cpus);
	WARN(census->topology, "crowded",
	     "%d GPU processes are bound to CPUs %s, which have fewer cores than that, and %d "
	     "more on their node stay free; start each with 'gputopo run'",
	     processes, gputopo_set_text(cpus), free_cores);
	return 1;
}

void gputopo__find_crowds(struct gputopo_topology *topology)
{
	struct census census = { .topology = topology };
	const struct gputopo_set *mask;
	struct gpu_process *process;

	list_for_each(mask, &topology->other_process_cpus)
		if (!gputopo__set_is_empty(mask))
			gputopo__list_add(&census.scratch, &census.masks, mask);
	list_for_each(process, &topology->processes)
		if (process->public.gpu_count && !gputopo__set_is_empty(process->public.cpus))
			gputopo__list_add(&census.scratch, &census.masks, process->public.cpus);
	list_for_each(process, &topology->processes)
		process->public.crowded = is_crowded(&census, process->public.cpus);
	if (census.scratch.failed)
		topology->arena.failed = true;
	gputopo__arena_free(&census.scratch);
}
