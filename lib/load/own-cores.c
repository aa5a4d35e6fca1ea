/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/linux/linux.h"

bool gputopo__defers_cores(const struct load *load)
{
	if (!load->options->is_for_rank || !load->is_live)
		return false;

	/* A capture must serve every rank, and hwloc only fills the gaps that sysfs leaves. */
	if (load->options->capture || load->options->hwloc)
		return false;
	return !WANTS(load, GPUTOPO_LOAD_HWLOC | GPUTOPO_LOAD_CACHES);
}

static void read_later(struct gputopo_topology *topology, const struct gputopo_set *cpus,
		       bool wants_cores)
{
	struct load load = { .topology = topology, .arena = &topology->arena };

	if (!topology->lacks_cores || gputopo__set_is_empty(cpus))
		return;
	load.reader = gputopo__reader_new(load.arena, &topology->warnings, topology->sysroot);
	if (!load.reader)
		return;
	gputopo__read_sockets_of(&load, cpus);
	if (wants_cores) {
		gputopo__read_cores_quickly(&load, cpus);
		gputopo__read_cpu_kinds(&load);
	}
	gputopo__groups_sort(topology);
	gputopo__reader_close(load.reader);
}

void gputopo__load_sockets(struct gputopo_topology *topology)
{
	read_later(topology, topology->cpus, false);
}

void gputopo__load_cores(struct gputopo_topology *topology, const struct gputopo_set *cpus)
{
	if (gputopo_core_count(topology, cpus) < 0)
		read_later(topology, cpus, true);
}
