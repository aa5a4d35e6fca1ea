/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

static void check_load(struct checkup *checkup)
{
	bool may_have_gpus = gputopo_gpu_count(checkup->topology) > 0 ||
			     !gputopo_host_source(checkup->topology, GPUTOPO_HOST_GPUS);

	for (size_t i = 0; i < gputopo_warning_count(checkup->topology); i++) {
		const struct gputopo_warning *warning = gputopo_warning_at(checkup->topology, i);
		const struct rule *rule = rule_of_warning(warning->code);

		if (strcmp(warning->code, "other-vendor") == 0)
			may_have_gpus = true;
		if (rule)
			add_finding(checkup, rule, rule->subject, warning->message);
	}
	if (!may_have_gpus)
		find(checkup, NO_GPU, "host", "no %s GPU was found",
		     gputopo_vendor_term(checkup->topology, GPUTOPO_TERM_MAKER));
}

/* This process does not use those GPUs, so only the hardware and its driver count. */
static void check_other_vendor(struct checkup *checkup, const struct gputopo_topology *topology)
{
	checkup->topology = topology;
	for (size_t i = 0; i < gputopo_warning_count(topology); i++) {
		const struct gputopo_warning *warning = gputopo_warning_at(topology, i);
		const struct rule *rule = rule_of_warning(warning->code);

		if (rule && strcmp(rule->subject, "driver") == 0)
			add_finding(checkup, rule, rule->subject, warning->message);
	}
	check_gpus(checkup);
	check_pcie(checkup);
}

static const char *difference_text(const struct difference *difference)
{
	if (difference->kind == DIFFERENCE_ONLY_IN_A)
		return "the good machine has it, and this one does not";
	if (difference->kind == DIFFERENCE_ONLY_IN_B)
		return "this machine has it, and the good one does not";
	return format("%s is %s here, and %s on the good machine", difference->property,
		      or_none(difference->b), or_none(difference->a));
}

static void check_expected(struct checkup *checkup, const struct gputopo_topology *expected)
{
	struct list differences = find_differences(describe(expected, DESCRIBE_HARDWARE),
						   describe(checkup->topology, DESCRIBE_HARDWARE));

	for (size_t i = 0; i < differences.count; i++) {
		const struct difference *difference = differences.items[i];

		/* The good machine was then the worse one. */
		if (difference->kind == DIFFERENCE_B_IS_BETTER)
			continue;
		find(checkup, UNEXPECTED, difference->subject, "%s", difference_text(difference));
	}
}

static bool is_ignored(const struct checkup_options *options, const struct finding *finding)
{
	for (size_t i = 0; i < options->ignored_codes.count; i++)
		if (strcmp(options->ignored_codes.items[i], finding->code) == 0)
			return true;
	return false;
}

static struct list gravest_first(const struct list *findings, const struct checkup_options *options)
{
	struct list sorted = { 0 };

	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++) {
		for (size_t i = 0; i < findings->count; i++) {
			const struct finding *finding = findings->items[i];

			if (finding->severity == severity && !is_ignored(options, finding))
				push(&sorted, finding);
		}
	}
	return sorted;
}

struct list examine(const struct gputopo_topology *topology, const struct checkup_options *options)
{
	struct checkup checkup = { .topology = topology, .is_deep = options->is_deep };

	check_load(&checkup);
	check_gpus(&checkup);
	check_pcie(&checkup);
	check_nics(&checkup);
	check_process(&checkup);
	if (options->expected)
		check_expected(&checkup, options->expected);
	if (options->other_vendor)
		check_other_vendor(&checkup, options->other_vendor);
	return gravest_first(&checkup.findings, options);
}

int count_findings(const struct list *findings, enum severity severity)
{
	int count = 0;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = findings->items[i];

		if (finding->severity == severity)
			count++;
	}
	return count;
}
