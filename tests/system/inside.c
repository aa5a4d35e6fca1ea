/* SPDX-License-Identifier: Apache-2.0 */
/*
 * inside ACT: places itself through the library, and prints what the kernel then says.
 * inside.sh has the right answers.
 */
#include "pages.h"

#include <err.h>
#include <gputopo/place.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/syscall.h>
#include <sys/wait.h>
#include <unistd.h>

#define PAGES 64
#define BUFFER_SIZE ((size_t)4 << 20)

static struct gputopo_topology *topology;
static struct gputopo_binding *binding;
static struct gputopo_error error;

static void must(int64_t status, const char *what)
{
	if (status < 0)
		errx(1, "%s: %s %s", what, strerror((int)-status), error.message);
}

/* The kernel's own words, so that the library does not vouch for itself. */
static void print_lines(const char *path, const char *start)
{
	FILE *file = fopen(path, "r");
	char line[256];

	if (!file)
		err(1, "%s", path);
	while (fgets(line, sizeof(line), file))
		if (strncmp(line, start, strlen(start)) == 0)
			fputs(line + strlen(start), stdout);
	fclose(file);
}

static void print_mapping(const void *memory)
{
	char start[32];

	snprintf(start, sizeof(start), "%lx ", (unsigned long)memory);
	print_lines("/proc/self/numa_maps", start);
}

static void print_own_cpus(void)
{
	print_lines("/proc/thread-self/status", "Cpus_allowed_list:\t");
}

static void print_outcome(void)
{
	printf("near %d", binding->is_near);
	for (size_t i = 0; i < gputopo_binding_warning_count(binding); i++)
		printf(" %s", gputopo_binding_warning_at(binding, i)->code);
	putchar('\n');
}

static void in_thread(void *(*work)(void *), void *data)
{
	pthread_t thread;

	must(-pthread_create(&thread, NULL, work, data), "pthread_create");
	pthread_join(thread, NULL);
}

static void *take_half(void *index)
{
	must(gputopo_bind_part(binding->topology, binding->cpus, *(int *)index, 2), "bind_part");
	print_own_cpus();
	return NULL;
}

static void report(void)
{
	print_cpus_and_pages(PAGES);
	putchar('\n');
}

static void threads_and_children(void)
{
	must(gputopo_bind_self(NULL, 0, &binding, &error), "bind_self");
	print_outcome();
	for (int index = 0; index < 2; index++)
		in_thread(take_half, &index);

	fflush(stdout);
	if (fork() == 0) {
		report();
		exit(0);
	}
	wait(NULL);
	execlp("inside", "inside", "report", NULL);
	err(1, "inside");
}

static pthread_barrier_t barrier;

struct worker {
	pthread_t thread;
	int index;
	int count;
	const struct gputopo_gpu *gpu; /* of its pool, or NULL */
	pid_t id;
};

static void *pin_and_wait(void *data)
{
	struct worker *worker = data;
	struct gputopo_binding *own = binding;

	if (worker->gpu)
		must(gputopo_bind_near(worker->gpu, GPUTOPO_BIND_THREAD, &own, NULL), "bind_near");
	must(gputopo_bind_part(topology, own->cpus, worker->index, worker->count), "bind_part");
	worker->id = (pid_t)syscall(SYS_gettid);
	pthread_barrier_wait(&barrier);
	for (;;)
		pause();
	return NULL;
}

static void start_worker(struct worker *worker)
{
	pthread_barrier_init(&barrier, NULL, 2);
	must(-pthread_create(&worker->thread, NULL, pin_and_wait, worker), "pthread_create");
	pthread_barrier_wait(&barrier);
	pthread_barrier_destroy(&barrier);
}

static void print_worker(const struct worker *worker)
{
	char path[64];

	snprintf(path, sizeof(path), "/proc/self/task/%d/status", worker->id);
	print_lines(path, "Cpus_allowed_list:\t");
}

/* The main thread is worker 0, and a second library then binds the process with no options. */
static void bind_twice(void)
{
	struct worker pinned[4];

	must(gputopo_bind_device(2, 0, &binding, &error), "bind_device");
	for (int i = 1; i < 4; i++) {
		pinned[i] = (struct worker){ .index = i, .count = 4 };
		start_worker(&pinned[i]);
	}
	must(gputopo_bind_part(topology, binding->cpus, 0, 4), "bind_part");
	must(gputopo_bind_self(NULL, 0, &binding, &error), "bind_self");
	print_outcome();
	puts(gputopo_set_text(binding->cpus));
	print_own_cpus();
	for (int i = 1; i < 4; i++)
		print_worker(&pinned[i]);

	must(gputopo_bind_device(1, 0, &binding, &error), "bind_device");
	print_worker(&pinned[1]);
}

