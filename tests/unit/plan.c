/* SPDX-License-Identifier: Apache-2.0 */
/* Properties of the planner and of picking, over seeded random machines and options. */
#include "unit.h"

#include <gputopo/place.h>
#include <stdio.h>
#include <stdlib.h>

#define MOST_CPUS 128
#define MOST_RANKS 24

static unsigned int seed;

static int between(int least, int most)
{
	return least + rand_r(&seed) % (most - least + 1);
}

static const struct gputopo_topology *random_machine(void)
{
	static const char *const numberings[] = { "split", "adjacent", "interleaved" };
	int sockets = between(1, 2);
	int nodes = sockets * between(1, 2);
	int cores = 2 * between(1, 6);
	int threads = 1 << between(0, 2);
	int l3_cores = cores / between(1, 2);
	char spec[1024];
	int length = sprintf(
		spec, "host sockets=%d nodes=%d cores=%d threads=%d l3-cores=%d numbering=%s\n",
		sockets, nodes, cores, threads, l3_cores, numberings[between(0, 2)]);

	for (int gpu = between(1, 6); gpu; gpu--)
		length +=
			sprintf(spec + length, "gpu at=%02d node=%d\n", gpu, between(0, nodes - 1));
	use_machine(spec);
	return load(GPUTOPO_LOAD_DEFAULT);
}

/* Every CPU, or a dense or a sparse choice of them. */
static struct gputopo_set *random_mask(const struct gputopo_topology *topology)
{
	int ids[MOST_CPUS + 1], odds = between(1, 4) * between(1, 2);
	size_t count = 0;
	struct gputopo_set *mask;

	gputopo_set_for_each(cpu, gputopo_host_cpus(topology))
		if (between(1, odds) == 1)
			ids[count++] = cpu;
	ids[count++] = between(0, gputopo_set_count(gputopo_host_cpus(topology)) - 1);
	ck_assert_int_eq(gputopo_set_from_ids(ids, count, &mask), 0);
	return mask;
}

struct trial {
	const struct gputopo_topology *topology;
	struct gputopo_set *allowed;
	struct gputopo_plan_options *options;
	struct gputopo_plan *plan;
	bool is_plain; /* own cores, one GPU a rank, and nothing reserved */
};

/* ck_assert() talks to the parent process even when it holds, which is slow in inner loops. */
#define HOLDS(condition) ((condition) ? (void)0 : ck_abort_msg("%s", #condition))

static bool has_warning(const struct gputopo_plan *plan, const char *code)
{
	for (size_t i = 0; i < gputopo_plan_warning_count(plan); i++)
		if (strncmp(gputopo_plan_warning_at(plan, i)->code, code, strlen(code)) == 0)
			return true;
	return false;
}

static void check_share(const struct trial *trial, const struct gputopo_rank *rank)
{
	HOLDS(gputopo_set_count(rank->cpus) > 0 &&
	      gputopo_set_includes(trial->allowed, rank->cpus));

	int cores = gputopo_core_count(trial->topology, rank->cpus);
	HOLDS(rank->threads >= 1 && rank->threads <= cores);
	HOLDS(rank->threads == cores || !rank->exclusive);
	if (!trial->is_plain)
		return;

	/* A rank is away from its GPU's socket only with a warning, and never when the mask is
	 * whole. */
	int first = gputopo_set_next(gputopo_gpu_cpus(rank->gpus[0]), -1);
	const struct gputopo_group *socket =
		gputopo_group_of(trial->topology, GPUTOPO_GROUP_SOCKET, first);
	bool is_near = gputopo_set_overlap(gputopo_group_cpus(socket), rank->cpus);
	HOLDS(is_near || has_warning(trial->plan, "cpus-remote"));
	HOLDS(is_near || !gputopo_set_includes(trial->allowed, gputopo_host_cpus(trial->topology)));
}

static bool share_a_core(const struct trial *trial, const struct gputopo_rank *a,
			 const struct gputopo_rank *b)
{
	gputopo_set_for_each(cpu, a->cpus) {
		const struct gputopo_group *core =
			gputopo_group_of(trial->topology, GPUTOPO_GROUP_CORE, cpu);

		if (gputopo_set_overlap(gputopo_group_cpus(core), b->cpus))
			return true;
	}
	return false;
}

