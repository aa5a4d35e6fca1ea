/* SPDX-License-Identifier: Apache-2.0 */
#include "placement/placement.h"

#include <string.h>

/* The parser fills this, and so checks the values. The planner is given their text. */
struct placement_options {
	int ranks;
	const struct gputopo_set *cpus;
	const struct gputopo_set *mems;
	unsigned int scope;
	enum gputopo_memory_policy memory;
	unsigned int assignment;
	const char *gpus;
	int gpus_per_rank;
	unsigned int visible;
	unsigned int visible_as;
	bool no_smt;
	int reserve;
	bool fill;
	int min_cores;
	bool top_up;
	const char *set_env;
	bool rebind;
	unsigned int view;
	bool strict;
};

static const struct option_spec specs[] = {
	{ "ranks", "N", "the number of ranks on this machine",
	  FILLS_COUNT(placement_options, ranks, 1, GPUTOPO_MAX_RANKS) },
	{ "cpus", "LIST", "the allowed CPUs, in place of this process's",
	  FILLS_SET(placement_options, cpus) },
	{ "mems", "LIST", "the allowed memory nodes, in place of this process's",
	  FILLS_SET(placement_options, mems) },
	{ "scope", "exclusive|l3|node|socket|gpu|given",
	  "a rank's own cores, an L3 group, its GPU's node or socket, its share, or its mask",
	  FILLS_CHOICE(placement_options, scope) },
	{ "mem", "preferred|bind|interleave|host|none",
	  "the memory policy; host is every node that is not GPU memory",
	  FILLS_CHOICE(placement_options, memory) },
	{ "assign", "round-robin|block|spread|nearest", "how ranks get GPUs",
	  FILLS_CHOICE(placement_options, assignment) },
	{ "gpu", "LIST", "use these GPUs, or none, in place of all visible ones",
	  FILLS_TEXT(placement_options, gpus) },
	{ "gpus-per-rank", "K", "give each rank K GPUs, and CPUs from all their nodes",
	  FILLS_COUNT(placement_options, gpus_per_rank, 1, GPUTOPO_MAX_GPUS) },
	{ "visible", "keep|first|only", "make a rank's GPU device 0, or its only one",
	  FILLS_CHOICE(placement_options, visible) },
	{ "visible-as", "uuid|index", "how --visible names GPUs",
	  FILLS_CHOICE(placement_options, visible_as) },
	{ "no-smt", NULL, "use only each core's lowest CPU",
	  FILLS_FLAG(placement_options, no_smt) },
	{ "reserve", "CORES", "leave each node's first cores to the system",
	  FILLS_COUNT(placement_options, reserve, 0, GPUTOPO_MAX_CPUS) },
	{ "fill", NULL, "use the cores of nodes without GPUs, within a socket (default)",
	  FILLS_FLAG(placement_options, fill) },
	{ "min-cores", "CORES", "add the nearest free cores until a rank has this many",
	  FILLS_COUNT(placement_options, min_cores, 0, GPUTOPO_MAX_CPUS) },
	{ "top-up", NULL, "add free cores until a rank has what was asked for it (default)",
	  FILLS_FLAG(placement_options, top_up) },
	{ "set-env", "LIST", "set the variables for threads, omp, ucx or nccl, if they are unset",
	  FILLS_TEXT(placement_options, set_env) },
	{ "rebind", NULL, "start from the job's CPUs, not from the inherited mask",
	  FILLS_FLAG(placement_options, rebind) },
	{ "view", "auto|whole", "whole says that all ranks have this one's GPUs",
	  FILLS_CHOICE(placement_options, view) },
	{ "strict", NULL, "fail if there is a warning", FILLS_FLAG(placement_options, strict) },
	{ 0 },
};

const struct option_table placement_table = { specs, sizeof(struct placement_options) };

/* Whether a later option of the same name replaces this one. */
static bool is_replaced(const struct vector *given, size_t index)
{
	const struct given_option *option = given->items[index];

	for (size_t i = index + 1; i < given->count; i++) {
		const struct given_option *later = given->items[i];

		if (later->spec == option->spec)
			return true;
	}
	return false;
}

