/* SPDX-License-Identifier: Apache-2.0 */
/* The binder, on a made-up machine whose CPUs and node are ones that this process really has. */
#include "bind/bind.h"
#include "base/base.h"
#include "unit.h"

#include <gputopo/place.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static struct arena arena;
static const struct gputopo_set *own_cpus;
static const char *last_cpu;

static const char *cpus_of(pid_t thread)
{
	const struct gputopo_set *cpus = NULL;

	ck_assert_int_eq(gputopo__affinity_get(&arena, thread, &cpus), 0);
	return gputopo_set_text(cpus);
}

/* Containers and emulators refuse memory policies. The tests then expect that refusal. */
static int policy_status(void)
{
	return gputopo__policy_get(&(struct policy){ 0 });
}

/* GPU 0 is on node 1, with all but our last CPU. GPU 1 is on node 0, with that one. */
static const struct gputopo_topology *load_our_cpus(void)
{
	const char *root =
		use_machine("host cores=1 threads=1\ngpu at=01 node=1\ngpu at=02 node=0");

	ck_assert_int_eq(gputopo__affinity_get(&arena, 0, &own_cpus), 0);

	const struct gputopo_set *last = gputopo__set_single(&arena, gputopo__set_last(own_cpus));
	last_cpu = gputopo_set_text(last);
	put_file(root, "sys/devices/system/cpu/online", "%s", gputopo_set_text(own_cpus));
	put_file(root, "proc/self/status", "Cpus_allowed_list: %s", gputopo_set_text(own_cpus));
	put_file(root, "sys/devices/system/node/node0/cpulist", "%s", last_cpu);
	put_file(root, "sys/devices/system/node/node1/cpulist", "%s",
		 gputopo_set_text(gputopo__set_minus(&arena, own_cpus, last)));
	return load(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED);
}

static bool warns_of(const struct gputopo_binding *binding, const char *code)
{
	for (size_t i = 0; i < gputopo_binding_warning_count(binding); i++)
		if (strcmp(gputopo_binding_warning_at(binding, i)->code, code) == 0)
			return true;
	return false;
}

static const struct gputopo_set *first_cpu(void)
{
	return gputopo__set_single(&arena, gputopo__set_first(own_cpus));
}

/* With one CPU there is nowhere else to move a thread. */
static bool has_one_cpu(void)
{
	if (gputopo_set_count(own_cpus) > 1)
		return false;
	puts("# SKIP the rest of this test, which needs two CPUs");
	return true;
}

struct sleeper {
	pthread_t thread;
	pthread_barrier_t barrier;
	pid_t id;
};

static void *sleep_until_told(void *data)
{
	struct sleeper *sleeper = data;

	sleeper->id = gettid();
	pthread_barrier_wait(&sleeper->barrier);
	pthread_barrier_wait(&sleeper->barrier);
	return NULL;
}

static void start(struct sleeper *sleeper)
{
	pthread_barrier_init(&sleeper->barrier, NULL, 2);
	ck_assert_int_eq(pthread_create(&sleeper->thread, NULL, sleep_until_told, sleeper), 0);
	pthread_barrier_wait(&sleeper->barrier);
}

static void stop(struct sleeper *sleeper)
{
	pthread_barrier_wait(&sleeper->barrier);
	pthread_join(sleeper->thread, NULL);
}

TEST(every_thread_is_bound_and_gets_its_own_cpus_back)
{
	const struct gputopo_topology *topology = load_our_cpus();
	const struct gputopo_set *first = gputopo__set_single(&arena, gputopo__set_first(own_cpus));
	struct sleeper early, late;
	struct gputopo_binding *binding;

	start(&early);
	ck_assert_int_eq(gputopo__affinity_set(&arena, early.id, first), 0);
	ck_assert_int_eq(gputopo_bind_near(gputopo_gpu_at(topology, 1), 0, &binding, NULL), 0);
	start(&late);
	ck_assert_int_eq(binding->cpu_status, 0);
	assert_set(binding->cpus, last_cpu);
	ck_assert_str_eq(cpus_of(early.id), last_cpu);

	ck_assert_int_eq(gputopo_binding_restore(binding), 0);
	assert_set(first, cpus_of(early.id));
	assert_set(own_cpus, cpus_of(late.id));
	assert_set(own_cpus, cpus_of(0));
	gputopo_binding_free(binding);
	stop(&early);
	stop(&late);
}