static void pools(void)
{
	for (size_t gpu = 1; gpu <= 2; gpu++) {
		for (int i = 0; i < 2; i++) {
			struct worker worker = { .index = i,
						 .count = 2,
						 .gpu = gputopo_gpu_at(topology, gpu) };

			start_worker(&worker);
			print_worker(&worker);
		}
	}
}

static void *bind_near(void *gpu)
{
	must(gputopo_bind_near(gpu, GPUTOPO_BIND_THREAD, &binding, &error), "bind_near");
	print_outcome();
	print_own_cpus();
	printf("policy %s\n", binding->memory_policy == GPUTOPO_MEMORY_BIND ? "bind" : "other");
	return NULL;
}

/* The topology was loaded before the rank was bound, so it allows every CPU. */
static void workers(void)
{
	struct gputopo_plan_options *options;

	must(gputopo_plan_options_new(&options), "options");
	gputopo_plan_options_set(options, "mem", "bind", NULL);
	must(gputopo_bind_self(options, 0, &binding, &error), "bind_self");
	in_thread(bind_near, (void *)gputopo_gpu_at(topology, 2));
	in_thread(bind_near, (void *)gputopo_gpu_at(topology, 0));
}

static void another_process(void)
{
	char path[64];
	pid_t child = fork();

	if (child == 0)
		for (;;)
			pause();
	must(gputopo_bind_process(child, gputopo_gpu_cpus(gputopo_gpu_at(topology, 2))), "bind");
	snprintf(path, sizeof(path), "/proc/%d/status", child);
	print_lines(path, "Cpus_allowed_list:\t");
	print_own_cpus();
	kill(child, SIGKILL);
}

static void print_location(const void *memory)
{
	struct gputopo_set *nodes;

	must(gputopo_memory_nodes(memory, BUFFER_SIZE, &nodes), "nodes");
	printf("nodes %s, %lld bytes on 1\n", gputopo_set_text(nodes),
	       (long long)gputopo_memory_bytes_on(memory, BUFFER_SIZE, 1));
	print_mapping(memory);
}

static void staging(void)
{
	void *memory;

	must(gputopo_memory_staging(gputopo_gpu_at(topology, 2), BUFFER_SIZE, GPUTOPO_STAGING_TOUCH,
				    &memory),
	     "staging");
	print_location(memory);
	print_own_cpus();
	print_lines("/proc/self/smaps_rollup", "AnonHugePages:");
}

static void move(void)
{
	const size_t large = 64 << 20;
	int64_t free_before = gputopo_node_free_memory(topology, 1);
	void *memory;

	must(gputopo_memory_on_node(1, large, &memory), "on_node");
	memset(memory, 1, large);
	printf("node 1 lost its memory: %d\n",
	       free_before - gputopo_node_free_memory(topology, 1) > (int64_t)large / 2);
	gputopo_memory_free(memory, large);

	must(gputopo_memory_on_node(0, BUFFER_SIZE, &memory), "on_node");
	memset(memory, 1, BUFFER_SIZE);
	print_location(memory);
	must(gputopo_memory_move_near(gputopo_gpu_at(topology, 2), memory, BUFFER_SIZE), "move");
	print_location(memory);

	/* Pages that a child shares cannot move, and the kernel does not report that. */
	pid_t child = fork();
	if (child == 0)
		for (;;)
			pause();
	puts(strerror(-gputopo_memory_move_near(gputopo_gpu_at(topology, 0), memory, BUFFER_SIZE)));
	kill(child, SIGKILL);
}

static void far(void)
{
	must(gputopo_bind_near(gputopo_gpu_at(topology, 2), 0, &binding, &error), "bind_near");
	print_outcome();
}

int main(int argc, char **argv)
{
	static const struct {
		const char *name;
		void (*perform)(void);
	} acts[] = {
		{ "threads", threads_and_children },
		{ "workers", workers },
		{ "twice", bind_twice },
		{ "pools", pools },
		{ "process", another_process },
		{ "staging", staging },
		{ "move", move },
		{ "far", far },
		{ "report", report },
	};

	must(gputopo_load(NULL, &topology, &error), "load");
	for (size_t i = 0; argc == 2 && i < sizeof(acts) / sizeof(acts[0]); i++) {
		if (strcmp(argv[1], acts[i].name) == 0) {
			acts[i].perform();
			return 0;
		}
	}
	errx(2, "give the name of an act");
}
