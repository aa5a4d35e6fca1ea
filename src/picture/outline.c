/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/outline.h"

#include "render/machine.h"
#include "render/words.h"

#include <stdlib.h>
#include <string.h>

static struct part *part_in(struct part *parent, enum part_kind kind, const void *object)
{
	for (size_t i = 0; i < parent->children.count; i++) {
		struct part *child = parent->children.items[i];

		if (child->kind == kind && child->object == object)
			return child;
	}

	struct part *part = push_new(&parent->children, sizeof(*part));
	*part = (struct part){ .kind = kind, .object = object };
	return part;
}

static struct part *socket_part(struct part *machine, const struct gputopo_group *socket)
{
	const struct gputopo_topology *topology = machine->object;
	struct part *part = part_in(machine, PART_SOCKET, socket);

	part->title = PHRASE(" ", "Socket", number_text(gputopo_group_id(socket)));
	part->detail = PHRASE(
		", ", count_text(gputopo_core_count(topology, gputopo_group_cpus(socket)), "core"),
		labelled("L3", size_text(gputopo_cache_size(topology, gputopo_group_cpus(socket),
							    GPUTOPO_GROUP_L3))));
	return part;
}

static struct part *node_part(struct part *machine, const struct gputopo_node *node)
{
	const struct gputopo_group *socket =
		node ? socket_around(machine->object, gputopo_node_cpus(node)) : NULL;
	struct part *part =
		part_in(socket ? socket_part(machine, socket) : machine, PART_NODE, node);

	part->title = node ? format("Node %d", gputopo_node_id(node)) : "Unknown node";
	if (node && !part->detail)
		part->detail =
			PHRASE(", ",
			       gputopo_node_get_kind(node) == GPUTOPO_NODE_CPU
				       ? labelled("CPUs", gputopo_set_text(gputopo_node_cpus(node)))
				       : NULL,
			       size_text(gputopo_node_memory(node)));
	return part;
}

/* Ports are left out: they would double the depth and tell nothing. */
static struct part *bridge_part(struct part *node, const struct gputopo_pci *pci)
{
	if (!pci)
		return node;

	struct part *above = bridge_part(node, gputopo_pci_parent(pci));
	bool is_switch = gputopo_pci_get_kind(pci) == GPUTOPO_PCI_SWITCH;
	if (!is_switch && gputopo_pci_get_kind(pci) != GPUTOPO_PCI_HOST_BRIDGE)
		return above;

	struct part *part = part_in(above, is_switch ? PART_SWITCH : PART_HOST_BRIDGE, pci);
	part->pci = pci;
	part->title = is_switch ? "Switch" : "Host bridge";
	part->link = is_switch ? link_text(pci) : NULL;
	return part;
}

static struct part *device_part(struct part *machine, enum part_kind kind, const void *device,
				const struct gputopo_pci *pci)
{
	struct part *node =
		node_part(machine, gputopo_node_find(machine->object, gputopo_pci_numa_node(pci)));
	struct part *part = part_in(bridge_part(node, gputopo_pci_parent(pci)), kind, device);

	part->pci = pci;
	part->link = link_text(pci);
	return part;
}

static bool uses(const struct gputopo_rank *rank, const void *device)
{
	for (size_t i = 0; i < rank->gpu_count; i++)
		if (rank->gpus[i] == device)
			return true;
	for (size_t i = 0; i < rank->nic_count; i++)
		if (rank->nics[i] == device)
			return true;
	return false;
}

static const struct gputopo_set *ranks_of(const struct gputopo_plan *plan, const void *device)
{
	size_t count = 0, ranks = plan ? gputopo_plan_rank_count(plan) : 0;
	int *ids = allocate(ranks, sizeof(*ids));

	for (size_t i = 0; i < ranks; i++)
		if (uses(gputopo_plan_rank_at(plan, i), device))
			ids[count++] = gputopo_plan_rank_at(plan, i)->rank;
	return count ? make_set(ids, count) : NULL;
}

const char *ranks_text(const struct gputopo_set *ranks)
{
	return ranks ? labelled(gputopo_set_count(ranks) > 1 ? "ranks" : "rank",
				gputopo_set_text(ranks))
		     : NULL;
}

static const char *links_to_cpu(const struct gputopo_gpu *gpu)
{
	for (size_t i = 0; i < gputopo_gpu_nvlink_count(gpu); i++) {
		const struct gputopo_nvlink *links = gputopo_gpu_nvlink_at(gpu, i);

		if (links->kind == GPUTOPO_NVLINK_C2C || links->kind == GPUTOPO_NVLINK_TO_CPU)
			return links->kind == GPUTOPO_NVLINK_C2C
				       ? "C2C"
				       : format("NV%d to CPU", links->count);
	}
	return NULL;
}

static void add_gpu(struct part *machine, const struct gputopo_gpu *gpu,
		    const struct gputopo_plan *plan)
{
	struct part *part = device_part(machine, PART_GPU, gpu, gputopo_gpu_pci(gpu));

	part->is_idle = gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK;
	part->title = part->is_idle ? format("GPU (%s)", ordinal_text(gpu))
				    : PHRASE(" ", "GPU", ordinal_text(gpu));
	part->detail = PHRASE(", ", gputopo_gpu_name(gpu), links_to_cpu(gpu),
			      labelled("memory node", number_text(gputopo_gpu_memory_node(gpu))));
	part->ranks = ranks_of(plan, gpu);
}

static void add_nic(struct part *machine, const struct gputopo_nic *nic,
		    const struct gputopo_plan *plan)
{
	struct part *part = device_part(machine, PART_NIC, nic, gputopo_nic_pci(nic));

	part->is_idle = gputopo_nic_usable(nic) == 0;
	part->title = PHRASE(" ", "NIC", gputopo_nic_name(nic));
	part->detail =
		PHRASE(", ", gputopo_nic_is_rdma(nic) ? "RDMA" : "Ethernet",
		       part->is_idle ? "down" : rate_text(gputopo_nic_rate(nic)),
		       labelled("VF of", gputopo_pci_physical_function(gputopo_nic_pci(nic))));
	part->ranks = ranks_of(plan, nic);
}

const struct part *outline_machine(const struct gputopo_topology *topology,
				   const struct gputopo_plan *plan)
{
	struct part *machine = allocate(1, sizeof(*machine));

	*machine = (struct part){ .kind = PART_MACHINE,
				  .object = topology,
				  .title = "Machine",
				  .detail = gputopo_host_cpu_model(topology) };
	for (size_t i = 0; i < gputopo_node_count(topology); i++) {
		enum gputopo_node_kind kind = gputopo_node_get_kind(gputopo_node_at(topology, i));

		if (kind != GPUTOPO_NODE_EMPTY && kind != GPUTOPO_NODE_GPU_MEMORY)
			node_part(machine, gputopo_node_at(topology, i));
	}
	for (size_t i = 0; i < gputopo_gpu_count(topology); i++)
		add_gpu(machine, gputopo_gpu_at(topology, i), plan);
	for (size_t i = 0; i < gputopo_nic_count(topology); i++)
		add_nic(machine, gputopo_nic_at(topology, i), plan);
	return machine;
}
