/* SPDX-License-Identifier: Apache-2.0 */
/* What a runtime asks below its rank: caches, and cores for its threads and its GPUs. */
#include "unit.h"

#include <gputopo/cuda.h>
#include <gputopo/place.h>
#include <sched.h>
#include <stdlib.h>

#define KIB 1024

static struct gputopo_binding *binding;
static struct gputopo_error error;

static int64_t l2_of(const struct gputopo_topology *topology, int cpu)
{
	return gputopo_cache_size(topology, set_of(text("%d", cpu)), GPUTOPO_GROUP_L2);
}

static void put_l2(const char *root, int first, int last, int kibibytes)
{
	for (int cpu = first; cpu <= last; cpu++)
		put_file(root, text("sys/devices/system/cpu/cpu%d/cache/index2/size", cpu), "%dK",
			 kibibytes);
}

static void assert_all_caches(const struct gputopo_topology *topology)
{
	for (int cpu = 0; cpu < 16; cpu++) {
		const struct gputopo_set *cpus = set_of(text("%d", cpu));

		ck_assert_int_eq(gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L1D), 48 * KIB);
		ck_assert_int_eq(gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L2),
				 (cpu < 8 ? 1280 : 2048) * KIB);
		ck_assert_int_eq(gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L3), 36864 * KIB);
	}
	ck_assert_int_eq(l2_of(topology, 16), -ENODATA);
	ck_assert_int_eq(gputopo_cache_line_size(topology), 128);
}

TEST(every_cpu_has_caches_after_a_load_and_after_a_bind)
{
	put_l2(use_machine("host cores=8 threads=1 l3-cores=4 line=128\n"
			   "gpu at=1a node=0\ngpu at=9a node=1"),
	       8, 15, 2048);
	assert_all_caches(load(GPUTOPO_LOAD_DEFAULT));
	ck_assert_int_eq(gputopo_cache_line_size(load(0)), -ENODATA);

	setenv("LOCAL_RANK", "1", 1);
	setenv("LOCAL_WORLD_SIZE", "2", 1);
	ck_assert_int_eq(gputopo_bind_self(NULL, GPUTOPO_BIND_DRY, &binding, &error), 0);
	assert_all_caches(binding->topology);
	ck_assert_uint_eq(gputopo_group_count(binding->topology, GPUTOPO_GROUP_SOCKET), 2);
	gputopo_binding_free(binding);
}

TEST(little_cores_that_come_last_have_their_own_caches)
{
	put_l2(use_machine("host sockets=1 cores=8 threads=1"), 4, 7, 512);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	ck_assert_int_eq(l2_of(topology, 3), 1280 * KIB);
	ck_assert_int_eq(l2_of(topology, 4), 512 * KIB);
}

TEST(little_cores_among_big_ones_have_their_own_caches)
{
	const char *root = use_machine("host sockets=1 cores=8 threads=1");

	put_l2(root, 2, 5, 512);
	for (int cpu = 0; cpu < 8; cpu++)
		put_file(root, text("sys/devices/system/cpu/cpu%d/cpu_capacity", cpu), "%d",
			 cpu >= 2 && cpu <= 5 ? 400 : 1024);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	ck_assert_int_eq(l2_of(topology, 5), 512 * KIB);
	ck_assert_int_eq(l2_of(topology, 6), 1280 * KIB);
}

TEST(no_cpus_mean_the_calling_threads)
{
	int cpu = sched_getcpu();
	const char *root = use_machine(text("host sockets=1 threads=1 cores=%d", cpu + 2));

	ck_assert_int_eq(gputopo_bind_thread(0, set_of(text("%d", cpu))), 0);
	put_l2(root, cpu, cpu, 512);
	ck_assert_int_eq(gputopo_cache_size(load(GPUTOPO_LOAD_ALL_CACHES), NULL, GPUTOPO_GROUP_L2),
			 512 * KIB);
}
