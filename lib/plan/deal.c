/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/deal.h"

#include "model/node.h"
#include "plan/assign.h"
#include "plan/claims.h"
#include "plan/cores.h"
#include "plan/scope.h"
#include "plan/shares.h"

static int smaller(int a, int b)
{
	return a < b ? a : b;
}

static bool has_scope(const struct job *job, enum gputopo_scope scope)
{
	return job->request.scope == scope;
}

static bool is_one_gpu_in_parts(const struct row *row)
{
	const struct offer *offer = gputopo__list_at(&row->offers, 0);

	return row->offers.count == 1 && gputopo__part_of_gpu(offer->device).count > 1;
}

/* The row may have the same cores as `sharers` ranks in all. A wide scope has asked for that. */
static void warn_of_overlap(struct job *job, struct row *row, int sharers, const char *reason)
{
	row->public.exclusive = false;
	if (sharers > row->sharers)
		row->sharers = sharers;
	if (has_scope(job, GPUTOPO_SCOPE_NODE) || has_scope(job, GPUTOPO_SCOPE_SOCKET))
		return;
	PLAN_WARN(job, "cores-overlap", "other ranks may also get CPUs %s of rank %d: %s",
		  gputopo_set_text(row->public.cpus), row->public.rank, reason);
}

static void note_shared_node(struct job *job, const struct list *offers)
{
	if (has_scope(job, GPUTOPO_SCOPE_EXCLUSIVE) && job->is_self &&
	    gputopo__neighbours_of(job, offers).with_claim)
		PLAN_NOTE(
			job, "node-shared",
			"other GPUs have a claim on the same node, so processes that use them may "
			"get the same cores; --scope gpu gives each GPU its own");
}

/* A GPU with no allowed CPU on its node has no share, and its ranks take the nearest CPUs. */
static void give_shares_or_nodes(struct job *job, struct row *rows, size_t count)
{
	gputopo__give_shares(job, rows, count);
	for (struct row *row = rows; row < rows + count; row++) {
		if (!is_kept(job, row) || row->public.cpus)
			continue;
		gputopo__take_nodes(job, row);
		row->sharers = job->ranks;
	}
}

static void check_instances_are_known(struct job *job, struct row *row)
{
	if (row->may_overlap)
		warn_of_overlap(
			job, row, 1,
			"which part of its GPU it has is unknown; name MIG instances by the "
			"UUIDs that nvidia-smi -L lists");
}

static void deal_within_mask(struct job *job, struct row *row)
{
	bool is_remote = gputopo__take_nodes(job, row);

	PLAN_NOTE(job, "undivided",
		  "the cores are not divided: the mask is narrower than the job's CPUs, so it may "
		  "be this rank's own");
	row->sharers = job->mask_sharers;
	if (!row->public.cpus)
		return;
	if (job->mask_kind == MASK_SHARED) {
		/* The warning of distance has named the same remedy. */
		if (!is_remote)
			warn_of_overlap(job, row, job->mask_sharers,
					"its mask is too wide to be its own, and which ranks share "
					"it is unknown; give --rebind, or --view whole if all do");
		return;
	}

	/* Without a launcher, nothing says that a mask was made for one rank. */
	row->public.exclusive = job->launcher.name || job->view == GPUTOPO_VIEW_ALONE;

	int64_t bound = (int64_t)job->ranks * gputopo_set_count(job->cpus);
	if (job->ranks > 1 && 2 * bound <= gputopo_set_count(job->job_cpus))
		PLAN_NOTE(job, "cores-idle",
			  "masks as narrow as this rank's leave most of the job's CPUs idle; "
			  "--rebind deals them all");
}

static void deal_whole(struct job *job, struct row *rows, size_t count)
{
	/* The ranks that another task has started may be dividing the same node. */
	bool leaves_room = job->has_other_tasks && job->mask_kind == MASK_OF_JOB &&
			   gputopo_set_includes(job->cpus, job->job_cpus) &&
			   gputopo__neighbours_of(job, &job->offers).with_claim;

	if (job->request.no_gpu || !(has_scope(job, GPUTOPO_SCOPE_GPU) || leaves_room)) {
		gputopo__divide_among_ranks(job, rows, count);
		note_shared_node(job, &job->offers);
		return;
	}
	give_shares_or_nodes(job, rows, count);
	for (struct row *row = rows; row < rows + count; row++)
		check_instances_are_known(job, row);
}

static bool lies_in_one_node(const struct job *job, const struct gputopo_set *cpus)
{
	const struct gputopo_node *node;

	for_each_node(node, job->topology)
		if (gputopo_set_includes(node->cpus, cpus))
			return true;
	return false;
}

