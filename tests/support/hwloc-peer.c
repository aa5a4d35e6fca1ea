/* SPDX-License-Identifier: Apache-2.0 */
#include "hwloc-peer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

hwloc_topology_t hwloc_of_tree(const char *root)
{
	hwloc_topology_t hwloc;

	setenv("HWLOC_FSROOT", root, 1);
	setenv("HWLOC_COMPONENTS", "linux,stop", 1);
	setenv("HWLOC_HIDE_ERRORS", "2", 1);
	if (hwloc_topology_init(&hwloc) < 0 ||
	    hwloc_topology_set_flags(hwloc, HWLOC_TOPOLOGY_FLAG_INCLUDE_DISALLOWED) < 0 ||
	    hwloc_topology_set_io_types_filter(hwloc, HWLOC_TYPE_FILTER_KEEP_IMPORTANT) < 0 ||
	    hwloc_topology_load(hwloc) < 0)
		abort();
	unsetenv("HWLOC_FSROOT");
	return hwloc;
}

static const char *compare(const struct gputopo_topology *ours,
			   const struct gputopo_topology *theirs)
{
	static char difference[256];

	if (strcmp(gputopo_set_text(gputopo_host_cpus(ours)),
		   gputopo_set_text(gputopo_host_cpus(theirs))) != 0)
		return "the online CPUs differ";
	for (enum gputopo_group_kind kind = GPUTOPO_GROUP_SOCKET; kind <= GPUTOPO_GROUP_L3;
	     kind++) {
		gputopo_set_for_each(cpu, gputopo_host_cpus(ours)) {
			const struct gputopo_group *a = gputopo_group_of(ours, kind, cpu),
						   *b = gputopo_group_of(theirs, kind, cpu);

			if (a && b ? strcmp(gputopo_set_text(gputopo_group_cpus(a)),
					    gputopo_set_text(gputopo_group_cpus(b))) == 0 &&
					     gputopo_group_id(a) == gputopo_group_id(b) &&
					     gputopo_group_size(a) == gputopo_group_size(b)
				   : a == b)
				continue;
			snprintf(difference, sizeof(difference),
				 "group kind %d of CPU %d: ours is %s, hwloc's %s", (int)kind, cpu,
				 a ? gputopo_set_text(gputopo_group_cpus(a)) : "none",
				 b ? gputopo_set_text(gputopo_group_cpus(b)) : "none");
			return difference;
		}
	}
	return NULL;
}

const char *difference_from_hwloc(const char *root)
{
	hwloc_topology_t hwloc = hwloc_of_tree(root);
	struct gputopo_topology *ours = NULL, *theirs = NULL;
	struct gputopo_options *options;

	if (gputopo_options_new(&options) < 0)
		abort();
	gputopo_options_set_flags(options, GPUTOPO_LOAD_DEFAULT | GPUTOPO_LOAD_ALL_CACHES);
	gputopo_options_set_hwloc(options, hwloc);
	gputopo_load(options, &theirs, NULL);
	gputopo_options_set_hwloc(options, NULL);
	gputopo_options_set_source(options, root);
	gputopo_load(options, &ours, NULL);

	const char *difference = ours && theirs &&
						 gputopo_host_source(theirs, GPUTOPO_HOST_CPUS) ==
							 GPUTOPO_SOURCE_HWLOC
					 ? compare(ours, theirs)
					 : "a load failed";
	gputopo_free(ours);
	gputopo_free(theirs);
	gputopo_options_free(options);
	hwloc_topology_destroy(hwloc);
	return difference;
}
