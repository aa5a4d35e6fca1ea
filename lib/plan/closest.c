/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A site may have Slurm take a NUMA node or an L3 group for a socket. No variable tells a task
 * that, so the widest kind of domain counts that explains which GPUs the task has.
 */
#include "plan/closest.h"

#include "model/group.h"

typedef bool nearness(const struct gputopo_gpu *gpu, const struct gputopo_set *mask);

static bool is_in_node(const struct gputopo_gpu *gpu, const struct gputopo_set *mask)
{
	return gputopo_set_overlap(gpu->cpus, mask) > 0;
}

bool gputopo__slurm_finds_near(const struct gputopo_gpu *gpu, const struct gputopo_set *mask)
{
	if (gputopo__set_is_empty(gpu->cpus))
		return false;

	const struct gputopo_group *socket = gputopo_group_of(gpu->topology, GPUTOPO_GROUP_SOCKET,
							      gputopo__set_first(gpu->cpus));
	return gputopo_set_overlap(socket ? socket->cpus : gpu->cpus, mask) > 0;
}

static bool is_near_any_device(const struct job *job, nearness *is_near,
			       const struct gputopo_set *mask)
{
	const struct visible *device;

	list_for_each(device, &job->devices)
		if (is_near(device->gpu, mask))
			return true;
	return false;
}

static bool is_near_the_same_gpus(const struct job *job, nearness *is_near,
				  const struct gputopo_set *a, const struct gputopo_set *b)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, job->topology)
		if (is_near(gpu, a) != is_near(gpu, b))
			return false;
	return true;
}

static bool sees(const struct job *job, const struct gputopo_gpu *gpu)
{
	const struct visible *device;

	list_for_each(device, &job->devices)
		if (device->gpu == gpu)
			return true;
	return false;
}

/* Whether the job's GPUs that this task lacks may all be far from it. */
static bool explains_devices(const struct job *job, nearness *is_near,
			     const struct gputopo_set *own)
{
	int lacking = job->slurm.gpu_count - (int)job->devices.count;
	int far = (int)gputopo__count_devices(job->topology);
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, job->topology) {
		if (!gputopo__is_driven(gpu) || !is_near(gpu, own))
			continue;
		if (gputopo__list_has(&job->gpus, gpu) && !sees(job, gpu))
			return false;
		far--;
	}
	return lacking <= far;
}

/* Peers are in the order of their masks, so that a task's GPU matches its place in the node. */
static void count_peer(const struct job *job, int task, struct slice *peers)
{
	int own = gputopo__set_first(gputopo__slurm_mask(&job->slurm, job->only_rank));
	int other = gputopo__set_first(gputopo__slurm_mask(&job->slurm, task));

	if (other < own || (other == own && task < job->only_rank))
		peers->index++;
	peers->count++;
}

static struct slice peers_near_devices(const struct job *job, nearness *is_near,
				       const struct gputopo_set *own)
{
	struct slice peers = { 0 };
	bool all_are_alike = true;

	if (!is_near_any_device(job, is_near, own))
		return peers;
	for (int task = 0; task < job->ranks; task++) {
		const struct gputopo_set *mask = gputopo__slurm_mask(&job->slurm, task);

		if (!is_near_any_device(job, is_near, mask))
			continue;
		if (!is_near_the_same_gpus(job, is_near, own, mask))
			all_are_alike = false;
		count_peer(job, task, &peers);
	}
	if (!all_are_alike)
		peers.index = UNKNOWN;
	return peers;
}

/* The CPUs of the L3 groups that a mask touches, or NULL if one is unknown. */
static const struct gputopo_set *l3_groups_around(const struct job *job,
						  const struct gputopo_set *mask)
{
	struct list groups = { 0 };

	gputopo_set_for_each(cpu, mask) {
		const struct gputopo_group *group =
			gputopo_group_of(job->topology, GPUTOPO_GROUP_L3, cpu);

		if (!group)
			return NULL;
		gputopo__list_add(job->arena, &groups, group->cpus);
	}
	return gputopo__set_union(job->arena, &groups);
}

/* Only gres.conf says which L3 group a GPU has, but tasks in the same groups have the same GPUs. */
static struct slice peers_in_l3_groups(const struct job *job, const struct gputopo_set *own)
{
	const struct gputopo_set *domain = l3_groups_around(job, own);
	const struct visible *device = job->devices.items[0];
	struct slice peers = { 0 };
	bool all_are_alike = true;

	if (!domain || gputopo_set_includes(domain, device->gpu->cpus))
		return peers;
	for (int task = 0; task < job->ranks; task++) {
		const struct gputopo_set *mask = gputopo__slurm_mask(&job->slurm, task);

		if (!gputopo_set_overlap(domain, mask))
			continue;

		const struct gputopo_set *other = l3_groups_around(job, mask);
		if (!other || !gputopo__set_equal(domain, other))
			all_are_alike = false;
		count_peer(job, task, &peers);
	}
	if (!all_are_alike)
		peers.index = UNKNOWN;
	return peers;
}

struct slice gputopo__peers_under_closest(const struct job *job)
{
	const struct gputopo_set *own = gputopo__slurm_mask(&job->slurm, job->only_rank);

	if (!own)
		return (struct slice){ 0 };
	if (explains_devices(job, gputopo__slurm_finds_near, own))
		return peers_near_devices(job, gputopo__slurm_finds_near, own);
	if (explains_devices(job, is_in_node, own))
		return peers_near_devices(job, is_in_node, own);
	return peers_in_l3_groups(job, own);
}
