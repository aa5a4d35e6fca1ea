/* SPDX-License-Identifier: Apache-2.0 */
/* The PCI tree, GPUs and NICs in hwloc XML. */
#include "export/hwloc.h"
#include "render/words.h"

#include <stdlib.h>
#include <string.h>

enum {
	OSDEV_GPU = 1,
	OSDEV_NETWORK = 2,
	OSDEV_OPENFABRICS = 3,
	OSDEV_COPROCESSOR = 5
};

static void write_gpu(struct hwloc_writer *writer, const struct gputopo_gpu *gpu, size_t index)
{
	enum gputopo_source order = gputopo_gpu_source(gpu, GPUTOPO_FACT_ORDINAL);

	hwloc_add_link_end(writer, "OSDev", GPUTOPO_NVLINK_TO_GPU, gpu);
	hwloc_line(writer,
		   "<object type=\"OSDev\" gp_index=\"%d\" name=\"nvml%zu\" osdev_type=\"%d\">",
		   writer->last_index, index, OSDEV_GPU);
	hwloc_info(writer, "GPUModel", gputopo_gpu_name(gpu));
	hwloc_info(writer, "NVIDIAUUID", gputopo_gpu_uuid(gpu));
	hwloc_line(writer, "</object>");

	/* A reader takes this object for CUDA's own word. */
	if (order != GPUTOPO_SOURCE_CUDA && order != GPUTOPO_SOURCE_HWLOC)
		return;
	hwloc_line(writer,
		   "<object type=\"OSDev\" gp_index=\"%d\" name=\"cuda%d\" subtype=\"CUDA\" "
		   "osdev_type=\"%d\">",
		   ++writer->last_index, gputopo_gpu_ordinal(gpu), OSDEV_COPROCESSOR);
	hwloc_info(writer, "CUDAGlobalMemorySize",
		   gputopo_gpu_memory(gpu) < 0 ? NULL
					       : number_text(gputopo_gpu_memory(gpu) / 1024));
	hwloc_info(writer, "CUDAMultiProcessors", number_text(gputopo_gpu_sm_count(gpu)));
	hwloc_info(writer, "CUDACoresPerMP", number_text(gputopo_gpu_cores_per_sm(gpu)));
	hwloc_line(writer, "</object>");
}

static void write_nic(struct hwloc_writer *writer, const struct gputopo_nic *nic)
{
	hwloc_line(writer, "<object type=\"OSDev\" gp_index=\"%d\"%s osdev_type=\"%d\">",
		   ++writer->last_index,
		   gputopo_nic_name(nic) ? format(" name=\"%s\"", xml_text(gputopo_nic_name(nic)))
					 : "",
		   gputopo_nic_is_rdma(nic) ? OSDEV_OPENFABRICS : OSDEV_NETWORK);
	for (size_t i = 0; i < gputopo_nic_port_count(nic); i++) {
		const struct gputopo_port *port = gputopo_nic_port_at(nic, i);

		hwloc_info(writer, format("Port%dState", port->number),
			   port->up < 0 ? NULL
			   : port->up	? "4"
					: "1");
	}
	hwloc_line(writer, "</object>");
}

static unsigned int bus_of(const struct gputopo_pci *pci)
{
	return (unsigned int)strtoul(strchr(gputopo_pci_address(pci), ':') + 1, NULL, 16);
}

static unsigned int last_bus(const struct gputopo_topology *topology, const struct gputopo_pci *pci)
{
	struct vector children = pci_children(topology, pci);
	unsigned int last = bus_of(pci);

	for (size_t i = 0; i < children.count; i++) {
		unsigned int below = last_bus(topology, children.items[i]);

		last = below > last ? below : last;
	}
	return last;
}

/* "0000:[17-1a]": the buses from that of `first` to the last below any of `children`. */
static const char *bus_range(const struct gputopo_topology *topology,
			     const struct gputopo_pci *first, const struct vector *children)
{
	const char *address = gputopo_pci_address(first);
	unsigned int last = last_bus(topology, children->items[children->count - 1]);

	return format("%.*s:[%02x-%02x]", (int)strcspn(address, ":"), address, bus_of(first),
		      last > bus_of(first) ? last : bus_of(first));
}

