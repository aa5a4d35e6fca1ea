/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nccl/nccl.h"

#include "source/linux/linux.h"

#include <string.h>
#include <strings.h>

#define BRIDGE_CLASS 0x0604
#define ETHERNET_CLASS 0x0200
#define INFINIBAND_CLASS 0x0207
#define MOST_SOCKET_GUID 0xffff
#define NVSWITCH_CLASS 0x0680

struct nccl_file {
	struct gputopo_topology *topology;
	struct arena *arena;
	const char *name;
	struct gputopo_error *error;
	struct list gpu_elements;
};

#define REFUSE(file, element, status, format, ...) \
	FAIL((file)->error, (status), "%s:%lu: " format, (file)->name, (element)->line, __VA_ARGS__)

static int hex_of(const struct xml_element *element, const char *attribute)
{
	return (int)gputopo__parse_number(gputopo__xml_get(element, attribute), 16, 0xffffff);
}

static const struct xml_element *child_named(const struct xml_element *element, const char *name)
{
	xml_for_each_child(child, element)
		if (gputopo__xml_is(child, name))
			return child;
	return NULL;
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
	int number = gputopo__parse_int(gputopo__xml_get(net, "port"));
	int megabits = gputopo__parse_int(gputopo__xml_get(net, "speed"));
	const char *up = gputopo__xml_get(net, "up");

	/* NCCL lists only ports that are up. Our exports list the others too, and say so. */
	return (struct gputopo_port){
		.number = number > 0 ? number : 1,
		.up = up ? (int)gputopo__parse_number(up, 10, 1) : 1,
		.rate = megabits > 0 ? megabits * BYTES_PER_MEGABIT : UNKNOWN,
	};
}

static void read_net(struct nccl_file *file, const struct xml_element *net, struct gputopo_pci *pci)
{
	const char *name = gputopo__printable(file->arena, gputopo__xml_get(net, "name"));
	struct gputopo_nic *nic = gputopo__nic_add(file->topology, pci, name, !is_socket(net));
	const char *fabric = gputopo__xml_get(net, "fabric");

	if (!nic)
		return;
	gputopo__nic_add_port(file->topology, nic, read_port(net));

	/* These two attributes are our own. */
	if (fabric)
		nic->fabric = gputopo__fabric_named(fabric);
	nic->bond = gputopo__printable(file->arena, gputopo__xml_get(net, "bond"));
}

static void read_nets(struct nccl_file *file, const struct xml_element *nic_element,
		      struct gputopo_pci *pci)
{
	xml_for_each_child(net, nic_element)
		if (gputopo__xml_is(net, "net"))
			read_net(file, net, pci);
}

/* RCCL writes the same format. Older files have no vendor ids. */
static bool is_vendors_gpu(const struct vendor *vendor, const struct gputopo_pci *pci,
			   const struct xml_element *gpu_element)
{
	if (!gpu_element)
		return gputopo__is_gpu_of(vendor, pci);
	if (pci->vendor < 0)
		return vendor->is_nccl_gpu(gpu_element);
	return pci->vendor == vendor->pci_id;
}

static int read_gpu(struct nccl_file *file, const struct xml_element *element,
		    struct gputopo_pci *pci)
{
	const struct xml_element *gpu_element = child_named(element, "gpu");

	if (file->topology->gpus.count == GPUTOPO_MAX_GPUS)
		return REFUSE(file, element, -E2BIG, "the GPUs exceed the limit of %d",
			      GPUTOPO_MAX_GPUS);

	struct gputopo_gpu *gpu = gputopo__gpu_add(file->topology, pci, GPUTOPO_SOURCE_HINTS);
	if (!gpu)
		return 0;
	gpu->facts[GPUTOPO_FACT_NICS].source = GPUTOPO_SOURCE_HINTS;
	if (gpu_element) {
		file->topology->vendor->read_nccl_gpu(gpu, gpu_element);
		gputopo__list_add(file->arena, &file->gpu_elements, gpu_element);
	}
	return 0;
}

static int read_endpoint(struct nccl_file *file, const struct xml_element *element,
			 struct gputopo_pci *pci)
{
	size_t nics_before = file->topology->nics.count;

	if (is_vendors_gpu(file->topology->vendor, pci, child_named(element, "gpu")))
		return read_gpu(file, element, pci);

	xml_for_each_child(child, element)
		if (gputopo__xml_is(child, "nic"))
			read_nets(file, child, pci);
	if (file->topology->nics.count == nics_before && pci->class >= 0 &&
	    (pci->class >> 8 == ETHERNET_CLASS || pci->class >> 8 == INFINIBAND_CLASS))
		gputopo__nic_add(file->topology, pci, NULL, pci->class >> 8 == INFINIBAND_CLASS);
	return 0;
}

/*
 * The format has no host bridges or root ports, so our exports add them as attributes. Otherwise,
 * endpoints that share a bus share a host bridge, and nothing else is known to.
 */
