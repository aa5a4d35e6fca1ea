/* SPDX-License-Identifier: Apache-2.0 */
/* All that is particular to NVIDIA. */
#ifndef LIB_SOURCE_NVIDIA_NVIDIA_H
#define LIB_SOURCE_NVIDIA_NVIDIA_H

#include "source/linux/linux.h"

#define NVIDIA_DIR "/proc/driver/nvidia"
#define NVIDIA_DEVICE "/dev/nvidia"
#define CUDA_VISIBLE_VARIABLE "CUDA_VISIBLE_DEVICES"
#define CUDA_ORDER_VARIABLE "CUDA_DEVICE_ORDER"
#define CUDA_BUS_ORDER "PCI_BUS_ID"

extern const struct vendor gputopo__nvidia;

/* It gives a record for each device by ordinal, or one for a failure. */
extern const struct driver gputopo__cuda_driver;

/* Its question has the keys "gpus", with their addresses, and "processes", which is 0 or 1. */
extern const struct driver gputopo__nvml_driver;

/* It only reads the files that take the module's locks, to see whether that ends. */
extern const struct driver gputopo__module_driver;

/* Members of struct vendor. */
void gputopo__nvidia_find_gpus(struct load *load);
void gputopo__nvidia_describe_gpus(struct load *load);
void gputopo__nvidia_find_links(struct load *load);
void gputopo__nvidia_find_visible(struct load *load);
void gputopo__nvidia_consult_tables(struct gputopo_gpu *gpu);
int64_t gputopo__nvidia_link_rate(const struct gputopo_gpu *gpu);
bool gputopo__nvidia_is_uuid(const char *name);
bool gputopo__nvidia_answers_to(const struct gputopo_gpu *gpu, const char *name);
const char *gputopo__nvidia_name_device(struct arena *arena, const struct visible *device,
					bool by_index);

/* Whether it is a MIG name of the new form, which does not hold its parent's UUID. */
bool gputopo__hides_mig_parent(const char *name);

/* Which GPUs CUDA would show. It changes nothing, so it can be asked again once more is known. */
struct visibility gputopo__predict_visibility(struct load *load);

/* Whether neither variable changes what CUDA shows. */
bool gputopo__is_default_environment(const struct environment *environment);

#endif
