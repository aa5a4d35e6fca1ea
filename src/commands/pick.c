/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo pick */
#include "commands/commands.h"
#include "render/json.h"

#include <gputopo/vendor.h>
#include <stdio.h>
#include <string.h>

#define LOAD_FLAGS                                                        \
	(GPUTOPO_LOAD_IDENTITY | GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML | \
	 GPUTOPO_LOAD_CUDA_FOR_ORDER)

struct pick_options {
	const char *from_gpus;
	const char *with;
};

static const struct option_spec specs[] = {
	{ "from-gpus", "LIST", "pick among these GPUs, in place of all visible ones",
	  FILLS_TEXT(pick_options, from_gpus) },
	{ "with", "GPU", "a GPU that must be among those picked", FILLS_TEXT(pick_options, with) },
	{ 0 },
};

static bool has(const struct vector *gpus, const struct gputopo_gpu *gpu)
{
	for (size_t i = 0; i < gpus->count; i++)
		if (gpus->items[i] == gpu)
			return true;
	return false;
}

static void add_named(struct vector *gpus, const struct gputopo_topology *topology,
		      const char *name)
{
	const struct gputopo_gpu *gpu = find_gpu(topology, name);

	if (!has(gpus, gpu))
		push(gpus, gpu);
}

static bool is_ordinal(const char *text, int *ordinal)
{
	return read_count("an ordinal", text, 0, GPUTOPO_MAX_GPUS, ordinal) == NULL;
}

/* An entry is a name or a range of ordinals like "0-3", as in --gpu. */
static void add_entry(struct vector *gpus, const struct gputopo_topology *topology,
		      const char *text)
{
	const char *entry = trimmed(text);
	char *after_dash = trimmed(text);
	const char *before_dash = strsep(&after_dash, "-");
	int first = 0;
	int last = 0;

	bool is_range =
		after_dash && is_ordinal(before_dash, &first) && is_ordinal(after_dash, &last);
	if (!is_range || last < first) {
		add_named(gpus, topology, entry);
		return;
	}
	for (int ordinal = first; ordinal <= last; ordinal++)
		add_named(gpus, topology, format("%d", ordinal));
}

static struct vector gather_candidates(const struct arguments *arguments,
				       const struct gputopo_topology *topology)
{
	const struct pick_options *options = arguments->own;
	struct vector candidates = { 0 };

	if (options->from_gpus) {
		struct vector entries = split(options->from_gpus);

		for (size_t i = 0; i < entries.count; i++)
			add_entry(&candidates, topology, entries.items[i]);
		return candidates;
	}
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);

		if (gputopo_gpu_get_state(gpu) == GPUTOPO_GPU_OK &&
		    !gputopo_gpu_is_display_only(gpu))
			push(&candidates, gpu);
	}
	return candidates;
}

/* Adds what selects the GPU, or each of its visible partitions. False if that is unknown. */
static bool add_names(struct vector *names, const struct gputopo_gpu *gpu)
{
	size_t before = names->count;

	for (size_t i = 0; i < gputopo_gpu_partition_count(gpu); i++) {
		const struct gputopo_partition *partition = gputopo_gpu_partition_at(gpu, i);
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
	struct vector numbers = { 0 };

	for (size_t i = 0; i < count; i++)
		push(&numbers, gputopo_gpu_address(picked[i]) + strlen("GPU"));
	puts(join(&numbers, ","));
}

static void print_uuids(const struct gputopo_gpu **picked, size_t count)
{
	struct vector uuids = { 0 };
	struct vector addresses = { 0 };
	bool are_known = true;

	for (size_t i = 0; i < count; i++) {
		push(&addresses, gputopo_gpu_address(picked[i]));
		if (!add_names(&uuids, picked[i]))
			are_known = false;
	}
	if (!are_known)
		fail(EXIT_UNKNOWN,
		     "the best GPUs are %s, but their UUIDs are unknown; --json prints addresses",
		     join(&addresses, ","));
	puts(join(&uuids, ","));
}

static int pick(const struct arguments *arguments)
{
	const struct pick_options *options = arguments->own;
	size_t count =
		(size_t)parse_count(arguments, "K", arguments->operands[0], 1, GPUTOPO_MAX_GPUS);
	const struct gputopo_topology *topology = load_machine(arguments, LOAD_FLAGS);
	const struct gputopo_gpu *required =
		options->with ? find_gpu(topology, options->with) : NULL;
	const struct gputopo_gpu **picked = allocate(count, sizeof(const struct gputopo_gpu *));
	struct vector candidates = gather_candidates(arguments, topology);

	if (required && !has(&candidates, required))
		fail(EXIT_USAGE, "GPU %s is not among those to pick from",
		     gputopo_gpu_address(required));
	if (count > candidates.count)
		fail(EXIT_USAGE, "cannot pick %zu GPUs out of %zu", count, candidates.count);
	check_nvlinks_known(topology, &candidates);
	check_memory(gputopo_pick((const struct gputopo_gpu *const *)candidates.items,
				  candidates.count, required, picked, count));

	if (arguments->common->json) {
		struct json_t *doc = doc_begin();

		doc_gpus(doc, "gpus", picked, count);
		doc_print(doc);
	} else if (gputopo_host_source(topology, GPUTOPO_HOST_GPUS) == GPUTOPO_SOURCE_MATRIX) {
		print_numbers(picked, count);
	} else {
		print_uuids(picked, count);
	}
	return EXIT_DONE;
}

const struct command pick_command = {
	.name = "pick",
	.operands = "K",
	.least_operands = 1,
	.most_operands = 1,
	.summary = "Print the K best-connected GPUs, for CUDA_ or ROCR_VISIBLE_DEVICES",
	.options = { specs, sizeof(struct pick_options) },
	.run = pick,
};
