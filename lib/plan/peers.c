/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/peers.h"

#include "plan/closest.h"

/* A guess is a list with a set for each task: the places of its GPUs in the job's list. */

/* The ways in which releases of Slurm choose a task's GPU under --gpu-bind=single. */
enum single_rule {
	FIRST_NEAR_WITH_ROOM,
	IN_BLOCKS, /* where gres.conf names no cores */
	NEAR_BY_TASK_NUMBER,
	SINGLE_RULES
};

/* Lists the places of the job's GPUs that are near a mask, or of all if none is. */
static int list_near(const struct job *job, const struct gputopo_set *mask, int *places)
{
	int count = 0;

	for (size_t i = 0; i < job->gpus.count; i++)
		if (gputopo__slurm_finds_near(job->gpus.items[i], mask))
			places[count++] = (int)i;
	if (count)
		return count;
	for (size_t i = 0; i < job->gpus.count; i++)
		places[count++] = (int)i;
	return count;
}

/* The first near GPU with room, or else the first of all with the fewest tasks. */
static int first_with_room(const struct job *job, const int *near, int near_count, const int *loads)
{
	int emptiest = 0;

	for (int i = 0; i < near_count; i++)
		if (loads[near[i]] < job->slurm.binding_number)
			return near[i];
	for (int i = 1; i < (int)job->gpus.count; i++)
		if (loads[i] < loads[emptiest])
			emptiest = i;
	return emptiest;
}

static struct list guess_single(struct job *job, enum single_rule rule)
{
	int *near = gputopo__alloc(job->arena, job->gpus.count, sizeof(*near));
	int *loads = gputopo__alloc(job->arena, job->gpus.count, sizeof(*loads));
	struct list guess = { 0 };

	if (!near || !loads)
		return guess;
	for (int task = 0; task < job->ranks; task++) {
		const struct gputopo_set *mask = gputopo__slurm_mask(&job->slurm, task);
		int near_count = list_near(job, rule == IN_BLOCKS ? NULL : mask, near);
		int place;

		if (near_count == 0)
			break;
		if (rule == FIRST_NEAR_WITH_ROOM)
			place = first_with_room(job, near, near_count, loads);
		else
			place = near[task / job->slurm.binding_number % near_count];
		loads[place]++;
		gputopo__list_add(job->arena, &guess, gputopo__set_single(job->arena, place));
	}
	return guess;
}

/* The tasks take the entries of map_gpu or mask_gpu in turn. */
static struct list guess_listed(struct job *job)
{
	const struct slurm *slurm = &job->slurm;
	struct list entries =
		gputopo__slurm_sets(job->arena, slurm->binding_list, slurm->binding == BINDING_MAP);
	struct list guess = { 0 };

	for (size_t task = 0; entries.count && task < (size_t)job->ranks; task++)
		gputopo__list_add(job->arena, &guess, entries.items[task % entries.count]);
	return guess;
}

/* Whether the guess gives this task a GPU that it really has. */
static bool fits(const struct job *job, const struct list *guess)
{
	const struct gputopo_set *own = gputopo__list_at(guess, (size_t)job->only_rank);
	const struct visible *device = job->devices.items[0];

	gputopo_set_for_each(place, own)
		if (gputopo__list_at(&job->gpus, (size_t)place) == device->gpu)
			return true;
	return false;
}

static struct slice peers_in(const struct job *job, const struct list *guess)
{
	const struct gputopo_set *own = gputopo__list_at(guess, (size_t)job->only_rank);
	struct slice peers = { 0 };
	bool all_are_alike = true;

	for (size_t task = 0; task < guess->count; task++) {
		const struct gputopo_set *other = guess->items[task];

		if (!gputopo_set_overlap(own, other))
			continue;
		if (!gputopo__set_equal(own, other))
			all_are_alike = false;
		if ((int)task < job->only_rank)
			peers.index++;
		peers.count++;
	}
	if (!all_are_alike)
		peers.index = UNKNOWN;
	return peers;
}

