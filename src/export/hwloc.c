/* SPDX-License-Identifier: Apache-2.0 */
/* hwloc XML of version 2, which every hwloc since 2.0 loads. Written from our graph, so any source
 * serves. */
#include "export/hwloc.h"

#include "export/hierarchy.h"
#include "render/words.h"

#include <string.h>

#define FROM_OS_MEANING_LATENCY 5
#define FROM_OS_MEANING_BANDWIDTH 9

void hwloc_line(struct hwloc_writer *writer, const char *pattern, ...)
{
	bool closes = strncmp(pattern, "</", 2) == 0;
	va_list arguments;

	writer->depth -= closes;
	fprintf(writer->out, "%*s", 2 * writer->depth, "");
	va_start(arguments, pattern);
	vfprintf(writer->out, pattern, arguments);
	va_end(arguments);
	fputc('\n', writer->out);
	writer->depth += !strstr(pattern, "</") && !strstr(pattern, "/>");
}

void hwloc_info(struct hwloc_writer *writer, const char *name, const char *value)
{
	if (value)
		hwloc_line(writer, "<info name=\"%s\" value=\"%s\"/>", name, xml_text(value));
}

static const char *sets_text(const struct gputopo_set *cpus, const struct gputopo_set *nodes)
{
	const char *cpu_mask = mask_text(cpus, "0x"), *node_mask = mask_text(nodes, "0x");

	return format("cpuset=\"%s\" complete_cpuset=\"%s\" nodeset=\"%s\" complete_nodeset=\"%s\"",
		      cpu_mask, cpu_mask, node_mask, node_mask);
}

static const struct gputopo_gpu *owner_of(const struct gputopo_topology *topology,
					  const struct gputopo_node *node)
{
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		if (gputopo_gpu_memory_node(gputopo_gpu_at(topology, i)) == gputopo_node_id(node))
			return gputopo_gpu_at(topology, i);
	return NULL;
}

/* The node with CPUs beside which hwloc would put a node; NULL for the machine as a whole. */
static const struct gputopo_node *anchor_of(const struct gputopo_topology *topology,
					    const struct gputopo_node *node)
{
	const struct gputopo_gpu *gpu = owner_of(topology, node);

	if (gputopo_node_get_kind(node) != GPUTOPO_NODE_CPU)
		node = gpu ? gputopo_node_find(topology, gputopo_gpu_numa_node(gpu)) : NULL;
	return node && gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU ? node : NULL;
}

static const struct gputopo_set *nodes_near(const struct gputopo_topology *topology,
					    const struct gputopo_set *cpus)
{
	int *ids = allocate(gputopo_node_count(topology), sizeof(*ids));
	size_t count = 0;

	for (size_t i = 0; i < gputopo_node_count(topology); i++) {
		const struct gputopo_node *anchor =
			anchor_of(topology, gputopo_node_at(topology, i));

		if (!anchor || gputopo_set_overlap(cpus, gputopo_node_cpus(anchor)))
			ids[count++] = gputopo_node_id(gputopo_node_at(topology, i));
	}
	return make_set(ids, count);
}

static void write_node(struct hwloc_writer *writer, const struct gputopo_node *node,
		       const struct gputopo_set *cpus)
{
	const struct gputopo_gpu *gpu = owner_of(writer->topology, node);
	int64_t page_size = gputopo_host_page_size(writer->topology),
		memory = gputopo_node_memory(node);
	enum gputopo_node_kind kind = gputopo_node_get_kind(node);
	int id = gputopo_node_id(node);

	hwloc_line(writer, "<object type=\"NUMANode\" os_index=\"%d\" %s gp_index=\"%d\"%s%s>", id,
		   sets_text(cpus, make_set(&id, 1)), ++writer->last_index,
		   kind == GPUTOPO_NODE_CPU	     ? ""
		   : kind == GPUTOPO_NODE_GPU_MEMORY ? " subtype=\"GPUMemory\""
						     : " subtype=\"CPU-less\"",
		   memory > 0 ? format(" local_memory=\"%s\"", number_text(memory)) : "");
	if (page_size > 0 && memory > 0)
		hwloc_line(writer, "<page_type size=\"%s\" count=\"%s\"/>", number_text(page_size),
			   number_text(memory / page_size));
	hwloc_info(writer, "PCIBusID", gpu ? gputopo_gpu_address(gpu) : NULL);
	hwloc_line(writer, "</object>");
}

