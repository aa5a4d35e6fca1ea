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

static void consult_tables(struct load *load)
{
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
	load->topology->vendor->find_visible(load);

	/* One GPU's ordinal depends on all the others. */
	if (load->source_kind != FROM_FILES || !load->options->has_only_gpu)
		gputopo__apply_visibility(load->topology, &load->visibility);
}

static void derive(struct load *load)
{
	gputopo__derive(load->topology);
}

static const struct phase phases[] = {
	/* Discovery adds objects. What this process may use decides how many are worth finding. */
	{ gputopo__read_description, FROM_XML | FROM_HWLOC, ALWAYS },
	{ gputopo__read_online_cpus, FROM_FILES, ALWAYS },
	{ gputopo__read_nodes, FROM_FILES, ALWAYS },
	{ gputopo__read_allowed, FROM_FILES, GPUTOPO_LOAD_ALLOWED },
	{ gputopo__read_sockets, FROM_FILES, GPUTOPO_LOAD_SOCKETS },
	{ gputopo__read_callers_hwloc, FROM_FILES, ALWAYS },
	{ gputopo__read_caches, FROM_FILES, GPUTOPO_LOAD_CACHES },
	{ gputopo__read_cores, FROM_FILES, GPUTOPO_LOAD_CORES },
	{ gputopo__find_vendors_gpus, FROM_FILES, ALWAYS },
	{ gputopo__read_nics, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ gputopo__read_disks, FROM_FILES, GPUTOPO_LOAD_DISKS },

	/* Enrichment adds facts. Costly sources come later, and fill in only what is missing. */
	{ gputopo__read_cpu_quota, FROM_FILES, GPUTOPO_LOAD_ALLOWED },
	{ gputopo__read_host, FROM_FILES, GPUTOPO_LOAD_HOST },
	{ gputopo__ask_hwloc, FROM_FILES, GPUTOPO_LOAD_HWLOC },
	{ gputopo__read_cpu_kinds, FROM_FILES, GPUTOPO_LOAD_CORES },
	{ consult_tables, FROM_ANY, ALWAYS },
	{ gputopo__read_links, FROM_FILES, GPUTOPO_LOAD_LINKS },
	{ gputopo__read_acs, FROM_FILES, GPUTOPO_LOAD_ACS },
	{ gputopo__read_needed_node_cpus, FROM_FILES, ALWAYS },
	{ infer_nodes, FROM_ANY, ALWAYS },
	{ gputopo__apply_hints, FROM_ANY, ALWAYS },
	{ find_gpu_links, FROM_FILES, GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_NVML_IF_NEEDED },
	{ find_lost_gpus, FROM_FILES, GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_NVML },
	{ find_visible_devices, FROM_ANY, ALWAYS },
	/* Hints and drivers may have moved GPUs to nodes whose CPUs nothing has needed so far. */
	{ gputopo__read_needed_node_cpus, FROM_FILES, ALWAYS },
	{ gputopo__apply_nic_rules, FROM_XML | FROM_HWLOC, ALWAYS },
	{ gputopo__apply_nic_rules, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ gputopo__read_nic_speeds, FROM_FILES, GPUTOPO_LOAD_NICS },
	{ gputopo__read_processes, FROM_FILES, GPUTOPO_LOAD_PROCESSES },

	/* Derivation reads no file. */
	{ derive, FROM_ANY, ALWAYS },
};

void gputopo__run_phases(struct load *load)
{
	for (size_t i = 0; i < ARRAY_SIZE(phases) && load->status == 0; i++) {
		bool is_wanted = phases[i].flags == ALWAYS || WANTS(load, phases[i].flags);

		if (is_wanted && (phases[i].source_kinds & load->source_kind))
			phases[i].run(load);
	}
}
