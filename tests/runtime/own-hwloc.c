/* SPDX-License-Identifier: Apache-2.0 */
/* Hands its own hwloc topology to a load, and prints the number of cores that comes of it. */
#include <err.h>
#include <gputopo.h>
#include <gputopo/hwloc.h>
#include <stdio.h>

int main(void)
{
	struct gputopo_topology *topology;
	struct gputopo_options *options;
	struct gputopo_error error;
	hwloc_topology_t hwloc;

	if (hwloc_topology_init(&hwloc) < 0 ||
	    hwloc_topology_set_synthetic(hwloc, "package:2 core:3 pu:2") < 0 ||
	    hwloc_topology_load(hwloc) < 0 || gputopo_options_new(&options) < 0)
		errx(1, "cannot start");
	gputopo_options_set_hwloc(options, hwloc);
	if (gputopo_load(options, &topology, &error) < 0)
		errx(1, "%s", error.message);
	printf("%d\n", gputopo_core_count(topology, gputopo_host_cpus(topology)));
	gputopo_free(topology);
	gputopo_options_free(options);
	hwloc_topology_destroy(hwloc);
	return 0;
}