static const char *own_attributes(const struct gputopo_topology *topology,
				  const struct cpu_object *object, const struct gputopo_set *nodes)
{
	const struct gputopo_set *cpus = gputopo_host_allowed_cpus(topology),
				 *allowed_nodes = gputopo_host_allowed_nodes(topology);

	switch (object->level) {
	case LEVEL_MACHINE:
		return format(" os_index=\"0\" allowed_cpuset=\"%s\" allowed_nodeset=\"%s\"",
			      mask_text(cpus ? cpus : object->cpus, "0x"),
			      mask_text(allowed_nodes ? allowed_nodes : nodes, "0x"));
	case LEVEL_PACKAGE:
		return gputopo_group_id(object->group) < 0
			       ? ""
			       : format(" os_index=\"%d\"", gputopo_group_id(object->group));
	case LEVEL_L3:
	case LEVEL_L2:
	case LEVEL_L1:
		return format(" cache_size=\"%s\" depth=\"%d\" cache_type=\"%d\"",
			      gputopo_group_size(object->group) < 0
				      ? "0"
				      : number_text(gputopo_group_size(object->group)),
			      LEVEL_L1 + 1 - (int)object->level, object->level == LEVEL_L1);
	case LEVEL_PU:
		return format(" os_index=\"%d\"", gputopo_set_next(object->cpus, -1));
	default:
		return "";
	}
}

static void write_object(struct hwloc_writer *writer, const struct cpu_object *object)
{
	static const char *const types[] = { "Machine", "Package", "Group", "L3Cache",
					     "L2Cache", "L1Cache", "Core",  "PU" };
	const struct gputopo_topology *topology = writer->topology;
	const struct gputopo_set *nodes = nodes_near(topology, object->cpus);
	bool is_machine = object->level == LEVEL_MACHINE;

	hwloc_line(writer, "<object type=\"%s\"%s %s gp_index=\"%d\">", types[object->level],
		   own_attributes(topology, object, nodes), sets_text(object->cpus, nodes),
		   ++writer->last_index);
	if (object->level ==
	    (gputopo_group_count(topology, GPUTOPO_GROUP_SOCKET) ? LEVEL_PACKAGE : LEVEL_MACHINE))
		hwloc_info(writer, "CPUModel", gputopo_host_cpu_model(topology));
	for (size_t i = 0; (object->node || is_machine) && i < gputopo_node_count(topology); i++) {
		const struct gputopo_node *anchor =
			anchor_of(topology, gputopo_node_at(topology, i));

		if (anchor ? anchor == object->node : is_machine)
			write_node(writer, gputopo_node_at(topology, i), object->cpus);
	}
	for (size_t i = 0; i < object->children.count; i++)
		write_object(writer, object->children.items[i]);
	if (object->node)
		hwloc_write_devices(writer, object->node);
	if (is_machine)
		hwloc_write_devices(writer, NULL);
	hwloc_line(writer, "</object>");
}

static void write_numbers(struct hwloc_writer *writer, const char *name,
			  const struct vector *numbers)
{
	/* hwloc's own parser takes no more than ten to an element. */
	for (size_t first = 0; first < numbers->count; first += 10) {
		struct vector part = { numbers->items + first,
				       numbers->count - first < 10 ? numbers->count - first : 10,
				       0 };
		const char *text = format("%s ", join(&part, " "));

		hwloc_line(writer, "<%s length=\"%zu\">%s</%s>", name, strlen(text), text, name);
	}
}

