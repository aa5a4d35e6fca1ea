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
	FILE *out;
	const struct gputopo_topology *topology;
	const struct gputopo_tree *tree;
	enum nic_choice choice;
	int net_count;
};

static const char *attribute_text(const char *text)
{
	return xml_text(shorten(text, MOST_VALUE_LENGTH));
}

static void write_link(const struct writer *writer, const struct gputopo_edge *edge, int indent)
{
	const struct gputopo_nvlink *links = edge->links;
	const char *target = "fffffff:ff:ff.0";
	int class = CLASS_OF_NVSWITCHES;

	if (links->kind == GPUTOPO_NVLINK_C2C) {
		if (links->bandwidth > 0)
			fprintf(writer->out, "%*s<c2c count=\"%d\" bw=\"%lld\"/>\n", indent, "",
				links->count,
				(long long)(links->bandwidth / links->count / 1000000));
		return;
	}
	if (links->kind == GPUTOPO_NVLINK_TO_CPU)
		class = CLASS_OF_THE_CPU;
	if (links->peer) {
		target = gputopo_gpu_address(links->peer);
		class = pci_class(gputopo_object_parent(edge->to));
	}
	fprintf(writer->out, "%*s<%s target=\"%s\" count=\"%d\" tclass=\"0x%06x\"/>\n", indent, "",
		is_amd(writer->topology) ? "xgmi" : "nvlink", target, links->count,
		(unsigned int)class);
}

/* An import takes a <gpu> without links to have none, and the device id tells the rest. */
static bool says_nothing_new(const struct gputopo_gpu *gpu)
{
	return !gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) &&
	       gputopo_pci_get_identity(gputopo_gpu_pci(gpu)).vendor >= 0 &&
	       gputopo_gpu_source(gpu, GPUTOPO_FACT_CAPABILITY) == GPUTOPO_SOURCE_TABLE;
}

/* RCCL keeps NCCL's name `sm` for the number of compute units. */
static void write_amd_attributes(FILE *out, const struct gputopo_gpu *gpu)
{
	const char *gfx = gputopo_gpu_gfx(gpu);

	if (gputopo_gpu_ordinal(gpu) >= 0)
		fprintf(out, " dev=\"%d\"", gputopo_gpu_ordinal(gpu));
	if (gputopo_gpu_compute_units(gpu) >= 0)
		fprintf(out, " sm=\"%d\"", gputopo_gpu_compute_units(gpu));
	if (gfx)
		fprintf(out, " gcn=\"%s\"", attribute_text(gfx));
}

/* `dev` is left to NCCL: it is the NVML index, which differs from one container to the next. */
static void write_gpu(const struct writer *writer, const struct gputopo_object *object, int indent)
{
	const struct gputopo_gpu *gpu = gputopo_object_gpu(object);
	size_t edges = gputopo_object_edge_count(object);

	if (says_nothing_new(gpu))
		return;
	fprintf(writer->out, "%*s<gpu", indent, "");
	if (gputopo_gpu_capability(gpu) >= 0)
		fprintf(writer->out, " sm=\"%d\"", gputopo_gpu_capability(gpu));
	if (is_amd(writer->topology))
		write_amd_attributes(writer->out, gpu);
	if (edges == 0) {
		fputs("/>\n", writer->out);
		return;
	}
	fputs(">\n", writer->out);
	for (size_t i = 0; i < edges; i++)
		write_link(writer, gputopo_object_edge_at(object, i), indent + 2);
	fprintf(writer->out, "%*s</gpu>\n", indent, "");
}

