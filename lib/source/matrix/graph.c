/* SPDX-License-Identifier: Apache-2.0 */
/* Putting a table into the graph. It has no PCI tree, so each device keeps its stated paths. */
#include "source/matrix/matrix.h"

#define SOURCE GPUTOPO_SOURCE_MATRIX

/* Beyond all real addresses, in the table's order, and each in a slot of its own. */
#define ADDRESS_OF_ROW(index) ((UINT64_C(1) << 48) + ((pci_address)(index) << 3))

static const struct matrix_row *row_at(const struct matrix *matrix, size_t index)
{
	return matrix->rows.items[index];
}

static struct gputopo_pci *add_function(struct gputopo_topology *topology,
					const struct matrix *matrix, size_t index)
{
	struct gputopo_pci *pci = gputopo__pci_add(topology, ADDRESS_OF_ROW(index));
	struct stated_path *paths =
		gputopo__alloc(&topology->arena, matrix->rows.count, sizeof(*paths));

	if (!pci || !paths)
		return NULL;
	if (index < matrix->gpu_count)
		snprintf(pci->text, sizeof(pci->text), "GPU%d", (int)index);
	else
		snprintf(pci->text, sizeof(pci->text), "NIC%d", (int)(index - matrix->gpu_count));

	/* The two ends of a damaged link may count differently, and then the worse one is right. */
	for (size_t other = 0; other < matrix->rows.count; other++) {
		struct stated_path there = row_at(matrix, index)->paths[other];
		struct stated_path back = row_at(matrix, other)->paths[index];

		paths[other].class = MAX(there.class, back.class);
		paths[other].links = MIN(there.links, back.links);
	}
	pci->stated_paths = paths;
	pci->row = index;
	return pci;
}

static void add_node(struct gputopo_topology *topology, const struct gputopo_gpu *gpu, int id)
{
	struct gputopo_node *node = gputopo__node_add(topology, id);
	const struct gputopo_set *cpus = gpu->pci->local_cpus;

	gputopo__pci_set_node(gpu->pci, id, SOURCE);
	if (!node || !cpus)
		return;
	if (!node->cpus)
		node->cpus = cpus;
	else if (!gputopo__set_equal(node->cpus, cpus))
		WARN(topology, "topology-inconsistent",
		     "%s has other CPUs than an earlier GPU of node %d", gpu->pci->text, id);
}

static void add_gpu(struct gputopo_topology *topology, const struct matrix *matrix,
		    struct gputopo_pci *pci)
{
	const struct matrix_row *row = row_at(matrix, pci->row);
	struct gputopo_gpu *gpu = gputopo__gpu_add(topology, pci, SOURCE);

	if (!gpu)
		return;
	gpu->facts[GPUTOPO_FACT_NICS].source = SOURCE;
	if (!matrix->lacks_links)
		gpu->facts[GPUTOPO_FACT_NVLINKS].source = SOURCE;
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_MEMORY_NODE, row->memory_node, SOURCE);
	pci->local_cpus = row->cpus;
	if (row->cpus)
		topology->cpus = gputopo__set_or(&topology->arena, row->cpus,
						 topology->cpus ? topology->cpus : row->cpus);
	if (row->node >= 0)
		add_node(topology, gpu, row->node);
	if (topology->vendor->id != GPUTOPO_VENDOR_AMD)
		return;

	/* Our `matrix` lists these GPUs in ROCm's order. */
	struct partition *partition = gputopo__partition_add(gpu, 0);
	if (partition) {
		partition->numbers[BY_RUNTIME] = (int)pci->row;
		partition->is_usable = true;
	}
}

/* By the legend, every class but SYS stays within one node. */
static int node_of_nic(const struct matrix *matrix, const struct gputopo_pci *pci)
{
	int node = UNKNOWN;

	for (size_t gpu = 0; gpu < matrix->gpu_count; gpu++) {
		enum gputopo_path_class class = pci->stated_paths[gpu].class;
		int its_node = row_at(matrix, gpu)->node;

		if (class == GPUTOPO_PATH_UNKNOWN || class == GPUTOPO_PATH_SYS || its_node < 0)
			continue;
		if (node >= 0 && node != its_node)
			return UNKNOWN;
		node = its_node;
	}
	return node;
}

void gputopo__add_matrix(struct load *load, const struct matrix *matrix)
{
	struct gputopo_topology *topology = load->topology;

	for (size_t i = 0; i < matrix->rows.count; i++) {
		struct gputopo_pci *pci = add_function(topology, matrix, i);

		if (!pci)
			return;
		if (i < matrix->gpu_count) {
			add_gpu(topology, matrix, pci);
			continue;
		}
		gputopo__pci_set_node(pci, node_of_nic(matrix, pci), SOURCE);
		gputopo__nic_add(topology, pci, row_at(matrix, i)->name, true);
	}
	if (matrix->has_more_tables)
		WARN(topology, "source-partial", "%s holds several tables; only the first is read",
		     load->name);

	/* The table names only the nodes and CPUs that are near a GPU. */
	topology->lacks_nodes = true;
	topology->allowed_cpus = topology->cpus;
	topology->cpuset = topology->cpus;
	topology->sources[GPUTOPO_HOST_CPUS] = SOURCE;
	topology->sources[GPUTOPO_HOST_ALLOWED_CPUS] = GPUTOPO_SOURCE_ASSUMED;
}
