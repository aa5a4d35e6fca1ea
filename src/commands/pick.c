/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo pick */
#include "commands/commands.h"

#define LOAD_FLAGS                                                        \
	(GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML | \
	 GPUTOPO_LOAD_CUDA_FOR_ORDER)

/* Adds what selects the GPU, or each of its visible partitions. False if that is unknown. */
static bool add_names(struct list *names, const struct gputopo_gpu *gpu)
{
	size_t before = names->count;

	for_each_partition(partition, gpu) {
		bool is_meant = partition->ordinal >= 0 || gputopo_gpu_ordinal(gpu) < 0;

		if (is_meant && partition->selector)
			push(names, partition->selector);
	}
	if (names->count == before && gputopo_gpu_partition_count(gpu) <= 1 &&
	    gputopo_gpu_uuid(gpu))
		push(names, gputopo_gpu_uuid(gpu));
	return names->count > before;
}

/* A pasted table has no UUIDs, and numbers its GPUs as PCI_BUS_ID order or ROCm does. */
static void print_numbers(const struct gputopo_gpu **picked, size_t count)
{
	struct list numbers = { 0 };

	for (size_t i = 0; i < count; i++)
		push(&numbers, gputopo_gpu_address(picked[i]) + strlen("GPU"));
	puts(join(numbers, ","));
}

static void print_uuids(const struct gputopo_gpu **picked, size_t count)
{
	struct list uuids = { 0 };

	for (size_t i = 0; i < count; i++)
		if (!add_names(&uuids, picked[i]))
			fail(EXIT_UNKNOWN,
			     "the best GPUs are %s, but their UUIDs are unknown; --json prints "
			     "addresses",
			     join(gpu_addresses(picked, count), ","));
	puts(join(uuids, ","));
}

static int pick(const struct arguments *arguments)
{
	size_t count =
		(size_t)parse_count(arguments, "K", arguments->operands[0], 1, GPUTOPO_MAX_GPUS);
	const struct gputopo_topology *topology = load_machine(arguments, LOAD_FLAGS);
	const struct gputopo_gpu **picked = allocate(count, sizeof(const struct gputopo_gpu *));
	struct gputopo_error error;
	int status = gputopo_pick_named(topology, option_text(arguments, "from-gpus"),
					option_text(arguments, "with"), picked, count, &error);

	if (status < 0)
		fail_with(&error);
	if (status > 0)
		warn_of_unknown_nvlinks(topology);
	if (arguments->json)
		doc_texts(arguments->json, "gpus", gpu_addresses(picked, count));
	else if (gputopo_host_source(topology, GPUTOPO_HOST_GPUS) == GPUTOPO_SOURCE_MATRIX)
		print_numbers(picked, count);
	else
		print_uuids(picked, count);
	return EXIT_DONE;
}

const struct command pick_command = {
	.name = "pick",
	.operands = "K",
	.least_operands = 1,
	.most_operands = 1,
	.summary = "Print the K best-connected GPUs, for CUDA_ or ROCR_VISIBLE_DEVICES",
	.run = pick,
};
