/* SPDX-License-Identifier: Apache-2.0 */
/*
 * hwloc XML of version 2, which every hwloc since 2.0 loads. It is written from our tree, so any
 * source serves.
 */
#include "export/export.h"

#define FROM_OS_MEANING_LATENCY 5
#define MIXED_FROM_OS_MEANING_BANDWIDTH 25

/* In MB/s: what hwloc writes on the diagonal, and for a link of a generation that it lacks. */
#define TO_ITSELF 1000000
#define DEFAULT_LINK_RATE 25000
/* What it writes for two AMD GPUs of one hive, however they are joined. */
#define HIVE_RATE 100000

/* hwloc's own parser takes no more than ten words to an element. */
#define WORDS_A_LINE 10
#define LONGEST_WORD 24

/* Adds a word to a line of a list, and writes that line if it is full or the last. */
static void add_word(struct xml *xml, const char *element, const char *word, size_t place,
		     size_t count)
{
	static char line[WORDS_A_LINE * (LONGEST_WORD + 1) + 1];
	static int length;

	length += sprintf(line + length, "%.*s ", LONGEST_WORD, word);
	if ((place + 1) % WORDS_A_LINE != 0 && place + 1 < count)
		return;
	xml_line(xml, "<%s length=\"%d\">%s</%s>", element, length, line, element);
	length = 0;
}

/* The values are written as they are made, so that a large matrix takes no memory. */
static void write_matrix(struct xml *xml, const struct list *names,
			 int64_t (*value)(const struct xml *xml, size_t from, size_t to))
{
	size_t count = names->count;
	char word[LONGEST_WORD];

	for (size_t i = 0; i < count; i++)
		add_word(xml, "indexes", names->items[i], i, count);
	for (size_t i = 0; i < count * count; i++) {
		snprintf(word, sizeof(word), "%" PRId64, value(xml, i / count, i % count));
		add_word(xml, "u64values", word, i, count * count);
	}
}

static int64_t distance_between(const struct xml *xml, size_t from, size_t to)
{
	return gputopo_node_distance(gputopo_node_at(xml->topology, from),
				     gputopo_node_at(xml->topology, to));
}

/* A matrix is left out unless all of it is known. */
static void write_distances(struct xml *xml)
{
	struct list ids = { 0 };

	for_each_node(from, xml->topology) {
		for_each_node(to, xml->topology)
			if (gputopo_node_distance(from, to) < 0)
				return;
		push(&ids, number_text(gputopo_node_id(from)));
	}
	if (ids.count < 2)
		return;
	xml_line(xml,
		 "<distances2 nbobjs=\"%zu\" type=\"NUMANode\" kind=\"%d\" name=\"NUMALatency\" "
		 "indexing=\"os\">",
		 ids.count, FROM_OS_MEANING_LATENCY);
	write_matrix(xml, &ids, distance_between);
	xml_line(xml, "</distances2>");
}

/* hwloc counts an NVLink at its generation's nominal rate. */
static int64_t megabytes_of(const struct gputopo_gpu *gpu, const struct gputopo_nvlink *links)
{
	int64_t rate = gputopo_gpu_nvlink_rate(gpu);

	if (gputopo_gpu_get_vendor(gpu) == GPUTOPO_VENDOR_AMD)
		return links->bandwidth < 0 ? HIVE_RATE : links->bandwidth / 1000000;
	return links->count * (rate < 0 ? DEFAULT_LINK_RATE : rate / 1000000);
}

static int64_t megabytes_between(const struct xml *xml, size_t from, size_t to)
{
	const struct gputopo_object *near = xml->link_ends.items[from];
	const struct gputopo_object *far = xml->link_ends.items[to];
	const struct gputopo_edge *edge;

	if (from == to)
		return TO_ITSELF;
	if (!is_kind(near, GPUTOPO_OBJECT_GPU))
		return is_kind(far, GPUTOPO_OBJECT_GPU) ? megabytes_between(xml, to, from) : 0;

	/* hwloc has no place for C2C links. */
	for (size_t i = 0; (edge = gputopo_object_edge_at(near, i)); i++)
		if (edge->to == far && edge->links->kind != GPUTOPO_NVLINK_C2C)
			return megabytes_of(gputopo_object_gpu(near), edge->links);
	return 0;
}