static void write_net(struct writer *writer, const struct gputopo_nic *nic, int indent)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	const char *name = attribute_text(gputopo_nic_name(nic));

	fprintf(writer->out, "%*s<net name=\"%s\" dev=\"%d\"", indent, "", name,
		writer->net_count++);
	if (status.rate > 0)
		fprintf(writer->out, " speed=\"%lld\"", (long long)(status.rate / 125000));
	if (!gputopo_nic_is_rdma(nic))
		fputs(" guid=\"0x0\"", writer->out);
	if (status.usable != 1)
		fprintf(writer->out, " up=\"%s\"", status.usable ? "unknown" : "0");
	fprintf(writer->out, " fabric=\"%s\"", fabric_word(nic));
	if (status.bond)
		fprintf(writer->out, " bond=\"%s\"", attribute_text(status.bond));
	fputs("/>\n", writer->out);
}

static void write_nics(struct writer *writer, const struct gputopo_object *function, int indent)
{
	fprintf(writer->out, "%*s<nic>\n", indent, "");
	for_each_child(child, function) {
		const struct gputopo_nic *nic = gputopo_object_nic(child);

		if (nic && gputopo_nic_name(nic))
			write_net(writer, nic, indent + 2);
	}
	fprintf(writer->out, "%*s</nic>\n", indent, "");
}

static void write_attributes(FILE *out, const struct gputopo_object *object)
{
	const struct gputopo_pci *pci = gputopo_object_pci(object);
	struct gputopo_pci_identity identity = gputopo_pci_get_identity(pci);
	struct gputopo_pci_link link = gputopo_pci_get_link(pci);
	int class = pci_class(object);
	int speed = link.usable_speed;
	int width = link.usable_width;

	if (class >= 0)
		fprintf(out, " class=\"0x%06x\"", (unsigned int)class);
	if (identity.vendor >= 0 && identity.device >= 0)
		fprintf(out, " vendor=\"0x%04x\" device=\"0x%04x\"", (unsigned int)identity.vendor,
			(unsigned int)identity.device);
	if (speed > 0 && width > 0)
		fprintf(out, " link_speed=\"%d.%d GT/s PCIe\" link_width=\"%d\"", speed / 1000,
			speed % 1000 / 100, width);
}

/* These attributes are our own, so that an import can tell PIX, PHB and NODE apart. */
static void write_bridges_above(FILE *out, const struct gputopo_pci *pci)
{
	while ((pci = gputopo_pci_parent(pci))) {
		bool is_host_bridge = gputopo_pci_get_kind(pci) == GPUTOPO_PCI_HOST_BRIDGE;

		fprintf(out, " %s=\"%s\"", is_host_bridge ? "host_bridge" : "root_port",
			gputopo_pci_address(pci));
	}
}

static bool is_chosen(const struct writer *writer, const struct gputopo_object *nic)
{
	if (writer->choice == ALL_NICS || serves_a_gpu(writer->topology, gputopo_object_nic(nic)))
		return true;
	if (writer->choice == NO_SPARE_NICS)
		return false;
	return !gputopo_pci_get_identity(gputopo_object_pci(nic)).physical_function;
}

/* Whether there is a GPU or a chosen NIC at or below an object. */
static bool matters(const struct writer *writer, const struct gputopo_object *object)
{
	if (is_kind(object, GPUTOPO_OBJECT_GPU))
		return gputopo_gpu_get_state(gputopo_object_gpu(object)) != GPUTOPO_GPU_LOST;
	if (is_kind(object, GPUTOPO_OBJECT_NIC))
		return is_chosen(writer, object);
	for_each_child(child, object)
		if (matters(writer, child))
			return true;
	return false;
}

static void write_pci(struct writer *writer, const struct gputopo_object *object, int indent,
		      bool is_top);

static void write_bus_below(struct writer *writer, const struct gputopo_object *object, int indent,
			    bool is_top)
{
	for_each_child(child, object)
		if (is_on_the_bus(child))
			write_pci(writer, child, indent, is_top);
}

