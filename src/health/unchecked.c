/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* A description of a machine lists its GPUs whether or not they work. */
static bool lacks_state(const struct gputopo_gpu *gpu)
{
	enum gputopo_source source = gputopo_gpu_source(gpu, GPUTOPO_FACT_ADDRESS);

	return source != GPUTOPO_SOURCE_SYSFS && source != GPUTOPO_SOURCE_PROCFS &&
	       source != GPUTOPO_SOURCE_CUDA;
}

/* A GPU that is lost, or that its driver does not use, has a finding of its own. */
static bool is_in_use(const struct gputopo_gpu *gpu)
{
	enum gputopo_gpu_state state = gputopo_gpu_get_state(gpu);

	return state == GPUTOPO_GPU_OK || state == GPUTOPO_GPU_HIDDEN ||
	       state == GPUTOPO_GPU_INACCESSIBLE;
}

static void add_gap(struct list *gaps, const char *check, const char *what, int count,
		    const char *noun)
{
	if (count > 0)
		push(gaps, NEW(struct gputopo_warning, .code = check,
			       .message = format("the %s of %s", what, count_text(count, noun))));
}

struct list find_gaps(const struct gputopo_topology *topology)
{
	const char *links = format("%ss", gputopo_vendor_term(topology, GPUTOPO_TERM_LINK));
	struct list gaps = { 0 };
	struct {
		int states;
		int pcie_links;
		int errors;
		int nvlinks;
		int ports;
	} unknown = { 0 };

	for_each_gpu(gpu, topology) {
		if (!is_in_use(gpu))
			continue;
		unknown.states += lacks_state(gpu);
		unknown.pcie_links += gputopo_pci_get_link(gputopo_gpu_pci(gpu)).width < 0;
		unknown.errors +=
			gputopo_pci_get_health(gputopo_gpu_pci(gpu)).errors[GPUTOPO_PCIE_FATAL] < 0;
		unknown.nvlinks += count_all_nvlinks(gpu) < 0;
	}
	for_each_nic(nic, topology)
		unknown.ports += gputopo_nic_get_status(nic).usable < 0;

	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		push(&gaps, NEW(struct gputopo_warning, .code = "gpus",
				.message = "the GPUs, which could not be listed"));
	add_gap(&gaps, "gpu-states", "state", unknown.states, "GPU");
	add_gap(&gaps, "pcie-links", "PCIe link", unknown.pcie_links, "GPU");
	add_gap(&gaps, "pcie-errors", "PCIe errors", unknown.errors, "GPU");
	add_gap(&gaps, "nvlinks", links, unknown.nvlinks, "GPU");
	if (!gputopo_host_source(topology, GPUTOPO_HOST_NICS))
		push(&gaps, NEW(struct gputopo_warning, .code = "nics",
				.message = "the NICs, which could not be listed"));
	add_gap(&gaps, "nic-states", "ports", unknown.ports, "NIC");
	return gaps;
}
