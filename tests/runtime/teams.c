/* SPDX-License-Identifier: Apache-2.0 */
/*
 * teams STEP...: an OpenMP program that takes these steps in order.
 *
 *	warm		runs a team of 2
 *	team=N		prints the CPUs that any thread of a team of N may use
 *	thread=N	the same, for a team that a new thread starts
 *	fork=N		the same, in a forked child
 *	each=N		prints the CPUs of each thread of a team of N
 *	bind[=CPUS]	calls gputopo_bind_self(), with that option "cpus"
 *	restore		undoes the latest binding
 */
#include <err.h>
#include <gputopo/cpuset.h>
#include <gputopo/place.h>
#include <pthread.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static struct gputopo_binding *binding;

static void print_mask(const cpu_set_t *mask)
{
	struct gputopo_set *cpus;

	if (gputopo_set_from_cpu_set(sizeof(*mask), mask, &cpus) < 0)
		errx(1, "cannot convert a mask");
	puts(gputopo_set_text(cpus));
	fflush(stdout);
	gputopo_set_free(cpus);
}

static cpu_set_t own_mask(void)
{
	cpu_set_t mask;

	if (sched_getaffinity(0, sizeof(mask), &mask) < 0)
		err(1, "cannot read a mask");
	return mask;
}

static cpu_set_t run_team(int size)
{
	cpu_set_t all;
	int members = 0;

	CPU_ZERO(&all);
#pragma omp parallel num_threads(size)
#pragma omp critical
	{
		cpu_set_t own = own_mask();

		CPU_OR(&all, &all, &own);
		members++;
	}
	if (members != size)
		errx(1, "a team of %d had %d threads", size, members);
	return all;
}

static void *print_team(void *size)
{
	cpu_set_t all = run_team(*(int *)size);

	print_mask(&all);
	return NULL;
}

static void print_each(int size)
{
#pragma omp parallel for ordered schedule(static, 1) num_threads(size)
	for (int i = 0; i < size; i++) {
		cpu_set_t own = own_mask();
#pragma omp ordered
		print_mask(&own);
	}
}

static void print_in_thread(int size)
{
	pthread_t thread;

	if (pthread_create(&thread, NULL, print_team, &size) != 0)
		errx(1, "cannot start a thread");
	pthread_join(thread, NULL);
}

static void print_in_child(int size)
{
	if (fork() == 0) {
		print_team(&size);
		_exit(0);
	}
	wait(NULL);
}

static void bind_self(const char *cpus)
{
	struct gputopo_plan_options *options;
	struct gputopo_error error;

	gputopo_binding_free(binding);
	if (gputopo_plan_options_new(&options) < 0)
		errx(1, "out of memory");
	if (gputopo_plan_options_set(options, "gpu", "none", &error) < 0 ||
	    (cpus && gputopo_plan_options_set(options, "cpus", cpus, &error) < 0) ||
	    gputopo_bind_self(options, 0, &binding, &error) < 0)
		errx(1, "%s", error.message);
	if (binding->cpu_status < 0)
		errx(1, "some threads stayed: %s", strerror(-binding->cpu_status));
	gputopo_plan_options_free(options);
}

int main(int argc, char **argv)
{
	for (int i = 1; i < argc; i++) {
		char *value = argv[i];
		const char *step = strsep(&value, "=");
		int size = value ? (int)strtol(value, NULL, 10) : 0;

		if (strcmp(step, "warm") == 0)
			run_team(2);
		else if (strcmp(step, "team") == 0)
			print_team(&size);
		else if (strcmp(step, "thread") == 0)
			print_in_thread(size);
		else if (strcmp(step, "fork") == 0)
			print_in_child(size);
		else if (strcmp(step, "each") == 0)
			print_each(size);
		else if (strcmp(step, "bind") == 0)
			bind_self(value);
		else if (strcmp(step, "restore") != 0 || gputopo_binding_restore(binding) < 0)
			errx(1, "cannot %s", step);
	}
	return 0;
}
