/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

#define MOST_LISTED_KINDS 3

const char *node_kind_name(const struct gputopo_node *node)
{
	static const char *const names[] = {
		[GPUTOPO_NODE_CPU] = "cpu",
		[GPUTOPO_NODE_GPU_MEMORY] = "gpu-memory",
		[GPUTOPO_NODE_MEMORY] = "memory",
		[GPUTOPO_NODE_EMPTY] = "empty",
	};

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
	if (text)
		printf("%-8s %s\n", label, join(wrap(text, 91), "\n         "));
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

static void add_place(struct list *table, const struct gputopo_topology *topology,
		      const struct gputopo_node *node, const struct gputopo_group *socket)
{
	const struct gputopo_set *cpus =
		node ? gputopo_node_cpus(node) : gputopo_group_cpus(socket);
	bool is_for_cpus = !node || has_cpus(node);
	struct row *row = add_row(table);

	add_cell(row, "NODE", 0, node ? number_text(gputopo_node_id(node)) : NULL);
	add_cell(row, "SOCKET", 0, socket ? number_text(gputopo_group_id(socket)) : NULL);
	add_cell(row, "CPUS", COLUMN_ELASTIC, cpus_text(cpus));
	add_cell(row, "CORES", COLUMN_RIGHT,
		 is_for_cpus ? number_text(gputopo_core_count(topology, cpus)) : NULL);
	add_cell(row, "L1D", COLUMN_RIGHT,
		 size_text(cache_size_of(topology, cpus, GPUTOPO_GROUP_L1D)));
	add_cell(row, "L2", COLUMN_RIGHT,
		 size_text(cache_size_of(topology, cpus, GPUTOPO_GROUP_L2)));
	add_cell(row, "L3", COLUMN_RIGHT, l3_text(topology, cpus));
	add_cell(row, "MEMORY", COLUMN_RIGHT, node ? size_text(gputopo_node_memory(node)) : NULL);
	add_cell(row, "KIND", COLUMN_SPARSE, is_for_cpus ? NULL : node_kind_name(node));
}

static void print_nodes(const struct gputopo_topology *topology)
{
	struct list table = { 0 };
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
	if (table.count)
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
	return PHRASE(", ", number_text(gputopo_gpu_memory_node(gpu)),
		      size_text(gputopo_gpu_memory_node_size(gpu)),
		      flag_text(gputopo_gpu_memory_node_online(gpu), "online", "offline"));
}

static void add_gpu(struct list *table, const struct gputopo_gpu *gpu)
{
	const char *clock = megahertz_text(gputopo_gpu_clock_mhz(gpu));
	bool has_cus = gputopo_gpu_get_vendor(gpu) == GPUTOPO_VENDOR_AMD;
	struct row *row = add_row(table);

	add_cell(row, "GPU", COLUMN_KEY, ordinal_text(gpu));
	add_cell(row, "PCI", COLUMN_KEY, known_address(gputopo_gpu_pci(gpu)));
	add_cell(row, "NAME", COLUMN_ELASTIC, gputopo_gpu_name(gpu));
	add_cell(row, "NODE", 0, number_text(gputopo_gpu_numa_node(gpu)));
	add_cell(row, "SOCKET", 0, number_text(gputopo_gpu_socket(gpu)));
	add_cell(row, "CPUS", COLUMN_ELASTIC, cpus_text(gputopo_gpu_cpus(gpu)));
	add_cell(row, "CC", COLUMN_NEW_TOPIC, capability_text(gputopo_gpu_capability(gpu)));
	add_cell(row, "SMS", COLUMN_RIGHT, number_text(gputopo_gpu_sm_count(gpu)));
	add_cell(row, "CUDA CORES", COLUMN_RIGHT, number_text(gputopo_gpu_cuda_cores(gpu)));
	add_cell(row, "GFX", 0, gputopo_gpu_gfx(gpu));
	add_cell(row, "CUS", COLUMN_RIGHT, number_text(gputopo_gpu_compute_units(gpu)));
	add_cell(row, "NICS", COLUMN_ELASTIC | COLUMN_NEW_TOPIC, join(nic_labels(gpu), ","));
	add_cell(row, "MEMORY", COLUMN_RIGHT | COLUMN_NEW_TOPIC,
		 size_text(gputopo_gpu_memory(gpu)));
	add_cell(row, "SM CLOCK", COLUMN_RIGHT, has_cus ? NULL : clock);
	add_cell(row, "CU CLOCK", COLUMN_RIGHT, has_cus ? clock : NULL);
	add_cell(row, "STREAM PROCESSORS", COLUMN_RIGHT,
		 number_text(gputopo_gpu_stream_processors(gpu)));
	add_cell(row, "MEMORY CLOCK", COLUMN_RIGHT,
		 megahertz_text(gputopo_gpu_memory_clock_mhz(gpu)));
	add_cell(row, "MEMORY NODE", 0, memory_node_text(gpu));
	add_cell(row, "MIG", 0, nonzero_count(gputopo_gpu_mig_count(gpu), "instance"));
	add_cell(row, "PARTITIONS", COLUMN_RIGHT,
		 known_partitions(gpu) > 1 ? number_text(known_partitions(gpu)) : NULL);
	if (gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK)
		row->colour = COLOUR_DIM;
}

void print_machine(const struct gputopo_topology *topology)
{
	struct list gpus = { 0 };

	print_host(topology);
	print_nodes(topology);
	putchar('\n');
	for_each_gpu(gpu, topology)
		add_gpu(&gpus, gpu);
	table_print(&gpus);
	if (gpus.count == 0)
		puts(no_gpu_text(topology));
}

static void print_fields(const struct field *fields, struct thing of)
{
	struct list table = { 0 };

	for (const struct field *field = fields; field->name; field++) {
		struct row *row = add_row(&table);

		add_cell(row, of.gpu ? labelled("GPU", gputopo_gpu_address(of.gpu)) : "HOST", 0,
			 field->name);
		add_cell(row, "VALUE", COLUMN_ELASTIC, value_text(field->get(of)));
		add_cell(row, "SOURCE", 0, field_source(field, of));
	}
	putchar('\n');
	table_print(&table);
}

void print_sources(const struct gputopo_topology *topology)
{
	print_fields(host_fields, (struct thing){ .topology = topology });
	for_each_gpu(gpu, topology)
		print_fields(gpu_fields, (struct thing){ topology, .gpu = gpu });
}
