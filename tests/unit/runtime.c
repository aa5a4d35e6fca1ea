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

/* Two sockets of 16 cores, whose second threads are CPUs 32-63. An L3 cache has 4 cores. */
static const struct gputopo_topology *load_large_machine(void)
{
	use_machine("host cores=16 l3-cores=4");
	return load(GPUTOPO_LOAD_DEFAULT);
}

static void assert_split(const struct gputopo_topology *topology, const char *cpus, int count,
			 const char *expected)
{
	struct gputopo_set *parts[8];
	const char *found = "";

	ck_assert_int_eq(gputopo_cpus_split(topology, set_of(cpus), count, parts), 0);
	for (int i = 0; i < count; i++) {
		found = text("%s %s", found, gputopo_set_text(parts[i]));
		gputopo_set_free(parts[i]);
	}
	ck_assert_str_eq(found + 1, expected);
}

TEST(a_split_keeps_to_nodes_and_l3_caches)
{
	const struct gputopo_topology *topology = load_large_machine();
	struct gputopo_set *parts[3] = { 0 };

	assert_split(topology, "0-30", 2, "0-15 16-30");
	assert_split(topology, "1-31", 2, "1-15 16-31");
	assert_split(topology, "1-7,33-39", 2, "1-3,33-35 4-7,36-39");
	assert_split(topology, "0-63", 2, "0-15,32-47 16-31,48-63");
	assert_split(topology, "2,5,34,37", 2, "2,34 5,37");
	assert_split(topology, "2-3,34", 2, "2,34 3");
	assert_split(topology, "0-1,32-33", 4, "0 32 1 33");

	ck_assert_int_eq(gputopo_cpus_split(topology, set_of("0,32"), 3, parts), -ERANGE);
	ck_assert_int_eq(gputopo_cpus_split(topology, set_of("0"), 0, parts), -EINVAL);
	ck_assert_int_eq(gputopo_cpus_split(topology, set_of("63-64"), 2, parts), -ENODATA);
	ck_assert_int_eq(gputopo_cpus_split(topology, NULL, 2, parts), -ENODATA);
	ck_assert_ptr_null(parts[0]);
}

static void assert_taken(const struct gputopo_topology *topology, const char *cpus, int cores,
			 const struct gputopo_set *near, const char *expected)
{
	struct gputopo_set *taken;

	ck_assert_int_eq(gputopo_cpus_take(topology, set_of(cpus), cores, near, &taken), 0);
	assert_set(taken, expected);
	gputopo_set_free(taken);
}

TEST(the_nearest_cores_are_taken)
{
	const struct gputopo_topology *topology = load_large_machine();
	struct gputopo_set *taken;

	assert_taken(topology, "0-63", 1, set_of("0-15,32-47"), "15,47");
	assert_taken(topology, "0-31", 2, set_of("5"), "5,7");
	assert_taken(topology, "12-19", 5, set_of("0"), "12-15,19");
	assert_taken(topology, "0-31", 1, NULL, "31");
	ck_assert_int_eq(gputopo_cpus_take(topology, set_of("0,32"), 2, NULL, &taken), -ERANGE);
	ck_assert_int_eq(gputopo_cpus_take(topology, set_of("0"), 0, NULL, &taken), -EINVAL);
	ck_assert_int_eq(gputopo_cpus_take(load(0), set_of("0"), 1, NULL, &taken), -ENODATA);
}

TEST(a_gpu_of_unknown_node_has_staging_memory_unless_strict)
{
	void *memory = NULL;

	use_machine("host cores=1\ngpu at=01 node=-1");

	const struct gputopo_gpu *gpu = gputopo_gpu_at(load(GPUTOPO_LOAD_DEFAULT), 0);
	ck_assert_int_eq(gputopo_memory_staging(gpu, KIB, GPUTOPO_STAGING_STRICT, &memory),
			 -ENODATA);
	ck_assert_int_eq(gputopo_memory_staging(gpu, KIB, GPUTOPO_STAGING_TOUCH, &memory), 0);
	ck_assert_int_eq(((char *)memory)[KIB - 1], 0);
	gputopo_memory_free(memory, KIB);
}

static void assert_shares(const char *process, const char *first, const char *second)
{
	const char *expected[] = { first, second };
	struct gputopo_set *share;

	use_machine(text("host cores=16 threads=1\nprocess %s\n"
			 "gpu at=1a node=0\ngpu at=3b node=0\ngpu at=9a node=1",
			 process));
	for (size_t i = 0; i < 2; i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(load(GPUTOPO_LOAD_DEFAULT), i);

		ck_assert_int_eq(gputopo_gpu_share(gpu, &share), 0);
		assert_set(share, expected[i]);
		gputopo_set_free(share);
	}
	ck_assert_int_eq(gputopo_gpu_share(gputopo_gpu_at(load(0), 0), &share), -ENODATA);
}

TEST(gpus_divide_their_node)
{
	assert_shares("", "0-7", "8-15");
}

TEST(gpus_divide_cpus_that_were_sized_for_the_process)
{
	assert_shares("cpus=4-11", "4-7", "8-11");
}

TEST(a_rank_gets_the_share_of_the_device_that_it_chose)
{
	use_machine(small_machine);
	setenv("LOCAL_RANK", "0", 1);
	setenv("LOCAL_WORLD_SIZE", "4", 1);
	ck_assert_int_eq(gputopo_bind_device(-1, GPUTOPO_BIND_DRY, &binding, &error), -EINVAL);
	ck_assert_int_eq(gputopo_bind_device(4, GPUTOPO_BIND_DRY, &binding, &error), -ENODEV);
	ck_assert_int_eq(gputopo_bind_device(3, GPUTOPO_BIND_DRY, &binding, &error), 0);
	assert_set(binding->rank->cpus, "6-7,14-15");
	gputopo_binding_free(binding);
}

TEST(cuda_is_asked_for_the_order_only_once_it_runs)
{
	int number;

	use_machine(
		"host cores=2 threads=1\n"
		"gpu at=1a node=0 device=0x1eb8 name=T4 capability=75 sms=40\ngpu at=9a node=1");
	ck_assert_int_eq(gputopo_bind_device(0, GPUTOPO_BIND_DRY, &binding, &error), -ENODATA);

	/* This loads the driver, and does not start it. */
	ck_assert_int_eq(gputopo_cuda_driver_version(&number), 0);
	ck_assert_int_eq(gputopo_bind_device(0, GPUTOPO_BIND_DRY, &binding, &error), -ENODATA);

	ck_assert_int_eq(gputopo_cuda_device_count(&number), 0);
	ck_assert_int_eq(gputopo_bind_device(0, GPUTOPO_BIND_DRY, &binding, &error), 0);
	assert_set(binding->rank->cpus, "2-3");
	gputopo_binding_free(binding);
}