/* A wrong guess could give two tasks the same cores, so one that does not fit is not used. */
static struct slice peers_under_single(struct job *job)
{
	struct slice found = { 0 };

	for (enum single_rule rule = 0; rule < SINGLE_RULES; rule++) {
		struct list guess = guess_single(job, rule);

		if (!fits(job, &guess))
			continue;

		struct slice peers = peers_in(job, &guess);
		if (found.count == 0)
			found = peers;
		else if (peers.count == found.count && peers.index != found.index)
			found.index = UNKNOWN;
	}
	return found;
}

/* Tasks that all have the same CPUs get their GPUs in blocks, in every release. */
static struct slice peers_in_blocks(const struct job *job)
{
	int each = job->slurm.binding_number;
	bool is_even = job->ranks / each == job->slurm.gpu_count && job->ranks % each == 0;

	if (job->slurm.masks.count > 1 || !is_even)
		return (struct slice){ 0 };
	return (struct slice){ .index = job->only_rank % each, .count = each };
}

/* The share of a GPU that no task has would lie idle, while tasks have too few cores. */
static void drop_unused_gpus(struct job *job, const struct gputopo_set *used)
{
	const struct visible *device;
	struct list kept = { 0 };

	gputopo_set_for_each(place, used)
		gputopo__list_add(job->arena, &kept, gputopo__list_at(&job->gpus, (size_t)place));
	list_for_each(device, &job->devices)
		if (!gputopo__list_has(&kept, device->gpu))
			return;
	job->gpus = kept;
}

static struct slice peers_in_list(struct job *job)
{
	struct list guess = guess_listed(job);

	if (job->request.least_cores)
		drop_unused_gpus(job, gputopo__set_union(job->arena, &guess));
	return peers_in(job, &guess);
}

static struct slice peers_per_task(struct job *job)
{
	int64_t used = (int64_t)job->ranks * job->slurm.binding_number;
	const struct gputopo_set *places;

	if (used > job->slurm.gpu_count)
		return (struct slice){ 0 };

	const char *range = gputopo__format(job->arena, "0-%d", (int)used - 1);
	if (job->request.least_cores && gputopo__set_parse_list(job->arena, range, &places) == 0)
		drop_unused_gpus(job, places);
	return (struct slice){ .index = 0, .count = 1 };
}

/* A count of 0 means that the binding does not tell. */
static struct slice known_peers(struct job *job)
{
	switch (job->slurm.binding) {
	case BINDING_PER_TASK:
		return peers_per_task(job);
	case BINDING_SINGLE:
		return job->gpus.count ? peers_under_single(job) : peers_in_blocks(job);
	case BINDING_CLOSEST:
		return gputopo__peers_under_closest(job);
	case BINDING_MAP:
	case BINDING_MASK:
		return peers_in_list(job);
	default:
		return (struct slice){ 0 };
	}
}

static void check_gpus_are_used(struct job *job, int even_count)
{
	enum gpu_binding binding = job->slurm.binding;
	int seen = (int)job->devices.count;

	if (binding != BINDING_SINGLE && binding != BINDING_CLOSEST)
		return;
	if (job->peers.count <= even_count || job->peers.count <= seen)
		return;
	if (binding == BINDING_SINGLE && job->peers.count <= job->slurm.binding_number)
		return;
	PLAN_WARN(job, "gpus-idle",
		  "Slurm's CPU binding has put %d tasks on the %d GPU%s of rank %d, so others of "
		  "the job's GPUs are idle; give srun --cpu-bind=none",
		  job->peers.count, seen, seen == 1 ? "" : "s", job->only_rank);
}

void gputopo__find_peers(struct job *job)
{
	int64_t places = (int64_t)job->ranks * (int64_t)job->devices.count;
	int even_count = (int)((places + job->slurm.gpu_count - 1) / job->slurm.gpu_count);

	job->peers = known_peers(job);
	if (job->peers.count == 0)
		job->peers = (struct slice){ .index = UNKNOWN, .count = even_count };
	if (job->peers.index != UNKNOWN)
		check_gpus_are_used(job, even_count);
}
