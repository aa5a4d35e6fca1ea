/* SPDX-License-Identifier: Apache-2.0 */
/* A warning is for what gputopo cannot mend. A note explains what is right but may surprise. */
#include "plan/plan.h"

static void explain_missing_gpus(const struct planner *planner)
{
	const struct gputopo_topology *topology = planner->topology;
	const struct vendor *vendor = topology->vendor;
	struct gputopo_plan *plan = planner->plan;

	/* If the machine has any, the other ranks may see some. */
	if (gputopo__count_usable_gpus(topology) == 0) {
		gputopo__warn(planner->arena,
			      topology->gpus.count ? &plan->warnings : &plan->common_warnings,
			      "no-gpu",
			      "no %s GPU is visible, so there is nothing to place ranks near",
			      vendor->name);
		return;
	}
	PLAN_NOTE(planner, "mask-kept",
		  "which GPU a rank drives is unknown, so ranks keep their mask");

	/* The program has let the load ask the drivers, and prints the load's own warning. */
	if (planner->job->process->is_self && !planner->request->is_for_command)
		PLAN_WARN(planner, "order-unknown",
			  "this rank is not placed, since only a driver can tell which GPU it "
			  "drives; load with GPUTOPO_LOAD_CUDA_FOR_ORDER and "
			  "GPUTOPO_LOAD_NVML_IF_NEEDED, or list the GPUs' UUIDs in %s",
			  vendor->visible_variable);
}

static void explain_numbers(const struct planner *planner)
{
	const struct job *job = planner->job;
	const struct slurm *slurm = &job->process->slurm;
	bool takes_turns = job->seats.count == 0 && !job->gpus_follow_masks;
	int seen = (int)job->process->devices.visible.count;
	size_t count = job->gpus.count;

	if (takes_turns && job->size == 1 && count > 1 && !planner->request->gpus_per_rank)
		PLAN_NOTE(planner, "lone-rank",
			  "a lone rank serves all %zu GPUs, since it may be a launcher", count);
	if (takes_turns && job->size > 1 && (size_t)job->size * planner->request->width > count)
		PLAN_NOTE(planner, "gpus-shared", "%d ranks share %zu GPU%s", job->size, count,
			  count == 1 ? "" : "s");

	/* MPICH starts its ranks inside one task, which gets the GPUs meant for one rank. */
	if (slurm->tasks == 1 && slurm->gpus_per_task == seen && slurm->gpu_count > seen &&
	    job->size > seen)
		PLAN_WARN_ALL(planner, "gpus-idle",
			      "all %d ranks run inside one Slurm task, which has %d of the job's "
			      "%d GPUs; ask for them with --gpus-per-node, not --gpus-per-task",
			      job->size, seen, slurm->gpu_count);
}

void gputopo__explain_job(const struct planner *planner)
{
	const struct request *request = planner->request;
	const struct job *job = planner->job;

	if (job->process->confusion) {
		PLAN_WARN(planner, "not-placed", "%s, so this process stays where it is",
			  job->process->confusion);
		return;
	}
	if (request->rebinds && request->cpus)
		PLAN_NOTE(planner, "rebound",
			  "--rebind starts from the job's CPUs, so the given CPUs %s are not used",
			  gputopo_set_text(request->cpus));
	if (request->no_gpu)
		return;
	if (job->gpus.count == 0) {
		explain_missing_gpus(planner);
		return;
	}
	explain_numbers(planner);
	if (planner->topology->vendor->id == GPUTOPO_VENDOR_NVIDIA && job->process->is_self &&
	    gputopo__variable(request->environment, "CUDA_MPS_PIPE_DIRECTORY"))
		PLAN_NOTE(planner, "mps",
			  "under MPS, ordinals count among the daemon's GPUs, which may not be "
			  "these; list UUIDs in CUDA_VISIBLE_DEVICES for the daemon and its "
			  "clients");
}

static const char *reason_for_distance(const struct job *job, const struct gputopo_set *near)
{
	if (job->process->request.scope == SCOPE_GIVEN || job->process->mask_is_chosen)
		return "its CPUs were chosen for it";
	if (!gputopo_set_overlap(job->cpus, near))
		return "the job has no CPU there";
	if (job->stays_in_mask)
		return "it cannot know the other ranks' GPUs, so it keeps its own CPUs";
	return "the job has too few CPUs there";
}

