/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nccl/nccl.h"

#include "source/linux/linux.h"

#include <strings.h>

#define BRIDGE_CLASS 0x0604
#define ETHERNET_CLASS 0x0200
#define INFINIBAND_CLASS 0x0207
#define MOST_SOCKET_GUID 0xffff
#define NVSWITCH_CLASS 0x0680

static int hex_of(const struct xml_element *element, const char *attribute)
{
	return (int)gputopo__parse_number(gputopo__xml_get(element, attribute), 16, 0xffffff);
}

static const struct xml_element *child_named(const struct xml_element *element, const char *name)
{
	return gputopo__xml_find(element->first_child, name);
}

/* NCCL's socket transport gives the device's index for a GUID. */
static bool is_socket(const struct xml_element *net)
{
	int64_t index = gputopo__parse_number(gputopo__xml_get(net, "guid"), 16, MOST_SOCKET_GUID);

	if (index < 0)
		return false;
	return index == 0 || !gputopo__xml_has(net, "gdr", "1");
}

static struct gputopo_port read_port(const struct xml_element *net)
{
	int number = gputopo__xml_int(net, "port");
	int megabits = gputopo__xml_int(net, "speed");
	const char *up = gputopo__xml_get(net, "up");

	/* NCCL lists only ports that are up. Our exports list the others too, and say so. */
	return (struct gputopo_port){
		.number = number > 0 ? number : 1,
		.up = up ? (int)gputopo__parse_number(up, 10, 1) : 1,
		.rate = megabits > 0 ? megabits * BYTES_PER_MEGABIT : UNKNOWN,
	};
}

static void read_net(struct load *load, const struct xml_element *net, struct gputopo_pci *pci)
{
	const char *name = gputopo__printable(load->arena, gputopo__xml_get(net, "name"));
	struct gputopo_nic *nic = gputopo__nic_add(load->topology, pci, name, !is_socket(net));
	const char *fabric = gputopo__xml_get(net, "fabric");

	if (!nic)
		return;
	gputopo__nic_add_port(load->topology, nic, read_port(net));

	/* These two attributes are our own. */
	if (fabric)
		nic->fabric = gputopo__fabric_named(fabric);
	nic->bond = gputopo__printable(load->arena, gputopo__xml_get(net, "bond"));
}

/* RCCL writes the same format. Older files have no vendor ids, but only RCCL's have "gcn". */
static bool is_vendors_gpu(const struct vendor *vendor, const struct gputopo_pci *pci,
			   const struct xml_element *gpu_element)
{
	if (!gpu_element)
		return gputopo__is_gpu_of(vendor, pci);
	if (pci->vendor >= 0)
		return pci->vendor == vendor->pci_id;
	if (gputopo__xml_get(gpu_element, "gcn"))
		return vendor->id == GPUTOPO_VENDOR_AMD;
	return vendor->id == GPUTOPO_VENDOR_NVIDIA;
}

static void read_endpoint(struct load *load, const struct xml_element *element,
			  struct gputopo_pci *pci)
{
	struct gputopo_topology *topology = load->topology;
	const struct xml_element *gpu_element = child_named(element, "gpu");
	size_t nics_before = topology->nics.count;

	if (is_vendors_gpu(topology->vendor, pci, gpu_element)) {
		struct gputopo_gpu *gpu =
			gputopo__xml_add_gpu(load, element, pci, GPUTOPO_SOURCE_HINTS);

		if (gpu && gpu_element)
			topology->vendor->read_nccl_gpu(gpu, gpu_element);
		return;
	}
	xml_for_each_child(nic, element, "nic")
		xml_for_each_child(net, nic, "net")
			read_net(load, net, pci);

	bool is_rdma = has_class(pci->class, INFINIBAND_CLASS);
	if (topology->nics.count == nics_before &&
	    (is_rdma || has_class(pci->class, ETHERNET_CLASS)))
		gputopo__nic_add(topology, pci, NULL, is_rdma);
}

/*
 * The format has no host bridges or root ports, so our exports add them as attributes. Otherwise,
 * endpoints that share a bus share a host bridge, and nothing else is known to.
 */
