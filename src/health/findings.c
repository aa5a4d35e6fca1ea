/* SPDX-License-Identifier: Apache-2.0 */
#include "health/findings.h"

#include "health/differences.h"
#include "health/gpus.h"
#include "health/nics.h"
#include "health/pcie.h"
#include "health/process.h"

#include <gputopo/vendor.h>
#include <string.h>

static void check_load(struct exam *exam)
{
	bool has_gpus = gputopo_gpu_count(exam->topology) > 0;

	for (size_t i = 0; i < gputopo_warning_count(exam->topology); i++) {
		const struct gputopo_warning *warning = gputopo_warning_at(exam->topology, i);
		const struct rule *rule = rule_of_warning(warning->code);

		if (strcmp(warning->code, "other-vendor") == 0)
			has_gpus = true;
		if (rule)
			add_finding(exam, rule, rule->subject, warning->message);
	}
	if (!has_gpus)
		find(exam, NO_GPU, "host", "no %s GPU was found",
		     gputopo_vendor_term(exam->topology, GPUTOPO_TERM_MAKER));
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

static void check_expected(struct exam *exam, const struct gputopo_topology *expected)
{
	struct vector differences = find_differences(describe(expected, DESCRIBE_HARDWARE),
						     describe(exam->topology, DESCRIBE_HARDWARE));

	for (size_t i = 0; i < differences.count; i++) {
		const struct difference *difference = differences.items[i];

		/* The good machine was then the worse one. */
		if (difference->kind == DIFFERENCE_B_IS_BETTER)
			continue;
		find(exam, UNEXPECTED, difference->subject, "%s", difference_text(difference));
	}
}

static bool is_ignored(const struct exam_options *options, const struct finding *finding)
{
	for (size_t i = 0; i < options->ignored_codes.count; i++)
		if (strcmp(options->ignored_codes.items[i], finding->code) == 0)
			return true;
	return false;
}

static struct vector gravest_first(const struct vector *findings,
				   const struct exam_options *options)
{
	struct vector sorted = { 0 };

	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++) {
		for (size_t i = 0; i < findings->count; i++) {
			const struct finding *finding = findings->items[i];

			if (finding->severity == severity && !is_ignored(options, finding))
				push(&sorted, finding);
		}
	}
	return sorted;
}

struct vector examine(const struct gputopo_topology *topology, const struct exam_options *options)
{
	struct exam exam = { .topology = topology };

	check_load(&exam);
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, i);

		check_gpu(&exam, gpu);
		check_gpu_pcie(&exam, gpu);
		check_gpu_nics(&exam, gpu);
		check_allowed_near(&exam, gpu);
		if (options->is_deep)
			check_acs(&exam, gpu);
	}
	for (size_t i = 0; i < gputopo_nic_count(topology); i++) {
		check_nic(&exam, gputopo_nic_at(topology, i));
		check_nic_pcie(&exam, gputopo_nic_at(topology, i));
	}
	check_process(&exam);
	if (options->expected)
		check_expected(&exam, options->expected);
	return gravest_first(&exam.findings, options);
}

int count_findings(const struct vector *findings, enum severity severity)
{
	int count = 0;

	for (size_t i = 0; i < findings->count; i++) {
		const struct finding *finding = findings->items[i];

		if (finding->severity == severity)
			count++;
	}
	return count;
}