/* All objects must have been written. */
static void write_nvlinks(struct xml *xml)
{
	if (xml->link_ends.count < 2 || gputopo_gpu_count(xml->topology) == 0)
		return;
	for_each_gpu(gpu, xml->topology)
		if (!gputopo_gpu_source(gpu, GPUTOPO_FACT_NVLINKS))
			return;
	xml_line(xml, "<distances2hetero nbobjs=\"%zu\" kind=\"%d\" name=\"%s\">",
		 xml->link_ends.count, MIXED_FROM_OS_MEANING_BANDWIDTH,
		 is_amd(xml->topology) ? "XGMIBandwidth" : "NVLinkBandwidth");
	write_matrix(xml, &xml->link_end_names, megabytes_between);
	xml_line(xml, "</distances2hetero>");
}

/* The GPU whose memory a node is, or NULL. */
static const struct gputopo_gpu *owner_of(const struct gputopo_topology *topology,
					  const struct gputopo_node *node)
{
	for_each_gpu(gpu, topology)
		if (gputopo_gpu_memory_node(gpu) == gputopo_node_id(node))
			return gpu;
	return NULL;
}

/*
 * hwloc has no level for nodes, and attaches each one to the object that has the CPUs near it. This
 * gives, by the index of a node, the node with those CPUs, or NULL for the whole machine.
 */
static struct list find_anchors(const struct gputopo_topology *topology)
{
	struct list anchors = { 0 };

	for_each_node(node, topology) {
		const struct gputopo_gpu *owner = owner_of(topology, node);
		const struct gputopo_node *anchor = node;

		if (!has_cpus(node) && owner)
			anchor = gputopo_node_find(topology, gputopo_gpu_numa_node(owner));
		push(&anchors, has_cpus(anchor) ? anchor : NULL);
	}
	return anchors;
}

static const struct gputopo_set *nodes_near(const struct xml *xml, const struct gputopo_set *cpus)
{
	int *ids = allocate(xml->anchors.count, sizeof(*ids));
	size_t count = 0;

	for_each_node(node, xml->topology) {
		const struct gputopo_node *anchor = xml->anchors.items[node_index];

		if (!anchor || gputopo_set_overlap(gputopo_node_cpus(anchor), cpus))
			ids[count++] = gputopo_node_id(node);
	}
	return make_set(ids, count);
}

/* `attributes` are those that only this type of object has. */
static void open_object(struct xml *xml, const char *attributes, const struct gputopo_set *cpus,
			const struct gputopo_set *nodes)
{
	const char *nodeset = format("%s", mask_text(nodes, MASK_HWLOC));
	const char *cpuset = mask_text(cpus, MASK_HWLOC);

	xml_line(xml,
		 "<object %s cpuset=\"%s\" complete_cpuset=\"%s\" nodeset=\"%s\" "
		 "complete_nodeset=\"%s\" gp_index=\"%d\">",
		 attributes, cpuset, cpuset, nodeset, nodeset, ++xml->last_index);
}

static void write_node(struct xml *xml, const struct gputopo_node *node,
		       const struct gputopo_set *cpus)
{
	const struct gputopo_gpu *owner = owner_of(xml->topology, node);
	int64_t page_size = gputopo_host_page_size(xml->topology);
	int64_t memory = gputopo_node_memory(node);
	int id = gputopo_node_id(node);
	const char *subtype = has_cpus(node) ? NULL : "CPU-less";

	if (gputopo_node_get_kind(node) == GPUTOPO_NODE_GPU_MEMORY)
		subtype = "GPUMemory";
	open_object(xml,
		    format("type=\"NUMANode\" os_index=\"%d\"%s%s", id,
			   attribute("subtype", subtype),
			   memory ? number_attribute("local_memory", memory) : ""),
		    cpus, make_set(&id, 1));
	if (page_size > 0 && memory > 0)
		xml_line(xml, "<page_type size=\"%s\" count=\"%s\"/>", number_text(page_size),
			 number_text(memory / page_size));
	if (owner)
		hwloc_info(xml, "PCIBusID", gputopo_gpu_address(owner));
	xml_line(xml, "</object>");
}

