/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo where. Ranks share their output and cannot agree on widths, so those are fixed. */
#include "commands/commands.h"
#include "placement/placement.h"

struct line {
	const char *host;
	const char *rank;
	const char *gpus;
	const char *nodes;
	const char *cpus;
	const char *memory;
	const char *verdict;
	const char *with_run;
};

static void print_line(const struct gputopo_place *place, struct line line)
{
	int host_width = (int)MAX(strlen(place->host), strlen("HOST"));
	int digits =
		(int)strlen(number_text(gputopo_set_count(gputopo_host_cpus(place->topology))));

	/* There is room for the two ranges that cores with two threads mostly make. */
	int cpus_width = 4 * digits + 3;

	printf("%-*s  %-4s  %-3s  %-4s  %-*s  %-11s  %-7s  %s\n", host_width,
	       text_or(line.host, "-"), text_or(line.rank, "-"), text_or(line.gpus, "-"),
	       text_or(line.nodes, "-"), cpus_width, text_or(line.cpus, "-"), line.memory,
	       text_or(line.verdict, "-"), text_or(line.with_run, "-"));
}

static const char *nodes_text(const struct gputopo_place *place)
{
	struct list nodes = { 0 };

	for (size_t i = 0; i < place->gpu_count; i++)
		push(&nodes,
		     text_or(number_text(gputopo_pci_numa_node(gputopo_gpu_pci(place->gpus[i]))),
			     "-"));
	return join(nodes, ",");
}

/* `run` may also reorder the GPUs, so that the program takes another one. */
static const char *with_run_text(const struct gputopo_place *place)
{
	const struct gputopo_rank *planned = place->planned;

	if (!planned || !planned->cpus)
		return NULL;
	if (!planned->gpu_count || !place->gpu_count || planned->gpus[0] == place->gpus[0])
		return gputopo_set_text(planned->cpus);
	return format("%s and GPU %s", gputopo_set_text(planned->cpus),
		      ordinals_text(planned->ordinals, planned->gpu_count));
}

static void print_text(const struct gputopo_place *place)
{
	static const struct line titles = { "HOST", "RANK",   "GPU",	 "NODE",
					    "CPUS", "MEMORY", "VERDICT", "WITH RUN" };
	bool has_policy = place->memory_policy != GPUTOPO_MEMORY_NONE;
	const struct line own = {
		.host = place->host,
		.rank = number_text(place->rank),
		.gpus = ordinals_text(place->ordinals, place->gpu_count),
		.nodes = nodes_text(place),
		.cpus = gputopo_set_text(place->cpus),
		.memory = has_policy ? memory_text(place->memory_policy, place->memory_nodes)
				     : "default",
		.verdict = gputopo_verdict_name(place->verdict),
		.with_run = with_run_text(place),
	};

	if (place->is_first)
		print_line(place, titles);
	print_line(place, own);
}

static void add_json(struct json_t *doc, const struct gputopo_place *place)
{
	bool has_policy = place->memory_policy != GPUTOPO_MEMORY_NONE;

	doc_text(doc, "host", place->host);
	doc_number(doc, "rank", place->rank);
	doc_texts(doc, "gpus", gpu_addresses(place->gpus, place->gpu_count));
	doc_set(doc, "cpus", place->cpus);
	doc_text(doc, "mem_policy", has_policy ? policy_name(place->memory_policy) : "default");
	doc_set(doc, "mem_nodes", place->memory_nodes);
	doc_text(doc, "verdict", gputopo_verdict_name(place->verdict));
	if (place->planned)
		add_rank(doc_object(doc, "planned"), place->planned);
	else
		doc_text(doc, "planned", NULL);
}

static int where(const struct arguments *arguments)
{
	static char buffer[1 << 16];
	struct gputopo_options *load = rank_load_options(arguments, GPUTOPO_LOAD_CORES);
	struct gputopo_place *place;
	struct gputopo_error error;

	if (arguments->from)
		fail_usage(arguments, "where describes this process, so it cannot take --from");
	if (gputopo_where_with(load, arguments->options, &place, &error) < 0)
		fail_with(&error);
	hold(place);

	/* One write at the end keeps other ranks' lines out of this one. */
	setvbuf(stdout, buffer, _IOFBF, sizeof(buffer));
	if (arguments->json)
		add_json(arguments->json, place);
	else
		print_text(place);

	/* A default of strict is meant for the warnings of `run`. */
	bool is_strict = is_given(arguments, "strict");
	return is_strict && place->verdict != GPUTOPO_VERDICT_LOCAL ? EXIT_FAILED : EXIT_DONE;
}

const struct command where_command = {
	.name = "where",
	.summary = "Stand in for your program, and print where this rank is",
	.needs_only_libc = true,
	.prints_one_line = true,
	.run = where,
};