static struct gputopo_pci *parent_of_top(struct load *load, const struct xml_element *element,
					 const struct gputopo_pci *pci)
{
	pci_address address = pci->address;
	bool is_named =
		gputopo__address_parse_bus(gputopo__xml_get(element, "host_bridge"), &address);

	if (!is_named && pci->kind != GPUTOPO_PCI_ENDPOINT)
		return NULL;

	struct gputopo_pci *host_bridge = gputopo__host_bridge_add(load->topology, address);
	if (!is_named || !host_bridge ||
	    !gputopo__address_parse(gputopo__xml_get(element, "root_port"), &address))
		return host_bridge;

	struct gputopo_pci *port = gputopo__pci_find(load->topology, address);
	if (port)
		return port->kind == GPUTOPO_PCI_ROOT_PORT ? port : host_bridge;
	port = gputopo__pci_add(load->topology, address);
	if (port)
		gputopo__pci_attach_bridge(port, host_bridge);
	return port;
}

static void read_properties(const struct xml_element *element, struct gputopo_pci *pci)
{
	int width = gputopo__xml_int(element, "link_width");

	pci->class = hex_of(element, "class");
	pci->vendor = hex_of(element, "vendor");
	pci->device = hex_of(element, "device");
	pci->link.max_speed = gputopo__parse_link_speed(gputopo__xml_get(element, "link_speed"));
	pci->link.max_width = width > 0 && width <= 32 ? width : UNKNOWN;
	if (child_named(element, "pci") ||
	    (has_class(pci->class, BRIDGE_CLASS) && !element->first_child))
		pci->kind = GPUTOPO_PCI_SWITCH;
}

static void read_pci(struct load *load, const struct xml_element *element,
		     struct gputopo_pci *parent, int node)
{
	pci_address address;

	if (load->status < 0 || !gputopo__xml_address(load, element, "busid", &address))
		return;

	/* Our exports repeat a switch below each node that has a device behind it. */
	const struct gputopo_pci *twin = gputopo__pci_find(load->topology, address);
	if (twin && !(twin->kind == GPUTOPO_PCI_SWITCH && child_named(element, "pci")))
		gputopo__refuse(load, element->line, -EINVAL, "%s is listed twice",
				gputopo__xml_get(element, "busid"));

	struct gputopo_pci *pci = gputopo__pci_add(load->topology, address);
	if (!pci || !gputopo__xml_pci_fits(load, element))
		return;
	read_properties(element, pci);
	gputopo__pci_set_node(pci, node, GPUTOPO_SOURCE_HINTS);
	gputopo__pci_attach(pci, parent ? parent : parent_of_top(load, element, pci));
	if (pci->kind == GPUTOPO_PCI_ENDPOINT)
		read_endpoint(load, element, pci);
	xml_for_each_child(child, element, "pci")
		read_pci(load, child, pci, node);
}

/* The machine's CPUs, or NULL. Some clouds give all nodes one mask, which cannot be believed. */
static const struct gputopo_set *gather_cpus(struct load *load)
{
	const struct gputopo_set *all = &gputopo__empty_set;
	bool overlap = false;

	for_each_node(node, load->topology) {
		overlap |= gputopo_set_overlap(all, node->cpus) > 0;
		if (node->cpus)
			all = gputopo__set_or(load->arena, all, node->cpus);
	}
	if (!overlap)
		return gputopo__set_is_empty(all) ? NULL : all;
	WARN(load->topology, "topology-inconsistent",
	     "%s gives the same CPUs to several nodes, so the nodes' CPUs are unknown", load->name);
	for_each_node(node, load->topology)
		node->cpus = NULL;
	return NULL;
}