TEST(a_second_bind_starts_from_the_first_until_a_restore)
{
	struct gputopo_binding *first, *second;

	load_our_cpus();
	if (has_one_cpu())
		return;
	ck_assert_int_eq(gputopo_bind_device(1, 0, &first, NULL), 0);
	ck_assert_int_eq(gputopo_bind_self(NULL, 0, &second, NULL), 0);
	ck_assert_str_eq(cpus_of(0), last_cpu);
	gputopo_binding_free(second);

	ck_assert_int_eq(gputopo_binding_restore(first), 0);
	ck_assert_int_eq(gputopo_bind_self(NULL, 0, NULL, NULL), 0);
	assert_set(own_cpus, cpus_of(0));
	gputopo_binding_free(first);
}

/* Only Linux 6.9 and later can set this policy, so the judge is asked directly. */
TEST(weighted_interleave_over_both_sockets_is_not_near)
{
	struct policy weighted = { .mode = 6, .nodes = { 0x3 } };

	use_machine(small_machine);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, 0);
	const struct gputopo_set *cpus = gputopo_gpu_cpus(gpu);
	struct gputopo_rank rank = { .gpus = &gpu, .gpu_count = 1 };
	ck_assert_int_eq(gputopo__ended_near(&arena, topology, &rank, cpus, &weighted), 0);
	weighted.nodes[0] = 0x1;
	ck_assert_int_eq(gputopo__ended_near(&arena, topology, &rank, cpus, &weighted), 1);
}

TEST(one_thread_alone)
{
	const struct gputopo_topology *topology = load_our_cpus();
	const struct gputopo_gpu *nearest;
	struct sleeper other;

	start(&other);
	ck_assert_int_eq(
		gputopo_bind_near(gputopo_gpu_at(topology, 1), GPUTOPO_BIND_THREAD, NULL, NULL), 0);
	ck_assert_str_eq(cpus_of(0), last_cpu);
	assert_set(own_cpus, cpus_of(other.id));
	ck_assert(gputopo_gpu_nearest(topology, NULL, &nearest) == 0 &&
		  nearest == gputopo_gpu_at(topology, 1));
	stop(&other);
}

TEST(the_policy_is_read_back_and_restored)
{
	struct gputopo_binding *binding;
	struct policy policy = { 0 };

	ck_assert_int_eq(gputopo_bind_near(gputopo_gpu_at(load_our_cpus(), 1), 0, &binding, NULL),
			 0);
	ck_assert_int_eq(binding->memory_status, policy_status());
	ck_assert_int_eq(binding->memory_policy,
			 policy_status() ? GPUTOPO_MEMORY_NONE : GPUTOPO_MEMORY_PREFERRED);
	assert_set(binding->memory_nodes, policy_status() ? NULL : "0");
	ck_assert_int_eq(gputopo_binding_restore(binding), 0);
	gputopo__policy_get(&policy);
	ck_assert_int_eq(gputopo__policy_kind(&policy), GPUTOPO_MEMORY_NONE);
	gputopo_binding_free(binding);
}

TEST(a_refused_policy_leaves_the_cpus_bound)
{
	const struct gputopo_topology *topology = load_our_cpus();
	struct gputopo_rank rank = { .cpus = set_of(last_cpu),
				     .memory_policy = GPUTOPO_MEMORY_BIND,
				     .memory_nodes = set_of("999") };
	struct gputopo_binding *binding;

	ck_assert_int_eq(gputopo_bind(topology, &rank, 0, &binding, NULL), 0);
	ck_assert(binding->memory_status < 0 && binding->memory_policy == GPUTOPO_MEMORY_NONE);
	ck_assert(warns_of(binding, "mem-policy-refused"));
	ck_assert_int_eq(binding->is_near, -ENODATA);
	assert_set(binding->cpus, last_cpu);
	gputopo_binding_free(binding);

	rank.cpus = set_of("65535");
	ck_assert_int_eq(gputopo_bind(topology, &rank, 0, &binding, NULL), -EINVAL);
	rank.cpus = set_of(last_cpu);
	ck_assert_int_eq(gputopo_bind(topology, &rank, 1 << 20, &binding, NULL), -EINVAL);
}

