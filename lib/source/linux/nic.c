/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#include "derive/derive.h"

#include <string.h>

/* A GPU's own PCI domain holds a handful of functions. A larger one is not of that kind. */
#define MOST_FUNCTIONS_TO_PROBE 16

/* Virtual functions matter only beside their card or each other, which is below the same bridge. */
static void find_virtual_functions(struct load *load)
{
	const struct list *nics = &load->topology->nics;

	gputopo__nics_sort(load->topology);
	for (size_t i = 0; i < nics->count; i++) {
		struct gputopo_nic *nic = nics->items[i];
		const struct gputopo_nic *before = i ? nics->items[i - 1] : NULL;
		const struct gputopo_nic *after = gputopo__list_at(nics, i + 1);
		bool has_neighbour = false;

		if (before && before->pci->parent == nic->pci->parent)
			has_neighbour = true;
		if (after && after->pci->parent == nic->pci->parent)
			has_neighbour = true;
		if (has_neighbour)
			gputopo__read_physical_function(load, nic->pci);
	}
}

/* Where data-direct functions hide the pairing, each GPU is in a PCI domain without a NIC. */
static bool may_have_data_direct(const struct gputopo_topology *topology, uint32_t domain)
{
	const struct gputopo_nic *nic;
	size_t rdma_count = 0;

	for_each_nic(nic, topology) {
		if (!nic->is_rdma)
			continue;
		if (ADDRESS_DOMAIN(nic->pci->address) == domain)
			return false;
		rdma_count++;
	}
	return rdma_count > 1;
}

static bool is_data_direct(struct load *load, const char *address)
{
	int device = gputopo__read_hex(load->reader, QUIET, 4, PCI_DIR "/%s/device", address);
	int vendor = gputopo__read_hex(load->reader, QUIET, 4, PCI_DIR "/%s/vendor", address);

	return gputopo__is_data_direct(vendor, device);
}

static bool has_data_direct(struct load *load)
{
	const struct gputopo_gpu *gpu = gputopo_gpu_at(load->topology, 0);
	size_t probes = 0;
	pci_address address;
	const char *name;

	if (!gpu)
		return false;

	uint32_t domain = ADDRESS_DOMAIN(gpu->pci->address);
	if (!may_have_data_direct(load->topology, domain))
		return false;

	struct list names = gputopo__read_directory(load->reader, PCI_DIR);
	list_for_each(name, &names) {
		if (!gputopo__address_parse(name, &address) || ADDRESS_DOMAIN(address) != domain)
			continue;
		if (gputopo__pci_find(load->topology, address))
			continue;
		if (is_data_direct(load, name))
			return true;
		if (++probes == MOST_FUNCTIONS_TO_PROBE)
			break;
	}
	return false;
}

void gputopo__read_nics(struct load *load)
{
	struct gputopo_gpu *gpu;

	gputopo__read_rdma_devices(load);
	gputopo__read_interfaces(load);
	find_virtual_functions(load);
	load->topology->has_data_direct = has_data_direct(load);
	for_each_gpu(gpu, load->topology)
		gpu->facts[GPUTOPO_FACT_NICS].source = GPUTOPO_SOURCE_SYSFS;
}

static struct list nics_to_rate(struct load *load)
{
	if (WANTS(load, GPUTOPO_LOAD_NIC_DETAILS | GPUTOPO_LOAD_LINKS))
		return load->topology->nics;

	struct list candidates = gputopo__list_possible_nics(load->topology);
	if (candidates.count < 2)
		candidates.count = 0;
	return candidates;
}

void gputopo__read_nic_speeds(struct load *load)
{
	struct list to_rate = nics_to_rate(load);
	struct gputopo_nic *nic;

	list_for_each(nic, &to_rate)
		gputopo__read_interface_rate(load, nic);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		return;

	struct list to_weigh = gputopo__nics_to_weigh(load->topology);
	list_for_each(nic, &to_weigh)
		gputopo__read_bandwidth(load, nic->pci);
}
