/* SPDX-License-Identifier: Apache-2.0 */
/* Question 3: what is a GPU's share? An even part of its node, and of the nodes without a GPU. */
#include "plan/plan.h"

/* A GPU that has a share. Its MIG instances or partitions divide that. */
struct sharer {
	const struct gputopo_set *cpus; /* first, for gputopo__split_cores() */
	const struct gputopo_node *node;
	struct list takers; /* the places of its devices' shares */
	size_t cores;
	size_t spare_cores; /* those that it is to get from nodes without a GPU */
};

/* Divides a node among its GPUs in the order of the bus, and adds those to `sharers`. */
static void divide_node(const struct planner *planner, const struct list *all_cores,
			const struct gputopo_node *node, const struct gputopo_set **shares,
			struct list *sharers)
{
	const struct gputopo_gpu *previous = NULL;
	struct sharer *sharer = NULL;
	struct list takers = { 0 };

	list_for_each(const struct device *, device, &planner->job->sharers) {
		if (device->node != node)
			continue;
		if (device->visible.gpu != previous) {
			sharer = gputopo__list_new(planner->arena, &takers, sizeof(*sharer));
			if (!gputopo__list_add(planner->arena, sharers, sharer))
				return;
			*sharer = (struct sharer){ .cpus = &gputopo__empty_set, .node = node };
		}
		gputopo__list_add(planner->arena, &sharer->takers, &shares[device->index]);
		previous = device->visible.gpu;
	}

	struct list cores = gputopo__cores_on(all_cores, node);
	gputopo__split_cores(planner->arena, &cores, &takers, NULL, false);
}

bool gputopo__has_no_gpu(const struct job *job, const struct gputopo_node *node)
{
	list_for_each(const struct device *, device, &job->process->devices.all)
		if (device->node == node && !device->visible.gpu->is_display_only)
			return false;
	return true;
}

static struct sharer *poorest(const struct list *sharers)
{
	struct sharer *least = sharers->items[0];

	list_for_each(struct sharer *, sharer, sharers)
		if (sharer->cores + sharer->spare_cores < least->cores + least->spare_cores)
			least = sharer;
	return least;
}

/* The totals are evened out first, so that each GPU takes one run of the spare cores. */
static void fill_socket(const struct planner *planner, const struct list *spare_cores,
			const struct list *sharers, const struct gputopo_group *socket)
{
	struct list takers = { 0 };
	struct list spare = { 0 };

	list_for_each(const struct core *, core, spare_cores)
		if (gputopo_set_includes(socket->cpus, core->node->cpus))
			gputopo__list_add(planner->arena, &spare, core->cpus);
	list_for_each(struct sharer *, sharer, sharers) {
		if (spare.count == 0 ||
		    gputopo__socket_of(planner->topology, sharer->node) != socket)
			continue;
		gputopo__list_add(planner->arena, &takers, sharer);
		gputopo_set_for_each(cpu, sharer->cpus)
			sharer->cores += gputopo__leads_core(planner->topology, sharer->cpus, cpu);
	}
	for (size_t i = 0; takers.count && i < spare.count; i++)
		poorest(&takers)->spare_cores++;
	list_for_each(struct sharer *, sharer, &takers) {
		spare.count = sharer->spare_cores;
		sharer->cpus = gputopo__set_or(planner->arena, sharer->cpus,
					       gputopo__set_union(planner->arena, &spare));
		spare.items += spare.count;
	}
}

static void divide_gpu(const struct planner *planner, const struct sharer *sharer)
{
	const struct gputopo_set **first = gputopo__list_at(&sharer->takers, 0);

	if (sharer->takers.count > 1) {
		struct list cores =
			gputopo__cores_in(planner->arena, planner->topology, sharer->cpus);

		gputopo__split_cores(planner->arena, &cores, &sharer->takers, sharer->node, false);
	} else if (first) {
		*first = sharer->cpus;
	}
}

const struct gputopo_set **gputopo__find_shares(const struct planner *planner,
						const struct list *cores)
{
	size_t count = planner->job->process->devices.all.count;
	const struct gputopo_set **shares = gputopo__alloc(planner->arena, count, sizeof(void *));
	struct list spare_cores = { 0 };
	struct list sharers = { 0 };

	if (!shares)
		return NULL;
	for (size_t i = 0; i < count; i++)
		shares[i] = &gputopo__empty_set;
	for_each_node(node, planner->topology) {
		divide_node(planner, cores, node, shares, &sharers);
		if (planner->request->fills && gputopo__has_no_gpu(planner->job, node))
			list_for_each(const struct core *, core, cores)
				if (core->node == node)
					gputopo__list_add(planner->arena, &spare_cores, core);
	}
	list_for_each(const struct gputopo_group *, socket,
		      &planner->topology->groupings[GPUTOPO_GROUP_SOCKET].groups)
		fill_socket(planner, &spare_cores, &sharers, socket);
	list_for_each(const struct sharer *, sharer, &sharers)
		divide_gpu(planner, sharer);
	return shares;
}
