/* SPDX-License-Identifier: Apache-2.0 */
/* All that is particular to AMD. */
#ifndef LIB_SOURCE_AMD_AMD_H
#define LIB_SOURCE_AMD_AMD_H

#include "source/source.h"

/*
 * The facts of AMD's GPUs in sysfs, and whether this process may use them.
 */

void gputopo__amd_describe_gpus(struct load *load);

/* Works out a GPU's facts from those of its partitions, whatever the source was. */
void gputopo__amd_sum_partitions(struct gputopo_gpu *gpu);

/*
 * The variables that choose among AMD's GPUs, each read as its runtime reads it.
 */

#define ROCR_VARIABLE "ROCR_VISIBLE_DEVICES"
#define HIP_VARIABLE "HIP_VISIBLE_DEVICES"
#define HIP_FALLBACK_VARIABLE "CUDA_VISIBLE_DEVICES"

/*
 * Finding AMD's GPUs and their partitions in sysfs.
 */

/* Leaves a struct kfd in load->topology->vendor_data, unless memory runs out. */
void gputopo__amd_find_gpus(struct load *load);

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
	const char *uuid;
	struct partition *partition; /* once the node is in the graph */
};

struct kfd {
	bool is_present;
	bool has_refused_nodes;
	bool has_damaged_nodes;
	struct list nodes; /* struct kfd_node, in the runtime's order */
};

/* Reads one file for each node. NULL if memory runs out. */
struct kfd *gputopo__kfd_read(struct load *load);

/* The node of that number, or NULL. */
const struct kfd_node *gputopo__kfd_node(const struct kfd *kfd, int64_t number);

/* The value of a line "KEY VALUE", from 0 to `most`, or -ENODATA. `text` may be NULL. */
int64_t gputopo__kfd_property(const char *text, const char *key, int64_t most);

/*
 * xGMI links, from KFD.
 */

void gputopo__amd_find_links(struct load *load);

/*
 * The processes that KFD lists for each GPU.
 */

void gputopo__amd_list_processes(struct load *load, const struct kfd *kfd);

/*
 * What is known of AMD's products by their PCI ids.
 */

/* Whether a function of AMD's with these ids can be a GPU. Either id may be unknown. */
bool gputopo__amd_is_gpu(int class, int device);

/* Whether it is certainly made for computing, and not only for a display. */
bool gputopo__amd_is_accelerator(int class, int device);

bool gputopo__amd_is_integrated_graphics(int gfx_version);

/* The name of a GPU's model, or NULL. */
const char *gputopo__amd_product_name(const struct gputopo_gpu *gpu);

/* The compute units of a whole GPU of that model, or -ENODATA. */
int gputopo__amd_product_units(const struct gputopo_gpu *gpu);

/* Records a GPU's instruction set from a version as KFD writes it, if that is known. */
void gputopo__amd_learn_gfx(struct gputopo_gpu *gpu, int version, enum gputopo_source source);

void gputopo__amd_consult_products(struct gputopo_gpu *gpu);

/* What one xGMI link carries, or -ENODATA. */
int64_t gputopo__amd_link_rate(const struct gputopo_gpu *gpu);

/*
 * AMD's UUIDs: "GPU-" and 16 hexadecimal digits.
 */

#define AMD_UUID_PREFIX "GPU-"

/* NULL for 0, which stands for a GPU that has none. */
const char *gputopo__amd_uuid(struct arena *arena, uint64_t id);

/* Whether `name` has at least one digit and is the start of `uuid`, in any case. */
bool gputopo__amd_starts_uuid(const char *name, const char *uuid);

bool gputopo__amd_is_uuid(const char *name);
bool gputopo__amd_answers_to(const struct gputopo_gpu *gpu, const char *name);

/*
 * AMD's row of the vendor table. All of it comes from sysfs, and no ROCm library is loaded.
 */

extern const struct vendor gputopo__amd;

/*
 * The devices that HIP would show a process, and the variables that show it others.
 */

void gputopo__amd_find_visible(struct load *load);

bool gputopo__amd_show_devices(struct arena *arena, const struct list *devices, bool by_index,
			       struct list *variables);

/*
 * AMD's GPUs in hwloc's and RCCL's XML.
 */

void gputopo__amd_read_hwloc_device(struct gputopo_gpu *gpu, const struct xml_element *device);

/* Takes back the counts and bandwidths of links that hwloc did not really know. */
void gputopo__amd_doubt_hwloc_links(struct gputopo_gpu *gpu);

bool gputopo__amd_is_nccl_gpu(const struct xml_element *element);
void gputopo__amd_read_nccl_gpu(struct gputopo_gpu *gpu, const struct xml_element *element);

#endif
