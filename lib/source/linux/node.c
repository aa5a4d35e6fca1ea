/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#define LOCAL_DISTANCE 10

static const struct set_files cpu_files = { { "cpulist" }, "cpumap" };

static void add_node(struct load *load, int id)
{
	if (id >= GPUTOPO_MAX_NODES && load->status == 0)
		END_LOAD(load, -E2BIG, NODE_DIR ": node %d exceeds the limit of %d nodes", id,
			 GPUTOPO_MAX_NODES);
	if (id >= 0 && load->status == 0)
		gputopo__node_add(load->topology, id);
}

static void add_nodes(struct load *load)
{
	const struct gputopo_set *online =
		gputopo__read_list(load->reader, OPTIONAL, NODE_DIR "/online");

	gputopo_set_for_each(id, online)
		add_node(load, id);
	if (!gputopo__set_is_empty(online))
		return;

	struct list names = gputopo__read_directory(load->reader, NODE_DIR);
	list_for_each(const char *, name, &names)
		add_node(load, gputopo__parse_int(gputopo__after(name, "node")));
}

static void read_cpus(struct load *load, struct gputopo_node *node)
{
	if (!node || node->cpus)
		return;
	node->cpus =
		gputopo__read_set(load->reader, NEEDED, &cpu_files, NODE_DIR "/node%d", node->id);
	if (!node->cpus || !load->topology->cpus)
		return;
	gputopo__add_online_cpus(load, node->cpus);
	node->cpus = gputopo__set_and(load->arena, node->cpus, load->topology->cpus);
}

static void read_memory(struct load *load, struct gputopo_node *node)
{
	const char *text =
		gputopo__read(load->reader, NEEDED, NODE_DIR "/node%d/meminfo", node->id);
	const char *total = text ? strstr(text, "MemTotal:") : NULL;
	char *unit = NULL;
	long long kibibytes = total ? strtoll(total + strlen("MemTotal:"), &unit, 10) : -1;

	if (kibibytes >= 0 && kibibytes < INT64_MAX / 1024 && gputopo__after(unit, " kB")) {
		node->memory = kibibytes * 1024;
		node->has_memory = kibibytes > 0;
	} else if (text) {
		gputopo__reader_garbled(load->reader);
	}
}

/* The file has one column for each online node, in order: a column is not an id. */
static void read_distances(struct load *load, struct gputopo_node *node)
{
	struct gputopo_topology *topology = load->topology;
	const char *text =
		gputopo__read(load->reader, OPTIONAL, NODE_DIR "/node%d/distance", node->id);
	size_t column = 0;

	for (char *end; text && *text; text = end, column++) {
		long distance = strtol(text, &end, 10);

		if (end == text || distance <= 0 || distance > 255) {
			gputopo__reader_garbled(load->reader);
			break;
		}
		if (column < topology->nodes.count)
			gputopo__node_set_distance(
				topology, node, gputopo_node_at(topology, column), (int)distance);
	}
	if (column != topology->nodes.count || load->reader->status < 0)
		node->distances = NULL;
	if (!node->distances && load->reader->status == 0)
		WARN(topology, "bad-file", "%s: it has %zu columns for %zu nodes",
		     load->reader->path, column, topology->nodes.count);
}

void gputopo__read_nodes(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	const struct gputopo_set *with_memory = NULL;

	add_nodes(load);
	if (load->status < 0 || !WANTS(load, GPUTOPO_LOAD_NODES | GPUTOPO_LOAD_HOST))
		return;
	if (topology->nodes.count > 1)
		with_memory = gputopo__read_list(load->reader, OPTIONAL, NODE_DIR "/has_memory");

	for_each_node(node, topology) {
		read_cpus(load, node);

		/* A lone node is all there is to choose from, so placement needs only its CPUs. */
		if (topology->nodes.count == 1 && !WANTS(load, GPUTOPO_LOAD_HOST)) {
			gputopo__node_set_distance(topology, node, node, LOCAL_DISTANCE);
			break;
		}
		if (with_memory)
			node->has_memory = gputopo_set_contains(with_memory, node->id);
		if (!with_memory || WANTS(load, GPUTOPO_LOAD_HOST))
			read_memory(load, node);
		read_distances(load, node);
	}
}

void gputopo__read_needed_node_cpus(struct load *load)
{
	list_for_each(const struct gputopo_pci *, pci, &load->topology->pci) {
		if (pci->kind == GPUTOPO_PCI_ENDPOINT && pci->node < 0) {
			for_each_node(node, load->topology)
				read_cpus(load, node);
			return;
		}
		if (pci->gpu)
			read_cpus(load, gputopo__node_find(load->topology, pci->node));
	}
}
