/* SPDX-License-Identifier: Apache-2.0 */
/* Picking the best-connected GPUs: the set whose pairs score highest in sum. */
#include "model/model.h"

#include <string.h>
#include <sys/param.h>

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

struct search {
	size_t count; /* of candidates */
	size_t wanted;
	size_t required;  /* an index, or `count` */
	int *halvings;	  /* of each candidate's bandwidth to the host */
	int *scores;	  /* count * count */
	int64_t *degrees; /* each candidate's score with all others */
	bool *is_in;
	int64_t *pulls; /* each candidate's score with those that are in */
	struct worth worth;
	bool *is_best;
	struct worth best;
};

/* The narrowest link between a GPU and its CPU, or INT64_MAX if none is known. */
static int64_t host_bandwidth(const struct gputopo_gpu *gpu)
{
	int64_t narrowest = INT64_MAX;

	for (const struct gputopo_pci *pci = gpu->pci; pci; pci = pci->parent) {
		int64_t bandwidth = UNKNOWN;

		/* An idle GPU slows its link, and that of its own switch, only until it has work.
		 */
		bool is_gpus = pci == gpu->pci || pci->vendor == gpu->topology->vendor->pci_id;
		if (pci == gpu->pci || pci->kind == GPUTOPO_PCI_SWITCH)
			bandwidth = is_gpus ? gputopo__pci_top_bandwidth(pci)
					    : gputopo__pci_bandwidth(pci);
		if (bandwidth > 0 && bandwidth < narrowest)
			narrowest = bandwidth;
	}
	return narrowest;
}

/* For each GPU, how often the best bandwidth to the host must be halved to get its own. */
static void count_halvings(const struct list *gpus, int *halvings)
{
	int64_t best = 0;

	for (size_t i = 0; i < gpus->count; i++) {
		int64_t own = host_bandwidth(gpus->items[i]);

		if (own != INT64_MAX && own > best)
			best = own;
	}
	for (size_t i = 0; i < gpus->count; i++) {
		int64_t own = host_bandwidth(gpus->items[i]);

		/* Three quarters, since the generations of PCIe do not double exactly. */
		for (int64_t rest = best; own < rest / 4 * 3; rest /= 2)
			halvings[i]++;
	}
}

/*
 * One NVLink outweighs any PCIe path, as in NVIDIA's go-gpuallocator. Without one, half the
 * bandwidth costs more than the worst path.
 */
static int pair_score(const struct gputopo_gpu *a, const struct gputopo_gpu *b, int halvings)
{
	struct gputopo_path path = gputopo_path_between(a->pci, b->pci);
	int score = 10;

	if (path.pcie_class != GPUTOPO_PATH_UNKNOWN)
		score += 10 * (GPUTOPO_PATH_SYS - (int)path.pcie_class);
	if (path.nvlinks > 0)
		return score + 100 * path.nvlinks;
	return score - 50 * halvings;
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
	int64_t sign = search->is_in[gpu] ? -1 : 1;

	search->is_in[gpu] = !search->is_in[gpu];
	search->worth.sum += sign * search->pulls[gpu];
	search->worth.halvings += (int)sign * search->halvings[gpu];
	search->worth.degrees += sign * search->degrees[gpu];
	for (size_t other = 0; other < search->count; other++)
		search->pulls[other] += sign * search->scores[gpu * search->count + other];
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
		struct worth gain = { search->pulls[gpu], search->halvings[gpu],
				      search->degrees[gpu] };

		if (!search->is_in[gpu] && beats(gain, most)) {
			most = gain;
			strongest = gpu;
		}
	}
	toggle(search, strongest);
}

static bool swap_helps(const struct search *search, size_t out, size_t in)
{
	int64_t gained = search->pulls[in] - search->scores[out * search->count + in];
	struct worth change = {
		.sum = gained - search->pulls[out],
		.halvings = search->halvings[in] - search->halvings[out],
		.degrees = search->degrees[in] - search->degrees[out],
	};

	return beats(change, (struct worth){ 0 });
}

static bool can_leave(const struct search *search, size_t gpu)
{
	return search->is_in[gpu] && gpu != search->required;
}

static bool improve_by_swap(struct search *search)
{
	for (size_t out = 0; out < search->count; out++) {
		if (!can_leave(search, out))
			continue;
		for (size_t in = 0; in < search->count; in++) {
			if (search->is_in[in] || !swap_helps(search, out, in))
				continue;
			toggle(search, out);
			toggle(search, in);
			return true;
		}
	}
	return false;
}

