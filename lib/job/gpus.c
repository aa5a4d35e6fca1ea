/* SPDX-License-Identifier: Apache-2.0 */
/* Question 4: which GPUs does the job have, and what does this rank know of the others' GPUs? */
#include "job/job.h"

/* Adds all devices of the GPUs in a list. It goes on past a wrong name, and fails for the first. */
static int devices_of_gpus(const struct process *process, const char *list, struct list *devices,
			   struct gputopo_error *error)
{
	struct list names = gputopo__split(process->arena, list, ",+ ");
	struct list gpus = { 0 };
	int failure = 0;

	list_for_each(const char *, name, &names) {
		const struct gputopo_gpu *gpu = NULL;
		int status =
			gputopo_gpu_find(process->topology, name, &gpu, failure ? NULL : error);

		failure = failure ? failure : status;
		gputopo__list_add(process->arena, &gpus, gpu);
	}
	list_for_each(const struct device *, device, &process->devices.all)
		if (gputopo__list_has(&gpus, device->visible.gpu))
			gputopo__list_add(process->arena, devices, device);
	return failure;
}

/* One of the words of `mpirun -x NAME=VALUE` or `mpirun env NAME=VALUE`, if there is just one. */
static const char *value_on_command_line(const struct process *process, const char *name)
{
	const char *value = NULL;

	list_for_each(const char *, word, &process->parent.words) {
		const char *found = gputopo__after(gputopo__after(word, name), "=");

		if (found && value)
			return NULL;
		if (found)
			value = found;
	}
	return value;
}

/* A number counts among the devices that can be opened. A wrong name ends the list. */
static struct list devices_in_variable(const struct process *process, const char *value)
{
	struct list names = gputopo__split(process->arena, value, ", ");
	struct list devices = { 0 };

	for (size_t i = 0; i < names.count && devices.count == i; i++) {
		struct list name = { .items = &names.items[i], .count = 1 };
		int number = gputopo__parse_int(names.items[i]);

		if (number >= 0)
			gputopo__list_add(
				process->arena, &devices,
				gputopo__list_at(&process->devices.openable, (size_t)number));
		else
			gputopo__find_devices(process, name, false, &devices, NULL);
	}
	return devices;
}

/* The devices that the launcher's process would see. Empty if its variables cannot be read. */
static struct list parents_gpus(const struct process *process)
{
	const struct list *gpus = &process->devices.visible;
	struct list listed = { 0 };

	if (!process->parent.environment.entries)
		return listed;
	for (const char *const *name = process->topology->vendor->variables; *name; name++) {
		const char *own = gputopo__value_before_run(process, *name);
		const char *value = value_on_command_line(process, *name);

		if (!value || !own || strcmp(value, own) != 0)
			value = gputopo__variable(&process->parent.environment, *name);
		if (value && (!own || strcmp(value, own) != 0))
			return devices_in_variable(process, value);
		if (value)
			listed = devices_in_variable(process, value);
		else if (own)
			gpus = listed.count ? &listed : &process->devices.openable;
	}
	return *gpus;
}

struct list gputopo__allotted_gpus(const struct process *process)
{
	const struct request *request = &process->request;
	const char *names = request->job_gpus ? request->job_gpus : request->rank_gpus;
	int count = process->slurm.gpu_count;
	struct list named = { 0 };

	devices_of_gpus(process, names, &named, NULL);
	if (count <= 0)
		return request->job_gpus ? named : (struct list){ 0 };

	/* The last two serve clusters where Slurm only sets the variable, and closes no device. */
	const struct list choices[] = { named, process->devices.all, process->devices.openable,
					parents_gpus(process), process->devices.visible };
	for (size_t i = 0; i < ARRAY_SIZE(choices); i++)
		if (choices[i].count == (size_t)count &&
		    gputopo__has_all(&choices[i], &process->devices.visible))
			return choices[i];
	return (struct list){ 0 };
}

/* The GPUs that the launcher had for its ranks. Empty where only their number is known. */
static struct list launchers_gpus(const struct process *process)
{
	const struct devices *devices = &process->devices;
	bool is_task = process->kind == LAUNCHER_SLURM;

	if (process->request.job_gpus || (is_task && process->slurm.gpu_count > 0))
		return gputopo__allotted_gpus(process);

	struct list parents = parents_gpus(process);
	if (parents.count)
		return parents;
	if (process->kind == LAUNCHER_TORCHRUN || devices->visible.count > 1)
		return devices->visible;

	/* The launcher cannot be found, so a rank that sees one GPU must have been given it. */
	return is_task ? devices->all : devices->openable;
}

size_t gputopo__count_launchers_gpus(const struct process *process)
{
	if (process->kind == LAUNCHER_SLURM && process->slurm.gpu_count > 0)
		return (size_t)process->slurm.gpu_count;
	return launchers_gpus(process).count;
}

