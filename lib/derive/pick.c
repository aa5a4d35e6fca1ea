/* SPDX-License-Identifier: Apache-2.0 */
/* Picking the best-connected GPUs: the set whose pairs score highest in sum. */
#include "derive/derive.h"

/* Every set is tried up to this many; 16 GPUs have at most 12,870 of one size. */
#define MOST_EXACT_SETS 100000
#define MOST_SEEDS 128

/*
 * The remainder's pairs score the whole machine's, less the picked GPUs' `degrees`, plus their own
 * `sum`. So among equal sums, the lowest degrees leave the best remainder.
 */
struct worth {
	int64_t sum;
	int halvings; /* a lone GPU has no pair whose score would tell */
	int64_t degrees;
};

struct candidate {
	struct worth gain; /* by taking it in. The sum is its score with those that are in. */
	int *scores;	   /* with each candidate */
};

struct search {
	struct arena *arena;
	struct candidate *candidates;
	size_t count;
	size_t required; /* an index, or `count` */
	bool *is_in;
	struct worth worth;
	bool *is_best;
	struct worth best;
};

/* The narrowest link between a GPU and its CPU, or 0 if none is known. */
static int64_t host_bandwidth(const struct gputopo_gpu *gpu)
{
	int64_t narrowest = 0;

	for (const struct gputopo_pci *pci = gpu->pci; pci; pci = pci->parent) {
		if (pci != gpu->pci && pci->kind != GPUTOPO_PCI_SWITCH)
			continue;

		/* An idle GPU slows its link, and its own switch's, only until it has work. */
		bool is_gpus = pci == gpu->pci || pci->vendor == gpu->topology->vendor->pci_id;
		int64_t own =
			is_gpus ? gputopo__pci_top_bandwidth(pci) : gputopo__pci_bandwidth(pci);
		if (own > 0 && (narrowest == 0 || own < narrowest))
			narrowest = own;
	}
	return narrowest;
}

/* How often the best bandwidth to the host must be halved to get a GPU's own. */
static int count_halvings(int64_t best, int64_t own)
{
	int halvings = 0;

	/* Three quarters, since the generations of PCIe do not double exactly. */
	for (int64_t rest = best; own > 0 && own < rest / 4 * 3; rest /= 2)
		halvings++;
	return halvings;
}

/*
 * One NVLink outweighs any PCIe path, as in NVIDIA's go-gpuallocator. Without one, half the
 * bandwidth costs more than the worst path.
 */
static int pair_score(const struct gputopo_gpu *a, const struct gputopo_gpu *b, int halvings)
{
	struct gputopo_path path = gputopo__path_outline(a->pci, b->pci);
	int score = 10;

	if (path.pcie_class != GPUTOPO_PATH_UNKNOWN)
		score += 10 * (GPUTOPO_PATH_SYS - (int)path.pcie_class);
	if (path.nvlinks > 0)
		return score + 100 * path.nvlinks;
	return score - 50 * halvings;
}

static void score_candidates(struct candidate *candidates, const struct list *gpus)
{
	int64_t best = 0;

	for (size_t i = 0; i < gpus->count; i++)
		best = MAX(best, host_bandwidth(gpus->items[i]));
	for (size_t i = 0; i < gpus->count; i++) {
		struct candidate *a = &candidates[i];

		a->gain.halvings = count_halvings(best, host_bandwidth(gpus->items[i]));
		for (size_t j = 0; j < i; j++) {
			struct candidate *b = &candidates[j];
			int halvings = MAX(a->gain.halvings, b->gain.halvings);
			int score = pair_score(gpus->items[i], gpus->items[j], halvings);

			a->scores[j] = b->scores[i] = score;
			a->gain.degrees += score;
			b->gain.degrees += score;
		}
	}
}

static bool beats(struct worth a, struct worth b)
{
	if (a.sum != b.sum)
		return a.sum > b.sum;
	if (a.halvings != b.halvings)
		return a.halvings < b.halvings;
	return a.degrees < b.degrees;
}

static void toggle(struct search *search, size_t gpu)
{
	const struct candidate toggled = search->candidates[gpu];
	int sign = search->is_in[gpu] ? -1 : 1;

	search->is_in[gpu] = !search->is_in[gpu];
	search->worth.sum += sign * toggled.gain.sum;
	search->worth.halvings += sign * toggled.gain.halvings;
	search->worth.degrees += sign * toggled.gain.degrees;
	for (size_t other = 0, count = search->count; other < count; other++)
		search->candidates[other].gain.sum += (int64_t)sign * toggled.scores[other];
}

