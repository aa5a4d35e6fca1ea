/* SPDX-License-Identifier: Apache-2.0 */
/* Finding a GPU by any of its names. */
#ifndef LIB_MODEL_NAMES_H
#define LIB_MODEL_NAMES_H

#include "model/gpu.h"

/* The one GPU among `gpus` that a UUID, or the start of one, means, or NULL. */
struct gputopo_gpu *gputopo__gpu_by_uuid(const struct list *gpus, const char *name);

/* The names in a list such as "0-3,GPU-5e", with one for each ordinal of a range. */
struct list gputopo__listed_names(struct arena *arena, const char *text);

#endif
