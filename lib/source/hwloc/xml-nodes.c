/* SPDX-License-Identifier: Apache-2.0 */
/*
 * A file that was written inside a job has only that job's CPUs, and maybe only its nodes. The
 * other nodes then look like memory without CPUs. Their CPUs are unknown, and their devices are
 * known by a nodeset alone.
 */
#include "source/hwloc/hwloc.h"

#include <string.h>

struct hwloc_node {
	const struct xml_element *element;
	int id;
	const struct gputopo_set *locality;
	bool is_special; /* GPU memory, HBM, CXL */
};

static void list_node(struct hwloc_file *file, const struct xml_element *object, int id,
		      const struct gputopo_set *cpus)
{
	const char *subtype = gputopo__xml_get(object, "subtype");

	if (!gputopo__node_add(file->topology, id))
		return;

	struct hwloc_node *listed = gputopo__list_new(file->arena, &file->nodes, sizeof(*listed));
	if (!listed)
		return;
	listed->element = object;
	listed->id = id;
	listed->locality = gputopo__set_and(file->arena, cpus, file->topology->cpus);
	listed->is_special = subtype && strcmp(subtype, "DRAM") != 0;
}

void gputopo__hwloc_note_node(struct hwloc_file *file, const struct xml_element *object,
			      const struct gputopo_set *cpus)
{
	int id = gputopo__parse_int(gputopo__xml_get(object, "os_index"));

	if (id < 0 || gputopo__node_find(file->topology, id))
		gputopo__hwloc_refuse(file, object, -EINVAL,
				      "a NUMANode needs an os_index of its own");
	else if (id >= GPUTOPO_MAX_NODES)
		gputopo__hwloc_refuse(file, object, -E2BIG, "node %d exceeds the limit of %d nodes",
				      id, GPUTOPO_MAX_NODES);
	else
		list_node(file, object, id, cpus ? cpus : &gputopo__empty_set);
}

/* With those that the file's writer could not use. */
static const struct gputopo_set *all_cpus_of(struct hwloc_file *file,
					     const struct xml_element *object)
{
	const struct gputopo_set *all = gputopo__hwloc_set(file, object, "complete_cpuset");

	return all ? all : gputopo__hwloc_set(file, object, "cpuset");
}

static bool has_a_node_for_each_cpu(struct hwloc_file *file, const struct xml_element *root)
{
	const struct hwloc_node *listed;
	struct list sets = { 0 };

	list_for_each(listed, &file->nodes)
		gputopo__list_add(file->arena, &sets, all_cpus_of(file, listed->element));
	return gputopo_set_includes(gputopo__set_union(file->arena, &sets),
				    all_cpus_of(file, root));
}

void gputopo__hwloc_complete_nodes(struct hwloc_file *file, const struct xml_element *root)
{
	/* Version 1 has no object for the only node, and gives its memory to the machine. */
	if (file->version == 1 && file->nodes.count == 0) {
		const struct gputopo_set *all = gputopo__hwloc_set(file, root, "complete_nodeset");

		if (gputopo_set_count(all) <= 1)
			list_node(file, root, 0, file->topology->cpus);
	}

	/* Otherwise, the nodes that hwloc left out are empty ones, as beside a Grace CPU. */
	if (has_a_node_for_each_cpu(file, root))
		return;
	gputopo_set_for_each(id, gputopo__hwloc_nodes_of(file, root))
		if (id < GPUTOPO_MAX_NODES)
			gputopo__node_add(file->topology, id);
}

const int *gputopo__hwloc_node_ids(struct hwloc_file *file)
{
	int *ids = gputopo__alloc(file->arena, file->nodes.count, sizeof(*ids));
	const struct hwloc_node *listed;

	if (!ids)
		return NULL;
	list_for_each(listed, &file->nodes)
		ids[listed_index] = listed->id;
	return ids;
}

