/* SPDX-License-Identifier: Apache-2.0 */
/* All that is particular to NVIDIA. */
#ifndef LIB_SOURCE_NVIDIA_NVIDIA_H
#define LIB_SOURCE_NVIDIA_NVIDIA_H

#include "source/source.h"

/*
 * What the CUDA driver says: a record for each device by ordinal, or one for a failure.
 */

extern const struct driver gputopo__cuda_driver;

/*
 * Settling which devices CUDA shows, and merging the CUDA driver's answers.
 */

/* Predicts the visible devices, and asks CUDA if the load wants or needs it. */
void gputopo__nvidia_find_visible(struct load *load);

/*
 * What NVML says of GPUs, their links, their MIG instances and their processes.
 */

/* Its question has the keys "gpus", with their addresses, and "processes", which is 0 or 1. */
extern const struct driver gputopo__nvml_driver;

/*
 * Merging NVML's answers.
 */

/* Asks NVML, if the load wants or needs it. */
void gputopo__read_nvml(struct load *load);

/*
 * What NVIDIA's kernel module tells under /proc, and which GPUs /dev lets us use.
 */

#define NVIDIA_DIR "/proc/driver/nvidia"
#define NVIDIA_DEVICE "/dev/nvidia"

/* Adds the GPUs that the driver lists, and those on the bus that the load wants too. */
void gputopo__nvidia_find_gpus(struct load *load);

/* Names, minors, memory nodes and who may use each GPU, as far as the load needs them. */
void gputopo__nvidia_describe_gpus(struct load *load);

/* It only reads the files that take the module's locks, to see whether that ends. */
extern const struct driver gputopo__module_driver;

/*
 * What a GPU's PCI device id tells when no driver is asked.
 */

/* Adds what the tables of PCI ids and of capabilities know. */
void gputopo__nvidia_consult_tables(struct gputopo_gpu *gpu);

/* What one NVLink of this GPU's generation carries. */
int64_t gputopo__nvidia_link_rate(const struct gputopo_gpu *gpu);

/*
 * Telling CUDA which devices to show a command.
 */

#define CUDA_BUS_ORDER "PCI_BUS_ID"

bool gputopo__nvidia_show_devices(struct arena *arena, const struct list *devices, bool by_index,
				  struct list *variables);

bool gputopo__nvidia_shows_one_instance(const struct gputopo_topology *topology);

/*
 * The names of GPUs and MIG instances, matched as NVIDIA's driver matches them.
 */

/* Whether a name starts with "GPU-" or "MIG-". `name` may be NULL. */
bool gputopo__nvidia_is_uuid(const char *name);

/* Whether it is a MIG name of the new form, which does not hold its parent's UUID. */
bool gputopo__hides_mig_parent(const char *name);

/* Whether such a name, or the start of one, means this GPU or one of its instances. */
bool gputopo__nvidia_answers_to(const struct gputopo_gpu *gpu, const char *name);

/*
 * NVIDIA's row of the vendor table.
 */

extern const struct vendor gputopo__nvidia;

/*
 * Which GPUs CUDA would show this process, and in what order, worked out without CUDA.
 */

#define CUDA_VISIBLE_VARIABLE "CUDA_VISIBLE_DEVICES"
#define CUDA_ORDER_VARIABLE "CUDA_DEVICE_ORDER"

struct cuda_environment {
	const char *visible_devices; /* NULL if unset */
	const char *device_order;
};

struct cuda_environment gputopo__cuda_environment(const struct environment *environment);

/* Changes nothing, so that it can be asked again once a driver has told more. */
struct visibility gputopo__predict_visibility(struct gputopo_topology *topology,
					      struct cuda_environment environment);

/* Whether CUDA_VISIBLE_DEVICES starts with a UUID or a MIG name, and so holds no index. */
bool gputopo__lists_uuids(struct cuda_environment environment);

/* Whether neither variable changes what CUDA shows. */
bool gputopo__is_default_environment(struct cuda_environment environment);

/*
 * What hwloc's and NCCL's XML say of an NVIDIA GPU.
 */

void gputopo__nvidia_read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device);
void gputopo__nvidia_read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element);

#endif
