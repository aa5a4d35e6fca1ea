/* SPDX-License-Identifier: Apache-2.0 */
/* Below the rank: its cores one by one, and parts of them for its threads and workers. */
#include "plan/plan.h"

static int make_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		     int index, int count, struct gputopo_set **part)
{
	struct arena scratch = { 0 };
	struct list cores = gputopo__cores_in(&scratch, topology, cpus);
	const struct gputopo_set **parts =
		gputopo__split_cores(&scratch, &cores, (size_t)count, NULL, false);

	return gputopo__set_hand_over(&scratch, parts ? parts[index] : &gputopo__empty_set, part);
}

int gputopo_cpus_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count, struct gputopo_set **part)
{
	int cores = gputopo_core_count(topology, cpus);

	if (index < 0 || index >= count)
		return -EINVAL;
	if (cores < 0)
		return cores;
	if (gputopo_set_count(cpus) < count)
		return -ERANGE;
	return make_part(topology, cpus, index, count, part);
}

int gputopo_cpus_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, struct gputopo_set **core)
{
	int cores = gputopo_core_count(topology, cpus);

	if (cores < 0)
		return cores;
	return gputopo_cpus_part(topology, cpus, index, cores, core);
}

int gputopo_bind_part(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
		      int index, int count)
{
	int cores = gputopo_core_count(topology, cpus);
	struct gputopo_set *part;

	if (!topology->is_this_machine)
		return -EXDEV;
	if (index < 0 || index >= count)
		return -EINVAL;
	if (cores < 0)
		return cores;

	int status = make_part(topology, cpus, index, count, &part);
	if (status < 0)
		return status;
	status = gputopo_bind_thread(0, part);
	gputopo_set_free(part);
	return status;
}
