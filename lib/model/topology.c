/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

struct gputopo_topology *gputopo__topology_new(const struct vendor *vendor)
{
	struct gputopo_topology *topology = calloc(1, sizeof(*topology));

	if (!topology)
		return NULL;
	topology->vendor = vendor;
	topology->cache_line_size = UNKNOWN;
	topology->page_size = UNKNOWN;
	topology->huge_page_size = UNKNOWN;
	topology->cpu_quota = UNKNOWN;
	topology->locked_memory = UNKNOWN;
	topology->numa_balancing = UNKNOWN;
	return topology;
}

void gputopo_free(struct gputopo_topology *topology)
{
	if (topology)
		gputopo__arena_free(&topology->arena);
	free(topology);
}

bool gputopo_is_this_machine(const struct gputopo_topology *topology)
{
	return topology->is_this_machine;
}

size_t gputopo_warning_count(const struct gputopo_topology *topology)
{
	return topology->warnings.count;
}

const struct gputopo_warning *gputopo_warning_at(const struct gputopo_topology *topology,
						 size_t index)
{
	return gputopo__list_at(&topology->warnings, index);
}

const char *gputopo_source_name(enum gputopo_source source)
{
	static const char *const names[] = { NULL,   "sysfs", "procfs", "hwloc",   "CUDA",
					     "NVML", "table", "hints",	"assumed", "matrix" };

	return (size_t)source < ARRAY_SIZE(names) ? names[source] : NULL;
}

const struct gputopo_set *gputopo_host_cpus(const struct gputopo_topology *topology)
{
	return topology->cpus;
}

const char *gputopo_host_name(const struct gputopo_topology *topology)
{
	return topology->host_name;
}

int gputopo_host_numa_balancing(const struct gputopo_topology *topology)
{
	return topology->numa_balancing;
}

const char *gputopo_host_cpu_model(const struct gputopo_topology *topology)
{
	return topology->cpu_model;
}

int64_t gputopo_host_page_size(const struct gputopo_topology *topology)
{
	return topology->page_size;
}

int64_t gputopo_host_huge_page_size(const struct gputopo_topology *topology)
{
	return topology->huge_page_size;
}

const char *gputopo_host_driver_version(const struct gputopo_topology *topology)
{
	return topology->driver_version;
}

const struct gputopo_set *gputopo_host_allowed_cpus(const struct gputopo_topology *topology)
{
	return topology->allowed_cpus;
}

const struct gputopo_set *gputopo_host_allowed_nodes(const struct gputopo_topology *topology)
{
	return topology->allowed_nodes;
}

struct gputopo_host_limits gputopo_host_get_limits(const struct gputopo_topology *topology)
{
	return (struct gputopo_host_limits){
		.cpuset = topology->cpuset,
		.cpu_quota = topology->cpu_quota,
		.locked_memory = topology->locked_memory,
	};
}

enum gputopo_source gputopo_host_source(const struct gputopo_topology *topology,
					enum gputopo_host_fact fact)
{
	const bool known[HOST_FACTS] = {
		[GPUTOPO_HOST_CPUS] = topology->cpus,
		[GPUTOPO_HOST_ALLOWED_CPUS] = topology->allowed_cpus,
		[GPUTOPO_HOST_NAME] = topology->host_name,
		[GPUTOPO_HOST_CPU_MODEL] = topology->cpu_model,
		[GPUTOPO_HOST_PAGE_SIZE] = topology->page_size >= 0,
		[GPUTOPO_HOST_HUGE_PAGE_SIZE] = topology->huge_page_size >= 0,
		[GPUTOPO_HOST_DRIVER_VERSION] = topology->driver_version,
		[GPUTOPO_HOST_GPUS] = true,
		[GPUTOPO_HOST_NICS] = true,
		[GPUTOPO_HOST_DISKS] = true,
	};

	return (size_t)fact < HOST_FACTS && known[fact] ? topology->sources[fact]
							: GPUTOPO_SOURCE_NONE;
}

int gputopo_host_describe(const struct gputopo_topology *topology, char *buffer, size_t size)
{
	const int64_t sizes[] = {
		gputopo_cache_size(topology, topology->cpus, GPUTOPO_GROUP_L1D),
		gputopo_cache_size(topology, topology->cpus, GPUTOPO_GROUP_L2),
		gputopo_cache_size(topology, topology->cpus, GPUTOPO_GROUP_L3),
		topology->page_size,
		topology->huge_page_size,
	};
	char texts[ARRAY_SIZE(sizes)][32];

	for (size_t i = 0; i < ARRAY_SIZE(sizes); i++) {
		if (sizes[i] < 0)
			snprintf(texts[i], sizeof(texts[i]), "unknown");
		else
			snprintf(texts[i], sizeof(texts[i]), "%" PRId64 " KiB", sizes[i] / 1024);
	}
	return snprintf(buffer, size,
			"CPU model: %s\nL1d cache: %s\nL2 cache:  %s\nL3 cache:  %s\nPage:      "
			"%s\nHuge page: %s\n",
			topology->cpu_model ? topology->cpu_model : "unknown", texts[0], texts[1],
			texts[2], texts[3], texts[4]);
}
