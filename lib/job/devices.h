/* SPDX-License-Identifier: Apache-2.0 */
/* Devices: what the runtime gives an ordinal. That is a GPU, or a part of one. */
#ifndef LIB_JOB_DEVICES_H
#define LIB_JOB_DEVICES_H

#include "base/environment.h"
#include "model/visible.h"

/* One of several equal parts. */
struct slice {
	int index; /* UNKNOWN if it may be any of them */
	int count;
};

/* Whether the driver has the GPU, even if this process may not see it. */
bool gputopo__is_driven(const struct gputopo_gpu *gpu);

/* The devices of all such GPUs. */
size_t gputopo__count_devices(const struct gputopo_topology *topology);

/* Which part of its GPU a device is. */
struct slice gputopo__part_of_gpu(const struct visible *device);

/* The place of that device in a list of them, or UNKNOWN. */
int gputopo__ordinal_in(const struct list *devices, const struct visible *device);

/* A list of devices as text, and back. Reading gives an empty list if a GPU is not there. */
const char *gputopo__devices_text(struct arena *arena, const struct list *devices);
struct list gputopo__read_devices(struct arena *arena, const struct gputopo_topology *topology,
				  const char *text);

/* Whether a variable says which devices the runtime shows, or in which order. */
bool gputopo__chooses_devices(const struct gputopo_topology *topology, const char *name);

/* The values of the variables that choose devices, once the struct gputopo_variable are set. */
const char *gputopo__device_choice(struct arena *arena, const struct gputopo_topology *topology,
				   const struct environment *environment,
				   const struct list *variables);

#endif
