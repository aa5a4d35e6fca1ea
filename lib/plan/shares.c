/* SPDX-License-Identifier: Apache-2.0 */
/* Question 3: what is a GPU's share? An even part of its node, and of the nodes that have no GPU.
 */
#include "plan/plan.h"

/* A GPU that has a share. Its MIG instances or partitions divide that. */
struct sharer {
	const struct gputopo_node *node;
	struct list devices;
	const struct gputopo_set *cpus;
	size_t cores;
	size_t spare_cores; /* those that it is to get from nodes without a GPU */
};

static int compare_sharers(const void *first, const void *second)
{
	const struct sharer *a = first;
	const struct sharer *b = second;
	const struct device *of_a = a->devices.items[0];
	const struct device *of_b = b->devices.items[0];

	if (a->node != b->node)
		return a->node->id - b->node->id;
	return (int)of_a->index - (int)of_b->index;
}

/* In the order of their nodes, and then of the bus. */
static struct list list_sharers(const struct planner *planner)
{
	const struct gputopo_gpu *previous = NULL;
	const struct device *device;
	struct sharer *sharer = NULL;
	struct list sharers = { 0 };

	list_for_each(device, &planner->job->sharers) {
		if (!device->node)
			continue;
		if (device->visible.gpu != previous)
			sharer = gputopo__list_new(planner->arena, &sharers, sizeof(*sharer));
		if (!sharer || !gputopo__list_add(planner->arena, &sharer->devices, device))
			return (struct list){ 0 };
		sharer->node = device->node;
		sharer->cpus = &gputopo__empty_set;
		previous = device->visible.gpu;
	}
	gputopo__list_sort(&sharers, compare_sharers);
	return sharers;
}

static void divide_node(const struct planner *planner, const struct list *all_cores,
			const struct list *sharers, const struct gputopo_node *node)
{
	struct list takers = { 0 };
	struct sharer *sharer;

	list_for_each(sharer, sharers)
		if (sharer->node == node)
			gputopo__list_add(planner->arena, &takers, sharer);
	if (takers.count == 0)
		return;

	struct list cores = gputopo__cores_on(all_cores, node);
	const struct gputopo_set **parts =
		gputopo__split_cores(planner->arena, &cores, takers.count, NULL, false);
	for (size_t i = 0; parts && i < takers.count; i++) {
		sharer = takers.items[i];
		sharer->cpus = parts[i];
	}
}

bool gputopo__has_no_gpu(const struct job *job, const struct gputopo_node *node)
{
	const struct device *device;

	list_for_each(device, &job->process->devices.all)
		if (device->node == node && !device->visible.gpu->is_display_only)
			return false;
	return true;
}

static struct sharer *poorest(const struct list *sharers)
{
	struct sharer *least = sharers->items[0];
	struct sharer *sharer;

	list_for_each(sharer, sharers)
		if (sharer->cores + sharer->spare_cores < least->cores + least->spare_cores)
			least = sharer;
	return least;
}

/* The totals are evened out first, so that each GPU takes one run of the spare cores. */
static void fill_socket(const struct planner *planner, const struct list *all_cores,
			const struct list *bare_nodes, const struct list *sharers,
			const struct gputopo_group *socket)
{
	const struct gputopo_topology *topology = planner->topology;
	struct list takers = { 0 };
	struct list spare = { 0 };
	const struct gputopo_node *node;
	const struct core *core;
	struct sharer *sharer;
	size_t next = 0;

	list_for_each(node, bare_nodes)
		if (gputopo_set_includes(socket->cpus, node->cpus))
			list_for_each(core, all_cores)
				if (core->node == node)
					gputopo__list_add(planner->arena, &spare, core->cpus);
	list_for_each(sharer, sharers) {
		if (spare.count == 0 || gputopo__socket_of(topology, sharer->node) != socket)
			continue;
		gputopo__list_add(planner->arena, &takers, sharer);
		gputopo_set_for_each(cpu, sharer->cpus)
			sharer->cores += gputopo__leads_core(topology, sharer->cpus, cpu);
	}
	for (size_t i = 0; takers.count && i < spare.count; i++)
		poorest(&takers)->spare_cores++;
	list_for_each(sharer, &takers) {
		if (sharer->spare_cores == 0)
			continue;

		struct list run = { .items = spare.items + next, .count = sharer->spare_cores };
		sharer->cpus = gputopo__set_or(planner->arena, sharer->cpus,
					       gputopo__set_union(planner->arena, &run));
		next += run.count;
	}
}

static void divide_gpu(const struct planner *planner, const struct sharer *sharer,
		       const struct gputopo_set **shares)
{
	const struct gputopo_set *const *parts = &sharer->cpus;

	if (sharer->devices.count > 1) {
		struct list cores =
			gputopo__cores_in(planner->arena, planner->topology, sharer->cpus);

		parts = gputopo__split_cores(planner->arena, &cores, sharer->devices.count,
					     sharer->node, false);
	}
	for (size_t i = 0; parts && i < sharer->devices.count; i++) {
		const struct device *device = sharer->devices.items[i];

		shares[device->index] = parts[i];
	}
}

const struct gputopo_set **gputopo__find_shares(const struct planner *planner,
						const struct list *cores)
{
	const struct gputopo_topology *topology = planner->topology;
	const struct gputopo_set **shares =
		gputopo__new_parts(planner->arena, planner->job->process->devices.all.count);
	struct list bare_nodes = { 0 };
	struct list sharers = list_sharers(planner);
	const struct gputopo_group *socket;
	const struct gputopo_node *node;
	const struct sharer *sharer;

	if (!shares)
		return NULL;
	for_each_node(node, topology) {
		divide_node(planner, cores, &sharers, node);
		if (planner->request->fills && gputopo__has_no_gpu(planner->job, node))
			gputopo__list_add(planner->arena, &bare_nodes, node);
	}
	list_for_each(socket, &topology->groupings[GPUTOPO_GROUP_SOCKET].groups)
		fill_socket(planner, cores, &bare_nodes, &sharers, socket);
	list_for_each(sharer, &sharers)
		divide_gpu(planner, sharer, shares);
	return shares;
}
