/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

#define AMD_GRAPHICS_VENDOR 0x1002
#define AMAZON_VENDOR 0x1d0f
#define VGA_CLASS 0x0300
#define GEN1_SPEED 2500

const char *model_of(const struct gputopo_pci *pci)
{
	struct gputopo_pci_identity identity = gputopo_pci_get_identity(pci);

	return identity.device < 0 ? NULL : format("%d:%d", identity.vendor, identity.device);
}

/* A virtual function has no link of its own. */
static const char *link_owner(const struct gputopo_pci *pci)
{
	const char *physical = gputopo_pci_get_identity(pci).physical_function;

	return physical ? physical : gputopo_pci_address(pci);
}

/* The lanes that both ends allow, as far as the ends are known. */
static int possible_width(const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);

	if (link.slot_width > 0 && link.slot_width < link.max_width)
		return link.slot_width;
	return link.max_width;
}

static bool is_narrow(const struct gputopo_pci *pci)
{
	int width = gputopo_pci_get_link(pci).width;

	return width > 0 && width < possible_width(pci);
}

static bool is_slow(const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);

	return link.speed > 0 && link.speed < link.usable_speed;
}

bool may_be_saving_lanes(const struct gputopo_pci *pci)
{
	return is_narrow(pci) && is_slow(pci);
}

/* Linux's amdgpu_device_gpu_bandwidth() tells them by the vendor too. */
bool is_inside_gpu(const struct gputopo_pci *bridge)
{
	enum gputopo_pci_kind kind = gputopo_pci_get_kind(bridge);

	if (kind != GPUTOPO_PCI_SWITCH && kind != GPUTOPO_PCI_DOWNSTREAM_PORT)
		return false;
	return gputopo_pci_get_identity(bridge).vendor == AMD_GRAPHICS_VENDOR;
}

/* The function whose link is the card's own, which the slot carries. */
static const struct gputopo_pci *card_edge(const struct gputopo_pci *pci)
{
	while (gputopo_pci_parent(pci) && is_inside_gpu(gputopo_pci_parent(pci)))
		pci = gputopo_pci_parent(pci);
	return pci;
}

static bool is_radeon(const struct gputopo_pci *pci)
{
	struct gputopo_pci_identity identity = gputopo_pci_get_identity(pci);

	return identity.vendor == AMD_GRAPHICS_VENDOR && identity.class_code / 0x100 == VGA_CLASS;
}

static const char *width_evidence(const struct gputopo_pci *pci)
{
	return format("the PCIe link runs at x%d, and could run at x%d",
		      gputopo_pci_get_link(pci).width, possible_width(pci));
}

static void check_slot(struct checkup *checkup, const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	bool is_limited =
		possible_width(pci) < link.max_width || link.usable_speed < link.max_speed;

	if (link.max_width <= 0 || !is_limited)
		return;
	find(checkup, SLOT_LIMITED, link_owner(pci), "the device can do %s, and its slot only %s",
	     PHRASE(" ", generation_text(link.max_speed), format("x%d", link.max_width)),
	     PHRASE(" ", generation_text(link.usable_speed), format("x%d", possible_width(pci))));
}

static void check_width(struct checkup *checkup, const struct gputopo_pci *pci)
{
	if (!is_narrow(pci))
		check_slot(checkup, pci);
	else if (gputopo_pci_get_link(pci).slot_width > 0)
		find(checkup, LINK_WIDTH, link_owner(pci), "%s", width_evidence(pci));
	else
		find(checkup, LINK_WIDTH_NO_PORT, link_owner(pci),
		     "%s unless its slot, which is unknown, is narrower", width_evidence(pci));
}

static void check_speed(struct checkup *checkup, const struct gputopo_pci *pci)
{
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);

	if (link.slot_speed > 0 && is_slow(pci))
		find(checkup, LINK_SPEED, link_owner(pci),
		     "the PCIe link runs at %s, and could run at %s", generation_text(link.speed),
		     generation_text(link.usable_speed));
}

static bool is_above(const struct gputopo_pci *bridge, const struct gputopo_pci *pci)
{
	while (pci && pci != bridge)
		pci = gputopo_pci_parent(pci);
	return pci != NULL;
}

/* A switch on a card with several GPUs may rest with them, and nothing tells it from another. */
static bool may_rest_with_gpus(const struct gputopo_topology *topology,
			       const struct gputopo_pci *bridge)
{
	bool has_gpus = false;

	if (gputopo_pci_get_link(bridge).speed != GEN1_SPEED)
		return false;
	for_each_gpu(gpu, topology) {
		const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);

		if (!is_above(bridge, pci))
			continue;
		if (gputopo_pci_get_link(card_edge(pci)).speed > GEN1_SPEED)
			return false;
		has_gpus = true;
	}
	return has_gpus;
}

static void check_switches_above(struct checkup *checkup, const struct gputopo_pci *device)
{
	for (const struct gputopo_pci *pci = gputopo_pci_parent(device); pci;
	     pci = gputopo_pci_parent(pci)) {
		if (gputopo_pci_get_kind(pci) != GPUTOPO_PCI_SWITCH)
			continue;

		/* AWS's GB200 has 2 GB/s here by design: see p6e-gb200's XML in NIXL's tests. */
		if (gputopo_pci_get_identity(pci).vendor == AMAZON_VENDOR)
			continue;
		check_width(checkup, pci);
		if (!may_rest_with_gpus(checkup->topology, pci))
			check_speed(checkup, pci);
	}
}