static int compare_listed(const void *a, const void *b)
{
	const struct hwloc_node *first = a;
	const struct hwloc_node *second = b;
	int wider_by = gputopo_set_count(first->locality) - gputopo_set_count(second->locality);

	if (first->is_special != second->is_special)
		return first->is_special - second->is_special;
	return wider_by != 0 ? wider_by : first->id - second->id;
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

static void read_page_size(struct gputopo_topology *topology, const struct xml_element *element)
{
	xml_for_each_child(page, element) {
		int64_t size = gputopo__parse_size(gputopo__xml_get(page, "size"), 1);

		if (!gputopo__xml_is(page, "page_type") || size <= 0)
			continue;
		if (topology->page_size < 0 || size < topology->page_size)
			topology->page_size = size;
	}
}

static void read_memory(struct hwloc_file *file, const struct xml_element *element,
			struct gputopo_node *node)
{
	struct gputopo_topology *topology = file->topology;
	bool is_only_memory = node->cpus && gputopo__set_is_empty(node->cpus);

	node->memory = gputopo__parse_size(gputopo__xml_get(element, "local_memory"), 1);
	read_page_size(topology, element);
	if (!is_only_memory)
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
	    gputopo__set_is_empty(gputopo__hwloc_set(file, holder, "cpuset")))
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
	const struct hwloc_node *listed;

	gputopo__list_sort(&file->nodes, compare_listed);
	list_for_each(listed, &file->nodes) {
		struct gputopo_node *node = gputopo__node_find(file->topology, listed->id);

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
	const struct hwloc_node *listed;
	bool any_has_memory = false;

	list_for_each(listed, &file->nodes) {
		struct gputopo_node *node = gputopo__node_find(file->topology, listed->id);

		read_memory(file, listed->element, node);
		if (node->memory > 0)
			any_has_memory = true;
	}
	list_for_each(listed, &file->nodes) {
		struct gputopo_node *node = gputopo__node_find(file->topology, listed->id);
		bool has_a_size = gputopo__xml_get(listed->element, "local_memory");

		/* hwloc leaves out a size of 0. */
		if (!has_a_size && any_has_memory)
			node->memory = 0;
		if (node->memory >= 0)
			node->has_memory = node->memory > 0;
	}
}

/* The ids of the nodes that have CPUs which the file lacks, or that have any at all. */
static const struct gputopo_set *nodes_with_cpus(struct hwloc_file *file, bool only_unknown)
{
	int *ids = gputopo__alloc(file->arena, file->topology->nodes.count, sizeof(*ids));
	const struct gputopo_node *node;
	size_t count = 0;

	if (!ids)
		return &gputopo__empty_set;
	for_each_node(node, file->topology)
		if (!node->cpus || (!only_unknown && !gputopo__set_is_empty(node->cpus)))
			ids[count++] = node->id;
	return gputopo__set_of(file->arena, ids, count);
}

static void place_devices(struct hwloc_file *file, const struct gputopo_set *unknown)
{
	const struct gputopo_set *hosts = nodes_with_cpus(file, false);
	const struct hwloc_device *device;

	list_for_each(device, &file->devices) {
		if (!gputopo_set_overlap(device->nodes, unknown))
			continue;

		/* The CPUs that are left are no clue to a node that the file has none of. */
		device->pci->local_cpus = NULL;
		if (gputopo_set_overlap(device->nodes, hosts) > 1)
			continue;

		const struct gputopo_set *only =
			gputopo__set_and(file->arena, device->nodes, hosts);
		gputopo__pci_set_node(device->pci, gputopo__set_first(only), GPUTOPO_SOURCE_HWLOC);
	}
}

/* `lstopo --restrict nodeset=...` keeps the CPUs and devices of the other nodes, but not those. */
static void check_for_lost_nodes(struct hwloc_file *file)
{
	const struct hwloc_device *device;

	list_for_each(device, &file->devices)
		if (device->nodes && gputopo__set_is_empty(device->nodes) && file->nodes.count)
			file->topology->lacks_nodes = true;
	if (file->topology->lacks_nodes)
		WARN(file->topology, "source-partial",
		     "%s does not list the nodes of some devices; write it again without "
		     "--restrict",
		     file->name);
}

void gputopo__hwloc_settle_nodes(struct hwloc_file *file)
{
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
	     file->name, gputopo_set_text(unknown));
}
