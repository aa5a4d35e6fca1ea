/* SPDX-License-Identifier: Apache-2.0 */
/* Which GPUs each rank drives, where all ranks have the same ones to choose from. */
#include "plan/plan.h"

static size_t gpus_per_rank(const struct planner *planner)
{
	const struct job *job = planner->job;

	/* A lone rank serves all GPUs, since it may be a launcher itself. */
	bool serves_all =
		job->size == 1 && !job->gpus_follow_masks && !planner->request->gpus_per_rank;
	size_t count = serves_all ? job->gpus.count : planner->request->width;

	return MAX(count, 1);
}

/* Nodes differ in size, so any GPU with over half the best overlap counts as nearest. */
static struct list nearest_gpus(const struct planner *planner)
{
	const struct gputopo_set *mask = planner->job->process->mask;
	const struct list *gpus = &planner->job->gpus;
	struct list nodes = gputopo__nodes_of(planner->arena, planner->topology, mask);
	struct list nearest = { 0 };
	int64_t best = UNKNOWN;

	list_for_each(const struct device *, device, gpus)
		best = MAX(best, gputopo__nearness(device->visible.gpu, mask, &nodes));
	list_for_each(const struct device *, device, gpus) {
		int64_t nearness = gputopo__nearness(device->visible.gpu, mask, &nodes);
		bool has_own_cpus = nearness > INT32_MAX;

		if (nearness == best || (has_own_cpus && 2 * nearness > best))
			gputopo__list_add(planner->arena, &nearest, device);
	}
	return nearest.count >= gpus_per_rank(planner) ? nearest : *gpus;
}

static const struct gputopo_node *node_at(const struct list *devices, size_t index)
{
	const struct device *device = devices->items[index];

	return device->node;
}

/* Each node's first GPUs, then each node's second, and so on, `width` at a time. */
static struct list interleave_nodes(struct arena *arena, const struct list *gpus, size_t width)
{
	size_t *rounds = gputopo__alloc(arena, gpus->count, sizeof(*rounds));
	struct list spread = { 0 };

	if (!rounds)
		return spread;
	for (size_t i = 0; i < gpus->count; i++) {
		size_t leader = i - i % width;

		for (size_t earlier = 0; earlier < leader; earlier += width)
			rounds[i] += node_at(gpus, earlier) == node_at(gpus, leader);
	}
	for (size_t round = 0; round < gpus->count; round++)
		for (size_t i = 0; i < gpus->count; i++)
			if (rounds[i] == round)
				gputopo__list_add(arena, &spread, gpus->items[i]);
	return spread;
}

/*
 * A rank's own mask says better than its number which of the nearest GPUs is meant for it. This
 * cuts their cores into `turns` runs, and gives the run that holds the middle of the mask. It gives
 * `otherwise` if the mask lies elsewhere, or is longer than a run.
 */
static size_t turn_of_mask(const struct planner *planner, const struct list *gpus, size_t turns,
			   size_t otherwise)
{
	const struct gputopo_set *near = gputopo__home_cpus(planner->arena, gpus);
	struct list cores = gputopo__cores_in(planner->arena, planner->topology, near);
	size_t before = 0;
	size_t own = 0;

	list_for_each(const struct core *, core, &cores) {
		own += gputopo_set_overlap(core->cpus, planner->job->process->mask) > 0;
		before += own == 0;
	}
	if (own == 0 || own > howmany(cores.count, turns))
		return otherwise;

	size_t twice_the_middle = 2 * before + own;
	return twice_the_middle * turns / (2 * cores.count);
}

static size_t turn_of(const struct planner *planner, const struct list *gpus, int rank)
{
	const struct job *job = planner->job;
	size_t turns = gpus->count / gpus_per_rank(planner);
	bool has_own_mask = job->size == 1 || (job->has_own_masks && rank == job->rank);

	if (turns == 0)
		return 0;
	if (job->gpus_follow_masks && has_own_mask)
		return turn_of_mask(planner, gpus, turns, (size_t)rank);
	if (planner->request->assignment == ASSIGN_BLOCK && (size_t)job->size > turns)
		return (size_t)rank * turns / (size_t)job->size;
	return (size_t)rank;
}

struct list gputopo__assign_gpus(const struct planner *planner)
{
	const struct job *job = planner->job;
	size_t width = gpus_per_rank(planner);
	struct list gpus = job->gpus;
	struct list seats = { 0 };

	list_for_each(const struct seat *, seat, &job->seats)
		gputopo__add_seat(planner->arena, &seats, seat->rank, seat->devices);
	if (job->seats.count)
		return seats;
	if (job->gpus_follow_masks && job->cpus)
		gpus = nearest_gpus(planner);
	else if (planner->request->assignment == ASSIGN_SPREAD && gpus.count)
		gpus = interleave_nodes(planner->arena, &gpus, width);

