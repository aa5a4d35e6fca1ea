// SPDX-License-Identifier: Apache-2.0
/* Calls the functions that the manual shows, and prints what they did. manual.sh links them in. */
#define _GNU_SOURCE 1
#include <gputopo/cpuset.h>
#include <gputopo/place.h>
#include <stdio.h>

void place_this_process(void);
int bind_after_gather(int rank, const char *addresses, struct gputopo_error *error);
int64_t start_worker(const struct gputopo_binding *binding, int index, int workers);
int node_of_gpu_0(void);
bool shares_managed_memory(int ordinal);

static void print_cpus(const char *words)
{
	struct gputopo_set *cpus;
	cpu_set_t mask;

	if (sched_getaffinity(0, sizeof(mask), &mask) < 0 ||
	    gputopo_set_from_cpu_set(sizeof(mask), &mask, &cpus) < 0)
		return;
	printf("%s %s\n", words, gputopo_set_text(cpus));
	gputopo_set_free(cpus);
}

int main(void)
{
	struct gputopo_binding *binding;
	struct gputopo_error error;

	printf("node %d\n", node_of_gpu_0());
	printf("managed %d\n", shares_managed_memory(0));
	place_this_process();
	print_cpus("placed on");
	if (bind_after_gather(1, "0000:01:00.0,0000:02:00.0", &error) < 0 ||
	    gputopo_bind_self(NULL, 0, &binding, &error) < 0) {
		puts(error.message);
		return 1;
	}
	print_cpus("gathered on");
	printf("tile %lld\n", (long long)start_worker(binding, 0, 1));
	gputopo_binding_free(binding);
	return 0;
}
