/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A file that was written inside a job has only that job's CPUs, and maybe only its nodes. The
 * other nodes then look like memory without CPUs. Their CPUs are unknown, and their devices are
 * known by a nodeset alone.
 */
#include "source/hwloc/hwloc.h"

struct hwloc_node {
	const struct xml_element *element;
	struct gputopo_node *node;
	const struct gputopo_set *locality;
	bool is_special; /* GPU memory, HBM, CXL */
};

static void list_node(struct hwloc_file *file, const struct xml_element *object, int id,
		      const struct gputopo_set *cpus)
{
	const char *subtype = gputopo__xml_get(object, "subtype");
	struct gputopo_node *node = gputopo__xml_add_node(file->load, object, id);
	struct hwloc_node *listed =
		node ? gputopo__list_new(file->arena, &file->nodes, sizeof(*listed)) : NULL;

	if (!listed)
		return;
	listed->element = object;
	listed->node = node;
	listed->locality = gputopo__set_and(file->arena, cpus, file->topology->cpus);
	listed->is_special = subtype && strcmp(subtype, "DRAM") != 0;
}

void gputopo__hwloc_note_node(struct hwloc_file *file, const struct xml_element *object,
			      const struct gputopo_set *cpus)
{
	int id = gputopo__xml_int(object, "os_index");

	if (id < 0 || gputopo__node_find(file->topology, id))
		gputopo__refuse(file->load, object->line, -EINVAL,
				"a NUMANode needs an os_index of its own");
	else
		list_node(file, object, id, cpus ? cpus : &gputopo__empty_set);
}

const struct gputopo_set *gputopo__hwloc_nodes_of(struct hwloc_file *file,
						  const struct xml_element *object)
{
	const struct gputopo_set *all = gputopo__xml_mask(file->load, object, "complete_nodeset");

	return all ? all : gputopo__xml_mask(file->load, object, "nodeset");
}

/* With those that the file's writer could not use. */
static const struct gputopo_set *all_cpus_of(struct hwloc_file *file,
					     const struct xml_element *object)
{
	const struct gputopo_set *all = gputopo__xml_mask(file->load, object, "complete_cpuset");

	return all ? all : gputopo__xml_mask(file->load, object, "cpuset");
}

static bool has_a_node_for_each_cpu(struct hwloc_file *file, const struct xml_element *root)
{
	struct list sets = { 0 };

	list_for_each(const struct hwloc_node *, listed, &file->nodes)
		gputopo__list_add(file->arena, &sets, all_cpus_of(file, listed->element));
	return gputopo_set_includes(gputopo__set_union(file->arena, &sets),
				    all_cpus_of(file, root));
}

/* Adds the nodes that have no object of their own. */
static void complete_nodes(struct hwloc_file *file, const struct xml_element *root)
{
	/* Version 1 has no object for the only node, and gives its memory to the machine. */
	if (file->version == 1 && file->nodes.count == 0 &&
	    gputopo_set_count(gputopo__xml_mask(file->load, root, "complete_nodeset")) <= 1)
		list_node(file, root, 0, file->topology->cpus);

	/* Otherwise, the nodes that hwloc left out are empty ones, as beside a Grace CPU. */
	if (has_a_node_for_each_cpu(file, root))
		return;
	gputopo_set_for_each(id, gputopo__hwloc_nodes_of(file, root))
		if (id < GPUTOPO_MAX_NODES)
			gputopo__node_add(file->topology, id);
}

/* Version 1 keeps the nodes' distances in the root object, in the file's order. */
static void read_latencies(struct hwloc_file *file, const struct xml_element *matrix)
{
	int64_t base = gputopo__parse_thousandths(gputopo__xml_get(matrix, "latency_base"));
	const struct xml_element *cell = matrix->first_child;
	size_t size = file->nodes.count;

	if (base <= 0 || gputopo__xml_int(matrix, "nbobjs") != (int)size)
		return;
	for (size_t i = 0; cell && i < size * size; cell = cell->next, i++) {
		const struct hwloc_node *from = file->nodes.items[i / size];
		const struct hwloc_node *to = file->nodes.items[i % size];
		int64_t factor = gputopo__parse_thousandths(gputopo__xml_get(cell, "value"));
		int64_t distance = (base * factor + 500000) / 1000000;

		if (factor > 0 && distance <= INT_MAX)
			gputopo__node_set_distance(file->topology, from->node, to->node,
						   (int)distance);
	}
}

static int compare_listed(const void *a, const void *b)
{
	const struct hwloc_node *first = a;
	const struct hwloc_node *second = b;
	int wider_by = gputopo_set_count(first->locality) - gputopo_set_count(second->locality);

	if (first->is_special != second->is_special)
		return first->is_special - second->is_special;
	return wider_by != 0 ? wider_by : first->node->id - second->node->id;
}

static void read_gpu_memory(struct hwloc_file *file, const struct xml_element *element,
			    struct gputopo_node *node)
{
	const char *address = gputopo__xml_info(element, "PCIBusID");
	struct gputopo_gpu *gpu = gputopo__gpu_by_address(file->topology, address);
	bool is_online = node->memory > 0;

	node->is_gpu_memory = true;
	if (!gpu)
		return;
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE, node->id, GPUTOPO_SOURCE_HWLOC);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE_ONLINE, is_online, GPUTOPO_SOURCE_HWLOC);
	if (is_online)
		gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE_SIZE, node->memory,
				   GPUTOPO_SOURCE_HWLOC);
}

