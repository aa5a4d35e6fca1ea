/* SPDX-License-Identifier: Apache-2.0 */
/*
 * calls [NAME]
 *
 * Prints the median milliseconds of one feature of the C library, or without a name lists them all.
 * bench/features.py runs it on machines of two sizes.
 */
#include "samples.h"

#include <gputopo.h>
#include <gputopo/place.h>
#include <gputopo/tree.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define ROUNDS 11
#define RANKS_PER_GPU 4
#define BUFFER_SIZE ((size_t)16 << 20)
#define ALL_DETAILS (GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML)

static struct gputopo_topology *machine;

static void need(int status)
{
	if (status >= 0)
		return;
	fprintf(stderr, "calls: %s\n", strerror(-status));
	exit(1);
}

static struct gputopo_topology *load(unsigned int flags)
{
	struct gputopo_options *options;
	struct gputopo_topology *topology;

	need(gputopo_options_new(&options));
	need(gputopo_options_set_flags(options, flags));
	need(gputopo_load(options, &topology, NULL));
	gputopo_options_free(options);
	return topology;
}

static void load_least(void)
{
	gputopo_free(load(0));
}

static void load_default(void)
{
	gputopo_free(load(GPUTOPO_LOAD_DEFAULT));
}

static void load_all_caches(void)
{
	gputopo_free(load(GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES));
}

static void find_each_gpu(void)
{
	const struct gputopo_gpu *found;

	for (size_t i = 0; i < gputopo_gpu_count(machine); i++) {
		const char *uuid = gputopo_gpu_uuid(gputopo_gpu_at(machine, i));

		need(gputopo_gpu_find(machine, uuid, &found, NULL));
	}
}

static void find_nearest_gpu(void)
{
	const struct gputopo_set *cpus = gputopo_gpu_cpus(gputopo_gpu_at(machine, 0));
	const struct gputopo_gpu *found;

	need(gputopo_gpu_nearest(machine, cpus, &found));
}

static void find_paths(void)
{
	const struct gputopo_pci *gpu = gputopo_gpu_pci(gputopo_gpu_at(machine, 0));

	for (size_t i = 0; i < gputopo_nic_count(machine); i++)
		gputopo_path_between(gpu, gputopo_nic_pci(gputopo_nic_at(machine, i)));
}

static void pick_half(void)
{
	static const struct gputopo_gpu *picked[GPUTOPO_MAX_GPUS];

	need(gputopo_pick_named(machine, NULL, NULL, picked, gputopo_gpu_count(machine) / 2, NULL));
}

static void make_tree(void)
{
	struct gputopo_tree *tree;

	need(gputopo_tree_new(machine, &tree));
	gputopo_tree_free(tree);
}

static void plan_job(void)
{
	int ranks = RANKS_PER_GPU * (int)gputopo_gpu_count(machine);
	struct gputopo_plan_options *options;
	struct gputopo_plan *plan;

	need(gputopo_plan_options_new(&options));
	need(gputopo_plan_options_set_ranks(options, ranks));
	need(gputopo_plan_new(machine, options, &plan, NULL));
	gputopo_plan_free(plan);
	gputopo_plan_options_free(options);
}

/* The kernel would refuse the CPUs of a made-up machine, so this stops before binding. */
static void place_self(void)
{
	struct gputopo_plan_options *options;
	struct gputopo_binding *binding;

	need(gputopo_plan_options_new(&options));
	need(gputopo_plan_options_set_ranks(options, (int)gputopo_gpu_count(machine)));
	need(gputopo_plan_options_set_rank(options, 3));
	need(gputopo_bind_self(options, GPUTOPO_BIND_DRY, &binding, NULL));
	gputopo_binding_free(binding);
	gputopo_plan_options_free(options);
}

static void split_cpus(void)
{
	static struct gputopo_set *parts[GPUTOPO_MAX_GPUS];
	int count = (int)gputopo_gpu_count(machine);

	need(gputopo_cpus_split(machine, gputopo_host_cpus(machine), count, parts));
	for (int i = 0; i < count; i++)
		gputopo_set_free(parts[i]);
}

static void find_share(void)
{
	struct gputopo_set *share;

	need(gputopo_gpu_share(gputopo_gpu_at(machine, 0), &share));
	gputopo_set_free(share);
}

static void find_cache_size(void)
{
	gputopo_cache_size(machine, gputopo_host_cpus(machine), GPUTOPO_GROUP_L3);
}

static void allocate_near(void)
{
	void *memory;

	need(gputopo_memory_near(gputopo_gpu_at(machine, 0), BUFFER_SIZE, &memory));
	gputopo_memory_free(memory, BUFFER_SIZE);
}

static const struct feature {
	const char *name;
	void (*use)(void);
} features[] = {
	{ "load:no-flags", load_least },	{ "load:default", load_default },
	{ "load:all-caches", load_all_caches }, { "gpu_find:each", find_each_gpu },
	{ "gpu_nearest", find_nearest_gpu },	{ "path_between:each-NIC", find_paths },
	{ "pick_named:half", pick_half },	{ "tree_new", make_tree },
	{ "plan_new:4-ranks-a-GPU", plan_job }, { "bind_self:dry", place_self },
	{ "cpus_split", split_cpus },		{ "gpu_share", find_share },
	{ "cache_size", find_cache_size },	{ "memory_near:16-MiB", allocate_near },
};

static void time_feature(const struct feature *feature)
{
	double samples[ROUNDS];

	machine = load(ALL_DETAILS);
	for (size_t round = 0; round < ROUNDS; round++) {
		double start = milliseconds();

		feature->use();
		samples[round] = milliseconds() - start;
	}
	printf("%f\n", median_of(samples, ROUNDS));
	gputopo_free(machine);
}

int main(int argc, char **argv)
{
	for (size_t i = 0; i < sizeof(features) / sizeof(*features); i++) {
		if (argc == 1)
			puts(features[i].name);
		else if (strcmp(argv[1], features[i].name) == 0)
			time_feature(&features[i]);
	}
	return 0;
}
