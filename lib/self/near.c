/* SPDX-License-Identifier: Apache-2.0 */
/* From a GPU to the CPUs near it, and back, each in one call. */
#include "self/self.h"

/* A worker keeps what its rank chose. Anyone keeps "bind", which "preferred" would weaken. */
static bool should_keep_policy(struct arena *arena, const struct gputopo_rank *rank, bool is_worker)
{
	struct policy policy = { 0 };

	gputopo__policy_get(&policy);
	return gputopo_set_includes(gputopo__policy_nodes(arena, &policy), rank->memory_nodes) &&
	       (is_worker || gputopo__policy_kind(&policy) == GPUTOPO_MEMORY_BIND);
}

/* Plans one rank on one GPU in any state, within `cpus` or, for NULL, the allowed CPUs. */
static int plan_near(const struct gputopo_gpu *gpu, const struct gputopo_set *cpus,
		     bool drives_several, struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct task task = { .topology = gpu->topology,
			     .chosen_gpu = gpu,
			     .drives_several = drives_several };
	struct setting *settings = task.options.settings;

	settings[OPTION_RANKS].number = 1;
	settings[OPTION_CPUS].text = gputopo_set_text(cpus);
	settings[OPTION_TOP_UP] = (struct setting){ .setter = SET_BY_CALLER, .number = false };
	gputopo__recall_placement(&task);

	int status = gputopo__end_task(&task, gputopo__attempt(&task, error));
	*plan = task.plan;
	return status;
}

/* The allowed ones among some CPUs, or NULL if their owner has to move to get near. */
static const struct gputopo_set *if_near(struct arena *arena, const struct gputopo_gpu *gpu,
					 const struct gputopo_set *cpus)
{
	const struct gputopo_set *allowed = gpu->topology->allowed_cpus;

	cpus = cpus && allowed ? gputopo__set_and(arena, cpus, allowed) : NULL;
	return gputopo_set_overlap(cpus, gpu->cpus) ? cpus : NULL;
}

/* The GPU's share, within `bound` unless that is NULL. */
static int plan_share(struct arena *arena, const struct gputopo_gpu *gpu,
		      const struct gputopo_set *bound, unsigned int flags,
		      struct gputopo_plan **plan, struct gputopo_error *error)
{
	struct gputopo_launcher launcher;

	/* A thread of a launcher's rank serves its GPU. In a lone process, it is one pool's. */
	bool is_in_a_pool = (flags & GPUTOPO_BIND_THREAD) &&
			    gputopo_launcher_detect(&launcher, NULL) == 0 && launcher.size == 1;
	int status = plan_near(gpu, NULL, is_in_a_pool, plan, error);
	if (status < 0)
		return status;

	const struct gputopo_set *share = gputopo_plan_rank_at(*plan, 0)->cpus;
	if (!bound || gputopo_set_includes(bound, share))
		return 0;
	if (gputopo_set_overlap(bound, share))
		bound = gputopo__set_and(arena, bound, share);
	gputopo_plan_free(*plan);
	return plan_near(gpu, bound, false, plan, error);
}

int gputopo_bind_near(const struct gputopo_gpu *gpu, unsigned int flags,
		      struct gputopo_binding **binding, struct gputopo_error *error)
{
	struct bind_request request = { .topology = gpu->topology, .flags = flags };
	SCRATCH struct arena scratch = { 0 };
	const struct gputopo_set *process_cpus = NULL;
	const struct gputopo_set *own_cpus = NULL;
	struct gputopo_plan *plan;

	/* A thread other than the first binds itself alone. */
	bool is_worker = (flags & GPUTOPO_BIND_THREAD) && syscall(SYS_gettid) != getpid();

	if (!gpu->cpus)
		return FAIL(error, -ENODATA, "the CPUs of GPU %s are unknown", gpu->pci->text);

	/* The topology may be older than these. */
	int status = gputopo__affinity_get(&scratch, getpid(), &process_cpus);
	if (status == 0 && is_worker)
		status = gputopo__affinity_get(&scratch, 0, &own_cpus);
	if (status < 0)
		return FAIL(error, status, "cannot read the present CPUs: %s",
			    gputopo__error_text(status));

	const struct gputopo_set *bound = if_near(&scratch, gpu, own_cpus);
	if (!bound)
		bound = if_near(&scratch, gpu, process_cpus);
	status = plan_share(&scratch, gpu, bound, flags, &plan, error);
	if (status < 0)
		return status;

	request.plan_warnings = &plan->warnings;
	request.rank = gputopo_plan_rank_at(plan, 0);
	request.keeps_policy = should_keep_policy(&scratch, request.rank, is_worker);
	if (is_worker && !gputopo_set_overlap(request.rank->cpus, process_cpus))
		gputopo__warn(&scratch, &plan->warnings, "cores-overlap",
			      "this thread left its process's CPUs %s, which are far from the "
			      "GPU, for cores that may be another rank's",
			      gputopo_set_text(process_cpus));
	status = scratch.failed ? FAIL_NO_MEMORY(error) : gputopo__bind(&request, binding, error);
	gputopo_plan_free(plan);
	return status;
}

int gputopo_gpu_share(const struct gputopo_gpu *gpu, struct gputopo_set **cpus)
{
	struct arena scratch = { 0 };
	struct gputopo_plan *plan;

	if (!gpu->cpus || gputopo_core_count(gpu->topology, gpu->cpus) < 0)
		return UNKNOWN;

	int status = plan_near(gpu, NULL, true, &plan, NULL);
	if (status < 0)
		return status;
	status = gputopo__set_hand_over(&scratch, gputopo_plan_rank_at(plan, 0)->cpus, cpus);
	gputopo_plan_free(plan);
	return status;
}

int gputopo_gpu_nearest(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
			const struct gputopo_gpu **gpu)
{
	SCRATCH struct arena scratch = { 0 };
	int64_t best = UNKNOWN;

	if (!cpus && !topology->is_this_machine)
		return -EXDEV;

	int status = cpus ? 0 : gputopo__affinity_get(&scratch, 0, &cpus);
	struct list nodes = gputopo__nodes_of(&scratch, topology, cpus);
	if (status < 0 || scratch.failed)
		return status < 0 ? status : -ENOMEM;
	if (topology->visible.count == 0)
		return -ENODEV;
	list_for_each(const struct visible *, visible, &topology->visible) {
		int64_t nearness = gputopo__nearness(visible->gpu, cpus, &nodes);

		if (nearness > best) {
			best = nearness;
			*gpu = visible->gpu;
		}
	}
	return best < 0 ? UNKNOWN : 0;
}