/* Writes the nodes that are attached to `object`, which stands for `anchor` if that is not NULL. */
static void write_nodes(struct xml *xml, const struct gputopo_object *object,
			const struct gputopo_node *anchor)
{
	bool is_machine = is_kind(object, GPUTOPO_OBJECT_MACHINE);

	if (!anchor && !is_machine)
		return;
	for_each_node(node, xml->topology) {
		const struct gputopo_node *its_anchor = xml->anchors.items[node_index];

		if (its_anchor ? its_anchor == anchor : is_machine)
			write_node(xml, node, gputopo_object_cpus(object));
	}
}

static const char *machine_attributes(const struct gputopo_topology *topology,
				      const struct gputopo_set *all_nodes)
{
	const struct gputopo_set *cpus = gputopo_host_allowed_cpus(topology);
	const struct gputopo_set *nodes = gputopo_host_allowed_nodes(topology);
	const char *cpuset = attribute(
		"allowed_cpuset", mask_text(cpus ? cpus : gputopo_host_cpus(topology), MASK_HWLOC));

	return format("type=\"Machine\" os_index=\"0\"%s allowed_nodeset=\"%s\"", cpuset,
		      mask_text(nodes ? nodes : all_nodes, MASK_HWLOC));
}

static const char *cache_attributes(const struct gputopo_group *cache, int level)
{
	int64_t size = gputopo_group_size(cache);
	bool is_for_data = level == 1;

	return format("type=\"L%dCache\" cache_size=\"%s\" depth=\"%d\" cache_type=\"%d\"", level,
		      size < 0 ? "0" : number_text(size), level, is_for_data);
}

static const char *own_attributes(const struct gputopo_topology *topology,
				  const struct gputopo_object *object,
				  const struct gputopo_set *nodes)
{
	const struct gputopo_group *group = gputopo_object_group(object);

	switch (gputopo_object_get_kind(object)) {
	case GPUTOPO_OBJECT_MACHINE:
		return machine_attributes(topology, nodes);
	case GPUTOPO_OBJECT_SOCKET:
		return format("type=\"Package\"%s",
			      number_attribute("os_index", gputopo_group_id(group)));
	case GPUTOPO_OBJECT_L3:
		return cache_attributes(group, 3);
	case GPUTOPO_OBJECT_L2:
		return cache_attributes(group, 2);
	case GPUTOPO_OBJECT_L1D:
		return cache_attributes(group, 1);
	case GPUTOPO_OBJECT_CORE:
		return "type=\"Core\"";
	case GPUTOPO_OBJECT_CPU:
		return format("type=\"PU\" os_index=\"%zu\"", gputopo_object_index(object));
	default:
		return "type=\"Group\"";
	}
}

/* The node that has exactly the CPUs of an object: itself, its first child, or NULL. */
static const struct gputopo_object *node_with_cpus_of(const struct gputopo_object *object)
{
	const struct gputopo_object *first = gputopo_object_child_at(object, 0);

	if (is_kind(object, GPUTOPO_OBJECT_NODE))
		return object;
	if (!first || !is_kind(first, GPUTOPO_OBJECT_NODE))
		return NULL;
	if (!gputopo_set_includes(gputopo_object_cpus(first), gputopo_object_cpus(object)))
		return NULL;
	return first;
}

/* A node that does not nest is in the tree without its CPUs. */
static bool holds_cpus(const struct gputopo_object *object)
{
	const struct gputopo_object *first = gputopo_object_child_at(object, 0);

	if (is_kind(object, GPUTOPO_OBJECT_NODE))
		return first && gputopo_object_cpus(first);
	return gputopo_object_cpus(object) != NULL;
}

