/* SPDX-License-Identifier: Apache-2.0 */
/* All that is particular to AMD. */
#ifndef LIB_SOURCE_AMD_AMD_H
#define LIB_SOURCE_AMD_AMD_H

#include "source/linux/linux.h"

#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"
#define HIP_VARIABLE "HIP_VISIBLE_DEVICES"
#define HIP_FALLBACK_VARIABLE "CUDA_VISIBLE_DEVICES"
#define AMD_UUID_PREFIX "GPU-"

/* All comes from sysfs, and no ROCm library is loaded. */
extern const struct vendor gputopo__amd;

/* Members of struct vendor. The first leaves a struct kfd in the topology's `vendor_data`. */
void gputopo__amd_find_gpus(struct load *load);
void gputopo__amd_describe_gpus(struct load *load);
void gputopo__amd_find_links(struct load *load);
void gputopo__amd_find_visible(struct load *load);
bool gputopo__amd_is_gpu(int class, int device);
bool gputopo__amd_is_uuid(const char *name);
bool gputopo__amd_answers_to(const struct gputopo_gpu *gpu, const char *name);
const char *gputopo__amd_name_device(struct arena *arena, const struct visible *device,
				     bool by_index);
void gputopo__amd_read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device);
void gputopo__amd_read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element);

/* Takes back the counts and bandwidths of links that hwloc did not really know. */
void gputopo__amd_doubt_hwloc_links(struct gputopo_gpu *gpu);

/*
 * The nodes of KFD, the compute half of amdgpu: one for each CPU node, and for each partition.
 */

#define KFD_DIR "/sys/class/kfd/kfd"
#define KFD_NODES KFD_DIR "/topology/nodes"

enum kfd_kind {
	KFD_CPU,
	KFD_GPU,
	KFD_REFUSED, /* the device cgroup hides it, from the runtime too */
	KFD_DAMAGED,
};

/* Numbers are negative where the kernel gives none. */
struct kfd_node {
	int number;
	enum kfd_kind kind;
	pci_address location; /* its function may be the number of a partition */
	int minor;
	int compute_units;
	int gfx_version;
	int clock_mhz;
	int64_t gpu_id; /* read only to find processes */
	const char *uuid;
	struct partition *partition; /* once the node is in the graph */
};

struct kfd {
	bool is_present;
	int refused_nodes;
	bool has_damaged_nodes;
	struct list nodes; /* struct kfd_node, in the runtime's order */
};

/* Reads one file for each node. NULL if memory runs out. */
struct kfd *gputopo__kfd_read(struct load *load);

/* The bytes of a node's own memory, or UNKNOWN. */
int64_t gputopo__kfd_memory(struct load *load, int node);

void gputopo__kfd_list_processes(struct load *load, const struct kfd *kfd);

/* "GPU-" and 16 hexadecimal digits. NULL for 0, which stands for a GPU that has none. */
const char *gputopo__amd_uuid(struct arena *arena, uint64_t id);

/*
 * What is known of products by their PCI ids.
 */

struct amd_product {
	int device;
	int gfx_version;
	int compute_units;
	int link_gigabytes; /* a second, for one xGMI link */
	const char *name;
};

/* Never NULL: all is unknown of a model that the table lacks. */
const struct amd_product *gputopo__amd_product(int device);

/* Whether it is certainly made for computing, and not only for a display. */
bool gputopo__amd_is_accelerator(int class, int device);

bool gputopo__amd_is_integrated_graphics(int gfx_version);

/* Records a GPU's instruction set from a version as KFD writes it, if that is known. */
void gputopo__amd_learn_gfx(struct gputopo_gpu *gpu, int version, enum gputopo_source source);

/* The compute units of any partition that this process can see, or UNKNOWN. */
int gputopo__amd_partition_units(const struct gputopo_gpu *gpu);

#endif
