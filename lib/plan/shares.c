/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/shares.h"

#include "plan/claims.h"
#include "plan/divide.h"
#include "plan/explain.h"
#include "plan/reach.h"
#include "plan/scope.h"

/* The members of the division are the GPUs that have a claim, in the order of the bus. */
struct shares {
	struct division division;
	struct list gpus;
	struct list tenancies;
};

/* The rows that drive one device. */
struct tenancy {
	const struct gputopo_gpu *gpu;
	int part;
	int count;
	int served; /* how many of them have come so far */
};

/* Some of a share's cores, counted through all its seats. */
struct run {
	int first;
	int count;
	bool is_short; /* it was cut into more parts than it had cores */
	int sharers;   /* those who may take the same cores, since their parts are unknown */
};

/* The cores that the GPUs' shares are to have together. */
static int least_in_all(const struct division *division)
{
	const struct job *job = division->job;
	int64_t ranks = job->ranks > 1 ? job->ranks : (int64_t)division->member_count;
	int64_t asked = ranks * job->request.least_cores;

	return asked < division->core_count ? (int)asked : division->core_count;
}

/* The answer must be the same for every task, so it cannot come from this one's own GPUs. */
static bool tasks_may_have_several_gpus(const struct slurm *slurm)
{
	if (slurm->binding == BINDING_PER_TASK)
		return slurm->binding_number > 1;
	return slurm->binding == BINDING_MASK || slurm->binding == BINDING_CLOSEST;
}

static bool divide_among_gpus(struct job *job, struct shares *shares)
{
	struct division *division = &shares->division;
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, job->topology)
		if (gputopo__has_claim(job, gpu))
			gputopo__list_add(job->arena, &shares->gpus, gpu);
	if (!gputopo__division_begin(division, job, shares->gpus.count))
		return false;

	/* Cores can go to other nodes' GPUs only where every rank knows the same ones. */
	division->may_borrow = job->gpus.count && job->mask_kind == MASK_OF_JOB;
	division->has_groups = tasks_may_have_several_gpus(&job->slurm);
	for (size_t i = 0; i < shares->gpus.count; i++) {
		struct zone *zone = gputopo__zone_of(division, shares->gpus.items[i]);

		if (!zone || (zone->core_count == 0 && !division->may_borrow))
			continue;
		division->members[i].least =
			gputopo__even_part(least_in_all(division), (int)i, (int)shares->gpus.count);
		gputopo__move_in(division, &division->members[i], zone);
	}
	gputopo__divide(division);
	return !job->arena->failed;
}

static const struct member *share_of(const struct shares *shares, const struct gputopo_gpu *gpu)
{
	for (size_t i = 0; i < shares->gpus.count; i++)
		if (shares->gpus.items[i] == gpu && shares->division.members[i].home)
			return &shares->division.members[i];
	return NULL;
}

/* Narrows a run to one of its parts. Earlier parts take the odd cores. */
static void cut(struct run *run, struct slice part)
{
	if (part.count <= 1)
		return;
	if (part.index == UNKNOWN) {
		run->sharers *= part.count;
		return;
	}
	if (run->count < part.count) {
		run->first += part.index % run->count;
		run->count = 1;
		run->is_short = true;
		return;
	}

	int each = run->count / part.count;
	int odd = run->count % part.count;
	run->first += part.index * each + (part.index < odd ? part.index : odd);
	run->count = part.index < odd ? each + 1 : each;
}

static struct run whole_run(const struct member *share)
{
	struct run run = { .sharers = 1 };
	const struct seat *seat;

	list_for_each(seat, &share->seats)
		run.count += seat->count;
	return run;
}

static void add_piece(struct division *division, struct member *owner, const struct seat *seat,
		      int skipped, int count)
{
	struct seat *piece = gputopo__list_new(division->arena, &owner->seats, sizeof(*piece));

	if (!piece)
		return;
	*piece = *seat;
	piece->member = owner;
	piece->place = UNKNOWN;
	piece->first += skipped;
	piece->count = count;
	owner->cores += count;
}

/* Gives `owner` the pieces of a share's seats that a run covers. */
static void take_run(struct division *division, struct member *owner, const struct member *share,
		     struct run run)
{
	int end = run.first + run.count;
	int local_end = share->cores > share->local_cores ? share->local_cores : end;
	const struct seat *seat;
	int start = 0;

	list_for_each(seat, &share->seats) {
		int from = run.first > start ? run.first : start;
		int to = end < start + seat->count ? end : start + seat->count;

		if (from < to)
			add_piece(division, owner, seat, from - start, to - from);
		start += seat->count;
	}
	if (local_end > end)
		local_end = end;
	if (local_end > run.first && share->home->core_count)
		owner->local_cores += local_end - run.first;
	if (!owner->home)
		owner->home = share->home;
}

static struct tenancy *tenancy_of(struct shares *shares, const struct visible *device)
{
	int part = gputopo__part_of_gpu(device).index;
	struct tenancy *tenancy;

	list_for_each(tenancy, &shares->tenancies)
		if (tenancy->gpu == device->gpu && tenancy->part == part)
			return tenancy;
	tenancy = gputopo__list_new(shares->division.arena, &shares->tenancies, sizeof(*tenancy));
	if (tenancy)
		*tenancy = (struct tenancy){ .gpu = device->gpu, .part = part };
	return tenancy;
}