static void write_matrix(struct hwloc_writer *writer, const char *attributes,
			 const struct vector *indexes, const struct vector *values)
{
	if (indexes->count < 2)
		return;
	hwloc_line(writer, "<distances2 nbobjs=\"%zu\" %s>", indexes->count, attributes);
	write_numbers(writer, "indexes", indexes);
	write_numbers(writer, "u64values", values);
	hwloc_line(writer, "</distances2>");
}

static void write_distances(struct hwloc_writer *writer)
{
	const struct gputopo_topology *topology = writer->topology;
	struct vector indexes = { 0 }, values = { 0 };

	for (size_t from = 0; from < gputopo_node_count(topology); from++) {
		push(&indexes, number_text(gputopo_node_id(gputopo_node_at(topology, from))));
		for (size_t to = 0; to < gputopo_node_count(topology); to++) {
			int distance = gputopo_node_distance(gputopo_node_at(topology, from),
							     gputopo_node_at(topology, to));

			if (distance < 0)
				return;
			push(&values, number_text(distance));
		}
	}
	write_matrix(writer,
		     format("type=\"NUMANode\" kind=\"%d\" name=\"NUMALatency\" indexing=\"os\"",
			    FROM_OS_MEANING_LATENCY),
		     &indexes, &values);
}

/* hwloc counts a link at its generation's nominal MB/s. Paths through switches appear as direct. */
static void write_nvlinks(struct hwloc_writer *writer)
{
	const struct gputopo_topology *topology = writer->topology;
	struct vector indexes = { 0 }, values = { 0 };

	for (size_t from = 0; from < gputopo_gpu_count(topology); from++) {
		const struct gputopo_gpu *gpu = gputopo_gpu_at(topology, from);
		int major = gputopo_gpu_capability(gpu) / 10;
		int64_t rate = major == 6 ? 20000 : major >= 10 ? 50000 : 25000;

		if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS) || !writer->gpu_indexes[from])
			return;
		push(&indexes, number_text(writer->gpu_indexes[from]));
		for (size_t to = 0; to < gputopo_gpu_count(topology); to++)
			push(&values,
			     number_text(from == to ? 1000000
						    : rate * gputopo_path_between(
								     gputopo_gpu_pci(gpu),
								     gputopo_gpu_pci(gputopo_gpu_at(
									     topology, to)))
								      .nvlinks));
	}
	write_matrix(writer,
		     format("type=\"OSDev\" kind=\"%d\" name=\"NVLinkBandwidth\" indexing=\"gp\"",
			    FROM_OS_MEANING_BANDWIDTH),
		     &indexes, &values);
}

static void write_cpu_kinds(struct hwloc_writer *writer)
{
	size_t count = gputopo_group_count(writer->topology, GPUTOPO_GROUP_CPU_KIND);

	for (size_t place = 0; place < count; place++) {
		for (size_t i = 0; i < count; i++) {
			const struct gputopo_group *kind =
				gputopo_group_at(writer->topology, GPUTOPO_GROUP_CPU_KIND, i);

			if (gputopo_group_id(kind) == (int)place)
				hwloc_line(writer,
					   "<cpukind cpuset=\"%s\" forced_efficiency=\"%zu\"/>",
					   mask_text(gputopo_group_cpus(kind), "0x"), place);
		}
	}
}

void export_hwloc(FILE *out, const struct gputopo_topology *topology)
{
	struct hwloc_writer writer = {
		.out = out,
		.topology = topology,
		.tops = pci_children(topology, NULL),
		.gpu_indexes = allocate(gputopo_gpu_count(topology), sizeof(int)),
	};

	if (!gputopo_host_cpus(topology) || gputopo_node_count(topology) == 0)
		fail(EXIT_UNKNOWN,
		     "hwloc XML needs the machine's CPUs and NUMA nodes, and they are unknown");
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<!DOCTYPE topology SYSTEM "
	      "\"hwloc2.dtd\">\n",
	      out);
	hwloc_line(&writer, "<topology version=\"2.0\">");
	write_object(&writer, build_hierarchy(topology));
	write_distances(&writer);
	write_nvlinks(&writer);
	write_cpu_kinds(&writer);
	hwloc_line(&writer, "</topology>");
}