/* Grows a set greedily from each seed, then swaps while that helps. */
static void try_seeds(struct search *search, size_t missing)
{
	for (size_t seed = 0; seed < search->count; seed += search->count / MOST_SEEDS + 1) {
		if (seed == search->required)
			continue;
		toggle(search, seed);
		for (size_t i = 1; i < missing; i++)
			add_strongest(search);
		for (size_t swaps = 0; swaps < search->count; swaps++)
			if (!improve_by_swap(search))
				break;
		keep_if_best(search);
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

static void run_search(struct search *search, const struct list *gpus)
{
	bool has_required = search->required < search->count;
	size_t missing = has_required ? search->wanted - 1 : search->wanted;

	count_halvings(gpus, search->halvings);
	for (size_t a = 0; a < search->count; a++) {
		for (size_t b = 0; b < a; b++) {
			int halvings = MAX(search->halvings[a], search->halvings[b]);
			int score = pair_score(gpus->items[a], gpus->items[b], halvings);

			search->scores[a * search->count + b] = score;
			search->scores[b * search->count + a] = score;
			search->degrees[a] += score;
			search->degrees[b] += score;
		}
	}
	if (has_required)
		toggle(search, search->required);
	if (has_few_sets(search->count, missing))
		try_all(search, 0, missing);
	else
		try_seeds(search, missing);
}

static int pick_among(struct arena *arena, const struct list *gpus,
		      const struct gputopo_gpu *required, const struct gputopo_gpu **picked,
		      size_t wanted)
{
	struct search search = {
		.count = gpus->count,
		.wanted = wanted,
		.halvings = gputopo__alloc(arena, gpus->count, sizeof(int)),
		.scores = gputopo__alloc(arena, gpus->count * gpus->count, sizeof(int)),
		.degrees = gputopo__alloc(arena, gpus->count, sizeof(int64_t)),
		.is_in = gputopo__alloc(arena, gpus->count, sizeof(bool)),
		.pulls = gputopo__alloc(arena, gpus->count, sizeof(int64_t)),
		.is_best = gputopo__alloc(arena, gpus->count, sizeof(bool)),
		.best.sum = INT64_MIN,
	};

	if (arena->failed)
		return -ENOMEM;
	if (!required)
		search.required = gpus->count;
	while (search.required < gpus->count && gpus->items[search.required] != required)
		search.required++;
	if (wanted == 0 || wanted > gpus->count)
		return -EINVAL;
	if (required && search.required == gpus->count)
		return -EINVAL;

	run_search(&search, gpus);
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
	struct arena arena = { 0 };
	struct list gpus = { 0 };

	for (size_t i = 0; i < candidate_count; i++)
		add_candidate(&arena, &gpus, candidates[i]);

	int status = pick_among(&arena, &gpus, required, picked, count);
	gputopo__arena_free(&arena);
	return status;
}

static int find_candidates(struct arena *arena, const struct gputopo_topology *topology,
			   const char *among, struct list *gpus, struct gputopo_error *error)
{
	struct list names = gputopo__listed_names(arena, among);
	const struct gputopo_gpu *gpu;
	const char *name;

	for_each_gpu(gpu, topology)
		if (!among && gpu->state == GPUTOPO_GPU_OK && !gpu->is_display_only)
			add_candidate(arena, gpus, gpu);
	list_for_each(name, &names) {
		int status = gputopo_gpu_find(topology, name, &gpu, error);

		if (status < 0)
			return status;
		add_candidate(arena, gpus, gpu);
	}
	return arena->failed ? FAIL_NO_MEMORY(error) : 0;
}

static int check_request(const struct list *gpus, const struct gputopo_gpu *required, size_t count,
			 struct gputopo_error *error)
{
	if (required && !gputopo__list_has(gpus, required))
		return FAIL(error, -EINVAL, "GPU %s is not among those to pick from",
			    required->pci->text);
	if (count == 0 || count > gpus->count)
		return FAIL(error, -EINVAL, "cannot pick %zu GPUs out of %zu", count, gpus->count);
	return 0;
}

static bool lacks_nvlinks(const struct list *gpus)
{
	const struct gputopo_gpu *gpu;

	list_for_each(gpu, gpus)
		if (gpus->count > 1 && !gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS))
			return true;
	return false;
}

int gputopo_pick_named(const struct gputopo_topology *topology, const char *among, const char *with,
		       const struct gputopo_gpu **picked, size_t count, struct gputopo_error *error)
{
	const struct gputopo_gpu *required = NULL;
	struct arena arena = { 0 };
	struct list gpus = { 0 };
	int status = with ? gputopo_gpu_find(topology, with, &required, error) : 0;

	if (status == 0)
		status = find_candidates(&arena, topology, among, &gpus, error);
	if (status == 0)
		status = check_request(&gpus, required, count, error);
	if (status == 0 && pick_among(&arena, &gpus, required, picked, count) < 0)
		status = FAIL_NO_MEMORY(error);
	if (status == 0)
		status = lacks_nvlinks(&gpus);
	gputopo__arena_free(&arena);
	return status;
}