static void add_seat(struct job *job, int rank, struct list devices)
{
	struct list each_once = { 0 };

	gputopo__add_all(job->process->arena, &each_once, &devices);
	gputopo__add_all(job->process->arena, &job->gpus, &devices);
	gputopo__add_seat(job->process->arena, &job->seats, rank, each_once);
}

/* The caller has gathered every rank's GPUs. */
static int seat_as_gathered(struct job *job, struct gputopo_error *error)
{
	const struct process *process = job->process;
	struct list ranks = gputopo__split(process->arena, process->request.rank_gpus, ",");

	if (ranks.count > GPUTOPO_MAX_RANKS)
		return FAIL(error, -E2BIG, "the ranks exceed the limit of %d", GPUTOPO_MAX_RANKS);
	if (ranks.count != (size_t)job->size)
		return FAIL(error, -EINVAL, "there are %d ranks, but GPUs are listed for %zu",
			    job->size, ranks.count);
	for (size_t rank = 0; rank < ranks.count; rank++) {
		struct list names = gputopo__split(process->arena, ranks.items[rank], "+ ");
		struct list own = { 0 };
		int status = gputopo__find_devices(process, names, false, &own, error);

		if (status < 0)
			return status;
		add_seat(job, (int)rank, own);
	}
	return 0;
}

static int compare_minors(const void *first, const void *second)
{
	const struct device *a = first;
	const struct device *b = second;
	int order = gputopo_gpu_minor(a->visible.gpu) - gputopo_gpu_minor(b->visible.gpu);

	return order ? order : (int)a->index - (int)b->index;
}

/* Slurm numbers GPUs by their device files, which need not be in the order of the bus. */
static struct list in_slurms_order(struct arena *arena, const struct list *devices)
{
	struct list sorted = { 0 };

	list_for_each(const struct device *, device, devices) {
		if (gputopo_gpu_minor(device->visible.gpu) < 0)
			return *devices;
		gputopo__list_add(arena, &sorted, device);
	}
	gputopo__list_sort(&sorted, compare_minors);
	return sorted;
}

/* The places, among the step's GPUs, of those that Slurm gives a task. NULL if that is unknown. */
static const struct gputopo_set *places_of_task(const struct job *job, size_t gpus, int task)
{
	const struct slurm *slurm = &job->process->slurm;

	if (slurm->gpu_binding == GPU_BIND_LISTED)
		return slurm->gpu_places.items[(size_t)task % slurm->gpu_places.count];

	/* Tasks that all have the same CPUs get their GPUs in blocks. */
	if (slurm->gpu_binding == GPU_BIND_SINGLE && slurm->binding_is_off)
		return gputopo__set_single(job->process->arena,
					   (int)((size_t)task * gpus / (size_t)job->size));
	return NULL;
}

/* Follows Slurm's --gpu-bind. False if that does not explain this task's own GPUs. */
static bool seat_as_slurm_says(struct job *job, const struct list *own, const struct list *steps)
{
	struct arena *arena = job->process->arena;
	struct list gpus = in_slurms_order(arena, steps);
	const struct gputopo_set *own_places = places_of_task(job, gpus.count, job->rank);

	if (gputopo_set_count(own_places) != (int)own->count)
		return false;
	gputopo_set_for_each(place, own_places)
		if (!gputopo__list_has(own, gputopo__list_at(&gpus, (size_t)place)))
			return false;

	job->gpus = *steps;
	for (int task = 0; task < job->size; task++) {
		const struct gputopo_set *places = places_of_task(job, gpus.count, task);
		struct list devices = { 0 };

		gputopo_set_for_each(place, places)
			gputopo__list_add(arena, &devices, gputopo__list_at(&gpus, (size_t)place));
		add_seat(job, task, devices);
	}
	return true;
}

/* A rank that sees fewer GPUs than its launcher had, or names just one rank's, has its own. */
static bool has_own_gpus(const struct job *job, const struct list *own)
{
	const struct request *request = &job->process->request;

	if (request->all_see_the_same || own->count == 0)
		return false;
	if (own->count > request->width && (request->gpus || request->gpus_per_rank))
		return false;
	if (!request->gpus && !request->job_gpus)
		own = &job->process->devices.visible;
	return own->count < gputopo__count_launchers_gpus(job->process);
}

/* How Slurm has chosen this rank's GPUs, if it was Slurm that chose them. */
static enum gpu_binding slurms_choice(const struct process *process)
{
	const struct request *request = &process->request;

	if (process->kind != LAUNCHER_SLURM || request->gpus || request->all_see_the_same)
		return GPU_BIND_NONE;
	return process->slurm.gpu_binding;
}

