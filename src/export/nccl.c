/* SPDX-License-Identifier: Apache-2.0 */
/*
 * NCCL_TOPO_FILE. NCCL's parser wants no declaration, no tabs and one tag a line. It ignores
 * attributes that it does not know, and finds out for itself those that are left out.
 */
#include "export/export.h"

#define MOST_VALUE_LENGTH 40
#define CLASS_OF_NVSWITCHES 0x068000
#define CLASS_OF_THE_CPU 0x068001

/* NCCL has room for 256, and adds its own for the GPUs, NICs and links that it finds. */
#define MOST_ELEMENTS (256 - 32)

/* Each choice leaves out more than the one before. NCCL finds by itself the NICs that it uses. */
enum nic_choice {
	ALL_NICS,
	NO_SPARE_VIRTUAL_NICS,
	NO_SPARE_NICS,
};

struct writer {
	struct xml xml;
	enum nic_choice choice;
	int net_count;
};

static const char *text_attribute(const char *name, const char *text)
{
	return text ? attribute(name, shorten(text, MOST_VALUE_LENGTH)) : "";
}

static void write_link(struct xml *xml, const struct gputopo_edge *edge)
{
	const struct gputopo_nvlink *links = edge->links;
	int class = links->kind == GPUTOPO_NVLINK_TO_CPU ? CLASS_OF_THE_CPU : CLASS_OF_NVSWITCHES;
	const char *target = "fffffff:ff:ff.0";

	if (links->peer) {
		target = gputopo_gpu_address(links->peer);
		class = pci_class(gputopo_object_parent(edge->to));
	}
	if (links->kind != GPUTOPO_NVLINK_C2C)
		xml_line(xml, "<%s target=\"%s\" count=\"%d\" tclass=\"0x%06x\"/>",
			 is_amd(xml->topology) ? "xgmi" : "nvlink", target, links->count,
			 (unsigned int)class);
	else if (links->bandwidth > 0)
		xml_line(xml, "<c2c count=\"%d\"%s/>", links->count,
			 number_attribute("bw", links->bandwidth / links->count / 1000000));
}

/* An import takes a <gpu> without links to have none, and the device id tells the rest. */
static bool says_nothing_new(const struct gputopo_gpu *gpu)
{
	return !gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) &&
	       gputopo_pci_get_identity(gputopo_gpu_pci(gpu)).vendor >= 0 &&
	       gputopo_gpu_source(gpu, GPUTOPO_FACT_CAPABILITY) == GPUTOPO_SOURCE_TABLE;
}

/* `dev` is left to NCCL: it is the NVML index, which differs from one container to the next. */
static void write_gpu(struct xml *xml, const struct gputopo_object *object)
{
	const struct gputopo_gpu *gpu = gputopo_object_gpu(object);
	const char *attributes = number_attribute("sm", gputopo_gpu_capability(gpu));

	if (says_nothing_new(gpu))
		return;

	/* RCCL keeps NCCL's name `sm` for the number of compute units. */
	if (is_amd(xml->topology))
		attributes = PHRASE("", number_attribute("dev", gputopo_gpu_ordinal(gpu)),
				    number_attribute("sm", gputopo_gpu_compute_units(gpu)),
				    text_attribute("gcn", gputopo_gpu_gfx(gpu)));
	if (gputopo_object_edge_count(object) == 0) {
		xml_line(xml, "<gpu%s/>", attributes);
		return;
	}
	xml_line(xml, "<gpu%s>", attributes);
	for (size_t i = 0; i < gputopo_object_edge_count(object); i++)
		write_link(xml, gputopo_object_edge_at(object, i));
	xml_line(xml, "</gpu>");
}

static void write_net(struct xml *xml, const struct gputopo_nic *nic, int number)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const char *up = status.usable ? "unknown" : "0";

	xml_line(xml, "<net%s/>",
		 PHRASE("", text_attribute("name", gputopo_nic_name(nic)),
			number_attribute("dev", number),
			status.rate > 0 ? number_attribute("speed", status.rate / 125000) : NULL,
			attribute("guid", gputopo_nic_is_rdma(nic) ? NULL : "0x0"),
			attribute("up", status.usable == 1 ? NULL : up),
			attribute("fabric", fabric_word(nic)),
			text_attribute("bond", status.bond)));
}

static void open_pci(struct xml *xml, const struct gputopo_object *object, bool is_top)
{
	const struct gputopo_pci *pci = gputopo_object_pci(object);
	struct gputopo_pci_identity identity = gputopo_pci_get_identity(pci);
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	struct list attributes = { 0 };

	push(&attributes, attribute("busid", gputopo_pci_address(pci)));
	if (pci_class(object) >= 0)
		push(&attributes, format(" class=\"0x%06x\"", (unsigned int)pci_class(object)));
	if (identity.vendor >= 0 && identity.device >= 0)
		push(&attributes,
		     format(" vendor=\"0x%04x\" device=\"0x%04x\"", (unsigned int)identity.vendor,
			    (unsigned int)identity.device));
	if (link.usable_speed > 0 && link.usable_width > 0)
		push(&attributes, format(" link_speed=\"%d.%d GT/s PCIe\" link_width=\"%d\"",
					 link.usable_speed / 1000, link.usable_speed % 1000 / 100,
					 link.usable_width));

	/* These attributes are our own, so that an import can tell PIX, PHB and NODE apart. */
	while (is_top && (pci = gputopo_pci_parent(pci))) {
		bool is_host_bridge = gputopo_pci_get_kind(pci) == GPUTOPO_PCI_HOST_BRIDGE;

		push(&attributes, attribute(is_host_bridge ? "host_bridge" : "root_port",
					    gputopo_pci_address(pci)));
	}
	xml_line(xml, "<pci%s>", join(attributes, ""));
}