TEST(memory_near_a_gpu)
{
	void *memory = NULL;

	ck_assert_int_eq(gputopo_memory_near(gputopo_gpu_at(load_our_cpus(), 1), 1 << 20, &memory),
			 0);
	if (policy_status() == 0) {
		char *maps = read_whole("/proc/self/numa_maps");

		ck_assert_ptr_nonnull(strstr(maps, text("%lx prefer:0", (unsigned long)memory)));
		free(maps);
	}
	gputopo_memory_free(memory, 1 << 20);
	ck_assert_int_lt(gputopo_memory_on_node(999, 1 << 20, &memory), 0);
	ck_assert_int_eq(gputopo_memory_on_node(-1, 1 << 20, &memory), -EINVAL);
}

TEST(staging_memory_is_aligned_and_touched_if_asked)
{
	const struct gputopo_topology *topology = load_our_cpus();
	const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, 1);
	const size_t size = (3 << 20) + 100;
	unsigned char is_present = 0;
	void *lazy, *touched;

	ck_assert_int_eq(gputopo_memory_staging(gpu, size, 0, &lazy), 0);
	ck_assert_int_eq(gputopo_memory_staging(gpu, size, GPUTOPO_STAGING_TOUCH, &touched), 0);
	ck_assert_uint_eq((uintptr_t)lazy % (2 << 20), 0);
	ck_assert_uint_eq((uintptr_t)touched % (2 << 20), 0);
	ck_assert(mincore((char *)touched + (3 << 20), 1, &is_present) == 0 && (is_present & 1));
	ck_assert(mincore((char *)lazy + (3 << 20), 1, &is_present) == 0 && !(is_present & 1));
	gputopo_memory_free(lazy, size);
	gputopo_memory_free(touched, size);

	ck_assert_int_eq(gputopo_memory_staging(gpu, 0, 0, &lazy), -EINVAL);
	ck_assert_int_eq(gputopo_memory_staging(gpu, SIZE_MAX, 0, &lazy), -ENOMEM);
	ck_assert_int_eq(gputopo_memory_staging(gpu, size, 4, &lazy), -EINVAL);
	ck_assert_int_eq(gputopo_node_free_memory(topology, 999), -ENODATA);
}

TEST(a_range_is_found_to_the_byte)
{
	const struct gputopo_gpu *gpu = gputopo_gpu_at(load_our_cpus(), 1);
	const size_t page = (size_t)getpagesize();
	struct gputopo_set *nodes;
	char *memory;

	if (policy_status() < 0 || syscall(SYS_move_pages, 0L, 0L, NULL, NULL, NULL, 0L) < 0) {
		puts("# SKIP: this kernel refuses to place or find pages");
		return;
	}
	ck_assert_int_eq(gputopo_memory_on_node(0, 4 * page, (void **)&memory), 0);
	memory[page] = memory[2 * page] = 1;
	ck_assert_int_eq(gputopo_memory_bytes_on(memory, 4 * page, 0), 2 * (int64_t)page);
	ck_assert_int_eq(gputopo_memory_bytes_on(memory + 5, page, 0), 5);
	ck_assert_int_eq(gputopo_memory_bytes_on(memory, 4 * page, 1), 0);
	ck_assert_int_eq(gputopo_memory_move_near(gpu, memory + 5, 2 * page), 0);
	ck_assert_int_eq(gputopo_memory_nodes(memory, 4 * page, &nodes), 0);
	assert_set(nodes, "0");
	gputopo_set_free(nodes);

	munmap(memory + 3 * page, page);
	ck_assert_int_eq(gputopo_memory_nodes(memory, 4 * page, &nodes), -EFAULT);
	ck_assert_int_eq(gputopo_memory_move_near(gpu, memory, 4 * page), -EFAULT);
	ck_assert_int_eq(gputopo_memory_bytes_on(memory, SIZE_MAX, 0), -EFAULT);
	gputopo_memory_free(memory, 3 * page);
}

TEST(a_pinned_thread_can_be_spared)
{
	const struct gputopo_gpu *gpu = gputopo_gpu_at(load_our_cpus(), 1);
	struct sleeper pinned, loose;

	if (has_one_cpu())
		return;
	start(&pinned);
	start(&loose);
	ck_assert_int_eq(gputopo_bind_thread(pinned.id, first_cpu()), 0);
	ck_assert_int_eq(gputopo_bind_near(gpu, GPUTOPO_BIND_SPARE_PINNED, NULL, NULL), 0);
	assert_set(first_cpu(), cpus_of(pinned.id));
	ck_assert_str_eq(cpus_of(loose.id), last_cpu);
	stop(&pinned);
	stop(&loose);
}

