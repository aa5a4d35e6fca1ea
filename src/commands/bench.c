/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo bench */
#include "commands/commands.h"

#include <gputopo/cuda.h>
#include <gputopo/place.h>
#include <sys/mman.h>

/* No cache holds this much, and setting up a copy takes under a thousandth of its time. */
#define BUFFER_SIZE ((size_t)256 << 20)
#define DEFAULT_MILLISECONDS 400
#define MOST_MILLISECONDS_TO_FILL 60000

#define LOAD_FLAGS                                                                               \
	(GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_HOST | GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_ALLOWED | \
	 GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_CUDA | GPUTOPO_LOAD_NVML)

struct result {
	const struct gputopo_gpu *gpu;
	int node;
	int is_local; /* or -ENODATA */
	int64_t to_device;
	int64_t to_host;
};

/* On Grace and POWER9, copies go over the GPU's own link to the CPU, and not over PCIe. */
static int64_t link_limit(const struct gputopo_gpu *gpu)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);
	int64_t limit = gputopo_pci_get_link(pci).bandwidth;

	if (links_to_cpu(gpu))
		return links_to_cpu(gpu)->bandwidth;
	for (; pci; pci = gputopo_pci_parent(pci)) {
		int64_t bandwidth = gputopo_pci_get_link(pci).bandwidth;

		if (gputopo_pci_get_kind(pci) == GPUTOPO_PCI_SWITCH && bandwidth > 0 &&
		    bandwidth < limit)
			limit = bandwidth;
	}
	return limit;
}

static bool can_hold_buffer(const struct gputopo_topology *topology,
			    const struct gputopo_node *node)
{
	const struct gputopo_set *allowed = gputopo_host_allowed_nodes(topology);

	if (!has_cpus(node) || gputopo_node_memory(node) == 0)
		return false;
	return !allowed || gputopo_set_contains(allowed, gputopo_node_id(node));
}

/* One result for each visible GPU and each allowed node with CPUs and memory. */
static struct list list_pairs(const struct gputopo_topology *topology,
			      const struct gputopo_gpu *only)
{
	struct list results = { 0 };

	for_each_gpu(gpu, topology) {
		bool is_wanted = only ? gpu == only : gputopo_gpu_ordinal(gpu) >= 0;

		if (!is_wanted)
			continue;
		if (gputopo_node_count(topology) == 0)
			push(&results, NEW(struct result, gpu, .node = -ENODATA));
		for_each_node(node, topology)
			if (can_hold_buffer(topology, node))
				push(&results,
				     NEW(struct result, gpu, .node = gputopo_node_id(node)));
	}
	return results;
}