/* Whether a GPU or a chosen NIC hangs off an object by PCIe. */
static bool has_devices(const struct writer *writer, const struct gputopo_object *object)
{
	const struct gputopo_nic *nic = gputopo_object_nic(object);

	if (is_kind(object, GPUTOPO_OBJECT_GPU))
		return gputopo_gpu_get_state(gputopo_object_gpu(object)) != GPUTOPO_GPU_LOST;
	if (nic && (writer->choice == ALL_NICS || serves_a_gpu(writer->xml.topology, nic)))
		return true;
	if (nic && writer->choice == NO_SPARE_VIRTUAL_NICS)
		return !gputopo_pci_get_identity(gputopo_nic_pci(nic)).physical_function;
	for_each_child(child, object)
		if (gputopo_object_pci(child) && has_devices(writer, child))
			return true;
	return false;
}

static void write_function(struct writer *writer, const struct gputopo_object *function)
{
	const struct gputopo_object *gpu = child_of_kind(function, GPUTOPO_OBJECT_GPU);

	if (gpu)
		write_gpu(&writer->xml, gpu);
	if (!child_of_kind(function, GPUTOPO_OBJECT_NIC))
		return;
	xml_line(&writer->xml, "<nic>");
	for_each_child(child, function)
		if (gputopo_object_nic(child) && gputopo_nic_name(gputopo_object_nic(child)))
			write_net(&writer->xml, gputopo_object_nic(child), writer->net_count++);
	xml_line(&writer->xml, "</nic>");
}

/* NCCL has one element for a switch, and none for ports and host bridges. */
static void write_bus_below(struct writer *writer, const struct gputopo_object *object, bool is_top)
{
	for_each_child(child, object) {
		if (!is_on_the_bus(child) || !has_devices(writer, child))
			continue;
		if (is_kind(child, GPUTOPO_OBJECT_PORT) ||
		    is_kind(child, GPUTOPO_OBJECT_HOST_BRIDGE)) {
			write_bus_below(writer, child, is_top);
			continue;
		}
		open_pci(&writer->xml, child, is_top);
		write_bus_below(writer, child, false);
		write_function(writer, child);
		xml_line(&writer->xml, "</pci>");
	}
}

/* `object` is a node, or the machine for the devices whose node is unknown. */
static void write_cpu(struct writer *writer, const struct gputopo_object *object)
{
	const struct gputopo_node *node = gputopo_object_node(object);
	const char *affinity =
		has_cpus(node) ? mask_text(gputopo_node_cpus(node), MASK_KERNEL) : NULL;

	xml_line(&writer->xml, "<cpu numaid=\"%d\"%s>", node ? gputopo_node_id(node) : -1,
		 attribute("affinity", affinity));
	write_bus_below(writer, object, true);
	xml_line(&writer->xml, "</cpu>");
}

static void write_system(struct writer *writer, const struct gputopo_tree *tree)
{
	const struct gputopo_topology *topology = writer->xml.topology;

	xml_line(&writer->xml, "<system version=\"%d\">", is_amd(topology) ? 2 : 1);
	for_each_node(node, topology) {
		const struct gputopo_object *object = gputopo_tree_find_node(tree, node);

		if (has_cpus(node) || gputopo_node_get_kind(node) == GPUTOPO_NODE_UNKNOWN ||
		    has_devices(writer, object))
			write_cpu(writer, object);
	}
	if (has_devices(writer, gputopo_tree_root(tree)) || gputopo_node_count(topology) == 0)
		write_cpu(writer, gputopo_tree_root(tree));
	xml_line(&writer->xml, "</system>");
}

void export_nccl(FILE *out, const struct gputopo_topology *topology)
{
	const struct gputopo_tree *tree = tree_of(topology);
	struct writer writer;
	const char *text;

	for (enum nic_choice choice = ALL_NICS;; choice++) {
		struct buffer *buffer = buffer_begin();

		writer = (struct writer){ { buffer->out, .topology = topology }, .choice = choice };
		write_system(&writer, tree);
		text = buffer_end(buffer);
		if (writer.xml.element_count <= MOST_ELEMENTS)
			break;
		if (choice == NO_SPARE_NICS)
			fail(EXIT_FAILED,
			     "NCCL has room for %d elements from a file, and this machine's GPUs "
			     "and their NICs need %d",
			     MOST_ELEMENTS, writer.xml.element_count);
	}
	if (writer.choice != ALL_NICS)
		report_warning("nic-left-out",
			       "NCCL has room for %d elements from a file, so the %s that no GPU "
			       "uses are left out",
			       MOST_ELEMENTS,
			       writer.choice == NO_SPARE_NICS ? "NICs" : "virtual functions");
	fputs(text, out);
}