TEST(a_set_is_bound_wholly_or_not_at_all)
{
	struct sleeper other;

	load_our_cpus();
	start(&other);

	const struct gputopo_set *too_many = set_of(text("%s,65535", last_cpu));
	ck_assert_int_eq(gputopo_bind_thread(other.id, too_many), -EINVAL);
	ck_assert_int_eq(gputopo_bind_process(0, too_many), -EINVAL);
	ck_assert_int_eq(gputopo_bind_thread(0, NULL), -EINVAL);
	ck_assert_int_eq(gputopo_bind_process(INT32_MAX, own_cpus), -ESRCH);
	assert_set(own_cpus, cpus_of(other.id));
	assert_set(own_cpus, cpus_of(0));

	ck_assert_int_eq(gputopo_bind_process(getpid(), set_of(last_cpu)), 0);
	assert_set(set_of(last_cpu), cpus_of(other.id));
	stop(&other);
}

TEST(a_binding_far_from_the_gpu_says_so_and_why)
{
	struct gputopo_binding *binding;

	load_our_cpus();
	if (has_one_cpu())
		return;
	put_file(getenv("GPUTOPO_SYSROOT"), "proc/self/status", "Cpus_allowed_list: %s", last_cpu);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED);
	ck_assert_int_eq(gputopo_bind_near(gputopo_gpu_at(topology, 0), 0, &binding, NULL), 0);
	ck_assert_int_eq(binding->is_near, 0);
	ck_assert(warns_of(binding, "cpus-remote"));
	gputopo_binding_free(binding);

	ck_assert_int_eq(gputopo_bind_near(gputopo_gpu_at(topology, 1), 0, &binding, NULL), 0);
	ck_assert_int_eq(binding->is_near, 1);
	ck_assert(!warns_of(binding, "cpus-remote"));
	gputopo_binding_free(binding);
}

static void *bind_near_gpu(void *gpu)
{
	struct gputopo_binding *binding = NULL;

	gputopo_bind_near(gpu, GPUTOPO_BIND_THREAD, &binding, NULL);
	return binding;
}

TEST(a_worker_stays_inside_its_ranks_binding)
{
	struct gputopo_binding *binding;
	pthread_t worker;

	load_our_cpus();
	put_file(getenv("GPUTOPO_SYSROOT"), "sys/devices/system/node/node0/cpulist", "%s",
		 gputopo_set_text(own_cpus));
	put_file(getenv("GPUTOPO_SYSROOT"), "sys/devices/system/node/node1/cpulist", "%s", "");

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED);
	const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, 1);
	struct gputopo_rank rank = { .cpus = set_of(last_cpu),
				     .memory_policy = GPUTOPO_MEMORY_BIND,
				     .memory_nodes = set_of("0") };
	ck_assert_int_eq(gputopo_bind(topology, &rank, 0, NULL, NULL), 0);
	ck_assert_int_eq(pthread_create(&worker, NULL, bind_near_gpu, (void *)gpu), 0);
	ck_assert_int_eq(pthread_join(worker, (void **)&binding), 0);
	assert_set(binding->cpus, last_cpu);
	ck_assert_int_eq(binding->memory_policy,
			 policy_status() ? GPUTOPO_MEMORY_NONE : GPUTOPO_MEMORY_BIND);
	gputopo_binding_free(binding);
}

TEST(one_call_loads_plans_and_binds)
{
	const struct gputopo_topology *topology = load_our_cpus();
	struct gputopo_plan_options *options;
	struct gputopo_binding *binding;
	struct gputopo_error error;
	struct gputopo_plan *plan;

	ck_assert_int_eq(gputopo_plan_options_new(&options), 0);
	ck_assert_int_eq(gputopo_plan_options_set(options, "gpu", "7", NULL), 0);
	ck_assert_int_eq(gputopo_bind_self(options, 0, &binding, &error), -ENODEV);
	ck_assert_int_eq(gputopo_plan_options_set(options, "gpu", "1", NULL), 0);
	ck_assert_int_eq(gputopo_bind_self(options, 0, &binding, &error), 0);
	ck_assert_str_eq(cpus_of(0), last_cpu);
	ck_assert_ptr_eq(binding->rank->gpus[0], gputopo_gpu_at(binding->topology, 1));
	gputopo_binding_free(binding);
	gputopo_plan_options_free(options);

	ck_assert_int_eq(gputopo_plan_new(topology, NULL, &plan, NULL), 0);
	ck_assert_int_eq(gputopo_bind_plan(topology, plan, 0, NULL, &error), -EINVAL);
	ck_assert_ptr_nonnull(strstr(error.message, "2 ranks"));
	gputopo_plan_free(plan);
}

