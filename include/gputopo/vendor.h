/* SPDX-License-Identifier: Apache-2.0 */
/* Whose GPUs a topology describes, and the facts that only AMD's GPUs have. */
#ifndef GPUTOPO_VENDOR_H
#define GPUTOPO_VENDOR_H

#include <gputopo/gpu.h>

/*
 * A topology holds the GPUs of one vendor. Where the other headers speak of CUDA's ordinals and of
 * NVLinks, a topology of AMD's GPUs has HIP's ordinals and xGMI links. Its compute capabilities,
 * SM counts and CUDA cores are unknown.
 */
enum gputopo_vendor {
	/*
	 * The vendor whose GPUs this process can use, and NVIDIA if it can use those of both.
	 * Integrated graphics comes last. A machine without GPUs counts as NVIDIA's.
	 */
	GPUTOPO_VENDOR_AUTO = 0,
	GPUTOPO_VENDOR_NVIDIA = 1,
	GPUTOPO_VENDOR_AMD = 2,
};

/*
 * Chooses whose GPUs a load describes. The default is GPUTOPO_VENDOR_AUTO. If the machine has
 * GPUs, but none of the chosen vendor's, the load gives the warning "other-vendor". Returns 0, or
 * -EINVAL for a value that this version does not know.
 */
GPUTOPO_API int gputopo_options_set_vendor(struct gputopo_options *options,
					   enum gputopo_vendor vendor);

/*
 * Makes a load ignore all variables that choose or order GPUs, of any vendor. It removes them from
 * the options' environment, and leaves that of the process alone. Returns 0 or -ENOMEM.
 */
GPUTOPO_API int gputopo_options_unhide_gpus(struct gputopo_options *options);

/* Returns "nvidia", "amd" or "auto", or NULL for any other value. */
GPUTOPO_API const char *gputopo_vendor_name(enum gputopo_vendor vendor);

/* These return the vendor of a topology or a GPU, and never GPUTOPO_VENDOR_AUTO. */
GPUTOPO_API enum gputopo_vendor gputopo_get_vendor(const struct gputopo_topology *topology);
GPUTOPO_API enum gputopo_vendor gputopo_gpu_get_vendor(const struct gputopo_gpu *gpu);

/*
 * Returns whether a GPU is a processor's integrated graphics, on a machine that has other GPUs of
 * its vendor. It has an ordinal, but no work should be given to it unasked.
 */
GPUTOPO_API bool gputopo_gpu_is_display_only(const struct gputopo_gpu *gpu);

/* Words that differ between vendors. */
enum gputopo_term {
	GPUTOPO_TERM_MAKER = 0,	      /* "NVIDIA", "AMD" */
	GPUTOPO_TERM_RUNTIME = 1,     /* "CUDA", "HIP": what gives the ordinals */
	GPUTOPO_TERM_LINK = 2,	      /* "NVLink", "xGMI link" */
	GPUTOPO_TERM_MODULE = 3,      /* "nvidia", "amdgpu": the kernel's driver */
	GPUTOPO_TERM_DEVICE_FILE = 4, /* "/dev/nvidia", "/dev/dri/renderD": a minor follows */
};

/* Returns the vendor's word for a term, or NULL if this version does not know it. */
GPUTOPO_API const char *gputopo_vendor_term(const struct gputopo_topology *topology,
					    enum gputopo_term term);

/* These return the compute units (CUs) of a whole AMD GPU, and its stream processors: 64 a CU. */
GPUTOPO_API int gputopo_gpu_compute_units(const struct gputopo_gpu *gpu);
GPUTOPO_API int gputopo_gpu_stream_processors(const struct gputopo_gpu *gpu);

/* Returns an AMD GPU's instruction set, such as "gfx90a", or NULL if it is unknown. */
GPUTOPO_API const char *gputopo_gpu_gfx(const struct gputopo_gpu *gpu);

/*
 * A compute partition of an AMD GPU. HIP shows each one as a device with its own ordinal. A GPU
 * that is not divided has one. The library allocates these.
 */
struct gputopo_partition {
	int index;	   /* within its GPU */
	int ordinal;	   /* -ENODATA if that is unknown, or if HIP would not show it */
	int minor;	   /* the N of /dev/dri/renderDN, or -ENODATA */
	int compute_units; /* or -ENODATA */
	const char *uuid;  /* or NULL. The partitions of a GPU may share one. */
	/*
	 * The text that means this partition alone in ROCR_VISIBLE_DEVICES: its UUID, or else its
	 * index among the devices that this process can open. NULL if there is no such text.
	 */
	const char *selector;
};

/*
 * The GPU's partitions, with those that this process may not open. NVIDIA's GPUs have none. If
 * GPUTOPO_FACT_PARTITIONS has no source, the GPU may have more than its source lists.
 */
GPUTOPO_API size_t gputopo_gpu_partition_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_partition *gputopo_gpu_partition_at(const struct gputopo_gpu *gpu,
								     size_t index);

#endif