static void read_cpu(struct load *load, const struct xml_element *cpu)
{
	const char *numa_id = gputopo__xml_get(cpu, "numaid");
	const char *affinity = gputopo__xml_get(cpu, "affinity");
	int id = gputopo__parse_int(numa_id);
	struct gputopo_node *node = id < 0 ? NULL : gputopo__xml_add_node(load, cpu, id);

	if (id < 0 && !gputopo__xml_has(cpu, "numaid", "-1"))
		gputopo__refuse(load, cpu->line, -EINVAL, "numaid=\"%.40s\" is no node number",
				numa_id ? numa_id : "");
	if (node && affinity && *affinity) {
		node->cpus = gputopo__xml_mask(load, cpu, "affinity");
		/* The reader of masks lets hwloc's mask without an end pass. */
		if (!node->cpus)
			gputopo__refuse(load, cpu->line, -EINVAL,
					"affinity=\"%.40s\" is no hexadecimal mask", affinity);
	}
	xml_for_each_child(child, cpu, "pci")
		read_pci(load, child, NULL, id);
}

/* Fills in where an <nvlink> leads. Returns false if that is a GPU which the file lacks. */
static bool read_far_end(struct load *load, const struct xml_element *element,
			 struct gputopo_nvlink *links)
{
	int class = hex_of(element, "tclass");

	if (has_class(class, NVSWITCH_CLASS)) {
		/* NCCL marks a link to a POWER CPU with 0x068001. */
		links->kind = class & 1 ? GPUTOPO_NVLINK_TO_CPU : GPUTOPO_NVLINK_TO_SWITCH;
		return true;
	}
	links->kind = GPUTOPO_NVLINK_TO_GPU;
	links->peer = gputopo__gpu_by_address(load->topology, gputopo__xml_get(element, "target"));
	return links->peer;
}

static void read_link(struct load *load, struct gputopo_gpu *gpu, const struct xml_element *element)
{
	const char *count = gputopo__xml_get(element, "count");
	struct gputopo_nvlink links = { .count = (int)gputopo__parse_number(count, 10, 1024) };
	int64_t rate = load->topology->vendor->link_rate(gpu);
	bool is_link = gputopo__xml_is(element, load->topology->vendor->nccl_link_element);

	if (gputopo__xml_is(element, "c2c")) {
		links.kind = GPUTOPO_NVLINK_C2C;
		rate = gputopo__xml_int(element, "bw") * INT64_C(1000000);
	} else if (!is_link || !read_far_end(load, element, &links) || links.peer == gpu) {
		return;
	}
	links.bandwidth = rate > 0 ? rate * links.count : UNKNOWN;
	gputopo__gpu_add_nvlinks(load->topology, gpu, links);
}

/* A link may lead to a GPU that comes later, so this is a second walk. */
static void read_links(struct load *load, const struct xml_element *element)
{
	const struct xml_element *gpu_element = child_named(element, "gpu");
	struct gputopo_gpu *gpu =
		gputopo__gpu_by_address(load->topology, gputopo__xml_get(element, "busid"));

	xml_for_each_child(child, element, "pci")
		read_links(load, child);
	if (!gpu || !gpu_element)
		return;
	gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_HINTS;
	xml_for_each_child(link, gpu_element, NULL)
		read_link(load, gpu, link);
}

/* Where NVLinks join several machines, NCCL dumps them all, and marks each one's nodes. */
static void read_first_host(struct load *load, const struct xml_element *top,
			    void (*read)(struct load *load, const struct xml_element *cpu))
{
	const char *first_host = NULL;

	xml_for_each_child(cpu, top, "cpu") {
		const char *host = gputopo__xml_get(cpu, "host_hash");

		if (!first_host)
			first_host = host;
		if (host && strcasecmp(host, first_host) != 0)
			WARN(load->topology, "source-partial",
			     "%s describes several hosts; only the first of them is read",
			     load->name);
		else if (load->status == 0)
			read(load, cpu);
	}
}

void gputopo__read_nccl_xml(struct load *load, const struct xml_element *top)
{
	struct gputopo_topology *topology = load->topology;

	if (!gputopo__xml_is(top, "system") || !child_named(top, "cpu"))
		gputopo__refuse(load, top->line, -EINVAL,
				"NCCL XML is <cpu> elements in a <system>; this <%.40s> is not",
				top->name);
	read_first_host(load, top, read_cpu);
	read_first_host(load, top, read_links);
	topology->cpus = gather_cpus(load);
	topology->allowed_cpus = topology->cpuset = topology->cpus;
	topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_HINTS;
	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_ASSUMED;
}