static void count_tenant(struct shares *shares, const struct row *row)
{
	const struct offer *offer;

	list_for_each(offer, &row->claims) {
		struct tenancy *tenancy = tenancy_of(shares, offer->device);

		if (tenancy)
			tenancy->count++;
	}
}

static void pass_tenant(struct shares *shares, const struct row *row)
{
	const struct offer *offer;

	list_for_each(offer, &row->claims)
		tenancy_of(shares, offer->device)->served++;
}

/* A row's place among the ranks that drive a device. */
static struct slice place_on_device(struct shares *shares, const struct row *row,
				    const struct visible *device)
{
	if (!plans_every_rank(shares->division.job))
		return row->on_gpu;

	const struct tenancy *tenancy = tenancy_of(shares, device);
	return (struct slice){ .index = tenancy->served, .count = tenancy->count };
}

static bool claims_gpu(const struct row *row, const struct gputopo_gpu *gpu)
{
	const struct offer *offer;

	list_for_each(offer, &row->claims)
		if (offer->device->gpu == gpu)
			return true;
	return false;
}

static bool seats_overlap(const struct seat *a, const struct seat *b)
{
	if (a->count == 0 || b->count == 0)
		return false;
	return a->first < b->first + b->count && b->first < a->first + a->count;
}

/* Where a node has fewer cores than GPUs, another GPU's share may be one of the row's cores. */
static bool meets_another_share(const struct shares *shares, const struct member *owner,
				const struct row *row)
{
	const struct seat *piece;
	const struct seat *other;

	list_for_each(piece, &owner->seats) {
		list_for_each(other, &piece->zone->seats) {
			ptrdiff_t index = other->member - shares->division.members;

			if (seats_overlap(piece, other) &&
			    !claims_gpu(row, shares->gpus.items[index]))
				return true;
		}
	}
	return false;
}

/* A wide scope leaves a row its own cores only if its CPUs still lie within them. */
static bool stays_within_own_cores(struct division *division, const struct member *owner,
				   const struct row *row)
{
	if (!gputopo__scope_is_wide(division->job))
		return true;

	struct job narrow = *division->job;
	struct division own = *division;
	narrow.request.scope = GPUTOPO_SCOPE_GPU;
	own.job = &narrow;
	return gputopo_set_includes(gputopo__member_cpus(&own, owner), row->public.cpus);
}

/* Then the row does without the shares that are only a place on another GPU's core. */
static bool any_share_has_cores(const struct shares *shares, const struct row *row)
{
	const struct offer *offer;

	list_for_each(offer, &row->claims) {
		const struct member *share = share_of(shares, offer->device->gpu);

		if (share && share->cores > 0)
			return true;
	}
	return false;
}

/* A row that gets no share takes the nearest CPUs or keeps its mask, and so has others' cores. */
static bool gets_a_share(const struct shares *shares, const struct row *row)
{
	const struct offer *offer;

	if (!gputopo__has_known_nodes(&shares->division, &row->claims))
		return false;
	list_for_each(offer, &row->claims) {
		const struct member *share = share_of(shares, offer->device->gpu);

		if (share && whole_run(share).count > 0)
			return true;
	}
	return false;
}

static void give_to_row(struct shares *shares, struct row *row)
{
	struct division *division = &shares->division;
	bool has_own_cores = any_share_has_cores(shares, row);
	struct member owner = { 0 };
	const struct offer *offer;
	bool is_short = false;
	bool is_sure = true;
	int sharers = 1;

	if (!gets_a_share(shares, row))
		return;
	list_for_each(offer, &row->claims) {
		const struct member *share = share_of(shares, offer->device->gpu);
		struct slice part = gputopo__part_of_gpu(offer->device);
		struct slice place = place_on_device(shares, row, offer->device);

		if (!share || (share->cores == 0 && has_own_cores))
			continue;

		struct run run = whole_run(share);
		if (run.count == 0)
			continue;
		cut(&run, part);
		cut(&run, place);
		take_run(division, &owner, share, run);
		is_short |= run.is_short;
		is_sure &= part.index != UNKNOWN && place.index != UNKNOWN;
		if (run.sharers > sharers)
			sharers = run.sharers;
	}
	is_short |= meets_another_share(shares, &owner, row);

	row->public.cpus = gputopo__member_cpus(division, &owner);
	row->public.exclusive =
		is_sure && !is_short && stays_within_own_cores(division, &owner, row);
	row->is_divided = true;
	row->may_overlap = !is_sure;
	row->sharers = sharers;
	row->most_threads = gputopo__member_threads(division, &owner);
	gputopo__explain_distance(division, &owner, row);
	if (is_short && !gputopo__scope_is_wide(division->job))
		gputopo__explain_shortage(division, &owner);
	if (division->job->is_self)
		gputopo__find_reach(division, &owner);
}

void gputopo__give_shares(struct job *job, struct row *rows, size_t count)
{
	struct shares shares = { 0 };
	bool all_get_shares = true;

	if (!divide_among_gpus(job, &shares))
		return;
	for (size_t i = 0; i < count; i++) {
		count_tenant(&shares, &rows[i]);
		all_get_shares &= gets_a_share(&shares, &rows[i]);
	}
	for (size_t i = 0; i < count && !job->arena->failed; i++) {
		if (is_kept(job, &rows[i]))
			give_to_row(&shares, &rows[i]);
		if (!all_get_shares)
			rows[i].public.exclusive = false;
		pass_tenant(&shares, &rows[i]);
	}
	gputopo__explain_idle_cores(&shares.division);
}