static void keep_if_best(struct search *search)
{
	if (!beats(search->worth, search->best))
		return;
	search->best = search->worth;
	memcpy(search->is_best, search->is_in, search->count * sizeof(bool));
}

static void try_all(struct search *search, size_t from, size_t missing)
{
	if (missing == 0) {
		keep_if_best(search);
		return;
	}
	for (size_t gpu = from; gpu + missing <= search->count; gpu++) {
		if (gpu == search->required)
			continue;
		toggle(search, gpu);
		try_all(search, gpu + 1, missing - 1);
		toggle(search, gpu);
	}
}

static void add_strongest(struct search *search)
{
	struct worth most = { .sum = INT64_MIN };
	size_t strongest = 0;

	for (size_t gpu = 0; gpu < search->count; gpu++) {
		if (!search->is_in[gpu] && beats(search->candidates[gpu].gain, most)) {
			most = search->candidates[gpu].gain;
			strongest = gpu;
		}
	}
	toggle(search, strongest);
}

static bool can_leave(const struct search *search, size_t gpu)
{
	return search->is_in[gpu] && gpu != search->required;
}

static bool improve_by_swap(struct search *search)
{
	for (size_t out = 0; out < search->count; out++) {
		const struct candidate *leaver = &search->candidates[out];

		if (!can_leave(search, out))
			continue;
		for (size_t in = 0; in < search->count; in++) {
			struct worth gain = search->candidates[in].gain;

			gain.sum -= leaver->scores[in];
			if (search->is_in[in] || !beats(gain, leaver->gain))
				continue;
			toggle(search, out);
			toggle(search, in);
			return true;
		}
	}
	return false;
}

/*
 * Grows the set greedily. Returns false once it meets a set that an earlier seed has grown to,
 * since it would end as that one did. `met` lists those sets for each size that is a power of two.
 */
static bool grow(struct search *search, size_t missing, struct list *met)
{
	for (size_t size = 2; size <= missing; size++) {
		add_strongest(search);
		if (!powerof2(size))
			continue;
		list_for_each(const bool *, earlier, met)
			if (memcmp(earlier, search->is_in, search->count * sizeof(bool)) == 0)
				return false;
		gputopo__list_copy(search->arena, met++, search->is_in,
				   search->count * sizeof(bool));
	}
	return true;
}

/*
 * Whether no set can beat the best, as where it has whole sockets of a regular machine. For any
 * `base`, a member scores at most that with each other member, and all its excess over it besides.
 */
static bool is_unbeatable(const struct search *search, size_t seed)
{
	int64_t size = 0;
	int base = INT_MAX;

	for (size_t gpu = 0; gpu < search->count; gpu++) {
		size += search->is_best[gpu];
		if (search->is_best[gpu] && gpu != seed)
			base = MIN(base, search->candidates[seed].scores[gpu]);
	}
	for (size_t gpu = 0; gpu < search->count; gpu++) {
		const struct candidate *candidate = &search->candidates[gpu];
		struct worth most = { (size - 1) * base, candidate->gain.halvings,
				      candidate->gain.degrees };

		for (size_t other = 0; other < search->count; other++)
			most.sum += MAX(0, (int64_t)candidate->scores[other] - base);
		if (size * most.sum > 2 * search->best.sum ||
		    size * most.halvings < search->best.halvings ||
		    size * most.degrees < search->best.degrees)
			return false;
	}
	return true;
}

/* Grows a set from each seed, then swaps while that helps. */
static void try_seeds(struct search *search, size_t missing)
{
	struct list met[8 * sizeof(missing)] = { { 0 } };

	for (size_t seed = 0; seed < search->count; seed += search->count / MOST_SEEDS + 1) {
		if (seed == search->required)
			continue;
		toggle(search, seed);
		if (grow(search, missing, met)) {
			for (size_t swaps = 0; swaps < search->count; swaps++)
				if (!improve_by_swap(search))
					break;
			keep_if_best(search);
			if (is_unbeatable(search, seed))
				return;
		}
		for (size_t gpu = 0; gpu < search->count; gpu++)
			if (can_leave(search, gpu))
				toggle(search, gpu);
	}
}

