/* SPDX-License-Identifier: Apache-2.0 */
#include "job/slurm.h"

#include "base/text.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int number_in(const struct environment *environment, const char *name)
{
	return gputopo__parse_int(gputopo__variable(environment, name));
}

/* The ids of batch scripts and shells are near 2^32, and so are no int. */
bool gputopo__slurm_is_in_step(const struct environment *environment)
{
	return number_in(environment, "SLURM_STEP_ID") >= 0;
}

/* Reads "2" or "2(x3)", and returns the next entry. NULL if the text is garbled. */
static const char *read_task_count(const char *entry, long *tasks, long *nodes)
{
	char *end;

	if (!isdigit((unsigned char)*entry))
		return NULL;
	*tasks = strtol(entry, &end, 10);
	*nodes = 1;

	const char *repeats = gputopo__after(end, "(x");
	if (repeats && isdigit((unsigned char)*repeats)) {
		*nodes = strtol(repeats, &end, 10);
		if (*end != ')')
			return NULL;
		end++;
	}
	if (*end == ',')
		return end + 1;
	return *end ? NULL : end;
}

int gputopo__slurm_tasks_on_node(const char *list, int node)
{
	while (node >= 0) {
		long tasks;
		long nodes;

		list = read_task_count(list, &tasks, &nodes);
		if (!list || tasks > INT32_MAX)
			break;
		if (node < nodes)
			return (int)tasks;
		node -= (int)nodes;
	}
	return -ENODATA;
}

struct list gputopo__slurm_sets(struct arena *arena, const char *list, bool are_ids)
{
	struct list entries = gputopo__split(arena, list, ",");
	struct list sets = { 0 };
	char *entry;

	list_for_each(entry, &entries) {
		const char *text = strsep(&entry, "*");
		int repeats = entry ? gputopo__parse_int(entry) : 1;
		const struct gputopo_set *set;
		int status;

		if (are_ids)
			status = gputopo__set_parse_list(arena, text, &set);
		else
			status = gputopo__set_parse_mask(arena, text, &set);
		if (status < 0 || repeats < 1)
			return (struct list){ 0 };
		for (int i = 0; i < repeats && sets.count < GPUTOPO_MAX_RANKS; i++)
			gputopo__list_add(arena, &sets, set);
	}
	return sets;
}

static struct list read_masks(struct arena *arena, const struct environment *environment)
{
	const char *type = gputopo__variable(environment, "SLURM_CPU_BIND_TYPE");
	const char *list = gputopo__variable(environment, "SLURM_CPU_BIND_LIST");

	/* The other types list nodes, or nothing. */
	if (type && *type && !strstr(type, "_cpu"))
		return (struct list){ 0 };
	return gputopo__slurm_sets(arena, list, gputopo__after(type, "map_cpu"));
}

/* What follows "gpu:" in a text like "gres/gpu:verbose,single:2+gres/nic:closest", or NULL. */
static const char *gpu_binding_text(const struct environment *environment)
{
	const char *text = gputopo__variable(environment, "SLURMD_TRES_BIND");

	if (!text)
		text = gputopo__variable(environment, "SLURM_TRES_BIND");
	if (text)
		text = strstr(text, "gpu:");
	if (!text)
		return NULL;
	text += strlen("gpu:");

	const char *after_verbose = gputopo__after(text, "verbose,");
	return after_verbose ? after_verbose : text;
}

/* The number after `prefix` at the start of a binding, or 0. */
static int binding_number(const char *text, const char *prefix)
{
	const char *digits = gputopo__after(text, prefix);
	long number = digits ? strtol(digits, NULL, 10) : 0;

	return number > 0 && number <= GPUTOPO_MAX_RANKS ? (int)number : 0;
}

static void read_binding(struct arena *arena, const char *text, struct slurm *slurm)
{
	int per_task = binding_number(text, "per_task:");
	int single = binding_number(text, "single:");
	const char *map = gputopo__after(text, "map_gpu:");
	const char *list = map ? map : gputopo__after(text, "mask_gpu:");

	if (per_task) {
		slurm->binding = BINDING_PER_TASK;
		slurm->binding_number = per_task;
	} else if (single) {
		slurm->binding = BINDING_SINGLE;
		slurm->binding_number = single;
	} else if (list) {
		slurm->binding = map ? BINDING_MAP : BINDING_MASK;
		slurm->binding_list = gputopo__copy(arena, list, strcspn(list, "+;"));
	} else if (gputopo__after(text, "closest")) {
		slurm->binding = BINDING_CLOSEST;
	}
}

static void read_step(struct arena *arena, const struct environment *environment,
		      struct slurm *slurm)
{
	const char *counts = gputopo__variable(environment, "SLURM_STEP_TASKS_PER_NODE");
	int node = number_in(environment, "SLURM_NODEID");

	slurm->task = number_in(environment, "SLURM_LOCALID");
	if (counts && node < 0 && !strchr(counts, ','))
		node = 0;
	if (counts)
		slurm->tasks = gputopo__slurm_tasks_on_node(counts, node);
	if (slurm->tasks > GPUTOPO_MAX_RANKS || slurm->task < 0 || slurm->task >= slurm->tasks)
		slurm->tasks = -ENODATA;
	read_binding(arena, gpu_binding_text(environment), slurm);

	/* MPICH lays the batch script's variables over those of the task that starts its ranks. */
	int asked = number_in(environment, "SLURM_GPUS_PER_TASK");
	if (slurm->tasks == 1 && asked > 0 && !gpu_binding_text(environment)) {
		slurm->binding = BINDING_PER_TASK;
		slurm->binding_number = asked;
	}

	/* Where the count is missing or is only this task's, the binding gives the step's. */
	int each = slurm->binding_number;
	if (slurm->binding != BINDING_PER_TASK || slurm->tasks < 0 || slurm->gpu_count > each)
		return;
	if (each <= GPUTOPO_MAX_GPUS / slurm->tasks)
		slurm->gpu_count = each * slurm->tasks;
}

struct slurm gputopo__slurm_read(struct arena *arena, const struct environment *environment)
{
	bool is_in_step = gputopo__slurm_is_in_step(environment);
	struct slurm slurm = {
		.is_in_job = is_in_step || gputopo__variable(environment, "SLURM_JOB_ID"),
		.task = -ENODATA,
		.tasks = -ENODATA,
		.cpu_count = number_in(environment, "SLURM_CPUS_ON_NODE"),
		.cpus_per_task = number_in(environment, "SLURM_CPUS_PER_TASK"),
		.gpu_count = number_in(environment, "SLURM_GPUS_ON_NODE"),
		.masks = read_masks(arena, environment),
	};

	if (is_in_step)
		read_step(arena, environment, &slurm);
	return slurm;
}

const struct gputopo_set *gputopo__slurm_mask(const struct slurm *slurm, int task)
{
	if (slurm->masks.count == 0 || task < 0)
		return NULL;
	return slurm->masks.items[(size_t)task % slurm->masks.count];
}

bool gputopo__slurm_may_be_worker(const struct environment *environment)
{
	int gpus = binding_number(gpu_binding_text(environment), "per_task:");
	int worker = number_in(environment, "LOCAL_RANK");

	if (gpus < 2 || worker < 0 || worker >= gpus)
		return false;
	return number_in(environment, "SLURM_TASK_PID") != getpid();
}