static void map_buffer(const struct gputopo_topology *topology, int node, void **buffer)
{
	int status;

	/* One node needs no memory policy, which a container might refuse. */
	if (gputopo_node_count(topology) > 1) {
		status = gputopo_memory_on_node(node, BUFFER_SIZE, buffer);
	} else {
		*buffer = mmap(NULL, BUFFER_SIZE, PROT_READ | PROT_WRITE,
			       MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
		status = *buffer == MAP_FAILED ? -ENOMEM : 0;
	}
	if (status < 0)
		fail(EXIT_FAILED, "cannot allocate %s on node %d: %s", size_text(BUFFER_SIZE), node,
		     strerror(-status));
	madvise(*buffer, BUFFER_SIZE, MADV_HUGEPAGE);
	memset(*buffer, 0x5a, BUFFER_SIZE);
}

static void measure(const struct gputopo_topology *topology, struct result *result,
		    int milliseconds)
{
	double seconds = milliseconds / 1000.0;
	struct gputopo_cuda_device device;
	int home = gputopo_gpu_numa_node(result->gpu);
	void *buffer;

	result->is_local = result->node < 0 || home < 0 ? -ENODATA : result->node == home;

	/* Neither filling the buffer nor the time that was asked for counts against the driver. */
	renew_deadline(MOST_MILLISECONDS_TO_FILL);
	map_buffer(topology, result->node, &buffer);
	renew_deadline(2 * milliseconds);

	/* The reference that is kept saves the next pair the making of a context. */
	if (gputopo_cuda_device_of_gpu(result->gpu, &device) < 0 ||
	    gputopo_cuda_context_retain(device, NULL) < 0 ||
	    gputopo_cuda_measure_copies(device, buffer, BUFFER_SIZE, seconds, &result->to_device,
					&result->to_host) < 0)
		fail(EXIT_FAILED, "GPU %s: %s", gputopo_gpu_address(result->gpu),
		     gputopo_cuda_last_error()->message);
	gputopo_memory_free(buffer, BUFFER_SIZE);
}

static void add_json(struct json_t *doc, const struct list *results)
{
	struct json_t *list = doc_array(doc, "results");

	list_for_each(const struct result *, result, results) {
		struct json_t *object = doc_object(list, NULL);

		doc_text(object, "gpu", gputopo_gpu_address(result->gpu));
		doc_number(object, "node", result->node);
		doc_flag(object, "local", result->is_local);
		doc_number(object, "host_to_device", result->to_device);
		doc_number(object, "device_to_host", result->to_host);
		doc_number(object, "link_limit", link_limit(result->gpu));
	}
}

static void print_text(const struct list *results)
{
	struct list table = { 0 };
	double sums[2] = { 0 }; /* by is_local */
	int counts[2] = { 0 };

	list_for_each(const struct result *, result, results) {
		struct row *row = add_row(&table);

		add_cell(row, "GPU", 0, ordinal_text(result->gpu));
		add_cell(row, "PCI", 0, gputopo_gpu_address(result->gpu));
		add_cell(row, "NODE", 0, number_text(result->node));
		add_cell(row, "PLACE", 0, flag_text(result->is_local, "local", "remote"));
		add_cell(row, "HOST TO DEVICE", COLUMN_RIGHT, bandwidth_text(result->to_device));
		add_cell(row, "DEVICE TO HOST", COLUMN_RIGHT, bandwidth_text(result->to_host));
		add_cell(row, "LINK LIMIT", COLUMN_RIGHT, bandwidth_text(link_limit(result->gpu)));
		if (result->is_local < 0)
			continue;
		sums[result->is_local] += (double)(result->to_device + result->to_host);
		counts[result->is_local]++;
	}
	table_print(&table);
	if (sums[true] > 0 && sums[false] > 0)
		printf("\nOn average, remote memory gives %.0f%% of local memory's bandwidth.\n",
		       100 * (sums[false] / counts[false]) / (sums[true] / counts[true]));
}

static int bench(const struct arguments *arguments)
{
	const char *name = arguments->operands[0];
	int count;

	if (gputopo_cuda_device_count(&count) < 0)
		fail(EXIT_FAILED, "%s", gputopo_cuda_last_error()->message);

	const struct gputopo_topology *topology = load_machine(arguments, LOAD_FLAGS);
	struct list results = list_pairs(topology, name ? find_gpu(topology, name) : NULL);
	for (size_t i = 0; i < results.count; i++) {
		if (errors_go_to_terminal)
			fprintf(stderr, "\rMeasuring pair %zu of %zu...", i + 1, results.count);
		measure(topology, results.items[i],
			option_number(arguments, "time", DEFAULT_MILLISECONDS));
	}
	if (errors_go_to_terminal)
		fprintf(stderr, "\r%40s\r", "");
	if (arguments->json)
		add_json(arguments->json, &results);
	else
		print_text(&results);
	return EXIT_DONE;
}

const struct command bench_command = {
	.name = "bench",
	.operands = "[GPU]",
	.most_operands = 1,
	.summary = "Measure pinned copies between each node and each GPU",
	.calls_cuda = true,
	.run = bench,
};
