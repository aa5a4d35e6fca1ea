/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#include <gputopo/place.h>

bool gputopo__is_visible(const struct visibility *visibility, const struct gputopo_gpu *gpu,
			 const char *mig_name)
{
	list_for_each(const struct visible *, device, &visibility->devices) {
		if (device->gpu != gpu)
			continue;
		if (!mig_name || !device->mig_name || strcmp(mig_name, device->mig_name) == 0)
			return true;
	}
	return false;
}

void gputopo__add_visible(struct gputopo_topology *topology, struct visibility *visibility,
			  struct gputopo_gpu *gpu, const char *mig_name)
{
	struct visible device = { .gpu = gpu, .mig_name = mig_name };

	gputopo__list_copy(&topology->arena, &visibility->devices, &device, sizeof(device));
}

void gputopo__apply_visibility(struct gputopo_topology *topology,
			       const struct visibility *visibility)
{
	enum gputopo_gpu_state unseen = visibility->is_filtered || !visibility->devices.count
						? GPUTOPO_GPU_HIDDEN
						: GPUTOPO_GPU_INACCESSIBLE;

	if (visibility->warning.code)
		WARN(topology, visibility->warning.code, "%s", visibility->warning.message);
	if (!visibility->is_known)
		return;

	topology->visible = visibility->devices;
	for (size_t ordinal = topology->visible.count; ordinal--;) {
		struct gputopo_gpu *gpu = ((struct visible *)topology->visible.items[ordinal])->gpu;

		gputopo__gpu_learn(gpu, GPUTOPO_FACT_ORDINAL, (int64_t)ordinal, visibility->source);
		if (gpu->state != GPUTOPO_GPU_OK)
			gputopo__gpu_set_state(gpu, GPUTOPO_GPU_OK, visibility->source);
	}
	for_each_gpu(gpu, topology)
		if (gpu->state == GPUTOPO_GPU_OK && gputopo_gpu_ordinal(gpu) < 0)
			gputopo__gpu_set_state(gpu, unseen, visibility->source);
}

size_t gputopo_visible_count(const struct gputopo_topology *topology)
{
	return topology->visible.count;
}

const struct gputopo_gpu *gputopo_visible_at(const struct gputopo_topology *topology,
					     size_t ordinal)
{
	const struct visible *device = gputopo__list_at(&topology->visible, ordinal);

	return device ? device->gpu : NULL;
}
