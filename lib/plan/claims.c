/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/claims.h"

#include "plan/isolation.h"

bool gputopo__has_claim(struct job *job, const struct gputopo_gpu *gpu)
{
	if (job->gpus.count)
		return gputopo__list_has(&job->gpus, gpu);
	if (gpu->state == GPUTOPO_GPU_OK || gpu->state == GPUTOPO_GPU_HIDDEN)
		return true;
	if (gpu->state != GPUTOPO_GPU_INACCESSIBLE || !gpu->cpus)
		return false;

	/* Narrower CPUs were probably set apart for the GPUs that this process can open. */
	return gputopo_set_includes(job->cpus, without_isolated(job, gpu->cpus, NULL));
}

static bool is_neighbour(const struct gputopo_gpu *gpu, const struct list *offers)
{
	const struct offer *offer;
	bool is_near = false;

	list_for_each(offer, offers) {
		const struct gputopo_gpu *own = offer->device->gpu;

		if (own == gpu)
			return false;
		if (gputopo_set_overlap(own->cpus, gpu->cpus))
			is_near = true;
	}
	return is_near;
}

struct neighbours gputopo__neighbours_of(struct job *job, const struct list *offers)
{
	struct neighbours neighbours = { 0 };
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, job->topology) {
		if (!gputopo__is_driven(gpu) || !is_neighbour(gpu, offers))
			continue;
		if (gputopo__has_claim(job, gpu))
			neighbours.with_claim++;
		else
			neighbours.without_claim++;
	}
	return neighbours;
}
