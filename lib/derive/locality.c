/* SPDX-License-Identifier: Apache-2.0 */
/* From a device's node, or clues to it, to its CPUs and socket. Node 0 is never a guess. */
#include "derive/derive.h"

static const struct gputopo_node *only_node_with_cpus(const struct gputopo_topology *topology)
{
	const struct gputopo_node *only = NULL;

	if (topology->lacks_nodes)
		return NULL;
	if (topology->nodes.count == 1)
		return gputopo_node_at(topology, 0);
	for_each_node(node, topology) {
		if (!node->cpus)
			return NULL;
		if (gputopo__set_is_empty(node->cpus))
			continue;
		if (only)
			return NULL;
		only = node;
	}
	return only;
}

static const struct gputopo_node *node_holding(struct gputopo_topology *topology,
					       const struct gputopo_set *cpus)
{
	if (cpus && topology->cpus)
		cpus = gputopo__set_and(&topology->arena, cpus, topology->cpus);
	if (gputopo__set_is_empty(cpus))
		return NULL;
	for_each_node(node, topology)
		if (gputopo_set_includes(node->cpus, cpus))
			return node;
	return NULL;
}

void gputopo__infer_nodes(struct gputopo_topology *topology)
{
	const struct gputopo_node *only = only_node_with_cpus(topology);

	list_for_each(struct gputopo_pci *, pci, &topology->pci) {
		if (pci->node >= 0 || pci->node_is_offline || pci->kind != GPUTOPO_PCI_ENDPOINT)
			continue;

		const struct gputopo_node *node =
			only ? only : node_holding(topology, pci->local_cpus);
		if (node)
			gputopo__pci_set_node(pci, node->id, topology->sources[GPUTOPO_HOST_CPUS]);
	}
}

bool gputopo__lacks_locality(const struct gputopo_topology *topology)
{
	for_each_gpu(gpu, topology)
		if (gpu->state != GPUTOPO_GPU_LOST &&
		    (gpu->pci->node < 0 || gpu->pci->node_is_doubtful))
			return true;
	return false;
}

static enum gputopo_source source_of_group(const struct gputopo_topology *topology,
					   enum gputopo_group_kind kind, int cpu)
{
	const struct gputopo_group *group = gputopo_group_of(topology, kind, cpu);

	return group ? group->source : GPUTOPO_SOURCE_NONE;
}

/* False if the GPU's CPUs lie in several sockets. */
static bool settle_gpu(const struct gputopo_topology *topology, struct gputopo_gpu *gpu)
{
	const struct gputopo_node *node = gputopo__node_find(topology, gpu->pci->node);

	gputopo__gpu_learn(gpu, GPUTOPO_FACT_NUMA_NODE, gpu->pci->node, gpu->pci->node_source);
	gpu->cpus = node ? node->cpus : NULL;

	/* The kernel's list for a GPU without a node is all CPUs, but a table's is meant. */
	if (!node && gpu->pci->stated_paths)
		gpu->cpus = gpu->pci->local_cpus;
	if (gputopo__set_is_empty(gpu->cpus))
		return true;

	int first = gputopo__set_first(gpu->cpus);
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_CPU_CORES, gputopo_core_count(topology, gpu->cpus),
			   source_of_group(topology, GPUTOPO_GROUP_CORE, first));
	gpu->facts[GPUTOPO_FACT_CACHES].source =
		source_of_group(topology, GPUTOPO_GROUP_L1D, first);

	const struct gputopo_group *socket =
		gputopo_group_of(topology, GPUTOPO_GROUP_SOCKET, first);
	if (!socket)
		return true;
	if (!gputopo_set_includes(socket->cpus, gpu->cpus))
		return false;
	gputopo__gpu_learn(gpu, GPUTOPO_FACT_SOCKET, socket->id, socket->source);
	return true;
}

/* A bridge is where the devices below it are. */
static void lend_nodes_to_bridges(struct gputopo_topology *topology)
{
	list_for_each(const struct gputopo_pci *, pci, &topology->pci)
		for (struct gputopo_pci *above = pci->parent; above; above = above->parent)
			if (above->node < 0)
				gputopo__pci_set_node(above, pci->node, pci->node_source);
}

static void settle_gpus(struct gputopo_topology *topology)
{
	const struct gputopo_set *straddling = &gputopo__empty_set;
	struct arena *arena = &topology->arena;

	for_each_gpu(gpu, topology)
		if (!settle_gpu(topology, gpu))
			straddling = gputopo__set_or(arena, straddling,
						     gputopo__set_single(arena, gpu->pci->node));
	if (!gputopo__set_is_empty(straddling))
		WARN(topology, "topology-inconsistent",
		     "the CPUs of node %s lie in more than one socket, so the socket of the GPUs "
		     "there is unknown",
		     gputopo_set_text(straddling));
}

static void warn_of_missing_nodes(struct gputopo_topology *topology)
{
	struct list unplaced = { 0 };
	const char *others = "";
	bool is_doubtful = false;

	for_each_gpu(gpu, topology) {
		if (gpu->pci->node < 0 && gpu->state != GPUTOPO_GPU_LOST)
			gputopo__list_add(&topology->arena, &unplaced, gpu->pci);
		is_doubtful |= gpu->pci->node_is_doubtful;
	}
	if (unplaced.count > 1)
		others = gputopo__format(&topology->arena, " and %zu more", unplaced.count - 1);

	const struct gputopo_pci *first = gputopo__list_at(&unplaced, 0);
	if (first && first->stated_paths)
		WARN(topology, "numa-unknown", "the table does not give the NUMA node of %s%s",
		     first->text, others);
	else if (first)
		WARN(topology, "numa-unknown",
		     "the NUMA node of GPU %s%s is unknown; in a virtual machine, give its NCCL "
		     "topology file with --hints or NCCL_TOPO_FILE",
		     first->text, others);
	else if (is_doubtful && topology->gpus.count > 1)
		WARN(topology, "numa-doubtful",
		     "Hyper-V puts every GPU on node 0, as it also does when it does not know; "
		     "give the machine's NCCL topology file with --hints or NCCL_TOPO_FILE");
}

void gputopo__settle_locality(struct gputopo_topology *topology)
{
	/* A driver may have added GPUs since the nodes were first inferred. */
	gputopo__infer_nodes(topology);
	lend_nodes_to_bridges(topology);
	settle_gpus(topology);
	warn_of_missing_nodes(topology);
}