static void explain_distance(const struct planner *planner, const struct row *row)
{
	const struct gputopo_rank *rank = &row->public;
	const struct gputopo_set *near = gputopo__home_cpus(planner->arena, &row->devices);

	/* Most ranks end here, which saves comparing each of them with every node. */
	if (gputopo_set_includes(near, rank->cpus))
		return;

	/* There is no verdict where a GPU's node has no CPUs. */
	enum gputopo_verdict verdict = gputopo__judge_cpus(rank->gpus, rank->gpu_count, rank->cpus);
	if (verdict == GPUTOPO_VERDICT_UNKNOWN && !gputopo_set_overlap(rank->cpus, near))
		verdict = GPUTOPO_VERDICT_REMOTE;
	if (verdict == GPUTOPO_VERDICT_REMOTE)
		PLAN_WARN(planner, "cpus-remote",
			  "rank %d runs on CPUs %s, away from its GPU on node %s: %s", rank->rank,
			  gputopo_set_text(rank->cpus), gputopo_set_text(rank->nodes),
			  reason_for_distance(planner->job, near));
	else if (!row->keeps_mask && !planner->job->stays_in_mask &&
		 gputopo__furthest(planner->topology, rank->cpus, &row->devices) >= FAR_AWAY)
		PLAN_NOTE(planner, "topped-up",
			  "rank %d also has CPUs of another socket, since too few are free near "
			  "its GPU",
			  rank->rank);
}

/* Why other ranks of the job are likely to get the same CPUs, or NULL. */
static const char *reason_for_overlap(const struct row *row, const struct division *division)
{
	const struct request *request = row->planner->request;
	const struct job *job = row->planner->job;
	size_t wanted = (size_t)job->size * row->devices.count;

	if (request->has_wide_scope || request->scope == SCOPE_GIVEN)
		return NULL;
	if (job->size_is_guessed && job->rank >= job->size)
		return "the number of ranks on this machine is unknown; give it with --ranks";
	if (row->keeps_mask && row->crowd > 1)
		return "it has a mask that was chosen for several ranks, and cannot tell for which";
	if (job->others != OTHERS_UNKNOWN || job->stays_in_mask || job->size_is_guessed)
		return NULL;
	if (wanted > gputopo__count_launchers_gpus(job->process))
		return "there are more ranks than GPUs, and it cannot tell which have the same "
		       "one; let every rank see all the GPUs";
	if (gputopo_set_overlap(row->public.cpus, division->strangers))
		return "its GPU's share has too few, and it cannot tell which GPUs the other ranks "
		       "have; let every rank see all the GPUs";
	return NULL;
}

static void note_lone_share(const struct planner *planner, const struct row *row)
{
	const struct job *job = planner->job;
	const struct request *request = planner->request;
	const struct gputopo_set *near = gputopo__home_cpus(planner->arena, &row->devices);
	int has = gputopo_set_overlap(row->public.cpus, near);
	int there = gputopo_set_overlap(job->cpus, near);

	if (request->scope != SCOPE_EXCLUSIVE || request->no_smt || request->reserve)
		return;
	if (job->process->is_self && job->view == GPUTOPO_VIEW_ALONE && has < there)
		PLAN_NOTE(planner, "gpu-share",
			  "this process gets %d of the %d CPUs near its GPU, and the rest are left "
			  "to the other GPUs there; --scope node gives it all of them",
			  has, there);
}

static bool needs_cores(const struct planner *planner, const struct row *row)
{
	if (planner->request->no_smt || planner->request->reserve)
		return true;
	for_each_node(node, planner->topology) {
		int has = gputopo_set_overlap(node->cpus, row->public.cpus);

		if (has > 0 && has < gputopo_set_overlap(node->cpus, planner->job->cpus))
			return !row->keeps_mask;
	}
	return false;
}

void gputopo__explain_row(const struct row *row, const struct division *division)
{
	const struct planner *planner = row->planner;
	const struct gputopo_rank *rank = &row->public;

	list_for_each(const struct device *, device, &row->devices)
		if (!device->node)
			PLAN_NOTE(planner, "mask-kept",
				  "the CPUs of GPU %s are unknown, so its ranks keep their mask",
				  device->visible.gpu->pci->text);
	if (!rank->cpus)
		return;
	if (rank->threads < 0 && needs_cores(planner, row))
		PLAN_WARN_ALL(planner, "cores-unknown",
			      "which CPUs share a core is unknown, so each CPU counts as one");
	if (!gputopo__have_nodes(&row->devices) || !rank->nodes)
		return;
	explain_distance(planner, row);
	note_lone_share(planner, row);
	if (planner->job->stays_in_mask && planner->request->scope != SCOPE_GIVEN)
		PLAN_NOTE(planner, "mask-kept",
			  "the ranks stay within the CPUs that they were given");

	const char *reason = reason_for_overlap(row, division);
	if (reason)
		PLAN_WARN(planner, "cores-overlap",
			  "other ranks may also get CPUs %s of rank %d: %s",
			  gputopo_set_text(rank->cpus), rank->rank, reason);
}