/* NCCL has one element for a switch, and none for ports and host bridges. */
static void write_pci(struct writer *writer, const struct gputopo_object *object, int indent,
		      bool is_top)
{
	const struct gputopo_pci *pci = gputopo_object_pci(object);
	const struct gputopo_object *gpu = child_of_kind(object, GPUTOPO_OBJECT_GPU);

	if (!matters(writer, object))
		return;
	if (is_kind(object, GPUTOPO_OBJECT_PORT) || is_kind(object, GPUTOPO_OBJECT_HOST_BRIDGE)) {
		write_bus_below(writer, object, indent, is_top);
		return;
	}
	fprintf(writer->out, "%*s<pci busid=\"%s\"", indent, "", gputopo_pci_address(pci));
	write_attributes(writer->out, object);
	if (is_top)
		write_bridges_above(writer->out, pci);
	fputs(">\n", writer->out);
	write_bus_below(writer, object, indent + 2, false);
	if (gpu)
		write_gpu(writer, gpu, indent + 2);
	if (child_of_kind(object, GPUTOPO_OBJECT_NIC))
		write_nics(writer, object, indent + 2);
	fprintf(writer->out, "%*s</pci>\n", indent, "");
}

static bool has_devices(const struct writer *writer, const struct gputopo_object *object)
{
	for_each_child(child, object)
		if (is_on_the_bus(child) && matters(writer, child))
			return true;
	return false;
}

/* `object` is a node, or the machine for the devices whose node is unknown. */
static void write_cpu(struct writer *writer, const struct gputopo_object *object)
{
	const struct gputopo_node *node = gputopo_object_node(object);
	struct mask mask;

	fprintf(writer->out, "  <cpu numaid=\"%d\"", node ? gputopo_node_id(node) : -1);
	if (node && gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU)
		fprintf(writer->out, " affinity=\"%s\"",
			mask_text(&mask, gputopo_node_cpus(node), MASK_KERNEL));
	fputs(">\n", writer->out);
	write_bus_below(writer, object, 4, true);
	fputs("  </cpu>\n", writer->out);
}

static bool may_have_cpus(const struct gputopo_node *node)
{
	enum gputopo_node_kind kind = gputopo_node_get_kind(node);

	return kind == GPUTOPO_NODE_CPU || kind == GPUTOPO_NODE_UNKNOWN;
}

static const char *system_text(struct writer writer)
{
	const struct gputopo_object *machine = gputopo_tree_root(writer.tree);
	struct buffer *buffer = buffer_begin();

	writer.out = buffer->out;
	fprintf(writer.out, "<system version=\"%d\">\n", is_amd(writer.topology) ? 2 : 1);
	for_each_node(node, writer.topology) {
		const struct gputopo_object *object = gputopo_tree_find_node(writer.tree, node);

		if (may_have_cpus(node) || has_devices(&writer, object))
			write_cpu(&writer, object);
	}
	if (has_devices(&writer, machine) || gputopo_node_count(writer.topology) == 0)
		write_cpu(&writer, machine);
	fputs("</system>\n", writer.out);
	buffer_end(buffer);
	return buffer->bytes.data;
}

static size_t count_elements(const char *xml)
{
	size_t count = 0;

	for (const char *tag = xml; (tag = strchr(tag, '<')); tag++)
		if (tag[1] != '/')
			count++;
	return count;
}

void export_nccl(FILE *out, const struct gputopo_topology *topology)
{
	struct writer writer = { .topology = topology, .tree = tree_of(topology) };

	const char *text = system_text(writer);
	while (count_elements(text) > MOST_ELEMENTS && writer.choice != NO_SPARE_NICS) {
		writer.choice++;
		text = system_text(writer);
	}
	if (count_elements(text) > MOST_ELEMENTS)
		fail(EXIT_FAILED,
		     "NCCL has room for %d elements from a file, and this machine's GPUs and "
		     "their NICs need %zu",
		     MOST_ELEMENTS, count_elements(text));
	if (writer.choice != ALL_NICS)
		report_warning("nic-left-out",
			       "NCCL has room for %d elements from a file, so the %s that no GPU "
			       "uses are left out",
			       MOST_ELEMENTS,
			       writer.choice == NO_SPARE_NICS ? "NICs" : "virtual functions");
	fputs(text, out);
}
