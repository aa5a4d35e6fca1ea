/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* A description of a machine lists its GPUs whether or not they work. */
static bool lacks_state(const struct gputopo_gpu *gpu)
{
	enum gputopo_source source = gputopo_gpu_source(gpu, GPUTOPO_FACT_ADDRESS);

	return source != GPUTOPO_SOURCE_SYSFS && source != GPUTOPO_SOURCE_PROCFS &&
	       source != GPUTOPO_SOURCE_CUDA;
}

static bool lacks_link(const struct gputopo_gpu *gpu)
{
	return gputopo_pci_get_link(gputopo_gpu_pci(gpu)).width < 0;
}

static bool lacks_errors(const struct gputopo_gpu *gpu)
{
	return gputopo_pci_get_health(gputopo_gpu_pci(gpu)).errors[GPUTOPO_PCIE_FATAL] < 0;
}

static bool lacks_gpu_links(const struct gputopo_gpu *gpu)
{
	return count_all_nvlinks(gpu) < 0;
}

/* A GPU that is lost, or that its driver does not use, has a finding of its own. */
static bool is_in_use(const struct gputopo_gpu *gpu)
{
	enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

	return state == GPUTOPO_GPU_OK || state == GPUTOPO_GPU_HIDDEN ||
	       state == GPUTOPO_GPU_INACCESSIBLE;
}

static void add_gpu_gap(struct list *gaps, const struct gputopo_topology *topology,
			const char *check, const char *what,
			bool (*lacks)(const struct gputopo_gpu *))
{
	int count = 0;

	for_each_gpu(gpu, topology)
		if (is_in_use(gpu) && lacks(gpu))
			count++;
	if (count > 0)
		push(gaps, NEW(struct gap, check,
			       format("the %s of %s", what, count_text(count, "GPU"))));
}

static void add_nic_gap(struct list *gaps, const struct gputopo_topology *topology)
{
	int count = 0;

	for_each_nic(nic, topology)
		if (gputopo_nic_get_status(nic).usable < 0)
			count++;
	if (count > 0)
		push(gaps, NEW(struct gap, "nic-states",
			       format("the ports of %s", count_text(count, "NIC"))));
}

struct list find_gaps(const struct gputopo_topology *topology)
{
	const char *links = format("%ss", gputopo_vendor_term(topology, GPUTOPO_TERM_LINK));
	struct list gaps = { 0 };

	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		push(&gaps, NEW(struct gap, "gpus", "the GPUs, which could not be listed"));
	add_gpu_gap(&gaps, topology, "gpu-states", "state", lacks_state);
	add_gpu_gap(&gaps, topology, "pcie-links", "PCIe link", lacks_link);
	add_gpu_gap(&gaps, topology, "pcie-errors", "PCIe errors", lacks_errors);
	add_gpu_gap(&gaps, topology, "nvlinks", links, lacks_gpu_links);
	if (!gputopo_host_source(topology, GPUTOPO_HOST_NICS))
		push(&gaps, NEW(struct gap, "nics", "the NICs, which could not be listed"));
	add_nic_gap(&gaps, topology);
	return gaps;
}
