/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Which cores a rank must read. There is a file for each, so a rank that is sure to stay near its
 * GPU reads only those there.
 */
#include "load/load.h"
#include "self/self.h"

/* No processor has more threads in one core. */
#define MOST_THREADS 8

void gputopo__read_cores_of_job(struct gputopo_topology *topology, const struct process *process)
{
	const struct request *request = &process->request;
	bool has_part = !gputopo_set_includes(process->cpus, topology->cpus);

	/* These count a node's cores from its first, whether the job has that or not. */
	if (request->reserve || request->assignment == ASSIGN_NEAREST)
		gputopo__load_cores(topology, topology->cpus);
	if (!has_part)
		return;
	gputopo__load_sockets(topology);
	gputopo__load_cores(topology, process->cpus);
	if (process->devices.openable.count < process->devices.all.count)
		gputopo__load_cores(topology, topology->cpuset);
}

/* Whether any rank of the job may get cores of a node that is not near its GPU. */
static bool may_borrow(const struct job *job)
{
	const struct request *request = &job->process->request;

	if (job->cpu_kind != CPUS_OPEN || job->asked || request->least_cores)
		return true;
	if (job->stays_in_mask || request->is_unasked || job->gpus.count == 0)
		return true;
	if (job->has_own_masks && ((size_t)job->size > job->gpus.count || request->gpus))
		return true;
	list_for_each(const struct device *, device, &job->gpus) {
		int cpus = device->node ? gputopo_set_count(device->node->cpus) : 0;

		if (cpus == 0 ||
		    (job->has_own_masks && (size_t)cpus < MOST_THREADS * job->sharers.count))
			return true;
	}
	return false;
}

/* A lone process that has all the GPUs gets whole nodes, however their cores lie. */
static bool needs_no_cores(const struct job *job)
{
	const struct request *request = &job->process->request;

	if (job->size != 1 || job->quota || job->seats.count || request->gpus_per_rank)
		return false;
	if (request->scope == SCOPE_L3 || request->no_smt || request->no_gpu)
		return false;
	if (request->counts_threads || (request->set_env & SET_ENV_OPENMP))
		return false;
	return job->gpus.count == 0 || gputopo__has_all(&job->gpus, &job->sharers);
}

/* The nodes of this rank's GPUs, or their sockets where those have nodes to give away. */
static const struct gputopo_set *cpus_around_row(const struct job *job, const struct list *seats,
						 const struct gputopo_set *spare)
{
	const struct process *process = job->process;
	struct list sets = { 0 };

	list_for_each(const struct seat *, seat, seats) {
		if (seat->rank != job->rank)
			continue;
		list_for_each(const struct device *, device, &seat->devices) {
			const struct gputopo_group *socket =
				gputopo__socket_of(process->topology, device->node);
			bool is_filled = socket && gputopo_set_overlap(socket->cpus, spare);

			gputopo__list_add(process->arena, &sets,
					  is_filled ? socket->cpus : device->node->cpus);
		}
	}
	return gputopo__set_union(process->arena, &sets);
}

void gputopo__read_cores_of_row(const struct task *task, const struct job *job,
				const struct list *seats)
{
	bool is_for_socket = job->process->request.scope == SCOPE_SOCKET;
	const struct gputopo_set *spare = &gputopo__empty_set;
	struct gputopo_topology *topology = task->loaded;

	if (!job->cpus || !topology->lacks_cores)
		return;
	for_each_node(node, job->process->topology)
		if (node->cpus && gputopo__has_no_gpu(job, node))
			spare = gputopo__set_or(job->process->arena, spare, node->cpus);

	bool needs_cores = (task->load->flags & GPUTOPO_LOAD_CORES) || !needs_no_cores(job);
	bool needs_all = needs_cores && (may_borrow(job) || is_for_socket);
	if (!gputopo__set_is_empty(spare) || is_for_socket || needs_all)
		gputopo__load_sockets(topology);
	if (needs_cores)
		gputopo__load_cores(topology,
				    needs_all ? job->cpus : cpus_around_row(job, seats, spare));
}
