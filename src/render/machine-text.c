/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#define MOST_LISTED_KINDS 3

const char *node_kind_name(const struct gputopo_node *node)
{
	static const char *const names[] = { NULL, "cpu", "gpu-memory", "memory", "empty" };

	return names[gputopo_node_get_kind(node)];
}

const struct gputopo_group *socket_around(const struct gputopo_topology *topology,
					  const struct gputopo_set *cpus)
{
	const struct gputopo_group *socket =
		gputopo_group_of(topology, GPUTOPO_GROUP_SOCKET, gputopo_set_next(cpus, -1));

	return socket && gputopo_set_includes(gputopo_group_cpus(socket), cpus) ? socket : NULL;
}

static const char *nonzero_count(size_t count, const char *noun)
{
	return count ? count_text((int64_t)count, noun) : NULL;
}

const char *host_totals(const struct gputopo_topology *topology)
{
	const struct gputopo_set *cpus = gputopo_host_cpus(topology);

	return PHRASE(", ",
		      nonzero_count(gputopo_group_count(topology, GPUTOPO_GROUP_SOCKET), "socket"),
		      count_text(gputopo_core_count(topology, cpus), "core"),
		      count_text(gputopo_set_count(cpus), "CPU"),
		      nonzero_count(gputopo_node_count(topology), "NUMA node"));
}

static void print_line(const char *label, const char *text)
{
	if (!text)
		return;

	struct list lines = wrap(text, 91);
	for (size_t i = 0; i < lines.count; i++)
		printf("%-8s %s\n", i ? "" : label, (const char *)lines.items[i]);
}

/* A processor whose cores differ only in their top speed has dozens, which say nothing. */
static const char *cpu_kinds(const struct gputopo_topology *topology)
{
	size_t count = gputopo_group_count(topology, GPUTOPO_GROUP_CPU_KIND);
	struct list kinds = { 0 };

	if (count < 2)
		return NULL;
	if (count > MOST_LISTED_KINDS)
		return format("%zu kinds of CPU, which --json lists", count);
	for (size_t i = 0; i < count; i++)
		push(&kinds, cpus_text(gputopo_group_cpus(
				     gputopo_group_at(topology, GPUTOPO_GROUP_CPU_KIND, i))));
	return labelled("CPUs", join(kinds, " and "));
}

static void print_host(const struct gputopo_topology *topology)
{
	const struct gputopo_set *cpus = gputopo_host_cpus(topology);
	const struct gputopo_set *allowed = gputopo_host_allowed_cpus(topology);

	print_line("CPU", gputopo_host_cpu_model(topology));
	print_line("Host", host_totals(topology));
	print_line("Kinds", cpu_kinds(topology));
	if (cpus && !gputopo_set_includes(allowed, cpus))
		print_line("Allowed", labelled("CPUs", cpus_text(allowed)));
	print_line("Pages",
		   PHRASE(", ", size_text(gputopo_host_page_size(topology)),
			  labelled("huge", size_text(gputopo_host_huge_page_size(topology)))));
	print_line("Driver", gputopo_host_driver_version(topology));
}

static void add_place(struct table *table, const struct gputopo_topology *topology,
		      const struct gputopo_node *node, const struct gputopo_group *socket)
{
	const struct gputopo_set *cpus =
		node ? gputopo_node_cpus(node) : gputopo_group_cpus(socket);
	bool is_for_cpus = !node || has_cpus(node);
	const char *node_id = node ? number_text(gputopo_node_id(node)) : NULL;
	const char *socket_id = socket ? number_text(gputopo_group_id(socket)) : NULL;
	const char *cores = is_for_cpus ? number_text(gputopo_core_count(topology, cpus)) : NULL;
	const char *memory = node ? size_text(gputopo_node_memory(node)) : NULL;
	const char *kind = is_for_cpus ? NULL : node_kind_name(node);

	TABLE_ADD(table, node_id, socket_id, cpus_text(cpus), cores,
		  size_text(cache_size_of(topology, cpus, GPUTOPO_GROUP_L1D)),
		  size_text(cache_size_of(topology, cpus, GPUTOPO_GROUP_L2)),
		  l3_text(topology, cpus), memory, kind);
}

static void print_nodes(const struct gputopo_topology *topology)
{
	static const struct column columns[] = {
		{ "NODE", 0 },
		{ "SOCKET", 0 },
		{ "CPUS", COLUMN_ELASTIC },
		{ "CORES", COLUMN_RIGHT },
		{ "L1D", COLUMN_RIGHT },
		{ "L2", COLUMN_RIGHT },
		{ "L3", COLUMN_RIGHT },
		{ "MEMORY", COLUMN_RIGHT },
		{ "KIND", COLUMN_SPARSE },
	};
	struct table table = TABLE(columns);
	size_t empty = 0;

	for_each_node(node, topology)
		if (gputopo_node_get_kind(node) == GPUTOPO_NODE_EMPTY)
			empty++;
		else if (gputopo_host_cpus(topology) || gputopo_node_memory(node) >= 0)
			add_place(&table, topology, node,
				  socket_around(topology, gputopo_node_cpus(node)));
	if (gputopo_node_count(topology) == 0)
		for (size_t i = 0; i < gputopo_group_count(topology, GPUTOPO_GROUP_SOCKET); i++)
			add_place(&table, topology, NULL,
				  gputopo_group_at(topology, GPUTOPO_GROUP_SOCKET, i));
	if (table.rows.count)
		putchar('\n');
	table_print(&table);
	if (empty)
		printf("and %s\n", count_text((int64_t)empty, "empty node"));
}

