/* SPDX-License-Identifier: Apache-2.0 */
/* Paths between devices, from real ancestry and nodes, never from bus numbers. */
#include "derive/derive.h"

static const struct gputopo_pci *common_ancestor(const struct gputopo_pci *a,
						 const struct gputopo_pci *b)
{
	for (const struct gputopo_pci *above_a = a->parent; above_a; above_a = above_a->parent)
		for (const struct gputopo_pci *above_b = b->parent; above_b;
		     above_b = above_b->parent)
			if (above_a == above_b)
				return above_a;
	return NULL;
}

static int count_switches(const struct gputopo_pci *pci, const struct gputopo_pci *end)
{
	int switches = 0;

	for (; pci != end; pci = pci->parent)
		switches += pci->kind == GPUTOPO_PCI_SWITCH;
	return switches;
}

bool gputopo__crosses_nodes(const struct gputopo_pci *a, const struct gputopo_pci *b)
{
	if (a->node < 0 || b->node < 0 || a->node == b->node)
		return false;
	return !a->stated_paths && ADDRESS_SLOT(a->address) != ADDRESS_SLOT(b->address);
}

static enum gputopo_path_class classify(const struct gputopo_pci *a, const struct gputopo_pci *b)
{
	bool knows_nodes = a->node >= 0 && b->node >= 0;

	if (ADDRESS_SLOT(a->address) == ADDRESS_SLOT(b->address))
		return GPUTOPO_PATH_PIX;

	/* This goes before ancestry, since a virtual machine may have one bus for all nodes. */
	if (knows_nodes && a->node != b->node)
		return GPUTOPO_PATH_SYS;

	const struct gputopo_pci *top = common_ancestor(a, b);
	if (!top)
		return knows_nodes && a->parent && b->parent ? GPUTOPO_PATH_NODE
							     : GPUTOPO_PATH_UNKNOWN;
	if (top->kind == GPUTOPO_PCI_HOST_BRIDGE)
		return GPUTOPO_PATH_PHB;
	if (count_switches(a, top->parent) + count_switches(b, top) > 1)
		return GPUTOPO_PATH_PXB;
	return GPUTOPO_PATH_PIX;
}

static struct gputopo_nvlink links_of(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
				      const struct gputopo_gpu *peer)
{
	list_for_each(const struct gputopo_nvlink *, links, &gpu->nvlinks)
		if (links->kind == kind && links->peer == peer)
			return *links;
	return (struct gputopo_nvlink){ 0 };
}

static void take_nvlinks(struct gputopo_path *path, const struct gputopo_gpu *a,
			 const struct gputopo_gpu *b)
{
	struct gputopo_nvlink direct = links_of(a, GPUTOPO_NVLINK_TO_GPU, b);
	struct gputopo_nvlink up = links_of(a, GPUTOPO_NVLINK_TO_SWITCH, NULL);
	struct gputopo_nvlink down = links_of(b, GPUTOPO_NVLINK_TO_SWITCH, NULL);
	struct gputopo_nvlink switched = up.count < down.count ? up : down;

	if (!direct.count)
		direct = links_of(b, GPUTOPO_NVLINK_TO_GPU, a);
	if (!direct.count && !switched.count)
		return;
	path->nvlinks = direct.count + switched.count;
	path->hops = direct.count ? 1 : 2;
	path->bandwidth = direct.bandwidth < 0 || switched.bandwidth < 0
				  ? UNKNOWN
				  : direct.bandwidth + switched.bandwidth;
}

struct gputopo_path gputopo__path_outline(const struct gputopo_pci *a, const struct gputopo_pci *b)
{
	struct gputopo_path path = { .hops = UNKNOWN, .bandwidth = UNKNOWN };

	if (a == b)
		return (struct gputopo_path){ .pcie_class = GPUTOPO_PATH_SELF,
					      .bandwidth = UNKNOWN };
	if (a->stated_paths && b->stated_paths) {
		path.pcie_class = a->stated_paths[b->row].class;
		path.nvlinks = a->stated_paths[b->row].links;
	} else if (a->gpu && b->gpu) {
		take_nvlinks(&path, a->gpu, b->gpu);
	}

	/* A table's cell with links does not give the PCIe path, but the nodes may. */
	if (path.pcie_class == GPUTOPO_PATH_UNKNOWN)
		path.pcie_class = classify(a, b);
	return path;
}

/* Crosses the links from `pci` up to `top`. */
static void climb(struct gputopo_path *path, const struct gputopo_pci *pci,
		  const struct gputopo_pci *top)
{
	for (; pci != top; pci = pci->parent) {
		if (pci->kind != GPUTOPO_PCI_ENDPOINT && pci->kind != GPUTOPO_PCI_SWITCH)
			continue;

		/* UNKNOWN is negative, so one unknown link makes the narrowest unknown. */
		int64_t bandwidth = gputopo__pci_bandwidth(pci);
		path->bandwidth = MIN(path->bandwidth, bandwidth);
		path->hops++;
	}
}

struct gputopo_path gputopo_path_between(const struct gputopo_pci *a, const struct gputopo_pci *b)
{
	struct gputopo_path path = gputopo__path_outline(a, b);
	bool is_amd = a->gpu && gputopo_gpu_get_vendor(a->gpu) == GPUTOPO_VENDOR_AMD;

	if (!path.nvlinks && path.pcie_class > GPUTOPO_PATH_SELF && a->parent && b->parent) {
		const struct gputopo_pci *top = common_ancestor(a, b);

		path.hops = path.pcie_class >= GPUTOPO_PATH_NODE;
		path.bandwidth = INT64_MAX;
		climb(&path, a, top);
		climb(&path, b, top);
		if (path.bandwidth == INT64_MAX)
			path.bandwidth = UNKNOWN;
	}

	/* AMD's links are recorded as one where the source does not count them. */
	if (is_amd && path.nvlinks == 1)
		snprintf(path.name, sizeof(path.name), "XGMI");
	else if (path.nvlinks)
		snprintf(path.name, sizeof(path.name), "%s%d", is_amd ? "XGMI" : "NV",
			 path.nvlinks);
	else if (path.pcie_class != GPUTOPO_PATH_UNKNOWN)
		memccpy(path.name, gputopo_path_class_name(path.pcie_class), 0, sizeof(path.name));
	return path;
}

const char *gputopo_path_class_name(enum gputopo_path_class path_class)
{
	static const char *const names[] = { NULL, "X", "PIX", "PXB", "PHB", "NODE", "SYS" };

	return (size_t)path_class < ARRAY_SIZE(names) ? names[path_class] : NULL;
}
