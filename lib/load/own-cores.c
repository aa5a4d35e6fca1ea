/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/linux/linux.h"

static void read_later(struct gputopo_topology *topology, const struct gputopo_set *cpus,
		       bool wants_cores)
{
	struct load load = { .topology = topology, .arena = &topology->arena };

	if (!topology->lacks_cores || gputopo__set_is_empty(cpus))
		return;
	load.reader = gputopo__reader_new(load.arena, &topology->warnings, topology->sysroot);
	if (!load.reader)
		return;
	gputopo__read_groups_of(&load, cpus, wants_cores);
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
