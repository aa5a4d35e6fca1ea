/* SPDX-License-Identifier: Apache-2.0 */
/*
 * NCCL_TOPO_FILE. NCCL's parser wants no declaration, no tabs and one tag a line. It ignores
 * attributes that it does not know, and finds out for itself those that are left out.
 */
#include "export/export.h"
#include "render/words.h"
#include "support/links.h"

#define MOST_VALUE_LENGTH 40

struct writer {
	FILE *out;
	const struct gputopo_topology *topology;
	int net_count;
};

static void write_nvlinks(const struct writer *writer, const struct gputopo_gpu *gpu, int indent)
{
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++) {
		const struct gputopo_nvlink *links = gputopo_gpu_nvlink_at(gpu, i);
		int class = links->peer ? pci_class(writer->topology, gputopo_gpu_pci(links->peer))
			    : links->kind == GPUTOPO_NVLINK_TO_CPU ? 0x068001
								   : 0x068000;

		if (links->kind != GPUTOPO_NVLINK_C2C)
			fprintf(writer->out,
				"%*s<nvlink target=\"%s\" count=\"%d\" tclass=\"0x%06x\"/>\n",
				indent, "",
				links->peer ? gputopo_gpu_address(links->peer) : "fffffff:ff:ff.0",
				links->count, (unsigned int)class);
		else if (links->bandwidth > 0)
			fprintf(writer->out, "%*s<c2c count=\"%d\" bw=\"%lld\"/>\n", indent, "",
				links->count,
				(long long)(links->bandwidth / links->count / 1000000));
	}
}

/* `dev` is left to NCCL: it is the NVML index, which differs from one container to the next. */
static void write_gpu(const struct writer *writer, const struct gputopo_gpu *gpu, int indent)
{
	if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) &&
	    gputopo_pci_vendor(gputopo_gpu_pci(gpu)) >= 0 &&
	    gputopo_gpu_source(gpu, GPUTOPO_FACT_CAPABILITY) == GPUTOPO_SOURCE_TABLE)
		return;
	fprintf(writer->out, "%*s<gpu", indent, "");
	if (gputopo_gpu_capability(gpu) >= 0)
		fprintf(writer->out, " sm=\"%d\"", gputopo_gpu_capability(gpu));
	fputs(gputopo_gpu_nvlink_count(gpu) ? ">\n" : "/>\n", writer->out);
	write_nvlinks(writer, gpu, indent + 2);
	if (gputopo_gpu_nvlink_count(gpu))
		fprintf(writer->out, "%*s</gpu>\n", indent, "");
}

static void write_nets(struct writer *writer, const struct vector *nics, int indent)
{
	fprintf(writer->out, "%*s<nic>\n", indent, "");
	for (size_t i = 0; i < nics->count; i++) {
		const struct gputopo_nic *nic = nics->items[i];

		if (!gputopo_nic_name(nic))
			continue;
		fprintf(writer->out, "%*s<net name=\"%s\" dev=\"%d\"", indent + 2, "",
			xml_text(shorten(gputopo_nic_name(nic), MOST_VALUE_LENGTH)),
			writer->net_count++);
		if (gputopo_nic_rate(nic) > 0)
			fprintf(writer->out, " speed=\"%lld\"",
				(long long)(gputopo_nic_rate(nic) / 125000));
		if (!gputopo_nic_is_rdma(nic))
			fputs(" guid=\"0x0\"", writer->out);
		if (gputopo_nic_usable(nic) != 1)
			fprintf(writer->out, " up=\"%s\"",
				gputopo_nic_usable(nic) ? "unknown" : "0");
		fputs("/>\n", writer->out);
	}
	fprintf(writer->out, "%*s</nic>\n", indent, "");
}