static struct gputopo_pci *parent_of_top(struct nccl_file *file, const struct xml_element *element,
					 const struct gputopo_pci *pci)
{
	pci_address address;
	struct gputopo_pci *host_bridge;

	if (!gputopo__address_parse_bus(gputopo__xml_get(element, "host_bridge"), &address))
		return pci->kind == GPUTOPO_PCI_ENDPOINT
			       ? gputopo__host_bridge_add(file->topology, pci->address)
			       : NULL;
	host_bridge = gputopo__host_bridge_add(file->topology, address);
	if (!host_bridge ||
	    !gputopo__address_parse(gputopo__xml_get(element, "root_port"), &address))
		return host_bridge;

	struct gputopo_pci *port = gputopo__pci_find(file->topology, address);
	if (port)
		return port->kind == GPUTOPO_PCI_ROOT_PORT ? port : host_bridge;
	port = gputopo__pci_add(file->topology, address);
	if (port)
		gputopo__pci_attach_bridge(port, host_bridge);
	return port;
}

static void read_properties(const struct xml_element *element, struct gputopo_pci *pci)
{
	int width = gputopo__parse_int(gputopo__xml_get(element, "link_width"));

	pci->class = hex_of(element, "class");
	pci->vendor = hex_of(element, "vendor");
	pci->device = hex_of(element, "device");
	pci->link.max_speed = gputopo__parse_link_speed(gputopo__xml_get(element, "link_speed"));
	pci->link.max_width = width > 0 && width <= 32 ? width : UNKNOWN;
	if (child_named(element, "pci") ||
	    (pci->class >= 0 && pci->class >> 8 == BRIDGE_CLASS && !element->first_child))
		pci->kind = GPUTOPO_PCI_SWITCH;
}

static int read_pci(struct nccl_file *file, const struct xml_element *element,
		    struct gputopo_pci *parent, int node)
{
	const char *bus_id = gputopo__xml_get(element, "busid");
	pci_address address;

	if (!gputopo__address_parse(bus_id, &address))
		return REFUSE(file, element, -EINVAL, "busid=\"%.40s\" is no PCI address",
			      bus_id ? bus_id : "");

	/* Our exports repeat a switch below each node that has a device behind it. */
	const struct gputopo_pci *twin = gputopo__pci_find(file->topology, address);
	if (twin && !(twin->kind == GPUTOPO_PCI_SWITCH && child_named(element, "pci")))
		return REFUSE(file, element, -EINVAL, "%s is listed twice", bus_id);
	if (file->topology->pci.count >= GPUTOPO_MAX_PCI_FUNCTIONS)
		return REFUSE(file, element, -E2BIG, "the PCI functions exceed the limit of %d",
			      GPUTOPO_MAX_PCI_FUNCTIONS);

	struct gputopo_pci *pci = gputopo__pci_add(file->topology, address);
	if (!pci)
		return FAIL_NO_MEMORY(file->error);
	read_properties(element, pci);
	gputopo__pci_set_node(pci, node, GPUTOPO_SOURCE_HINTS);
	gputopo__pci_attach(pci, parent ? parent : parent_of_top(file, element, pci));
	if (pci->kind == GPUTOPO_PCI_ENDPOINT)
		return read_endpoint(file, element, pci);

	xml_for_each_child(child, element) {
		int status = gputopo__xml_is(child, "pci") ? read_pci(file, child, pci, node) : 0;

		if (status < 0)
			return status;
	}
	return 0;
}

static int read_node(struct nccl_file *file, const struct xml_element *cpu, int id)
{
	struct gputopo_topology *topology = file->topology;
	const char *affinity = gputopo__xml_get(cpu, "affinity");
	struct gputopo_node *node = gputopo__node_add(topology, id);

	if (!node || !affinity || !*affinity)
		return 0;

	int status = gputopo__set_parse_mask(file->arena, affinity, &node->cpus);
	if (status == -E2BIG)
		return REFUSE(file, cpu, status, "affinity exceeds the limit of %d CPUs",
			      GPUTOPO_MAX_CPUS);
	if (status < 0)
		return REFUSE(file, cpu, status, "affinity=\"%.40s\" is no hexadecimal mask",
			      affinity);
	return 0;
}

/* Some clouds' files give every node the same mask, and then none of them can be believed. */
static void distrust_cpus(struct nccl_file *file)
{
	struct gputopo_node *node;

	WARN(file->topology, "topology-inconsistent",
	     "%s gives the same CPUs to several nodes, so the nodes' CPUs are unknown", file->name);
	for_each_node(node, file->topology)
		node->cpus = NULL;
}

/* The machine's CPUs, or NULL. */
static const struct gputopo_set *gather_cpus(struct nccl_file *file)
{
	const struct gputopo_set *all = NULL;
	const struct gputopo_node *node;

	for_each_node(node, file->topology) {
		if (gputopo__set_is_empty(node->cpus))
			continue;
		if (all && gputopo_set_overlap(all, node->cpus) > 0) {
			distrust_cpus(file);
			return NULL;
		}
		all = all ? gputopo__set_or(file->arena, all, node->cpus) : node->cpus;
	}
	return all;
}