static void pass_on(const struct arguments *arguments, const struct given_option *option,
		    struct gputopo_plan_options *options)
{
	const char *name = option->spec->name;
	const char *text = option->text;
	struct gputopo_error error;
	int status;

	if (!text && option->spec->type == OPTION_FLAG)
		text = "no";
	if (!text)
		name = format("no-%s", name);
	if (option->origin)
		status = gputopo_plan_options_set_default(options, name, text, &error);
	else
		status = gputopo_plan_options_set(options, name, text, &error);
	if (status == -ENOMEM)
		fail_for_memory();
	if (status < 0)
		fail_usage(arguments, "%s", error.message);
}

static bool is_for_library(const struct given_option *option)
{
	static const char *const of_load[] = { "vendor", "hints", "nics", "nic-map" };

	for (size_t i = 0; i < ARRAY_SIZE(of_load); i++)
		if (strcmp(option->spec->name, of_load[i]) == 0)
			return true;
	return option->table == &placement_table;
}

struct gputopo_plan_options *read_plan_options(const struct arguments *arguments)
{
	struct gputopo_plan_options *options;

	check_memory(gputopo_plan_options_new(&options));
	hold(options);
	for (size_t i = 0; i < arguments->given.count; i++) {
		const struct given_option *option = arguments->given.items[i];

		if (is_for_library(option) && !is_replaced(&arguments->given, i))
			pass_on(arguments, option, options);
	}
	return options;
}

unsigned int extra_load_flags(const struct arguments *arguments)
{
	return gputopo_plan_needs(read_plan_options(arguments));
}

void print_plan_warnings(const struct gputopo_plan *plan)
{
	for (size_t i = 0; i < gputopo_plan_warning_count(plan); i++)
		report_warning(gputopo_plan_warning_at(plan, i)->code, "%s",
			       gputopo_plan_warning_at(plan, i)->message);
}

const struct gputopo_plan *make_plan(const struct arguments *arguments,
				     const struct gputopo_topology *topology)
{
	const struct gputopo_plan_options *options = read_plan_options(arguments);
	struct gputopo_error error;
	struct gputopo_plan *plan;

	if (gputopo_plan_new(topology, options, &plan, &error) < 0)
		fail_with(&error);
	print_plan_warnings(hold(plan));

	/* The --strict of a run around this process is not meant for a plan of a whole job. */
	if (arguments->placement->strict)
		enforce_strict(arguments, options);
	return plan;
}

/* Whether the warning says only that a default does not fit this machine. */
static bool blames_a_default(const struct arguments *arguments, const char *code)
{
	const struct common_options *common = arguments->common;

	if (strcmp(code, "bad-default") == 0)
		return true;
	if (strcmp(code, "hints-mismatch") == 0)
		return default_origin(arguments, &common->hints);
	if (strcmp(code, "nics-mismatch") != 0)
		return false;
	if (common->nics && !default_origin(arguments, &common->nics))
		return false;
	return !common->nic_map || default_origin(arguments, &common->nic_map);
}

bool is_strict(const struct gputopo_plan_options *options)
{
	char *value;
	int status = gputopo_plan_options_get(options, "strict", &value);

	if (status == -ENODATA)
		return false;
	check_memory(status);
	return strcmp(hold(value), "0") != 0;
}

void enforce_strict(const struct arguments *arguments, const struct gputopo_plan_options *options)
{
	size_t count = 0;

	if (arguments->is_rehearsal)
		return;
	for (size_t i = 0; i < warnings()->count; i++) {
		const struct gputopo_warning *warning = warnings()->items[i];

		count += !blames_a_default(arguments, warning->code);
	}
	if (count > 0 && is_strict(options))
		fail(EXIT_FAILED, "--strict makes the warning%s above a failure",
		     count > 1 ? "s" : "");
}
