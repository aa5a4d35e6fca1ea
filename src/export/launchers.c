/* SPDX-License-Identifier: Apache-2.0 */
/* Slurm's CPU masks, and Open MPI's rankfile. */
#include "export/export.h"

static const struct gputopo_set *cpus_of(const struct gputopo_plan *plan, size_t rank)
{
	if (rank >= gputopo_plan_rank_count(plan))
		fail(EXIT_UNKNOWN, "with no GPU there are no ranks to place; give --ranks");
	if (!gputopo_plan_rank_at(plan, rank)->cpus)
		fail(EXIT_UNKNOWN, "this source does not name the machine's CPUs");
	return gputopo_plan_rank_at(plan, rank)->cpus;
}

void export_slurm_mask(FILE *out, const struct gputopo_plan *plan)
{
	for (size_t i = 0; i == 0 || i < gputopo_plan_rank_count(plan); i++)
		fprintf(out, "%s%s", i ? "," : "", mask_text(cpus_of(plan, i), MASK_NUMBER));
	fputc('\n', out);
}

void export_rankfile(FILE *out, const struct gputopo_topology *topology,
		     const struct gputopo_plan *plan, const char *host)
{
	const struct gputopo_set *seen = gputopo_host_get_limits(topology).cpuset;

	/* Open MPI counts within its cpuset. A plan that goes beyond ours is for some other job. */
	for (size_t i = 0; i < gputopo_plan_rank_count(plan); i++)
		if (!gputopo_set_includes(seen, cpus_of(plan, i)))
			seen = gputopo_host_cpus(topology);

	const int *numbers = number_cores(topology, seen);
	for (size_t i = 0; i == 0 || i < gputopo_plan_rank_count(plan); i++)
		fprintf(out, "rank %zu=%s slot=%s\n", i, host,
			logical_cores(numbers, cpus_of(plan, i)));
}