static void seat_with_own_gpus(struct job *job, const struct list *own)
{
	bool was_chosen_by_slurm = slurms_choice(job->process) != GPU_BIND_NONE;
	struct list launchers = launchers_gpus(job->process);
	bool is_among_launchers = gputopo__has_all(&launchers, own);

	if (is_among_launchers && was_chosen_by_slurm && seat_as_slurm_says(job, own, &launchers))
		return;
	if (!is_among_launchers || (size_t)job->size * own->count != launchers.count) {
		add_seat(job, job->rank, *own);
		job->others = OTHERS_UNKNOWN;
		return;
	}

	/* Each GPU gets a seat, and every rank must take them in the same order. */
	launchers = gputopo__in_bus_order(job->process, &launchers);
	for (size_t i = 0; i < launchers.count; i++) {
		int rank = gputopo__list_has(own, launchers.items[i]) ? job->rank : NO_RANK;

		add_seat(job, rank, (struct list){ .items = &launchers.items[i], .count = 1 });
	}
	job->others = was_chosen_by_slurm ? OTHERS_KNOWN : OTHERS_ASSUMED;
}

/* Most jobs have one rank for each GPU. A rank that may be wrong in that keeps to its own share. */
static void seat_among_unknown_ranks(struct job *job, const struct list *gpus)
{
	const struct process *process = job->process;
	size_t width = process->request.width;
	size_t first = (size_t)job->rank * width;
	struct list own = *gpus;

	if (gpus->count && !has_own_gpus(job, gpus)) {
		own = (struct list){ 0 };
		for (size_t i = first; i < first + width; i++)
			gputopo__list_add(process->arena, &own, gpus->items[i % gpus->count]);
	}
	job->size = own.count ? (int)MAX(gputopo__count_launchers_gpus(process) / own.count, 1) : 1;
	job->size_is_guessed = true;
	job->others = OTHERS_UNKNOWN;
	add_seat(job, job->rank, own);
}

/* A whole job has one rank for each GPU by default, or without GPUs one for each node. */
static int usual_size(const struct process *process, const struct list *gpus)
{
	struct list nodes = gputopo__nodes_of(process->arena, process->topology, process->cpus);

	if (process->request.no_gpu)
		return MAX((int)nodes.count, 1);
	if (gpus->count)
		return (int)(gpus->count / process->request.width);
	return gputopo__count_usable_gpus(process->topology);
}

/* The GPUs that this process names, or else sees. */
static int list_gpus(const struct process *process, struct list *gpus, struct gputopo_error *error)
{
	const struct request *request = &process->request;
	bool is_filtered = request->job_gpus && process->slurm.gpu_count <= 0;
	struct list jobs = { 0 };
	int status = devices_of_gpus(process, request->job_gpus, &jobs, error);

	if (status < 0 || process->confusion)
		return status;
	if (request->gpus)
		return gputopo__find_devices(process,
					     gputopo__listed_names(process->arena, request->gpus),
					     true, gpus, error);
	if (process->chosen_gpu)
		return devices_of_gpus(process, process->chosen_gpu->pci->text, gpus, error);
	if (request->no_gpu)
		return 0;
	list_for_each(const struct device *, device, &process->devices.visible) {
		if (device->visible.gpu->is_display_only && process->devices.visible.count > 1)
			continue;
		if (!is_filtered || gputopo__list_has(&jobs, device))
			gputopo__list_add(process->arena, gpus, device);
	}
	return 0;
}

static void seat_ranks(struct job *job, const struct list *gpus)
{
	const struct process *process = job->process;
	bool has_own = job->size > 1 && has_own_gpus(job, gpus);

	/* Tasks that are not bound all see every GPU, as if there were no --gpu-bind. */
	if (job->size > 1 && gpus->count && slurms_choice(process) == GPU_BIND_CLOSEST)
		job->gpus_follow_masks = has_own || !process->slurm.binding_is_off;
	if (job->size == UNKNOWN)
		seat_among_unknown_ranks(job, gpus);
	else if (has_own && !job->gpus_follow_masks)
		seat_with_own_gpus(job, gpus);
	else
		job->gpus = *gpus;
}

int gputopo__find_gpus(struct job *job, struct gputopo_error *error)
{
	const struct process *process = job->process;
	struct list gpus = { 0 };
	int status = list_gpus(process, &gpus, error);

	if (status < 0)
		return status;
	if (gpus.count && process->request.width > gpus.count)
		return FAIL(error, -EINVAL, "a rank cannot have %zu GPUs: there are only %zu",
			    process->request.width, gpus.count);
	job->size = process->size;
	if (!process->is_self && job->size == UNKNOWN)
		job->size = usual_size(process, &gpus);
	if (job->size != UNKNOWN && job->rank >= job->size)
		return FAIL(error, -EINVAL, "there is no rank %d among %d: ranks count from 0",
			    job->rank, job->size);
	if (process->request.rank_gpus && !process->confusion)
		return seat_as_gathered(job, error);
	seat_ranks(job, &gpus);
	return 0;
}
