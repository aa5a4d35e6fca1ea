/* SPDX-License-Identifier: Apache-2.0 */
/* What NVIDIA's kernel module tells under /proc, and which GPUs /dev lets us use. */
#ifndef LIB_SOURCE_NVIDIA_PROCFS_H
#define LIB_SOURCE_NVIDIA_PROCFS_H

#include "source/context.h"

#define NVIDIA_DIR "/proc/driver/nvidia"
#define NVIDIA_DEVICE "/dev/nvidia"

/* Adds the GPUs that the driver lists, and those on the bus that the load wants too. */
void gputopo__nvidia_find_gpus(struct load *load);

/* Names, minors, memory nodes and who may use each GPU, as far as the load needs them. */
void gputopo__nvidia_describe_gpus(struct load *load);

/* It only reads the files that take the module's locks, to see whether that ends. */
extern const struct driver gputopo__module_driver;

#endif
