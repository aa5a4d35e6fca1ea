/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/offers.h"

#include "base/text.h"

#include <string.h>

static void offer_device(struct job *job, struct list *offers, const struct visible *device)
{
	struct offer *offer = device ? gputopo__list_new(job->arena, offers, sizeof(*offer)) : NULL;

	if (!offer)
		return;
	offer->device = device;
	offer->ordinal = gputopo__ordinal_in(&job->topology->visible, device);
}

/* The job's own entry for a device, so that the same device is always the same pointer. */
static const struct visible *same_in_job(struct job *job, const struct visible *device)
{
	int ordinal = gputopo__ordinal_in(&job->devices, device);

	return ordinal < 0 ? device : job->devices.items[ordinal];
}

/* The device of that name, or else the GPU's first. NULL if the job sees none of the GPU. */
static const struct visible *seen_device(const struct job *job, const struct gputopo_gpu *gpu,
					 const char *name)
{
	const struct visible *first = NULL;
	const struct visible *device;

	list_for_each(device, &job->devices) {
		if (device->gpu != gpu)
			continue;
		if (name && device->mig_name && strcmp(device->mig_name, name) == 0)
			return device;
		if (!first)
			first = device;
	}
	return first;
}

static void offer_by_name(struct job *job, struct list *offers, const struct gputopo_gpu *gpu,
			  const char *name)
{
	const struct visible *device = seen_device(job, gpu, name);

	if (device) {
		offer_device(job, offers, device);
		return;
	}

	struct visible *unseen = gputopo__alloc(job->arena, 1, sizeof(*unseen));
	if (unseen)
		unseen->gpu = (struct gputopo_gpu *)gpu;
	offer_device(job, offers, unseen);
}

void gputopo__offer_gpu(struct job *job, struct list *offers, const struct gputopo_gpu *gpu)
{
	offer_by_name(job, offers, gpu, NULL);
}

/*
 * A command's ordinals count among the devices that the first run saw. A program that places itself
 * means the ordinals that it has now.
 */
static const struct list *numbered_devices(const struct job *job)
{
	bool is_inherited = job->request.settings[OPTION_GPU].origin == ORIGIN_EARLIER_RUN;

	if (job->request.is_for_command || is_inherited)
		return &job->devices;
	return &job->topology->visible;
}

static int offer_named(struct job *job, const char *name)
{
	const struct list *devices = numbered_devices(job);
	int ordinal = gputopo__parse_int(name);
	const struct gputopo_gpu *gpu;

	if (ordinal >= 0 && (size_t)ordinal < devices->count) {
		offer_device(job, &job->offers, same_in_job(job, devices->items[ordinal]));
		return 0;
	}

	int status = gputopo_gpu_find(job->topology, name, &gpu, job->error);
	if (status < 0)
		return status;
	if (gpu->state != GPUTOPO_GPU_OK && !seen_device(job, gpu, NULL))
		return FAIL(job->error, -ENODEV,
			    "GPU %s is %s, so %s would not show it to this process", gpu->pci->text,
			    gputopo_gpu_state_name(gpu->state), job->topology->vendor->runtime);
	offer_by_name(job, &job->offers, gpu, name);
	return 0;
}

/* An entry is a name, or a range of ordinals like "0-3". */
static int offer_entry(struct job *job, const char *entry)
{
	const char *dash = strchr(entry, '-');

	if (!dash)
		return offer_named(job, entry);

	int first = gputopo__parse_int(gputopo__copy(job->arena, entry, (size_t)(dash - entry)));
	int last = gputopo__parse_int(dash + 1);
	if (first < 0 || last < first)
		return offer_named(job, entry);
	for (int ordinal = first; ordinal <= last; ordinal++) {
		int status = offer_named(job, gputopo__format(job->arena, "%d", ordinal));

		if (status < 0)
			return status;
	}
	return 0;
}

static int offer_listed(struct job *job)
{
	struct list entries = gputopo__split(job->arena, job->request.gpus, ", ");
	const char *entry;

	list_for_each(entry, &entries) {
		int status = offer_entry(job, entry);

		if (status < 0)
			return status;
	}
	return 0;
}

/* Adds each named GPU to the job's, and to `offers` unless that is NULL. */
static int add_job_gpus(struct job *job, const char *text, const char *separators,
			struct list *offers)
{
	struct list names = gputopo__split(job->arena, text, separators);
	const struct gputopo_gpu *gpu;
	const char *name;

	list_for_each(name, &names) {
		int status = gputopo_gpu_find(job->topology, name, &gpu, job->error);

		if (status < 0)
			return status;
		if (!gputopo__list_has(&job->gpus, gpu))
			gputopo__list_add(job->arena, &job->gpus, gpu);
		if (offers)
			offer_by_name(job, offers, gpu, name);
	}
	return 0;
}

static int gather_offers_of_ranks(struct job *job)
{
	struct list entries = gputopo__split(job->arena, job->request.rank_gpus, ",");
	const char *entry;

	if (entries.count > GPUTOPO_MAX_RANKS)
		return FAIL(job->error, -E2BIG, "the ranks exceed the limit of %d",
			    GPUTOPO_MAX_RANKS);
	list_for_each(entry, &entries) {
		struct list *offers =
			gputopo__list_new(job->arena, &job->offers_of_ranks, sizeof(*offers));
		int status = add_job_gpus(job, entry, "+ ", offers);

		if (status < 0)
			return status;
	}
	return 0;
}

int gputopo__gather_offers(struct job *job)
{
	const struct visible *device;

	if (job->earlier)
		job->devices =
			gputopo__read_devices(job->arena, job->topology, job->earlier->devices);
	if (job->devices.count == 0)
		job->devices = job->topology->visible;
	if (job->request.rank_gpus)
		return gather_offers_of_ranks(job);

	int status = add_job_gpus(job, job->request.job_gpus, ", ", NULL);
	if (status < 0 || job->request.no_gpu)
		return status;
	if (job->request.gpus)
		return offer_listed(job);
	list_for_each(device, &job->devices)
		if (!job->request.job_gpus || gputopo__list_has(&job->gpus, device->gpu))
			offer_device(job, &job->offers, device);
	return 0;
}