/* What is near no CPUs in particular. One object stands for all NVSwitches. */
static void write_the_rest(struct xml *xml, const struct gputopo_object *machine)
{
	const struct gputopo_object *switches = child_of_kind(machine, GPUTOPO_OBJECT_NVSWITCHES);

	for_each_child(child, machine)
		if (is_kind(child, GPUTOPO_OBJECT_NODE) && !holds_cpus(child))
			hwloc_write_devices(xml, child);
	hwloc_write_devices(xml, machine);
	if (!switches)
		return;
	hwloc_add_link_end(xml, "Misc", switches);
	xml_line(xml,
		 "<object type=\"Misc\" gp_index=\"%d\" name=\"NVSwitches\" "
		 "subtype=\"NVSwitch\"/>",
		 ++xml->last_index);
}

/* `nodes` are those near the node above, or NULL if there is none. */
static void write_object(struct xml *xml, const struct gputopo_object *object,
			 const struct gputopo_set *nodes)
{
	const struct gputopo_set *cpus = gputopo_object_cpus(object);
	const struct gputopo_object *node = node_with_cpus_of(object);
	bool has_sockets = gputopo_group_count(xml->topology, GPUTOPO_GROUP_SOCKET) > 0;
	bool is_within_a_node = node || nodes;

	if (!nodes)
		nodes = nodes_near(xml, cpus);
	if (is_kind(object, GPUTOPO_OBJECT_SOCKET))
		hwloc_add_link_end(xml, "Package", object);
	open_object(xml, own_attributes(xml->topology, object, nodes), cpus, nodes);
	if (is_kind(object, has_sockets ? GPUTOPO_OBJECT_SOCKET : GPUTOPO_OBJECT_MACHINE))
		hwloc_info(xml, "CPUModel", gputopo_host_cpu_model(xml->topology));
	write_nodes(xml, object, node ? gputopo_object_node(node) : NULL);

	for_each_child(child, node ? node : object)
		if (holds_cpus(child))
			write_object(xml, child, is_within_a_node ? nodes : NULL);
	if (node)
		hwloc_write_devices(xml, node);
	if (is_kind(object, GPUTOPO_OBJECT_MACHINE))
		write_the_rest(xml, object);
	xml_line(xml, "</object>");
}

/* Our own reader numbers the kinds by their order in the file. */
static void write_cpu_kinds(struct xml *xml)
{
	size_t count = gputopo_group_count(xml->topology, GPUTOPO_GROUP_CPU_KIND);

	for (size_t place = 0; place < count; place++) {
		for (size_t i = 0; i < count; i++) {
			const struct gputopo_group *kind =
				gputopo_group_at(xml->topology, GPUTOPO_GROUP_CPU_KIND, i);

			if (gputopo_group_id(kind) == (int)place)
				xml_line(xml, "<cpukind cpuset=\"%s\" forced_efficiency=\"%zu\"/>",
					 mask_text(gputopo_group_cpus(kind), MASK_HWLOC), place);
		}
	}
}

const char *why_no_hwloc(const struct gputopo_topology *topology)
{
	if (!gputopo_host_cpus(topology) || gputopo_node_count(topology) == 0)
		return "hwloc XML needs the machine's CPUs and NUMA nodes, and they are unknown";

	/* hwloc places a device by the CPUs near it, so one without any would land elsewhere. */
	for_each_gpu(gpu, topology) {
		int node = gputopo_gpu_numa_node(gpu);

		if (node >= 0 && !gputopo_gpu_cpus(gpu))
			return format("hwloc XML needs the CPUs of node %d, which has GPU %s, and "
				      "they are unknown",
				      node, gputopo_gpu_address(gpu));
	}
	return NULL;
}

void export_hwloc(FILE *out, const struct gputopo_topology *topology)
{
	struct xml xml = { out, topology, .anchors = find_anchors(topology) };
	const char *obstacle = why_no_hwloc(topology);

	if (obstacle)
		fail(EXIT_UNKNOWN, "%s", obstacle);
	fputs("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n"
	      "<!DOCTYPE topology SYSTEM \"hwloc2.dtd\">\n",
	      out);
	xml_line(&xml, "<topology version=\"2.0\">");
	write_object(&xml, gputopo_tree_root(tree_of(topology)), NULL);
	write_distances(&xml);
	write_nvlinks(&xml);
	write_cpu_kinds(&xml);
	xml_line(&xml, "</topology>");
}
