/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/explain.h"

static const char *remedy_for_distance(const struct job *job, const struct gputopo_gpu *gpu)
{
	const struct gputopo_set *reachable = job->topology->cpuset;

	/* Under Slurm, rebinding stays within the job. */
	if (job->slurm.is_in_job || job->request.rebind)
		reachable = job->request.rebind ? job->cpus : job->job_cpus;
	if (gputopo_set_overlap(reachable, gpu->cpus) <= gputopo_set_overlap(job->cpus, gpu->cpus))
		return "";
	return "; if a parent process narrowed the mask, --rebind corrects that";
}

static void explain_top_up(struct job *job, const struct member *member, const struct row *row,
			   const struct gputopo_gpu *gpu)
{
	const char *text = gputopo__format(
		job->arena,
		"rank %d has only %d allowed cores near its GPU on node %d, so it is topped up to "
		"%d from other nodes",
		row->public.rank, member->local_cores, gpu->pci->node, member->cores);

	if (job->request.least_cores)
		PLAN_NOTE(job, "topped-up", "%s", text);
	else
		PLAN_WARN(job, "cpus-topped-up", "%s%s", text, remedy_for_distance(job, gpu));
}

bool gputopo__explain_distance(struct division *division, const struct member *member,
			       const struct row *row)
{
	const struct offer *offer = gputopo__list_at(&row->offers, 0);
	struct job *job = division->job;

	if (!offer)
		return false;

	const struct gputopo_gpu *gpu = offer->device->gpu;
	const struct zone *zone = gputopo__zone_of(division, gpu);
	bool has_local_cores = member->local_cores > 0 && member->home == zone;
	if (zone && zone->core_count == 0 && !has_local_cores) {
		PLAN_WARN(job, "cpus-remote",
			  "rank %d runs on CPUs %s, away from its GPU: no CPU of node %d is "
			  "allowed%s",
			  row->public.rank, gputopo_set_text(row->public.cpus), gpu->pci->node,
			  remedy_for_distance(job, gpu));
		return true;
	}
	if (member->cores > member->local_cores)
		explain_top_up(job, member, row, gpu);
	return false;
}

void gputopo__explain_shortage(struct division *division, const struct member *member)
{
	const struct zone *home = member->home;
	struct job *job = division->job;

	if (division->core_count < job->ranks || !home->node || home->core_count == 0) {
		PLAN_WARN(job, "cores-shared",
			  "there are fewer allowed cores than ranks, so some ranks share a core");
		return;
	}

	bool others_have_room = division->core_count >= (int)division->member_count;
	const char *remedy = "the job needs more CPUs there";
	if (division->may_borrow && others_have_room && !job->request.least_cores)
		remedy = "--top-up deals other nodes' cores to them";
	PLAN_WARN(
		job, "cores-shared",
		"node %d is short of cores: it has only %d that are allowed, so some of its ranks "
		"share a core; %s",
		home->node->id, home->core_count, remedy);
}

static bool fill_would_deal(const struct division *division, const struct zone *zone)
{
	const struct gputopo_group *socket = gputopo__zone_socket(division, zone);
	const struct member *member;

	if (!socket || !gputopo__zone_is_gpu_less(division, zone))
		return false;
	for_each_member(member, division)
		if (gputopo__zone_socket(division, member->home) == socket)
			return true;
	return false;
}

static const char *cpus_text(struct arena *arena, const struct list *sets)
{
	return gputopo_set_text(gputopo__set_union(arena, sets));
}

void gputopo__explain_idle_cores(struct division *division)
{
	struct job *job = division->job;
	struct list fillable = { 0 };
	struct list others = { 0 };
	const struct zone *zone;

	if (job->request.scope == GPUTOPO_SCOPE_SOCKET || job->request.least_cores)
		return;
	for_each_zone(zone, division) {
		if (zone->core_count == 0 || zone->spare < zone->core_count)
			continue;
		if (fill_would_deal(division, zone))
			gputopo__list_add(job->arena, &fillable, zone->cpus);
		else
			gputopo__list_add(job->arena, &others, zone->cpus);
	}
	if (fillable.count)
		PLAN_NOTE(job, "cores-idle",
			  "CPUs %s stay idle, since their nodes have no GPU; --fill deals them out",
			  cpus_text(job->arena, &fillable));
	if (others.count && job->is_self && job->ranks > 1 && division->may_borrow)
		PLAN_NOTE(job, "cores-idle",
			  "CPUs %s stay idle, since they are near no rank's GPU; --top-up deals "
			  "them out",
			  cpus_text(job->arena, &others));
}
