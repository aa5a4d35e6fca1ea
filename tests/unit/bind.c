/* SPDX-License-Identifier: Apache-2.0 */
/* The binder, on a made-up machine whose CPUs and node are ones that this process really has. */
#include "base/affinity.h"
#include "place/policy.h"
#include "unit.h"

#include <gputopo/place.h>
#include <pthread.h>
#include <stdlib.h>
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
	assert_set(binding->cpus, last_cpu);
	gputopo_binding_free(binding);

	rank.cpus = set_of("65535");
	ck_assert_int_eq(gputopo_bind(topology, &rank, 0, &binding, NULL), -EINVAL);
	ck_assert_int_eq(gputopo_bind(topology, &rank, 2, &binding, NULL), -EINVAL);
}

TEST(memory_near_a_gpu)
{
	void *memory = NULL;

	ck_assert_int_eq(gputopo_memory_near(gputopo_gpu_at(load_our_cpus(), 1), 1 << 20, &memory),
			 policy_status());
	if (memory) {
		char *maps = read_whole("/proc/self/numa_maps");

		ck_assert_ptr_nonnull(strstr(maps, text("%lx prefer:0", (unsigned long)memory)));
		free(maps);
	}
	gputopo_memory_free(memory, 1 << 20);
	ck_assert_int_lt(gputopo_memory_on_node(999, 1 << 20, &memory), 0);
	ck_assert_int_eq(gputopo_memory_on_node(-1, 1 << 20, &memory), -EINVAL);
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
