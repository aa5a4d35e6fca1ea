/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

static void check_for_gpus(struct checkup *checkup)
{
	const struct gputopo_topology *topology = checkup->topology;

	if (gputopo_gpu_count(topology) == 0 && gputopo_host_source(topology, GPUTOPO_HOST_GPUS) &&
	    !has_warning(topology, "other-vendor"))
		find(checkup, NO_GPU, "host", "no %s GPU was found",
		     gputopo_vendor_term(topology, GPUTOPO_TERM_MAKER));
}

static void check_expected(struct checkup *checkup)
{
	struct list differences = find_differences(describe(checkup->expected, true),
						   describe(checkup->topology, true));

	/* Where this machine is the better one, there is nothing to find. */
	list_for_each(const struct difference *, difference, &differences) {
		if (difference->kind == DIFFERENCE_ONLY_IN_A)
			find(checkup, UNEXPECTED, difference->subject,
			     "the good machine has it, and this one does not");
		if (difference->kind == DIFFERENCE_ONLY_IN_B)
			find(checkup, UNEXPECTED, difference->subject,
			     "this machine has it, and the good one does not");
		if (difference->kind == DIFFERENCE_IN_VALUE)
			find(checkup, UNEXPECTED, difference->subject,
			     "%s is %s here, and %s on the good machine", difference->property,
			     text_or(difference->b, "none"), text_or(difference->a, "none"));
	}
}

/* This process does not use those GPUs, so only the hardware and its driver count. */
static void check_other_vendor(struct checkup *checkup)
{
	const struct gputopo_topology *own = checkup->topology;

	checkup->topology = checkup->other_vendor;
	find_in_warnings(checkup, "driver");
	check_gpus(checkup);
	check_pcie(checkup);
	checkup->topology = own;
}

struct list examine(struct checkup *checkup)
{
	struct list sorted = { 0 };

	find_in_warnings(checkup, NULL);
	check_for_gpus(checkup);
	check_gpus(checkup);
	check_pcie(checkup);
	check_nics(checkup);
	check_process(checkup);
	if (checkup->expected)
		check_expected(checkup);
	if (checkup->other_vendor)
		check_other_vendor(checkup);
	for (enum severity severity = SEVERITY_FAULT; severity < SEVERITY_COUNT; severity++)
		list_for_each(const struct finding *, finding, &checkup->findings[severity])
			push(&sorted, finding);
	return sorted;
}
