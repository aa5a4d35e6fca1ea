/* SPDX-License-Identifier: Apache-2.0 */
/* What Slurm tells a job in its variables. */
#include "job/job.h"

static int number_in(const struct environment *environment, const char *name)
{
	return gputopo__parse_int(gputopo__variable(environment, name));
}

/* The ids of batch scripts and shells are near 2^32, and so are no int. */
bool gputopo__slurm_is_in_step(const struct environment *environment)
{
	return number_in(environment, "SLURM_STEP_ID") >= 0;
}

int gputopo__slurm_tasks_here(const struct environment *environment, const char *list)
{
	const char *id = gputopo__variable(environment, "SLURM_NODEID");
	int node = (id && *id) || strchr(list, ',') ? gputopo__parse_int(id) : 0;

	while (node >= 0 && isdigit((unsigned char)*list)) {
		char *end;
		long tasks = strtol(list, &end, 10);
		long nodes = 1;

		if (gputopo__after(end, "(x") && isdigit((unsigned char)end[2])) {
			nodes = strtol(end + 2, &end, 10);
			if (*end++ != ')')
				break;
		}
		if ((*end && *end != ',') || tasks > INT32_MAX)
			break;
		if (node < nodes)
			return (int)tasks;
		node -= (int)nodes;
		list = end + (*end == ',');
	}
	return UNKNOWN;
}

/* The sets in a list like "0x3*2,0xc", or with `are_ids` like "0*2,1". Empty if it is garbled. */
static struct list read_sets(struct arena *arena, const char *list, bool are_ids)
{
	struct list entries = gputopo__split(arena, list, ",");
	struct list sets = { 0 };

	list_for_each(char *, entry, &entries) {
		const char *text = strsep(&entry, "*");
		int repeats = entry ? gputopo__parse_int(entry) : 1;
		const struct gputopo_set *set;
		int status = are_ids ? gputopo__set_parse_list(arena, text, &set)
				     : gputopo__set_parse_mask(arena, text, &set);

		if (status < 0 || repeats < 1)
			return (struct list){ 0 };
		for (int i = 0; i < repeats && sets.count < GPUTOPO_MAX_RANKS; i++)
			gputopo__list_add(arena, &sets, set);
	}
	return sets;
}

/* Slurm pads the masks that it has computed to one width, and passes a user's on without "0x". */
static bool were_computed(struct arena *arena, const char *list)
{
	struct list masks = gputopo__split(arena, list, ",");

	list_for_each(const char *, mask, &masks)
		if (!gputopo__after(mask, "0x") || strchr(mask, '*') ||
		    strlen(mask) != strlen(masks.items[0]))
			return false;
	return true;
}

static void read_cpu_binding(struct arena *arena, const struct environment *environment,
			     struct slurm *slurm)
{
	const char *type = gputopo__variable(environment, "SLURM_CPU_BIND_TYPE");
	const char *list = gputopo__variable(environment, "SLURM_CPU_BIND_LIST");
	int64_t cpus = 0;

	/* Types such as "map_ldom" list nodes, and only a user chooses those. */
	bool lists_nodes = type && strstr(type, "_ldom");
	struct list listed =
		read_sets(arena, lists_nodes ? NULL : list, gputopo__after(type, "map_cpu"));

	slurm->masks_are_users = lists_nodes || (listed.count && !were_computed(arena, list));

	/* A batch script has one mask, which is the job's. */
	size_t tasks = slurm->task >= 0 ? (size_t)slurm->tasks : listed.count;
	for (size_t task = 0; listed.count && task < tasks; task++) {
		gputopo__list_add(arena, &slurm->masks, listed.items[task % listed.count]);
		cpus += gputopo_set_count(listed.items[task % listed.count]);
	}
	slurm->masks_are_disjoint =
		slurm->masks.count > 1 &&
		cpus == gputopo_set_count(gputopo__set_union(arena, &slurm->masks));
	slurm->binding_is_off = listed.count == 0 || (listed.count == 1 && tasks > 1);
}

/* What follows "gpu:" in a text like "gres/gpu:verbose,single:2+gres/nic:closest", or NULL. */
static const char *gpu_binding_text(const struct environment *environment)
{
	const char *text = gputopo__variable(environment, "SLURMD_TRES_BIND");

	if (!text)
		text = gputopo__variable(environment, "SLURM_TRES_BIND");
	text = gputopo__after(text ? strstr(text, "gpu:") : NULL, "gpu:");
	return gputopo__after(text, "verbose,") ? text + strlen("verbose,") : text;
}