static void assert_part(const struct gputopo_topology *topology, const char *cpus, int index,
			int count, const char *expected)
{
	struct gputopo_set *part;

	ck_assert_int_eq(gputopo_cpus_part(topology, set_of(cpus), index, count, &part), 0);
	assert_set(part, expected);
	gputopo_set_free(part);
}

TEST(parts_are_whole_cores_that_stay_on_one_node)
{
	struct gputopo_set *part;

	use_machine(small_machine);

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	assert_part(topology, "0-3,8-11", 0, 3, "0-1,8-9");
	assert_part(topology, "0-3,8-11", 2, 3, "3,11");
	assert_part(topology, "1,8-9", 1, 2, "1,9");
	assert_part(topology, "0-1,8-9", 1, 4, "8");
	assert_part(topology, "1-7", 0, 2, "1-3");
	assert_part(topology, "0-6", 0, 2, "0-3");
	ck_assert_int_eq(gputopo_cpus_core(topology, set_of("4-7,12-15"), 3, &part), 0);
	assert_set(part, "7,15");
	gputopo_set_free(part);

	ck_assert_int_eq(gputopo_cpus_part(topology, set_of("0,8"), 0, 3, &part), -ERANGE);
	ck_assert_int_eq(gputopo_cpus_part(topology, set_of("0-3"), 2, 2, &part), -EINVAL);
	ck_assert_int_eq(gputopo_cpus_core(topology, set_of("0,8"), 1, &part), -EINVAL);
	ck_assert_int_eq(gputopo_cpus_part(load(0), set_of("0-3"), 0, 2, &part), -ENODATA);

	use_machine("host cores=2 threads=1 numbering=interleaved");
	assert_part(load(GPUTOPO_LOAD_DEFAULT), "0-3", 1, 2, "1,3");
}

TEST(the_nearest_gpu_may_be_on_another_node)
{
	const struct gputopo_gpu *gpu;

	use_machine(
		"host cores=2 nodes=4 threads=1\ngpu at=01 node=0\ngpu at=02 node=3\ngpu at=03");

	const struct gputopo_topology *topology = load(GPUTOPO_LOAD_DEFAULT);
	ck_assert(gputopo_gpu_nearest(topology, set_of("2"), &gpu) == 0 &&
		  gpu == gputopo_gpu_at(topology, 1));
	ck_assert(gputopo_gpu_nearest(topology, set_of("0-3"), &gpu) == 0 &&
		  gpu == gputopo_gpu_at(topology, 0));
	ck_assert_int_eq(gputopo_bind_near(gputopo_gpu_at(topology, 2), 0, NULL, NULL), -ENODATA);
	use_machine("host cores=1");
	ck_assert_int_eq(gputopo_gpu_nearest(load(0), NULL, &gpu), -ENODEV);
}

TEST(another_machine_is_refused)
{
	struct gputopo_topology *topology;
	struct gputopo_options *options;
	const struct gputopo_gpu *gpu;
	struct gputopo_error error;
	void *memory;

	ck_assert(gputopo_options_new(&options) == 0 &&
		  gputopo_options_set_source(options, use_machine(small_machine)) == 0 &&
		  gputopo_load(options, &topology, NULL) == 0);
	ck_assert(gputopo_bind_near(gputopo_gpu_at(topology, 0), 0, NULL, &error) == -EXDEV &&
		  strstr(error.message, "another machine"));
	ck_assert_int_eq(gputopo_memory_near(gputopo_gpu_at(topology, 0), 4096, &memory), -EXDEV);
	ck_assert_int_eq(gputopo_gpu_nearest(topology, NULL, &gpu), -EXDEV);
	gputopo_free(topology);
	gputopo_options_free(options);
}