	for (int rank = 0; rank < job->size; rank++) {
		size_t first = turn_of(planner, &gpus, rank) * width;
		struct list own = { 0 };

		for (size_t i = first; gpus.count && i < first + width; i++)
			gputopo__add_once(planner->arena, &own, gpus.items[i % gpus.count]);
		gputopo__add_seat(planner->arena, &seats, rank, own);
	}
	return seats;
}

/* The CPUs of all the nodes that a mask touches, or of their sockets. */
static const struct gputopo_set *around(const struct planner *planner,
					const struct gputopo_set *mask, bool is_socket)
{
	struct list nodes = gputopo__nodes_of(planner->arena, planner->topology, mask);
	struct list sets = { 0 };

	list_for_each(const struct gputopo_node *, node, &nodes) {
		const struct gputopo_group *socket = gputopo__socket_of(planner->topology, node);

		gputopo__list_add(planner->arena, &sets,
				  is_socket && socket ? socket->cpus : node->cpus);
	}
	return gputopo__set_union(planner->arena, &sets);
}

/* Under --gpu-bind=closest, a task sees the GPUs of its nodes, or those of its whole sockets. */
static struct list seats_that_see_the_same(const struct planner *planner, const struct list *seats)
{
	const struct job *job = planner->job;
	const struct gputopo_set *mask = job->masks.items[job->rank];
	const struct gputopo_set *near = gputopo__home_cpus(planner->arena, &job->gpus);
	bool is_socket = !gputopo_set_includes(around(planner, mask, false), near);
	const struct gputopo_set *own = around(planner, mask, is_socket);
	struct list peers = { 0 };

	list_for_each(struct seat *, seat, seats)
		if (gputopo__set_equal(around(planner, job->masks.items[seat->rank], is_socket),
				       own))
			gputopo__list_add(planner->arena, &peers, seat);
	return peers;
}

/* Gives a seat the GPU with the most room for ranks among those that are nearer than `limit`. */
static void match_seat(const struct planner *planner, struct seat *seat, const struct list *gpus,
		       size_t *room, int64_t limit)
{
	size_t most = 0;
	size_t best = 0;

	for (size_t i = 0; i < gpus->count; i++) {
		struct list one = { .items = &gpus->items[i], .count = 1 };

		if (room[i] > most &&
		    gputopo__furthest(planner->topology, seat->cpus, &one) < limit) {
			most = room[i];
			best = i;
		}
	}
	if (most == 0)
		return;
	room[best]--;
	gputopo__list_add(planner->arena, &seat->devices, gpus->items[best]);
}

/* Slurm shows a task only the GPUs near its CPUs, even where no task is near the others. */
static void check_gpus_are_used(const struct planner *planner, size_t ranks)
{
	const struct job *job = planner->job;
	const struct gputopo_set *home = gputopo__home_cpus(planner->arena, &job->gpus);
	size_t near = 0;

	list_for_each(const struct device *, device, &job->sharers)
		near += device->node && gputopo_set_overlap(device->node->cpus, home);
	if (ranks > near && job->size <= job->process->slurm.gpu_count)
		PLAN_WARN(planner, "gpus-idle",
			  "--gpu-bind=closest has put %zu tasks on the %zu GPUs near rank %d, so "
			  "others of the job's GPUs are idle; leave that option out",
			  ranks, near, job->rank);
}

void gputopo__match_gpus(const struct planner *planner, struct division *division)
{
	static const int64_t limits[] = { 1, FAR_AWAY, INT64_MAX };
	bool is_nearest = planner->request->assignment == ASSIGN_NEAREST;
	struct list gpus = planner->job->gpus;
	struct list seats = division->seats;

	/* Tasks that see the same GPUs may each have been given another order by an earlier run. */
	if (planner->job->view == GPUTOPO_VIEW_PART) {
		gpus = gputopo__in_bus_order(planner->job->process, &gpus);
		seats = seats_that_see_the_same(planner, &division->seats);
	}

	size_t *room = gputopo__alloc(planner->arena, gpus.count, sizeof(*room));
	if (planner->arena->failed || gpus.count == 0 || gpus_per_rank(planner) > 1)
		return;
	for (size_t i = 0; i < gpus.count; i++)
		room[i] = is_nearest ? seats.count : howmany(seats.count, gpus.count);
	if (!is_nearest)
		check_gpus_are_used(planner, seats.count);
	list_for_each(struct seat *, seat, &division->seats)
		seat->devices = (struct list){ 0 };
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		list_for_each(struct seat *, seat, &seats)
			if (seat->devices.count == 0)
				match_seat(planner, seat, &gpus, room, limits[i]);
	division->chose_gpus = true;
}