/* The GPUs near a row's that have no claim, though other tasks of its step may be using them. */
static int unseen_rivals(struct job *job, const struct row *row)
{
	if (!job->has_other_tasks || job->gpus.count)
		return 0;
	return gputopo__neighbours_of(job, &row->claims).without_claim;
}

static void check_for_unseen_rivals(struct job *job, struct row *row)
{
	int rivals = unseen_rivals(job, row);
	int each = (int)row->claims.count;

	if (rivals == 0 || each == 0)
		return;

	int tasks = (each + rivals + each - 1) / each * row->on_gpu.count;
	warn_of_overlap(
		job, row, smaller(tasks, job->slurm.tasks),
		"Slurm hides the other tasks' GPUs, and the job has only a part of this "
		"node; ask for the GPUs with --gpus-per-node, or use gputopo's Slurm plugin");
}

/* Slurm counts MIG instances as GPUs, and hides a GPU's other instances from a task. */
static void check_for_unseen_instances(struct job *job, struct row *row)
{
	const struct offer *offer = row->offers.items[0];
	int devices = (int)gputopo__count_devices(job->topology);

	if (!offer->device->mig_name || is_one_gpu_in_parts(row))
		return;

	int each = (job->slurm.gpu_count + devices - 1) / devices;
	warn_of_overlap(job, row, each,
			"Slurm hides the other MIG instances of its GPU; let Slurm bind the CPUs, "
			"or ask for the instances with --gpus-per-node");
}

static void note_unused_shares(struct job *job)
{
	const struct gputopo_gpu *gpu;
	int claims = 0;

	for_each_gpu(gpu, job->topology)
		if (gputopo__has_claim(job, gpu) && gputopo_set_overlap(gpu->cpus, job->cpus))
			claims++;
	if (claims > job->slurm.gpu_count)
		PLAN_NOTE(
			job, "cores-idle",
			"the job has %d GPUs here, and the shares of the others stay idle; ask for "
			"the GPUs with --gpus-per-node, and give --top-up",
			job->slurm.gpu_count);
}

static void deal_part(struct job *job, struct row *row)
{
	bool wants_shares = has_scope(job, GPUTOPO_SCOPE_GPU) && !unseen_rivals(job, row);

	if (job->mask_kind == MASK_OF_JOB && lies_in_one_node(job, job->cpus) && !wants_shares) {
		gputopo__divide_by_number(job, row);
		return;
	}
	give_shares_or_nodes(job, row, 1);
	if (!row->is_divided)
		return;
	if (row->on_gpu.index == UNKNOWN)
		warn_of_overlap(
			job, row, 1,
			"Slurm does not say which other tasks have its GPU; ask for the GPUs "
			"with --gpus-per-node and no --gpu-bind");
	else
		check_instances_are_known(job, row);
	check_for_unseen_rivals(job, row);
	check_for_unseen_instances(job, row);
	note_unused_shares(job);
}

/* Whether a process that knows of no other ranks is to stay within its GPUs' shares. */
static bool wants_share(struct job *job, const struct row *row)
{
	if (row->offers.count == 0)
		return false;
	if (has_scope(job, GPUTOPO_SCOPE_GPU))
		return true;
	if (!has_scope(job, GPUTOPO_SCOPE_L3))
		return false;
	return gputopo__neighbours_of(job, &row->offers).with_claim || is_one_gpu_in_parts(row);
}

static void deal_alone(struct job *job, struct row *row)
{
	if (wants_share(job, row)) {
		give_shares_or_nodes(job, row, 1);
		if (!row->is_divided)
			return;
		check_instances_are_known(job, row);
		check_for_unseen_rivals(job, row);
		return;
	}
	gputopo__take_nodes(job, row);
	if (!row->public.cpus)
		return;

	bool has_rivals = gputopo__neighbours_of(job, &row->offers).with_claim;
	row->public.exclusive = !job->is_self || !(has_rivals || is_one_gpu_in_parts(row));
	note_shared_node(job, &row->offers);
}

static void deal_unclear_shares(struct job *job, struct row *row)
{
	int64_t wanted = (int64_t)job->ranks * (int64_t)row->offers.count;
	int64_t devices = (int64_t)gputopo__count_devices(job->topology);

	give_shares_or_nodes(job, row, 1);
	if (!row->is_divided)
		return;
	check_instances_are_known(job, row);
	check_for_unseen_rivals(job, row);
	if (wanted > devices)
		warn_of_overlap(
			job, row, (int)((wanted + devices - 1) / devices),
			"there are more ranks than GPUs, and which share one is unknown; let "
			"every rank see all the GPUs, or give --view whole if all have this one");
}