static void check_pair(const struct trial *trial, const struct gputopo_rank *a,
		       const struct gputopo_rank *b)
{
	HOLDS(!share_a_core(trial, a, b) || (!a->exclusive && !b->exclusive));
	if (trial->is_plain)
		HOLDS(!gputopo_set_overlap(a->cpus, b->cpus) ||
		      has_warning(trial->plan, "cores-shared"));
}

static void check_alone(const struct trial *trial, const struct gputopo_rank *rank)
{
	struct gputopo_plan *own;

	gputopo_plan_options_set_rank(trial->options, rank->rank);
	HOLDS(gputopo_plan_new(trial->topology, trial->options, &own, NULL) == 0 &&
	      gputopo_plan_rank_count(own) == 1);

	const struct gputopo_rank *row = gputopo_plan_rank_at(own, 0);
	HOLDS(row->rank == rank->rank && row->gpus[0] == rank->gpus[0] &&
	      row->threads == rank->threads && row->exclusive == rank->exclusive);
	HOLDS(strcmp(gputopo_set_text(row->cpus), gputopo_set_text(rank->cpus)) == 0 &&
	      strcmp(gputopo_set_text(row->memory_nodes), gputopo_set_text(rank->memory_nodes)) ==
		      0);
	gputopo_plan_free(own);
}

static void set(struct trial *trial, const char *name, const char *value)
{
	HOLDS(gputopo_plan_options_set(trial->options, name, value, NULL) == 0);
}

static void choose_options(struct trial *trial, int ranks)
{
	static const char *const assignments[] = { "round-robin", "block", "spread", "nearest" };
	static const char *const scopes[] = { "exclusive", "l3", "node", "socket", "gpu" };
	static const char *const policies[] = { "preferred", "bind", "interleave", "host" };

	HOLDS(gputopo_plan_options_new(&trial->options) == 0);
	trial->is_plain = between(0, 1);
	gputopo_plan_options_set_ranks(trial->options, ranks);
	set(trial, "cpus", gputopo_set_text(trial->allowed));
	set(trial, "assign", assignments[between(0, 3)]);
	set(trial, "no-smt", between(0, 1) ? "yes" : "no");
	set(trial, "fill", between(0, 1) ? "yes" : "no");
	set(trial, "gpus-per-rank", "1");
	if (trial->is_plain)
		return;
	set(trial, "gpus-per-rank",
	    text("%d", between(1, (int)gputopo_gpu_count(trial->topology))));
	set(trial, "scope", scopes[between(0, 1) * between(0, 4)]);
	set(trial, "mem", policies[between(0, 3)]);
	set(trial, "reserve", text("%d", between(0, 2)));
}

TEST(shares_keep_their_promises)
{
	for (unsigned int machine = 0; machine < 40; machine++) {
		seed = machine;

		const struct gputopo_topology *topology = random_machine();
		for (int turn = 0; turn < 60; turn++) {
			struct trial trial = { .topology = topology,
					       .allowed = random_mask(topology) };
			size_t ranks = (size_t)between(1, between(1, MOST_RANKS));

			choose_options(&trial, (int)ranks);
			HOLDS(gputopo_plan_new(topology, trial.options, &trial.plan, NULL) == 0 &&
			      gputopo_plan_rank_count(trial.plan) == ranks);
			for (size_t a = 0; a < ranks; a++) {
				check_share(&trial, gputopo_plan_rank_at(trial.plan, a));
				check_alone(&trial, gputopo_plan_rank_at(trial.plan, a));
				for (size_t b = 0; b < a; b++)
					check_pair(&trial, gputopo_plan_rank_at(trial.plan, a),
						   gputopo_plan_rank_at(trial.plan, b));
			}
			gputopo_plan_free(trial.plan);
			gputopo_plan_options_free(trial.options);
			gputopo_set_free(trial.allowed);
		}
	}
}

