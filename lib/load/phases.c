/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "derive/derive.h"
#include "source/hwloc/hwloc.h"
#include "source/linux/linux.h"
#include "source/nccl/nccl.h"

#define FROM_ANY (FROM_FILES | FROM_XML | FROM_HWLOC)
#define ALWAYS 0

struct phase {
	void (*run)(struct load *load);
	unsigned int source_kinds; /* it runs for these sources, */
	unsigned int flags;	   /* if the load has any of these flags */
};

static void read_xml_source(struct load *load)
{
	gputopo__read_for_vendor(load, gputopo__read_xml_source);
}

static void read_hwloc_source(struct load *load)
{
	gputopo__read_for_vendor(load, gputopo__read_callers_hwloc);
}

static void read_all_sockets(struct load *load)
{
	if (!gputopo__defers_cores(load))
		gputopo__read_sockets(load);
}

static void read_all_cores(struct load *load)
{
	if (!gputopo__defers_cores(load))
		gputopo__read_cores(load);
}

/* Runs a search for devices, and tells whether it could look everywhere. */
static bool search_whole(struct load *load, void (*search)(struct load *load))
{
	size_t earlier_gaps = load->reader->gaps;

	search(load);
	return load->reader->gaps == earlier_gaps;
}

/* Both the driver and the bus list the GPUs, and one of the two is enough. */
static void find_gpus(struct load *load)
{
	struct gputopo_topology *topology = load->topology;

	if (search_whole(load, gputopo__find_vendors_gpus) || topology->gpus.count)
		topology->sources[GPUTOPO_HOST_GPUS] = GPUTOPO_SOURCE_SYSFS;
}

static void find_nics(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	struct gputopo_gpu *gpu;

	if (search_whole(load, gputopo__read_nics)) {
		topology->sources[GPUTOPO_HOST_NICS] = GPUTOPO_SOURCE_SYSFS;
		return;
	}

	/* The nearest of some NICs need not be the nearest of all. */
	topology->nics.count = 0;
	for_each_gpu(gpu, topology)
		gpu->facts[GPUTOPO_FACT_NICS].source = GPUTOPO_SOURCE_NONE;
}

static void find_disks(struct load *load)
{
	if (search_whole(load, gputopo__read_disks))
		load->topology->sources[GPUTOPO_HOST_DISKS] = GPUTOPO_SOURCE_SYSFS;
	else
		load->topology->disks.count = 0;
}

/* A description lists its devices along with its CPUs. */
static void take_lists_as_given(struct load *load)
{
	enum gputopo_source *sources = load->topology->sources;

	sources[GPUTOPO_HOST_GPUS] = sources[GPUTOPO_HOST_CPUS];
	sources[GPUTOPO_HOST_NICS] = sources[GPUTOPO_HOST_CPUS];
	sources[GPUTOPO_HOST_DISKS] = sources[GPUTOPO_HOST_CPUS];
}

static void read_cpu_kinds(struct load *load)
{
	if (!gputopo__defers_cores(load))
		gputopo__read_cpu_kinds(load);
}

static void sort_gpus(struct load *load)
{
	gputopo__gpus_sort(load->topology);
}

static void consult_tables(struct load *load)
{
	struct gputopo_gpu *gpu;

	for_each_gpu(gpu, load->topology)
		load->topology->vendor->consult_tables(gpu);
}

static void infer_nodes(struct load *load)
{
	gputopo__infer_nodes(load->topology);
}

static void find_gpu_links(struct load *load)
{
	load->topology->vendor->find_links(load);
}

static void find_lost_gpus(struct load *load)
{
	gputopo__find_lost_gpus(load->topology);
}

static void find_visible_devices(struct load *load)
{
	/* One GPU's ordinal depends on all the others. */
	bool has_all_gpus = load->source_kind != FROM_FILES || !load->options->has_only_gpu;

	load->topology->vendor->find_visible(load);
	if (has_all_gpus)
		gputopo__apply_visibility(load->topology, &load->visibility);
}

/* Hints and drivers may have moved GPUs to nodes whose CPUs nothing has needed so far. */
static void read_cpus_of_new_nodes(struct load *load)
{
	gputopo__read_needed_node_cpus(load);
}

static void derive(struct load *load)
{
	gputopo__derive(load->topology);
}

static const struct phase phases[] = {
	/* Discovery adds objects. What this process may use decides how many are worth finding. */
	{ read_xml_source, FROM_XML, ALWAYS },
	{ read_hwloc_source, FROM_HWLOC, ALWAYS },
	{ take_lists_as_given, FROM_XML | FROM_HWLOC, ALWAYS },
	{ gputopo__read_online_cpus, FROM_FILES, ALWAYS },
	{ gputopo__read_nodes, FROM_FILES, ALWAYS },
	{ gputopo__read_allowed, FROM_FILES, GPUTOPO_LOAD_ALLOWED },
	{ read_all_sockets, FROM_FILES, GPUTOPO_LOAD_SOCKETS },
	{ gputopo__read_callers_hwloc, FROM_FILES, ALWAYS },
	{ gputopo__read_caches, FROM_FILES, GPUTOPO_LOAD_CACHES },
	{ read_all_cores, FROM_FILES, GPUTOPO_LOAD_CORES },
	{ find_gpus, FROM_FILES, ALWAYS },
	{ sort_gpus, FROM_XML | FROM_HWLOC, ALWAYS },
	{ find_nics, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ find_disks, FROM_FILES, GPUTOPO_LOAD_DISKS },

	/* Enrichment adds facts. Costly sources come later, and fill in only what is missing. */
	{ gputopo__read_cpu_quota, FROM_FILES, GPUTOPO_LOAD_CORES },
	{ gputopo__read_host, FROM_FILES, GPUTOPO_LOAD_HOST },
	{ gputopo__ask_hwloc, FROM_FILES, GPUTOPO_LOAD_HWLOC },
	{ read_cpu_kinds, FROM_FILES, GPUTOPO_LOAD_CORES },
	{ consult_tables, FROM_ANY, ALWAYS },
	{ gputopo__read_links, FROM_FILES, GPUTOPO_LOAD_LINKS },
	{ gputopo__read_pcie_errors, FROM_FILES, GPUTOPO_LOAD_LINKS },
	{ gputopo__read_acs, FROM_FILES, GPUTOPO_LOAD_ACS },
	{ gputopo__read_needed_node_cpus, FROM_FILES, ALWAYS },
	{ infer_nodes, FROM_ANY, ALWAYS },
	{ gputopo__apply_hints, FROM_ANY, ALWAYS },
	{ find_gpu_links, FROM_FILES, GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_NVML_IF_NEEDED },
	{ find_lost_gpus, FROM_FILES, GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML },
	{ find_visible_devices, FROM_ANY, ALWAYS },
	{ read_cpus_of_new_nodes, FROM_FILES, ALWAYS },
	{ gputopo__apply_nic_rules, FROM_XML | FROM_HWLOC, ALWAYS },
	{ gputopo__apply_nic_rules, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ gputopo__read_nic_speeds, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ gputopo__read_processes, FROM_FILES, GPUTOPO_LOAD_PROCESSES },

	/* Derivation reads no file. */
	{ derive, FROM_ANY, ALWAYS },
};

static bool serves(const struct phase *phase, const struct load *load)
{
	if (!(phase->source_kinds & load->source_kind))
		return false;
	return phase->flags == ALWAYS || WANTS(load, phase->flags);
}

void gputopo__run_phases(struct load *load)
{
	for (size_t i = 0; i < ARRAY_SIZE(phases) && load->status == 0; i++)
		if (serves(&phases[i], load))
			phases[i].run(load);
}