/* Counts the ways that try_all() would walk, which for a large set are those of one more. */
static bool has_few_sets(size_t count, size_t missing)
{
	size_t choose = missing <= count / 2 ? missing : count - missing + 1;
	size_t sets = 1;

	for (size_t i = 0; i < choose && sets <= MOST_EXACT_SETS; i++)
		sets = sets * (count - i) / (i + 1);
	return sets <= MOST_EXACT_SETS;
}

static int pick_among(struct arena *arena, const struct list *gpus,
		      const struct gputopo_gpu *required, const struct gputopo_gpu **picked,
		      size_t count, struct gputopo_error *error)
{
	struct search search = {
		.arena = arena,
		.candidates = gputopo__alloc(arena, gpus->count, sizeof(struct candidate)),
		.count = gpus->count,
		.required = gpus->count,
		.is_in = gputopo__alloc(arena, gpus->count, sizeof(bool)),
		.is_best = gputopo__alloc(arena, gpus->count, sizeof(bool)),
		.best.sum = INT64_MIN,
	};
	size_t missing = required ? count - 1 : count;

	for (size_t i = 0; i < gpus->count && !arena->failed; i++) {
		search.candidates[i].scores = gputopo__alloc(arena, gpus->count, sizeof(int));
		if (required && gpus->items[i] == required)
			search.required = i;
	}
	if (arena->failed)
		return FAIL_NO_MEMORY(error);
	if (required && search.required == gpus->count)
		return FAIL(error, -EINVAL, "GPU %s is not among those to pick from",
			    required->pci->text);
	if (count == 0 || count > gpus->count)
		return FAIL(error, -EINVAL, "cannot pick %zu GPUs out of %zu", count, gpus->count);

	score_candidates(search.candidates, gpus);
	if (required)
		toggle(&search, search.required);
	if (has_few_sets(gpus->count, missing))
		try_all(&search, 0, missing);
	else
		try_seeds(&search, missing);
	for (size_t i = 0; i < gpus->count; i++)
		if (search.is_best[i])
			*picked++ = gpus->items[i];
	return 0;
}

static uint64_t gpu_key(const void *gpu)
{
	return gputopo_gpu_pci(gpu)->address;
}

static void add_candidate(struct arena *arena, struct list *gpus, const struct gputopo_gpu *gpu)
{
	if (!gputopo__sorted_find(gpus, gpu_key, gpu_key(gpu)))
		gputopo__sorted_add(arena, gpus, gpu_key, (void *)gpu);
}

int gputopo_pick(const struct gputopo_gpu *const *candidates, size_t candidate_count,
		 const struct gputopo_gpu *required, const struct gputopo_gpu **picked,
		 size_t count)
{
	SCRATCH struct arena arena = { 0 };
	struct list gpus = { 0 };

	for (size_t i = 0; i < candidate_count; i++)
		add_candidate(&arena, &gpus, candidates[i]);
	return pick_among(&arena, &gpus, required, picked, count, NULL);
}

static int find_candidates(struct arena *arena, const struct gputopo_topology *topology,
			   const char *among, struct list *gpus, struct gputopo_error *error)
{
	struct list names = gputopo__listed_names(arena, among);

	for_each_gpu(gpu, topology)
		if (!among && gpu->state == GPUTOPO_GPU_OK && !gpu->is_display_only)
			add_candidate(arena, gpus, gpu);
	list_for_each(const char *, name, &names) {
		const struct gputopo_gpu *gpu;
		int status = gputopo_gpu_find(topology, name, &gpu, error);

		if (status < 0)
			return status;
		add_candidate(arena, gpus, gpu);
	}
	return 0;
}

static bool lacks_nvlinks(const struct list *gpus)
{
	list_for_each(const struct gputopo_gpu *, gpu, gpus)
		if (gpus->count > 1 && !gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS))
			return true;
	return false;
}

int gputopo_pick_named(const struct gputopo_topology *topology, const char *among, const char *with,
		       const struct gputopo_gpu **picked, size_t count, struct gputopo_error *error)
{
	const struct gputopo_gpu *required = NULL;
	SCRATCH struct arena arena = { 0 };
	struct list gpus = { 0 };
	int status = with ? gputopo_gpu_find(topology, with, &required, error) : 0;

	if (status == 0)
		status = find_candidates(&arena, topology, among, &gpus, error);
	if (status == 0)
		status = pick_among(&arena, &gpus, required, picked, count, error);
	return status < 0 ? status : lacks_nvlinks(&gpus);
}
