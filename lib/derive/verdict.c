/* SPDX-License-Identifier: Apache-2.0 */
/* The processes that use GPUs, and whether they run near them. */
#include "derive/derive.h"

static bool has_gpu(const struct gputopo_topology *topology, const struct gputopo_node *node)
{
	for_each_gpu(gpu, topology)
		if (gpu->pci->node == node->id && !gpu->is_display_only)
			return true;
	return false;
}

static bool shares_socket(const struct gputopo_gpu *gpu, const struct gputopo_node *node)
{
	const struct gputopo_group *socket = gputopo_group_of(gpu->topology, GPUTOPO_GROUP_SOCKET,
							      gputopo__set_first(gpu->cpus));

	return socket && gputopo_set_includes(socket->cpus, node->cpus);
}

enum nearness {
	FAR,
	IN_SOCKET,
	IN_SHARES, /* the GPU's own node, or one of its socket that has no GPU */
};

static enum nearness nearness_of(const struct gputopo_node *node,
				 const struct gputopo_gpu *const *gpus, size_t count)
{
	enum nearness nearness = FAR;

	for (size_t i = 0; i < count; i++) {
		if (gpus[i]->pci->node == node->id)
			return IN_SHARES;
		if (shares_socket(gpus[i], node))
			nearness = IN_SOCKET;
	}
	if (nearness == IN_SOCKET && !has_gpu(gpus[0]->topology, node))
		return IN_SHARES;
	return nearness;
}

enum gputopo_verdict gputopo__judge_cpus(const struct gputopo_gpu *const *gpus, size_t count,
					 const struct gputopo_set *cpus)
{
	bool has_near = false;
	bool has_far = false;
	size_t nodes = 0;
	size_t touched = 0;

	for (size_t i = 0; i < count; i++)
		if (gputopo__set_is_empty(gpus[i]->cpus))
			return GPUTOPO_VERDICT_UNKNOWN;
	if (count == 0 || gputopo__set_is_empty(cpus))
		return GPUTOPO_VERDICT_UNKNOWN;

	for_each_node(node, gpus[0]->topology) {
		nodes += !gputopo__set_is_empty(node->cpus);
		if (!gputopo_set_overlap(node->cpus, cpus))
			continue;
		touched++;
		has_near |= nearness_of(node, gpus, count) == IN_SHARES;
		has_far |= nearness_of(node, gpus, count) == FAR;
	}
	if (!has_near)
		return GPUTOPO_VERDICT_REMOTE;
	if (has_far || (nodes > 1 && touched == nodes))
		return GPUTOPO_VERDICT_UNBOUND;
	return GPUTOPO_VERDICT_LOCAL;
}

/* Leaves the home unknown unless every GPU's is known. */
static void find_home(struct gputopo_topology *topology, struct gputopo_process *process)
{
	const struct gputopo_set *cpus = &gputopo__empty_set, *nodes = &gputopo__empty_set;
	struct arena *arena = &topology->arena;

	for (size_t i = 0; i < process->gpu_count; i++) {
		const struct gputopo_gpu *gpu = process->gpus[i];
		const struct gputopo_node *node = gputopo__node_find(topology, gpu->pci->node);
		const struct gputopo_node *memory = gputopo__nearest_memory(topology, node, NULL);

		if (gputopo__set_is_empty(gpu->cpus) || !memory)
			return;
		cpus = gputopo__set_or(arena, cpus, gpu->cpus);
		nodes = gputopo__set_or(arena, nodes, gputopo__set_single(arena, memory->id));
	}
	if (process->gpu_count) {
		process->home_cpus = cpus;
		process->home_nodes = nodes;
	}
}

static void weigh_memory(struct gputopo_topology *topology, struct gputopo_process *process,
			 const int64_t *memory)
{
	struct arena *arena = &topology->arena;

	process->local_memory = process->remote_memory = 0;
	process->remote_nodes = &gputopo__empty_set;
	for_each_node(node, topology) {
		if (gputopo_set_contains(process->home_nodes, node->id)) {
			process->local_memory += memory[node->index];
		} else if (memory[node->index] && gputopo__node_has_host_memory(topology, node)) {
			process->remote_memory += memory[node->index];
			process->remote_nodes = gputopo__set_or(
				arena, process->remote_nodes, gputopo__set_single(arena, node->id));
		}
	}
}

static void judge(struct gputopo_topology *topology, struct gputopo_process *process,
		  const int64_t *memory)
{
	process->local_memory = process->remote_memory = UNKNOWN;
	find_home(topology, process);
	if (!process->home_cpus || gputopo__set_is_empty(process->cpus))
		return;
	if (memory)
		weigh_memory(topology, process, memory);

	process->verdict = gputopo__judge_cpus(process->gpus, process->gpu_count, process->cpus);
	if (process->verdict == GPUTOPO_VERDICT_LOCAL &&
	    process->remote_memory > process->local_memory)
		process->verdict = GPUTOPO_VERDICT_REMOTE;
}

void gputopo__judge_processes(struct gputopo_topology *topology)
{
	list_for_each(struct gpu_process *, process, &topology->processes)
		judge(topology, &process->public, process->memory);
}

const char *gputopo_verdict_name(enum gputopo_verdict verdict)
{
	static const char *const names[] = { "unknown", "local", "unbound", "remote" };

	return (size_t)verdict < ARRAY_SIZE(names) ? names[verdict] : NULL;
}

size_t gputopo_process_count(const struct gputopo_topology *topology)
{
	return topology->processes.count;
}

const struct gputopo_process *gputopo_process_at(const struct gputopo_topology *topology,
						 size_t index)
{
	return gputopo__list_at(&topology->processes, index);
}

size_t gputopo_process_unreadable_count(const struct gputopo_topology *topology)
{
	return topology->unreadable_processes;
}