static void write_attributes(const struct writer *writer, const struct gputopo_pci *pci,
			     bool is_top)
{
	int class = pci_class(writer->topology, pci), speed = usable_link_speed(pci);
	FILE *out = writer->out;

	if (class >= 0)
		fprintf(out, " class=\"0x%06x\"", (unsigned int)class);
	if (gputopo_pci_vendor(pci) >= 0 && gputopo_pci_device(pci) >= 0)
		fprintf(out, " vendor=\"0x%04x\" device=\"0x%04x\"",
			(unsigned int)gputopo_pci_vendor(pci),
			(unsigned int)gputopo_pci_device(pci));
	if (speed > 0 && usable_link_width(pci) > 0)
		fprintf(out, " link_speed=\"%d.%d GT/s PCIe\" link_width=\"%d\"", speed / 1000,
			speed % 1000 / 100, usable_link_width(pci));

	/* Our own, so that an import can tell PIX, PHB and NODE apart. */
	for (const struct gputopo_pci *above = gputopo_pci_parent(pci); is_top && above;
	     above = gputopo_pci_parent(above))
		fprintf(out, " %s=\"%s\"",
			gputopo_pci_get_kind(above) == GPUTOPO_PCI_HOST_BRIDGE ? "host_bridge"
									       : "root_port",
			gputopo_pci_address(above));
}

/* NCCL has one element for a switch, and none for its ports. */
static void write_pci(struct writer *writer, const struct gputopo_pci *pci, int indent, bool is_top)
{
	struct vector children = pci_children(writer->topology, pci),
		      nics = nics_at_pci(writer->topology, pci);
	bool is_port = gputopo_pci_get_kind(pci) == GPUTOPO_PCI_ROOT_PORT ||
		       gputopo_pci_get_kind(pci) == GPUTOPO_PCI_DOWNSTREAM_PORT;
	size_t index;
	const struct gputopo_gpu *gpu = gpu_at_pci(writer->topology, pci, &index);

	if (gpu ? gputopo_gpu_get_state(gpu) == GPUTOPO_GPU_LOST : !children.count && !nics.count)
		return;
	if (!is_port) {
		fprintf(writer->out, "%*s<pci busid=\"%s\"", indent, "", gputopo_pci_address(pci));
		write_attributes(writer, pci, is_top);
		fputs(">\n", writer->out);
	}
	for (size_t i = 0; i < children.count; i++)
		write_pci(writer, children.items[i], is_port ? indent : indent + 2,
			  is_top && is_port);
	if (gpu)
		write_gpu(writer, gpu, indent + 2);
	if (nics.count)
		write_nets(writer, &nics, indent + 2);
	if (!is_port)
		fprintf(writer->out, "%*s</pci>\n", indent, "");
}

static void write_cpu(struct writer *writer, const struct vector *tops,
		      const struct gputopo_node *node)
{
	struct vector own = { 0 };

	for (size_t i = 0; i < tops->count; i++)
		if (gputopo_node_find(writer->topology, gputopo_pci_numa_node(tops->items[i])) ==
		    node)
			push(&own, tops->items[i]);
	if (own.count == 0 && (node ? gputopo_node_get_kind(node) > GPUTOPO_NODE_CPU
				    : gputopo_node_count(writer->topology) > 0))
		return;

	fprintf(writer->out, "  <cpu numaid=\"%d\"", node ? gputopo_node_id(node) : -1);
	if (node && gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU)
		fprintf(writer->out, " affinity=\"%s\"", mask_text(gputopo_node_cpus(node), ""));
	fputs(">\n", writer->out);
	for (size_t i = 0; i < own.count; i++)
		write_pci(writer, own.items[i], 4, true);
	fputs("  </cpu>\n", writer->out);
}

void export_nccl(FILE *out, const struct gputopo_topology *topology)
{
	struct writer writer = { .out = out, .topology = topology };
	struct vector tops = pci_children(topology, NULL);

	/* The turn past the last node is for devices whose node is unknown. */
	fputs("<system version=\"1\">\n", out);
	for (size_t i = 0; i <= gputopo_node_count(topology); i++)
		write_cpu(&writer, &tops, gputopo_node_at(topology, i));
	fputs("</system>\n", out);
}