static unsigned int or_zero(int id)
{
	return id < 0 ? 0 : (unsigned int)id;
}

static void write_function(struct hwloc_writer *writer, const struct gputopo_pci *pci, int depth)
{
	const struct gputopo_topology *topology = writer->topology;
	struct vector children = pci_children(topology, pci), nics = nics_at_pci(topology, pci);
	size_t index;
	const struct gputopo_gpu *gpu = gpu_at_pci(topology, pci, &index);

	if (gpu ? gputopo_gpu_get_state(gpu) == GPUTOPO_GPU_LOST : !children.count && !nics.count)
		return;

	const char *kind = "type=\"PCIDev\"";
	if (children.count)
		kind = format(
			"type=\"Bridge\"%s bridge_type=\"1-1\" depth=\"%d\" bridge_pci=\"%s\"",
			gputopo_pci_get_kind(pci) == GPUTOPO_PCI_SWITCH ? " subtype=\"Switch\""
									: "",
			depth, bus_range(topology, children.items[0], &children));
	hwloc_line(writer,
		   "<object %s gp_index=\"%d\" pci_busid=\"%s\" pci_type=\"%04x [%04x:%04x] "
		   "[0000:0000] 00\" pci_link_speed=\"%f\">",
		   kind, ++writer->last_index, gputopo_pci_address(pci),
		   or_zero(pci_class(topology, pci)) >> 8 & 0xffff,
		   gpu ? 0x10de : or_zero(gputopo_pci_vendor(pci)) & 0xffff,
		   or_zero(gputopo_pci_device(pci)) & 0xffff,
		   gputopo_pci_bandwidth(pci) < 0 ? 0 : (double)gputopo_pci_bandwidth(pci) / 1e9);
	for (size_t i = 0; i < children.count; i++)
		write_function(writer, children.items[i], depth + 1);
	if (gpu)
		write_gpu(writer, gpu, index);
	for (size_t i = 0; i < nics.count; i++)
		write_nic(writer, nics.items[i]);
	hwloc_line(writer, "</object>");
}

static bool belongs_to(const struct gputopo_topology *topology, const struct gputopo_pci *pci,
		       const struct gputopo_node *node)
{
	const struct gputopo_node *its_node =
		gputopo_node_find(topology, gputopo_pci_numa_node(pci));

	return node ==
	       (its_node && gputopo_node_get_kind(its_node) == GPUTOPO_NODE_CPU ? its_node : NULL);
}

void hwloc_write_devices(struct hwloc_writer *writer, const struct gputopo_node *node)
{
	bool *is_written = allocate(writer->tops.count, sizeof(*is_written));

	for (size_t i = 0; i < writer->tops.count; i++) {
		const struct gputopo_pci *top = writer->tops.items[i],
					 *host_bridge = gputopo_pci_parent(top);
		struct vector siblings = { 0 };

		for (size_t other = i; other < writer->tops.count; other++) {
			const struct gputopo_pci *pci = writer->tops.items[other];

			if (!is_written[other] &&
			    (pci == top ||
			     (host_bridge && gputopo_pci_parent(pci) == host_bridge)) &&
			    belongs_to(writer->topology, pci, node)) {
				is_written[other] = true;
				push(&siblings, pci);
			}
		}
		if (siblings.count && !host_bridge)
			write_function(writer, top, 1);
		if (siblings.count == 0 || !host_bridge)
			continue;
		hwloc_line(writer,
			   "<object type=\"Bridge\" gp_index=\"%d\" bridge_type=\"0-1\" "
			   "depth=\"0\" bridge_pci=\"%s\">",
			   ++writer->last_index,
			   bus_range(writer->topology, host_bridge, &siblings));
		for (size_t n = 0; n < siblings.count; n++)
			write_function(writer, siblings.items[n], 1);
		hwloc_line(writer, "</object>");
	}
}
