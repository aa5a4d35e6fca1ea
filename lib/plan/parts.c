/* SPDX-License-Identifier: Apache-2.0 */
/* Below the rank: its cores one by one, and parts of them for its threads and workers. */
#include "plan/plan.h"

/* Makes `wanted` of the `count` parts, from `first` on. With too few CPUs, they share one. */
static int make_parts(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int count, int first, int wanted, struct gputopo_set **parts)
{
	bool has_all = cpus && topology->cpus && gputopo__set_equal(cpus, topology->cpus);
	struct list cores =
		has_all ? topology->cores : gputopo__run_of_cores(&topology->cores, cpus);
	struct arena scratch = { 0 };
	struct list takers = { 0 };

	if (first < 0 || first >= count)
		return -EINVAL;
	if (cores.count == 0 && gputopo_core_count(topology, cpus) < 0)
		return UNKNOWN;
	if (cores.count == 0)
		cores = gputopo__cores_in(&scratch, topology, cpus);

	const struct gputopo_set **all = gputopo__alloc(&scratch, (size_t)count, sizeof(void *));
	takers.items = gputopo__alloc(&scratch, (size_t)count, sizeof(void *));
	for (; !scratch.failed && takers.count < (size_t)count; takers.count++) {
		all[takers.count] = &gputopo__empty_set;
		takers.items[takers.count] = &all[takers.count];
	}
	gputopo__split_cores(&scratch, &cores, &takers, NULL, false);
	return gputopo__sets_hand_over(&scratch, all ? all + first : NULL, (size_t)wanted, parts);
}

int gputopo_cpus_split(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		       int count, struct gputopo_set **parts)
{
	if (cpus && gputopo_set_count(cpus) < count)
		return -ERANGE;
	return make_parts(topology, cpus, count, 0, count, parts);
}

int gputopo_cpus_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count, struct gputopo_set **part)
{
	if (cpus && gputopo_set_count(cpus) < count)
		return -ERANGE;
	return make_parts(topology, cpus, count, index, 1, part);
}

int gputopo_cpus_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, struct gputopo_set **core)
{
	int cores = gputopo_core_count(topology, cpus);

	return cores < 0 ? cores : gputopo_cpus_part(topology, cpus, index, cores, core);
}

int gputopo_bind_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count)
{
	struct gputopo_set *part;

	if (!topology->is_this_machine)
		return -EXDEV;

	int status = make_parts(topology, cpus, count, index, 1, &part);
	if (status < 0)
		return status;
	status = gputopo_bind_thread(0, part);
	gputopo_set_free(part);
	return status;
}

/* Distances below those between nodes. */
#define AMONG_THEM (-2)
#define SAME_L3 (-1)

static int distance_to(const struct gputopo_topology *topology, const struct core *core,
		       const struct gputopo_set *near)
{
	int least = INT_MAX;

	if (gputopo_set_overlap(core->cpus, near))
		return AMONG_THEM;
	if (core->l3 && gputopo_set_overlap(core->l3->cpus, near))
		return SAME_L3;
	for_each_node(node, topology)
		if (core->node && gputopo_set_overlap(node->cpus, near))
			least = MIN(least, gputopo__node_remoteness(topology, node, core->node));
	return least;
}

int gputopo_cpus_take(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int cores, const struct gputopo_set *near, struct gputopo_set **taken)
{
	int available = gputopo_core_count(topology, cpus);
	struct arena scratch = { 0 };
	struct set_builder builder = { .arena = &scratch };

	if (cores < 1)
		return -EINVAL;
	if (available < cores)
		return available < 0 ? available : -ERANGE;

	struct list all = gputopo__cores_in(&scratch, topology, cpus);
	int *distances = gputopo__alloc(&scratch, all.count, sizeof(*distances));
	for (size_t i = 0; distances && i < all.count; i++)
		distances[i] = distance_to(topology, all.items[i], near);

	/*
	 * Each round takes those at one distance, from the end, since the main thread and the first
	 * workers usually have the first cores.
	 */
	for (int distance = AMONG_THEM; cores > 0 && distances && !scratch.failed;) {
		int next = INT_MAX;

		for (size_t i = all.count; i-- && cores > 0;) {
			const struct core *core = all.items[i];

			if (distances[i] > distance)
				next = MIN(next, distances[i]);
			if (distances[i] != distance)
				continue;
			gputopo__set_add(&builder, core->cpus);
			cores--;
		}
		distance = next;
	}
	return gputopo__set_hand_over(&scratch, gputopo__set_finish(&builder), taken);
}