static const char *megahertz_text(int megahertz)
{
	return megahertz < 0 ? NULL : format("%d MHz", megahertz);
}

static const char *memory_node_text(const struct gputopo_gpu *gpu)
{
	int online = gputopo_gpu_memory_node_online(gpu);
	const char *state = NULL;

	if (online >= 0)
		state = online ? "online" : "offline";
	return PHRASE(", ", number_text(gputopo_gpu_memory_node(gpu)),
		      size_text(gputopo_gpu_memory_node_size(gpu)), state);
}

static const struct column gpu_columns[] = {
	{ "GPU", COLUMN_KEY },
	{ "PCI", COLUMN_KEY },
	{ "NAME", COLUMN_ELASTIC },
	{ "NODE", 0 },
	{ "SOCKET", 0 },
	{ "CPUS", COLUMN_ELASTIC },
	{ "CC", COLUMN_NEW_TOPIC },
	{ "SMS", COLUMN_RIGHT },
	{ "CUDA CORES", COLUMN_RIGHT },
	{ "GFX", 0 },
	{ "CUS", COLUMN_RIGHT },
	{ "NICS", COLUMN_ELASTIC | COLUMN_NEW_TOPIC },
	{ "MEMORY", COLUMN_RIGHT | COLUMN_NEW_TOPIC },
	{ "SM CLOCK", COLUMN_RIGHT },
	{ "CU CLOCK", COLUMN_RIGHT },
	{ "STREAM PROCESSORS", COLUMN_RIGHT },
	{ "MEMORY CLOCK", COLUMN_RIGHT },
	{ "MEMORY NODE", 0 },
	{ "MIG", 0 },
	{ "PARTITIONS", COLUMN_RIGHT },
};

static void add_gpu(struct table *table, const struct gputopo_gpu *gpu)
{
	const char *clock = megahertz_text(gputopo_gpu_clock_mhz(gpu));
	bool has_cus = gputopo_gpu_get_vendor(gpu) == GPUTOPO_VENDOR_AMD;
	const char *const cells[ARRAY_SIZE(gpu_columns)] = {
		ordinal_text(gpu),
		known_address(gputopo_gpu_pci(gpu)),
		gputopo_gpu_name(gpu),
		number_text(gputopo_gpu_numa_node(gpu)),
		number_text(gputopo_gpu_socket(gpu)),
		cpus_text(gputopo_gpu_cpus(gpu)),
		capability_text(gputopo_gpu_capability(gpu)),
		number_text(gputopo_gpu_sm_count(gpu)),
		number_text(gputopo_gpu_cuda_cores(gpu)),
		gputopo_gpu_gfx(gpu),
		number_text(gputopo_gpu_compute_units(gpu)),
		join(nic_labels(gpu), ","),
		size_text(gputopo_gpu_memory(gpu)),
		has_cus ? NULL : clock,
		has_cus ? clock : NULL,
		number_text(gputopo_gpu_stream_processors(gpu)),
		megahertz_text(gputopo_gpu_memory_clock_mhz(gpu)),
		memory_node_text(gpu),
		nonzero_count(gputopo_gpu_mig_count(gpu), "instance"),
		known_partitions(gpu) > 1 ? number_text(known_partitions(gpu)) : NULL,
	};
	struct row *row = table_add(table, cells);

	if (gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK)
		row->colour = COLOUR_DIM;
}

void print_machine(const struct gputopo_topology *topology)
{
	struct table gpus = TABLE(gpu_columns);

	print_host(topology);
	print_nodes(topology);
	putchar('\n');
	for_each_gpu(gpu, topology)
		add_gpu(&gpus, gpu);
	table_print(&gpus);
	if (gpus.rows.count == 0)
		puts(no_gpu_text(topology));
}

static void print_fields(const struct field *fields, struct thing of)
{
	const struct column columns[] = {
		{ of.gpu ? labelled("GPU", gputopo_gpu_address(of.gpu)) : "HOST", 0 },
		{ "VALUE", COLUMN_ELASTIC },
		{ "SOURCE", 0 }
	};
	struct table table = TABLE(columns);

	for (const struct field *field = fields; field->name; field++)
		TABLE_ADD(&table, field->name, value_text(field->get(of)), field_source(field, of));
	putchar('\n');
	table_print(&table);
}

void print_sources(const struct gputopo_topology *topology)
{
	print_fields(host_fields, (struct thing){ .topology = topology });
	for_each_gpu(gpu, topology)
		print_fields(gpu_fields, (struct thing){ topology, .gpu = gpu });
}