TEST(wrong_options_are_refused)
{
	struct gputopo_plan_options *options;
	struct gputopo_plan *plan = NULL;

	ck_assert_int_eq(gputopo_plan_options_new(&options), 0);
	ck_assert_int_eq(gputopo_plan_options_set_ranks(options, 0), -EINVAL);
	ck_assert_int_eq(gputopo_plan_options_set_ranks(options, GPUTOPO_MAX_RANKS + 1), -E2BIG);
	use_machine(small_machine);
	ck_assert(gputopo_plan_new(load(GPUTOPO_LOAD_NODES), options, &plan, NULL) == -ENODATA &&
		  !plan);
	gputopo_plan_options_free(options);
}

/* The sum over the pairs within a set of GPUs, given as bits. */
static int score(const struct gputopo_topology *topology, unsigned int members)
{
	int sum = 0;

	for (size_t a = 0; members >> a; a++) {
		for (size_t b = 0; (members >> a & 1) && b < a; b++) {
			struct gputopo_path path =
				gputopo_path_between(gputopo_gpu_pci(gputopo_gpu_at(topology, a)),
						     gputopo_gpu_pci(gputopo_gpu_at(topology, b)));

			sum += (int)(members >> b & 1) *
			       (100 * path.nvlinks +
				10 * (GPUTOPO_PATH_SYS + 1 - (int)path.pcie_class));
		}
	}
	return sum;
}

static size_t pick(const struct gputopo_topology *topology, const struct gputopo_gpu *required,
		   size_t count, bool *is_picked)
{
	const struct gputopo_gpu *gpus[72], *picked[72];
	size_t next = 0;

	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		gpus[i] = gputopo_gpu_at(topology, gputopo_gpu_count(topology) - 1 - i);
	HOLDS(gputopo_pick(gpus, gputopo_gpu_count(topology), required, picked, count) == 0);
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		is_picked[i] = next < count && picked[next] == gputopo_gpu_at(topology, i);
		next += is_picked[i];
	}
	return next;
}

TEST(picking_is_exact_and_leaves_the_best_remainder)
{
	enum {
		GPUS = 8,
		ALL = (1 << GPUS) - 1
	};

	for (unsigned int machine = 0; machine < 12; machine++) {
		char spec[1024] = "host cores=1\n";
		bool is_picked[GPUS];

		seed = machine;
		for (int gpu = 1; gpu <= GPUS; gpu++)
			sprintf(spec + strlen(spec), "gpu at=%02d node=%d switch=%d0 nvlinks=%s\n",
				gpu, gpu % 2, gpu % 2 + 2 * between(1, 2),
				between(0, 1) ? text("switch*%d", between(1, 2)) : "");
		use_machine(spec);

		const struct gputopo_topology *topology =
			load(GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_NVML);
		for (size_t count = 1; count <= GPUS; count++) {
			unsigned int ours = 0, required = machine % 2;

			HOLDS(pick(topology, required ? gputopo_gpu_at(topology, 0) : NULL, count,
				   is_picked) == count);
			for (size_t i = 0; i < GPUS; i++)
				ours |= (unsigned int)is_picked[i] << i;
			HOLDS((ours & required) == required);
			for (unsigned int other = 1; other <= ALL; other++)
				if ((size_t)__builtin_popcount(other) == count &&
				    (other & required) == required)
					HOLDS(score(topology, other) < score(topology, ours) ||
					      (score(topology, other) == score(topology, ours) &&
					       score(topology, ALL & ~other) <=
						       score(topology, ALL & ~ours)));
		}
	}
}

TEST(picking_among_72_finds_the_island)
{
	char spec[8192] = "host cores=1\n";
	bool is_picked[72];

	for (int gpu = 0; gpu < 72; gpu++)
		sprintf(spec + strlen(spec), "gpu at=%02d node=%d nvlinks=switch*%d\n", gpu + 10,
			gpu / 36, gpu % 9 == 4 ? 18 : 12);
	use_machine(spec);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_NVML);
	ck_assert_uint_eq(pick(topology, NULL, 8, is_picked), 8);
	for (int gpu = 0; gpu < 72; gpu++)
		HOLDS(is_picked[gpu] == (gpu % 9 == 4));
	ck_assert(pick(topology, gputopo_gpu_at(topology, 0), 9, is_picked) == 9 && is_picked[0] &&
		  is_picked[67]);
	ck_assert_int_eq(gputopo_pick(NULL, 0, NULL, NULL, 1), -EINVAL);
}