static void deal_unclear(struct job *job, struct row *row)
{
	if (wants_share(job, row)) {
		deal_unclear_shares(job, row);
		return;
	}
	gputopo__take_nodes(job, row);
	if (!row->public.cpus)
		return;
	if (job->ranks != UNKNOWN) {
		PLAN_NOTE(job, "undivided",
			  "the cores are not divided: this rank sees only its own GPUs, so the "
			  "other ranks' are unknown");
		warn_of_overlap(
			job, row, job->ranks,
			"it sees only its own GPU; give --scope gpu if each rank has another, "
			"or --view whole if all have the same");
		return;
	}

	/* Most jobs have one rank for each GPU. */
	struct neighbours neighbours = gputopo__neighbours_of(job, &row->offers);
	int each = row->offers.count ? (int)row->offers.count : 1;
	PLAN_NOTE(job, "undivided",
		  "the cores are not divided: the number of ranks on this machine is unknown");
	warn_of_overlap(job, row, (each + neighbours.with_claim) / each,
			"the number of ranks on this machine is unknown; give --ranks, or --scope "
			"gpu if each rank has a GPU of its own");
}

static void deal_cores(struct job *job, struct row *rows, size_t count)
{
	if (keeps_mask(job))
		deal_within_mask(job, rows);
	else if (job->view == GPUTOPO_VIEW_WHOLE)
		deal_whole(job, rows, count);
	else if (job->view == GPUTOPO_VIEW_PART)
		deal_part(job, rows);
	else if (job->view == GPUTOPO_VIEW_ALONE)
		deal_alone(job, rows);
	else
		deal_unclear(job, rows);
}

/* Whether the options themselves leave a rank fewer CPUs, or have asked for all it can get. */
static bool options_set_the_size(const struct request *request)
{
	if (request->no_smt || request->reserve || request->cpus || request->least_cores)
		return true;
	return request->scope != GPUTOPO_SCOPE_EXCLUSIVE;
}

/* A user who asks Slurm for CPUs pays for them, so those are not left idle in silence. */
static void check_allotted_cpus_are_used(struct job *job, const struct row *row)
{
	const struct slurm *slurm = &job->slurm;
	int cpus = gputopo_set_count(row->public.cpus);

	if (!job->is_self || slurm->tasks != job->ranks || slurm->task != job->only_rank)
		return;
	if (cpus < 0 || cpus >= slurm->cpus_per_task || options_set_the_size(&job->request))
		return;
	if (keeps_mask(job) || job->view == GPUTOPO_VIEW_UNCLEAR)
		return;
	if (gputopo_set_count(job->job_cpus) / job->ranks <= cpus)
		return;

	const char *remedy = "--top-up adds the nearest free ones";
	if (job->mask_kind == MASK_OF_NODE)
		remedy = "--rebind with --top-up adds the nearest free ones";
	if (job->view == GPUTOPO_VIEW_PART && job->gpus.count == 0)
		remedy =
			"ask for the GPUs with --gpus-per-node and give --top-up, or use gputopo's "
			"Slurm plugin";
	PLAN_WARN(job, "cores-unused",
		  "rank %d gets only %d of the %d CPUs that Slurm allotted to each task, since no "
		  "more are free near its GPU; %s",
		  row->public.rank, cpus, slurm->cpus_per_task, remedy);
}

void gputopo__deal(struct job *job)
{
	size_t count = plans_every_rank(job) ? (size_t)job->ranks : 1;
	struct row *rows = gputopo__alloc(job->arena, count, sizeof(*rows));

	if (!rows || count == 0)
		return;
	gputopo__arrange_offers(job);
	for (size_t i = 0; i < count && !job->arena->failed; i++) {
		rows[i].public.rank = (int)i;
		if (!plans_every_rank(job) && job->only_rank != NO_RANK)
			rows[i].public.rank = job->only_rank;
		gputopo__assign_gpus(job, &rows[i]);
	}
	if (job->arena->failed)
		return;
	if (job->cpus && (rows[0].offers.count || job->request.no_gpu))
		deal_cores(job, rows, count);
	for (size_t i = 0; i < count; i++) {
		if (!is_kept(job, &rows[i]))
			continue;
		check_allotted_cpus_are_used(job, &rows[i]);
		gputopo__list_add(job->arena, &job->plan->rows, &rows[i]);
	}
}
