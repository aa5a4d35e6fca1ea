/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* The defaults of distributions are 64 KiB or 8 MiB, and a site that means a limit sets more. */
#define ENOUGH_LOCKED_MEMORY (INT64_C(1) << 30)

/* `role` says what the node is to the GPU. */
static void check_memory_near(struct checkup *checkup, const struct gputopo_gpu *gpu,
			      const struct gputopo_node *node, const char *role)
{
	const struct gputopo_set *allowed = gputopo_host_allowed_nodes(checkup->topology);
	int id = gputopo_node_id(node);

	if (allowed && gputopo_node_memory(node) != 0 && !gputopo_set_contains(allowed, id))
		find(checkup, MEMS_REMOTE, gputopo_gpu_address(gpu),
		     "this process may use the memory of nodes %s, and this GPU's %s %d",
		     gputopo_set_text(allowed), role, id);
}

static void check_allowed_near(struct checkup *checkup, const struct gputopo_gpu *gpu)
{
	const struct gputopo_set *allowed = gputopo_host_allowed_cpus(checkup->topology);
	const struct gputopo_node *host =
		gputopo_node_find(checkup->topology, gputopo_gpu_numa_node(gpu));
	const struct gputopo_node *own =
		gputopo_node_find(checkup->topology, gputopo_gpu_memory_node(gpu));

	if (gputopo_gpu_get_state(gpu) != GPUTOPO_GPU_OK)
		return;
	if (has_cpus(host) && allowed && !gputopo_set_overlap(allowed, gputopo_node_cpus(host)))
		find(checkup, CPUSET_REMOTE, gputopo_gpu_address(gpu),
		     "this process may run on CPUs %s, and this GPU's are %s",
		     gputopo_set_text(allowed), gputopo_set_text(gputopo_node_cpus(host)));
	if (has_cpus(host))
		check_memory_near(checkup, gpu, host, "node is");
	if (own && gputopo_gpu_memory_node_online(gpu) != 0)
		check_memory_near(checkup, gpu, own, "own memory is node");
}

static void check_quota(struct checkup *checkup)
{
	const struct gputopo_set *cpus = gputopo_host_allowed_cpus(checkup->topology);
	int64_t thousandths = gputopo_host_get_limits(checkup->topology).cpu_quota;

	if (thousandths < 0 || !cpus)
		return;
	if (thousandths < (int64_t)gputopo_set_count(cpus) * 1000)
		find(checkup, CPU_QUOTA, "environment",
		     "this process sees %d CPUs, but its quota is the time of %g",
		     gputopo_set_count(cpus), (double)thousandths / 1000);
}

/* A variable that makes an OpenMP runtime pin its process's first thread; NULL if none does. */
static const char *pinning_variable(void)
{
	static const char *const others[] = { "OMP_PLACES", "GOMP_CPU_AFFINITY" };
	const char *bind = getenv("OMP_PROC_BIND");
	const char *intel = getenv("KMP_AFFINITY");

	if (intel && *intel && !strcasestr(intel, "none") && !strcasestr(intel, "disabled"))
		return "KMP_AFFINITY";
	if (bind && *bind)
		return strcasecmp(bind, "false") == 0 ? NULL : "OMP_PROC_BIND";
	for (size_t i = 0; i < ARRAY_SIZE(others); i++) {
		const char *value = getenv(others[i]);

		if (value && *value)
			return others[i];
	}
	return NULL;
}

static void check_mask(struct checkup *checkup)
{
	const struct gputopo_topology *topology = checkup->topology;
	const struct gputopo_set *allowed = gputopo_host_allowed_cpus(topology);
	int job_cores = gputopo_core_count(topology, gputopo_host_get_limits(topology).cpuset);
	const char *variable = pinning_variable();

	if (variable && job_cores > 1 && gputopo_core_count(topology, allowed) == 1)
		find(checkup, MASK_NARROW, "environment",
		     "this process has one core of %d, and %s is set, so OpenMP may have pinned "
		     "its parent",
		     job_cores, variable);
}

static void check_numa_balancing(struct checkup *checkup)
{
	int nodes_with_memory = 0;

	for_each_node(node, checkup->topology)
		nodes_with_memory += gputopo_node_memory(node) != 0;
	if (gputopo_host_numa_balancing(checkup->topology) > 0 && nodes_with_memory > 1)
		find(checkup, NUMA_BALANCING, "host",
		     "the kernel moves pages between nodes by itself, which stalls the threads "
		     "that use them");
}

/* Only Slurm tells how many GPUs the job has here. Those that we cannot open may be other jobs'. */
static void check_peers(struct checkup *checkup)
{
	const char *text = getenv("SLURM_GPUS_ON_NODE");
	long of_job = text ? strtol(text, NULL, 10) : 0;
	int in_state[GPUTOPO_GPU_LOST + 1] = { 0 };

	for_each_gpu(gpu, checkup->topology)
		in_state[gputopo_gpu_get_state(gpu)]++;

	int open = in_state[GPUTOPO_GPU_OK] + in_state[GPUTOPO_GPU_HIDDEN];
	if (open > 0 && in_state[GPUTOPO_GPU_INACCESSIBLE] > 0 && of_job > open)
		find(checkup, PEERS_ISOLATED, "environment",
		     "this rank can open %s, and its job has %ld on this machine",
		     count_text(open, "GPU"), of_job);
}

static bool may_use_rdma(const struct gputopo_topology *topology)
{
	for_each_nic(nic, topology)
		if (gputopo_nic_is_rdma(nic) &&
		    gputopo_nic_get_status(nic).standing == GPUTOPO_NIC_CANDIDATE)
			return true;
	return false;
}

/* Linux's Documentation/infiniband/user_verbs.rst: registered memory counts against this limit. */
static void check_locked_memory(struct checkup *checkup)
{
	int64_t limit = gputopo_host_get_limits(checkup->topology).locked_memory;

	if (limit >= 0 && limit < ENOUGH_LOCKED_MEMORY && may_use_rdma(checkup->topology))
		find(checkup, MEMLOCK_LOW, "environment",
		     "this process may lock only %s of memory, and RDMA locks every buffer",
		     size_text(limit));
}

void check_process(struct checkup *checkup)
{
	for_each_gpu(gpu, checkup->topology)
		check_allowed_near(checkup, gpu);
	check_quota(checkup);
	check_locked_memory(checkup);
	check_mask(checkup);
	check_numa_balancing(checkup);
	check_peers(checkup);
}
