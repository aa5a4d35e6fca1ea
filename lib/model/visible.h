/* SPDX-License-Identifier: Apache-2.0 */
/* Which GPUs CUDA would show this process, and in what order, worked out without CUDA. */
#ifndef LIB_MODEL_VISIBLE_H
#define LIB_MODEL_VISIBLE_H

#include "model/model.h"

struct cuda_environment {
	const char *visible_devices; /* NULL if unset */
	const char *device_order;
};

struct visibility {
	struct list devices; /* struct visible, by ordinal */
	bool is_known;
	enum gputopo_source source;
	struct gputopo_warning warning; /* no code if all is well */
};

/* Changes nothing, so that it can be asked again once a driver has told more. */
struct visibility gputopo__predict_visibility(struct gputopo_topology *topology,
					      struct cuda_environment environment);

void gputopo__add_visible(struct gputopo_topology *topology, struct visibility *visibility,
			  struct gputopo_gpu *gpu, const char *mig_name);

/* Whether that MIG instance is listed or, for NULL, any part of the GPU. */
bool gputopo__is_visible(const struct visibility *visibility, const struct gputopo_gpu *gpu,
			 const char *mig_name);

/* Sets ordinals and states. */
void gputopo__apply_visibility(struct gputopo_topology *topology,
			       struct cuda_environment environment,
			       const struct visibility *visibility);

/* Whether CUDA_VISIBLE_DEVICES starts with a UUID or a MIG name, and so holds no index. */
bool gputopo__lists_uuids(struct cuda_environment environment);

/* Whether neither variable changes what CUDA shows. */
bool gputopo__is_default_environment(struct cuda_environment environment);

#endif