static void check_errors(struct checkup *checkup, const struct gputopo_pci *pci)
{
	int64_t count = gputopo_pci_get_health(pci).errors[GPUTOPO_PCIE_FATAL];

	if (count > 0)
		find(checkup, PCIE_ERRORS, gputopo_pci_address(pci), "the kernel has counted %s",
		     count_text(count, "fatal PCIe error"));
}

/*
 * After a fatal error the kernel cannot ask the device, so often only a port has counted it. It
 * then resets all that is below that port (Linux's Documentation/PCI/pcieaer-howto.rst).
 */
static void check_errors_on_path(struct checkup *checkup, const struct gputopo_pci *device)
{
	for (const struct gputopo_pci *pci = device; pci; pci = gputopo_pci_parent(pci))
		check_errors(checkup, pci);
}

static void check_gpu_pcie(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	const struct gputopo_pci *pci = gputopo_gpu_pci(gpu);
	const struct gputopo_pci *edge = card_edge(pci);

	check_errors_on_path(checkup, pci);

	/* Beside Grace, the data goes over C2C and the PCIe link only controls the GPU. */
	if (nvlinks_to(gpu, GPUTOPO_NVLINK_C2C, NULL) > 0)
		return;

	/* The speed is not judged, since it falls whenever a GPU is idle. */
	if (!may_be_saving_lanes(edge) || gputopo_pci_get_link(edge).slot_width <= 0)
		check_width(checkup, edge);
	else if (is_radeon(pci))
		find(checkup, LINK_WIDTH_RADEON, link_owner(pci), "%s; an idle Radeon does that",
		     width_evidence(edge));
	else
		find(checkup, LINK_WIDTH_IDLE, link_owner(pci),
		     "%s; it has lowered its speed too, so the GPU may only be idle",
		     width_evidence(edge));
	check_switches_above(checkup, edge);
}

static void check_nic_pcie(struct checkup *checkup, const struct gputopo_nic *nic)
{
	const struct gputopo_pci *pci = gputopo_nic_pci(nic);

	check_errors(checkup, pci);
	if (gputopo_nic_get_status(nic).usable > 0)
		check_speed(checkup, pci);

	/* A narrow link to a port that only manages the machine slows no job. */
	if (!gputopo_nic_is_rdma(nic) && !serves_a_gpu(checkup->topology, nic))
		return;
	check_errors_on_path(checkup, pci);
	check_width(checkup, pci);
	check_switches_above(checkup, pci);
}

/* Checks the ports on the way up from one device to the switch that it shares with another. */
static void check_acs_from(struct checkup *checkup, const struct gputopo_pci *from,
			   const struct gputopo_pci *to, bool is_likely)
{
	for (const struct gputopo_pci *port = from; port && !is_above(port, to);
	     port = gputopo_pci_parent(port)) {
		const char *address = gputopo_pci_address(port);
		int redirects = gputopo_pci_get_health(port).acs_redirects;

		if (gputopo_pci_get_kind(port) != GPUTOPO_PCI_DOWNSTREAM_PORT ||
		    is_inside_gpu(port))
			continue;
		if (redirects > 0)
			find(checkup, ACS_REDIRECT, address,
			     "ACS on this port sends the traffic of %s to its neighbours up "
			     "through the CPU",
			     gputopo_pci_address(from));
		else if (redirects < 0 && is_likely)
			find(checkup, ACS_LIKELY, "host",
			     "the IOMMU translates, so Linux has turned ACS on, and traffic "
			     "between the devices of a switch goes up through the CPU");
		else if (redirects < 0 && checkup->is_deep)
			find(checkup, ACS_UNKNOWN, "host",
			     "the switches' config space cannot be read, so ACS is not checked");
	}
}

/*
 * An IOMMU's driver calls Linux's pci_request_acs(). A GPU whose memory is a node needs the IOMMU,
 * since it shares the CPU's page tables.
 */
static bool iommu_implies_acs(const struct gputopo_gpu *gpu)
{
	return gputopo_pci_get_health(gputopo_gpu_pci(gpu)).iommu_translates > 0 &&
	       gputopo_gpu_memory_node(gpu) < 0 && nvlinks_to(gpu, GPUTOPO_NVLINK_C2C, NULL) == 0;
}

static void check_acs_between(struct checkup *checkup, const struct gputopo_gpu *gpu,
			      const struct gputopo_pci *peer)
{
	const struct gputopo_pci *own = gputopo_gpu_pci(gpu);
	struct gputopo_path path = gputopo_path_between(own, peer);

	if (path.nvlinks > 0)
		return;
	if (path.pcie_class != GPUTOPO_PATH_PIX && path.pcie_class != GPUTOPO_PATH_PXB)
		return;
	check_acs_from(checkup, own, peer, iommu_implies_acs(gpu));
	check_acs_from(checkup, peer, own, iommu_implies_acs(gpu));
}

static void check_acs(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	if (!checkup->is_deep && !iommu_implies_acs(gpu))
		return;
	for_each_gpu(peer, checkup->topology)
		check_acs_between(checkup, gpu, gputopo_gpu_pci(peer));
	for (size_t i = 0; i < gputopo_gpu_nic_count(gpu); i++) {
		const struct gputopo_nic *nic = gputopo_gpu_nic_at(gpu, i);

		/* Plain Ethernet never reaches a GPU directly. */
		if (gputopo_nic_get_fabric(nic) != GPUTOPO_FABRIC_ETHERNET)
			check_acs_between(checkup, gpu, gputopo_nic_pci(nic));
	}
}

void check_pcie(struct checkup *checkup)
{
	for_each_gpu(gpu, checkup->topology) {
		check_gpu_pcie(checkup, gpu);
		check_acs(checkup, gpu);
	}
	for_each_nic(nic, checkup->topology)
		check_nic_pcie(checkup, nic);
}
