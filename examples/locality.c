/* SPDX-License-Identifier: Apache-2.0 */
/* Prints each GPU's node, socket, CPUs, caches and CUDA cores, without starting a driver. */
#include <gputopo.h>
#include <stdio.h>

static void print_number(const char *label, long long number)
{
	if (number < 0)
		printf("  %-11s unknown\n", label);
	else
		printf("  %-11s %lld\n", label, number);
}

static void print_gpu(const struct gputopo_topology *topology, const struct gputopo_gpu *gpu)
{
	const struct gputopo_set *cpus = gputopo_gpu_cpus(gpu);

	printf("\nGPU %s\n", gputopo_gpu_address(gpu));
	print_number("Node:", gputopo_gpu_numa_node(gpu));
	print_number("Socket:", gputopo_gpu_socket(gpu));
	printf("  %-11s %s\n", "CPUs:", cpus ? gputopo_set_text(cpus) : "unknown");
	print_number("L1d bytes:", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L1D));
	print_number("L2 bytes:", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L2));
	print_number("L3 bytes:", gputopo_cache_size(topology, cpus, GPUTOPO_GROUP_L3));
	print_number("CUDA cores:", gputopo_gpu_cuda_cores(gpu));
}

int main(void)
{
	struct gputopo_topology *topology;
	struct gputopo_error error;
	char host[512];

	if (gputopo_load(NULL, &topology, &error) < 0) {
		fprintf(stderr, "%s\n", error.message);
		return 1;
	}
	gputopo_host_describe(topology, host, sizeof(host));
	fputs(host, stdout);
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		print_gpu(topology, gputopo_gpu_at(topology, i));
	gputopo_free(topology);
	return 0;
}