static int read_cpu(struct nccl_file *file, const struct xml_element *cpu)
{
	const char *numa_id = gputopo__xml_get(cpu, "numaid");
	int id = gputopo__parse_int(numa_id);

	if (id < 0 && (!numa_id || strcmp(numa_id, "-1") != 0))
		return REFUSE(file, cpu, -EINVAL, "numaid=\"%.40s\" is no node number",
			      numa_id ? numa_id : "");
	if (id >= GPUTOPO_MAX_NODES)
		return REFUSE(file, cpu, -E2BIG, "node %d exceeds the limit of %d nodes", id,
			      GPUTOPO_MAX_NODES);

	int status = id < 0 ? 0 : read_node(file, cpu, id);
	for (const struct xml_element *child = cpu->first_child; child && status == 0;
	     child = child->next)
		if (gputopo__xml_is(child, "pci"))
			status = read_pci(file, child, NULL, id);
	return status;
}

/* Fills in where an <nvlink> leads. Returns false if that is a GPU which the file lacks. */
static bool read_far_end(struct nccl_file *file, const struct xml_element *element,
			 struct gputopo_nvlink *links)
{
	int class = hex_of(element, "tclass");

	if (class >= 0 && class >> 8 == NVSWITCH_CLASS) {
		/* NCCL marks a link to a POWER CPU with 0x068001. */
		links->kind = class & 1 ? GPUTOPO_NVLINK_TO_CPU : GPUTOPO_NVLINK_TO_SWITCH;
		return true;
	}
	links->kind = GPUTOPO_NVLINK_TO_GPU;
	links->peer = gputopo__gpu_by_address(file->topology, gputopo__xml_get(element, "target"));
	return links->peer;
}

static void read_link(struct nccl_file *file, struct gputopo_gpu *gpu,
		      const struct xml_element *element)
{
	const char *count = gputopo__xml_get(element, "count");
	struct gputopo_nvlink links = { .count = (int)gputopo__parse_number(count, 10, 1024) };
	int64_t rate = file->topology->vendor->link_rate(gpu);
	bool is_link = gputopo__xml_is(element, file->topology->vendor->nccl_link_element);

	if (gputopo__xml_is(element, "c2c")) {
		links.kind = GPUTOPO_NVLINK_C2C;
		rate = gputopo__parse_int(gputopo__xml_get(element, "bw")) * INT64_C(1000000);
	} else if (!is_link || !read_far_end(file, element, &links) || links.peer == gpu) {
		return;
	}
	links.bandwidth = rate > 0 ? rate * links.count : UNKNOWN;
	gputopo__gpu_add_nvlinks(file->topology, gpu, links);
}

static void read_links(struct nccl_file *file, const struct xml_element *gpu_element)
{
	const char *address = gputopo__xml_get(gpu_element->parent, "busid");
	struct gputopo_gpu *gpu = gputopo__gpu_by_address(file->topology, address);

	gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_HINTS;
	xml_for_each_child(element, gpu_element)
		read_link(file, gpu, element);
}

/* Where NVLinks join several machines, NCCL dumps them all, and marks each one's nodes. */
static int read_first_host(struct nccl_file *file, const struct xml_element *top)
{
	const char *first_host = NULL;
	bool has_others = false;

	xml_for_each_child(cpu, top) {
		const char *host = gputopo__xml_get(cpu, "host_hash");

		if (!gputopo__xml_is(cpu, "cpu"))
			continue;
		if (!first_host)
			first_host = host;
		if (host && strcasecmp(host, first_host) != 0) {
			has_others = true;
			continue;
		}

		int status = read_cpu(file, cpu);
		if (status < 0)
			return status;
	}
	if (has_others)
		WARN(file->topology, "source-partial",
		     "%s describes several hosts; only the first of them is read", file->name);
	return 0;
}

int gputopo__read_nccl_xml(struct gputopo_topology *topology, const char *name,
			   const struct xml_element *top, struct gputopo_error *error)
{
	struct nccl_file file = {
		.topology = topology, .arena = &topology->arena, .name = name, .error = error
	};
	const struct xml_element *gpu_element;

	if (!gputopo__xml_is(top, "system") || !child_named(top, "cpu"))
		return REFUSE(&file, top, -EINVAL,
			      "NCCL XML is <cpu> elements in a <system>; this <%.40s> is not",
			      top->name);

	int status = read_first_host(&file, top);
	if (status < 0)
		return status;
	list_for_each(gpu_element, &file.gpu_elements)
		read_links(&file, gpu_element);

	topology->cpus = gather_cpus(&file);
	topology->allowed_cpus = topology->cpuset = topology->cpus;
	topology->sources[GPUTOPO_HOST_CPUS] = GPUTOPO_SOURCE_HINTS;
	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_ASSUMED;
	return 0;
}