/* The number of "per_task:2", or 0 for any other binding. */
static int gpus_per_task_in(const char *binding)
{
	const char *digits = gputopo__after(binding, "per_task:");
	long number = digits ? strtol(digits, NULL, 10) : 0;

	return number > 0 && number <= GPUTOPO_MAX_GPUS ? (int)number : 0;
}

/* The sets of "map_gpu:0,1" or "mask_gpu:0x3,0xc". Newer releases also spell them without _gpu. */
static struct list gpu_places_in(struct arena *arena, const char *binding)
{
	bool is_map = gputopo__after(binding, "map");
	const char *colon = is_map || gputopo__after(binding, "mask") ? strchr(binding, ':') : NULL;

	if (!colon)
		return (struct list){ 0 };
	return read_sets(arena, gputopo__copy(arena, colon + 1, strcspn(colon + 1, "+;")), is_map);
}

static void read_gpu_binding(struct arena *arena, const struct environment *environment,
			     struct slurm *slurm)
{
	const char *binding = gpu_binding_text(environment);
	int asked = number_in(environment, "SLURM_GPUS_PER_TASK");

	slurm->gpus_per_task = gpus_per_task_in(binding);
	slurm->gpu_places = gpu_places_in(arena, binding);

	/* MPICH lays the batch script's variables over those of the task that starts its ranks. */
	if (!binding && slurm->tasks == 1 && asked > 0 && asked <= GPUTOPO_MAX_GPUS)
		slurm->gpus_per_task = asked;

	if (slurm->gpus_per_task)
		slurm->gpu_binding = GPU_BIND_PER_TASK;
	else if (slurm->gpu_places.count)
		slurm->gpu_binding = GPU_BIND_LISTED;
	else if (gputopo__after(binding, "single:"))
		slurm->gpu_binding = GPU_BIND_SINGLE;
	else if (gputopo__after(binding, "closest"))
		slurm->gpu_binding = GPU_BIND_CLOSEST;

	int cpus_per_gpu = number_in(environment, "SLURM_CPUS_PER_GPU");
	if (slurm->cpus_per_task < 0 && cpus_per_gpu > 0 && cpus_per_gpu <= GPUTOPO_MAX_CPUS)
		slurm->cpus_per_task = cpus_per_gpu * slurm->gpus_per_task;

	/* Where the count is missing or is only this task's, the binding gives the step's. */
	if (slurm->gpus_per_task && slurm->gpu_count <= slurm->gpus_per_task)
		slurm->gpu_count = slurm->gpus_per_task * slurm->tasks;
}

static int count_tasks(const struct environment *environment, const char *name)
{
	const char *list = gputopo__variable(environment, name);
	int tasks = list ? gputopo__slurm_tasks_here(environment, list) : UNKNOWN;

	return tasks > 0 && tasks <= GPUTOPO_MAX_RANKS ? tasks : UNKNOWN;
}

static bool has_slurms_variables(const struct environment *environment)
{
	for (char *const *entry = gputopo__environment_entries(environment); *entry; entry++)
		if (**entry == 'S' && gputopo__after(*entry, "SLURM_"))
			return true;
	return false;
}

struct slurm gputopo__read_slurm(struct arena *arena, const struct environment *environment)
{
	/* One pass over a launcher's hundreds of variables saves ten. */
	if (!has_slurms_variables(environment))
		return (struct slurm){ .task = UNKNOWN, .binding_is_off = true };

	int task = number_in(environment, "SLURM_LOCALID");
	int tasks_in_step = count_tasks(environment, "SLURM_STEP_TASKS_PER_NODE");
	struct slurm slurm = {
		.task = UNKNOWN,
		.tasks = count_tasks(environment, "SLURM_TASKS_PER_NODE"),
		.cpu_count = number_in(environment, "SLURM_CPUS_ON_NODE"),
		.cpus_per_task = number_in(environment, "SLURM_CPUS_PER_TASK"),
		.gpu_count = number_in(environment, "SLURM_GPUS_ON_NODE"),
	};

	if (gputopo__slurm_is_in_step(environment) && task >= 0 && task < tasks_in_step) {
		slurm.task = task;
		slurm.tasks = tasks_in_step;
		read_gpu_binding(arena, environment, &slurm);
	}
	read_cpu_binding(arena, environment, &slurm);
	return slurm;
}

bool gputopo__slurm_may_be_worker(const struct environment *environment)
{
	int gpus = gpus_per_task_in(gpu_binding_text(environment));
	int worker = number_in(environment, "LOCAL_RANK");

	if (gpus < 2 || worker < 0 || worker >= gpus)
		return false;
	return number_in(environment, "SLURM_TASK_PID") != getpid();
}