static void read_memory(struct hwloc_file *file, const struct xml_element *element,
			struct gputopo_node *node)
{
	struct gputopo_topology *topology = file->topology;

	node->memory = gputopo__parse_size(gputopo__xml_get(element, "local_memory"), 1);
	xml_for_each_child(page, element, "page_type") {
		int64_t size = gputopo__parse_size(gputopo__xml_get(page, "size"), 1);

		if (size > 0 && (topology->page_size < 0 || size < topology->page_size))
			topology->page_size = size;
	}
	if (gputopo_set_count(node->cpus) != 0)
		return;
	if (gputopo__xml_has(element, "subtype", "GPUMemory"))
		read_gpu_memory(file, element, node);
	if (!gputopo__xml_get(element, "subtype") && node->memory > 0 && topology->gpus.count)
		topology->gpu_memory_is_unclear = true;
}

/* hwloc finds the place of a node or a bus by its CPUs, so one that has a place had some. */
static bool has_lost_its_cpus(struct hwloc_file *file, const struct hwloc_node *listed)
{
	const struct xml_element *holder = listed->element;

	if (listed->is_special || !gputopo__set_is_empty(listed->locality))
		return false;
	if (!gputopo__set_is_empty(all_cpus_of(file, listed->element)))
		return true;
	if (file->version > 1)
		holder = holder->parent;
	if (gputopo__hwloc_has_a_bus(holder) &&
	    gputopo__set_is_empty(gputopo__xml_mask(file->load, holder, "cpuset")))
		return true;
	for (; holder; holder = holder->parent)
		if (gputopo__hwloc_is(holder, "Package"))
			return true;
	return false;
}

/*
 * hwloc gives a node without CPUs the CPUs that are near it. A CPU really belongs to the narrowest
 * ordinary node that lists it.
 */
static void assign_cpus(struct hwloc_file *file)
{
	const struct gputopo_set *taken = &gputopo__empty_set;

	gputopo__list_sort(&file->nodes, compare_listed);
	list_for_each(const struct hwloc_node *, listed, &file->nodes) {
		struct gputopo_node *node = listed->node;

		node->has_unlisted_cpus = has_lost_its_cpus(file, listed);
		if (node->has_unlisted_cpus)
			continue;
		node->cpus = listed->locality;
		if (gputopo_set_overlap(listed->locality, taken))
			node->cpus = &gputopo__empty_set;
		taken = gputopo__set_or(file->arena, taken, node->cpus);
	}
}

static void read_memories(struct hwloc_file *file)
{
	bool any_has_memory = false;

	list_for_each(const struct hwloc_node *, listed, &file->nodes) {
		read_memory(file, listed->element, listed->node);
		any_has_memory |= listed->node->memory > 0;
	}
	list_for_each(const struct hwloc_node *, listed, &file->nodes) {
		struct gputopo_node *node = listed->node;

		/* hwloc leaves out a size of 0. */
		if (any_has_memory && !gputopo__xml_get(listed->element, "local_memory"))
			node->memory = 0;
		if (node->memory >= 0)
			node->has_memory = node->memory > 0;
	}
}

/* The ids of the nodes that have CPUs which the file lacks, or that have any at all. */
static const struct gputopo_set *nodes_with_cpus(struct hwloc_file *file, bool only_unknown)
{
	struct set_builder builder = { .arena = file->arena };

	for_each_node(node, file->topology)
		if (!node->cpus || (!only_unknown && !gputopo__set_is_empty(node->cpus)))
			gputopo__set_add_range(&builder, node->id, node->id);
	return gputopo__set_finish(&builder);
}

static void place_devices(struct hwloc_file *file, const struct gputopo_set *unknown)
{
	const struct gputopo_set *hosts = nodes_with_cpus(file, false);

	list_for_each(const struct hwloc_device *, device, &file->devices) {
		if (!gputopo_set_overlap(device->nodes, unknown))
			continue;

		/* The CPUs that are left are no clue to a node that the file has none of. */
		device->pci->local_cpus = NULL;

		const struct gputopo_set *near =
			gputopo__set_and(file->arena, device->nodes, hosts);
		if (gputopo_set_count(near) == 1)
			gputopo__pci_set_node(device->pci, gputopo__set_first(near),
					      GPUTOPO_SOURCE_HWLOC);
	}
}

/* `lstopo --restrict nodeset=...` keeps the CPUs and devices of the other nodes, but not those. */
static void check_for_lost_nodes(struct hwloc_file *file)
{
	list_for_each(const struct hwloc_device *, device, &file->devices)
		if (device->nodes && gputopo__set_is_empty(device->nodes) && file->nodes.count)
			file->topology->lacks_nodes = true;
	if (file->topology->lacks_nodes)
		WARN(file->topology, "source-partial",
		     "%s does not list the nodes of some devices; write it again without "
		     "--restrict",
		     file->load->name);
}

void gputopo__hwloc_settle_nodes(struct hwloc_file *file, const struct xml_element *root)
{
	complete_nodes(file, root);
	xml_for_each_child(matrix, root, "distances")
		read_latencies(file, matrix);
	assign_cpus(file);
	read_memories(file);
	check_for_lost_nodes(file);

	const struct gputopo_set *unknown = nodes_with_cpus(file, true);
	if (gputopo__set_is_empty(unknown))
		return;
	place_devices(file, unknown);
	WARN(file->topology, "source-partial",
	     "%s does not list the CPUs of node %s; it was probably written inside a job, so write "
	     "it again outside, or with 'lstopo --disallowed'",
	     file->load->name, gputopo_set_text(unknown));
}
