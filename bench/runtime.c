/* SPDX-License-Identifier: Apache-2.0 */
/*
 * runtime FOLDER
 *
 * What a runtime pays to load the machine in that folder, to split its cores and to ask for a
 * cache: with us, and with hwloc. Each time includes freeing the result.
 */
#include "samples.h"

#include <err.h>
#include <gputopo.h>
#include <gputopo/place.h>
#include <hwloc.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

#define ROUNDS 11
#define MOST_CORES 1024

static struct gputopo_options *options;
static struct gputopo_topology *ours;
static hwloc_topology_t theirs;
static int cores;
static int part_count;

static void check(bool is_fine, const char *what)
{
	if (!is_fine)
		errx(1, "cannot %s", what);
}

static void load_ours(void)
{
	gputopo_free(ours);
	check(gputopo_load(options, &ours, NULL) == 0, "load");
}

/* Our default load has the GPUs and NICs, so hwloc's has its I/O objects. */
static void load_theirs(void)
{
	if (theirs)
		hwloc_topology_destroy(theirs);
	check(hwloc_topology_init(&theirs) == 0, "start hwloc");
	hwloc_topology_set_io_types_filter(theirs, HWLOC_TYPE_FILTER_KEEP_IMPORTANT);
	check(hwloc_topology_load(theirs) == 0, "load with hwloc");
}

static void split_ours(void)
{
	struct gputopo_set *parts[MOST_CORES];

	check(gputopo_cpus_split(ours, gputopo_host_cpus(ours), part_count, parts) == 0, "split");
	for (int i = 0; i < part_count; i++)
		gputopo_set_free(parts[i]);
}

static void split_theirs(void)
{
	hwloc_obj_t root = hwloc_get_root_obj(theirs);
	hwloc_cpuset_t parts[MOST_CORES] = { 0 };

	hwloc_distrib(theirs, &root, 1, parts, (unsigned int)part_count, INT_MAX, 0);
	for (int i = 0; i < part_count; i++)
		hwloc_bitmap_free(parts[i]);
}

static const struct gputopo_set *core_at(int index)
{
	return gputopo_group_cpus(gputopo_group_at(ours, GPUTOPO_GROUP_CORE, (size_t)index));
}

static void ask_ours(void)
{
	for (int i = 0; i < cores; i++)
		check(gputopo_cache_size(ours, core_at(i), GPUTOPO_GROUP_L2) > 0, "find a cache");
}

/* In a made-up machine, core i begins with CPU i. */
static void ask_theirs(void)
{
	for (int i = 0; i < cores; i++) {
		hwloc_obj_t cpu = hwloc_get_pu_obj_by_os_index(theirs, (unsigned int)i);
		hwloc_obj_t cache = hwloc_get_ancestor_obj_by_type(theirs, HWLOC_OBJ_L2CACHE, cpu);

		check(cache && cache->attr->cache.size > 0, "find a cache with hwloc");
	}
}

static double time_of(void (*work)(void), int times)
{
	double start = milliseconds();

	for (int i = 0; i < times; i++)
		work();
	return milliseconds() - start;
}

static void compare(const char *title, int times, void (*our_work)(void), void (*their_work)(void))
{
	double our_samples[ROUNDS];
	double their_samples[ROUNDS];

	for (size_t round = 0; round < ROUNDS; round++) {
		our_samples[round] = time_of(our_work, times);
		their_samples[round] = time_of(their_work, times);
	}
	printf("\n%d cores: %s, x%d\n", cores, title, times);

	double our_time = print_samples("gputopo", our_samples, ROUNDS);
	putchar('\n');

	double their_time = print_samples("hwloc", their_samples, ROUNDS);
	printf("  x%.2f\n", their_time / our_time);
}

int main(int argc, char **argv)
{
	check(argc == 2, "run without a folder");
	check(gputopo_options_new(&options) == 0, "start");
	setenv("GPUTOPO_SYSROOT", argv[1], 1);
	setenv("HWLOC_FSROOT", argv[1], 1);
	setenv("HWLOC_COMPONENTS", "linux,stop", 1);
	setenv("HWLOC_PLUGINS_PATH", "", 1);
	load_ours();
	cores = gputopo_core_count(ours, gputopo_host_cpus(ours));
	check(cores >= 8 && cores <= MOST_CORES, "time that many cores");

	compare("loading", 1, load_ours, load_theirs);
	part_count = cores;
	compare("a part for each core", 20, split_ours, split_theirs);
	part_count = 8;
	compare("eight parts", 20, split_ours, split_theirs);
	compare("each core's L2 size", 20, ask_ours, ask_theirs);
	return 0;
}
