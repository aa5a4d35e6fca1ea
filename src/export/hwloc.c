/* SPDX-License-Identifier: Apache-2.0 */
/* hwloc XML of version 2, which every hwloc since 2.0 loads. Written from our graph, so any source
 * serves. */
#include "export/hwloc.h"

#include "export/hierarchy.h"
#include "render/words.h"
#include "support/links.h"

#include <string.h>

#define FROM_OS_MEANING_LATENCY 5
#define MIXED_FROM_OS_MEANING_BANDWIDTH 25

struct link_end {
	const char *name; /* in a matrix */
	enum gputopo_nvlink_kind kind;
	const void *object;
};

void hwloc_add_link_end(struct hwloc_writer *writer, const char *type,
			enum gputopo_nvlink_kind kind, const void *object)
{
	struct link_end *end = push_new(&writer->link_ends, sizeof(*end));

	*end = (struct link_end){ format("%s:%d", type, ++writer->last_index), kind, object };
}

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

/* One object stands for them all, since their addresses are often hidden. */
static void write_nvswitches(struct hwloc_writer *writer)
{
	for (size_t i = 0; i < gputopo_gpu_count(writer->topology); i++) {
		if (count_nvlinks(gputopo_gpu_at(writer->topology, i), GPUTOPO_NVLINK_TO_SWITCH,
				  NULL)) {
			hwloc_add_link_end(writer, "Misc", GPUTOPO_NVLINK_TO_SWITCH, NULL);
			hwloc_line(writer,
				   "<object type=\"Misc\" gp_index=\"%d\" name=\"NVSwitches\" "
				   "subtype=\"NVSwitch\"/>",
				   writer->last_index);
			return;
		}
	}
}

static void write_object(struct hwloc_writer *writer, const struct cpu_object *object)
{
	static const char *const types[] = { "Machine", "Package", "Group", "L3Cache",
					     "L2Cache", "L1Cache", "Core",  "PU" };
	const struct gputopo_topology *topology = writer->topology;
	const struct gputopo_set *nodes = nodes_near(topology, object->cpus);
	bool is_machine = object->level == LEVEL_MACHINE;

	if (object->level == LEVEL_PACKAGE)
		hwloc_add_link_end(writer, "Package", GPUTOPO_NVLINK_TO_CPU, object->group);
	else
		writer->last_index++;

	hwloc_line(writer, "<object type=\"%s\"%s %s gp_index=\"%d\">", types[object->level],
		   own_attributes(topology, object, nodes), sets_text(object->cpus, nodes),
		   writer->last_index);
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
	if (is_machine) {
		hwloc_write_devices(writer, NULL);
		write_nvswitches(writer);
	}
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

static void write_matrix(struct hwloc_writer *writer, const char *element, const char *attributes,
			 const struct vector *indexes, const struct vector *values)
{
	if (indexes->count < 2)
		return;
	hwloc_line(writer, "<%s nbobjs=\"%zu\" %s>", element, indexes->count, attributes);
	write_numbers(writer, "indexes", indexes);
	write_numbers(writer, "u64values", values);
	hwloc_line(writer, "</%s>", element);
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
	write_matrix(writer, "distances2",
		     format("type=\"NUMANode\" kind=\"%d\" name=\"NUMALatency\" indexing=\"os\"",
			    FROM_OS_MEANING_LATENCY),
		     &indexes, &values);
}

/* hwloc counts a link at its generation's nominal MB/s. It has no place for C2C links. */
static int64_t megabytes_from(const struct link_end *near, const struct link_end *far)
{
	const struct gputopo_gpu *gpu = near->kind == GPUTOPO_NVLINK_TO_GPU ? near->object : NULL;

	for (size_t i = 0; gpu && i < gputopo_gpu_nvlink_count(gpu); i++) {
		const struct gputopo_nvlink *links = gputopo_gpu_nvlink_at(gpu, i);
		int major = gputopo_gpu_capability(gpu) / 10;

		if (links->kind == far->kind &&
		    (far->kind == GPUTOPO_NVLINK_TO_CPU
			     ? gputopo_set_overlap(gputopo_group_cpus(far->object),
						   gputopo_gpu_cpus(gpu)) > 0
			     : links->peer == far->object))
			return (int64_t)links->count * (major == 6    ? 20000
							: major >= 10 ? 50000
								      : 25000);
	}
	return 0;
}

static void write_nvlinks(struct hwloc_writer *writer)
{
	const struct vector *ends = &writer->link_ends;
	struct vector indexes = { 0 }, values = { 0 };

	for (size_t i = 0; i < gputopo_gpu_count(writer->topology); i++)
		if (!gputopo_gpu_source(gputopo_gpu_at(writer->topology, i), GPUTOPO_FACT_NVLINKS))
			return;
	for (size_t a = 0; gputopo_gpu_count(writer->topology) && a < ends->count; a++) {
		const struct link_end *near = ends->items[a];

		push(&indexes, near->name);
		for (size_t b = 0; b < ends->count; b++) {
			const struct link_end *far = ends->items[b];

			push(&values, number_text(a == b ? 1000000
						  : near->kind == GPUTOPO_NVLINK_TO_GPU
							  ? megabytes_from(near, far)
							  : megabytes_from(far, near)));
		}
	}
	write_matrix(
		writer, "distances2hetero",
		format("kind=\"%d\" name=\"NVLinkBandwidth\"", MIXED_FROM_OS_MEANING_BANDWIDTH),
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
