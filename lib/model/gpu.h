/* SPDX-License-Identifier: Apache-2.0 */
/* GPUs and their facts. */
#ifndef LIB_MODEL_GPU_H
#define LIB_MODEL_GPU_H

#include "model/pci.h"

#define GPU_FACTS (GPUTOPO_FACT_PARTITIONS + 1)

/* What came of asking a driver about one GPU. */
enum contact {
	CONTACT_NONE,
	CONTACT_MADE,
	CONTACT_FAILED,
};

struct gputopo_gpu {
	struct gputopo_topology *topology;
	struct gputopo_pci *pci;
	enum gputopo_gpu_state state;
	bool is_suspended;
	bool has_no_pcie_link;	     /* it is on the chip of the CPU, and only appears on the bus */
	bool lacks_device_files;     /* its driver may yet make them, except in a container */
	bool is_integrated_graphics; /* a processor's own, which an MI300A is not */
	bool is_display_only;	     /* it is that, and there are other GPUs to do the work */
	enum contact contact;
	const char *driver_error; /* what a driver said in place of an answer */
	struct fact facts[GPU_FACTS];
	struct fact default_ordinal; /* with no variable set, where the source recorded it */
	const char *uuid;
	const char *name;
	const char *gfx;
	const char *vbios;
	struct fact mig_mode;
	const char *nvlink_domain;
	enum gputopo_nvlink_health nvlink_health;
	const struct gputopo_set *cpus;
	struct list migs;
	struct list partitions; /* struct partition, by index */
	struct list nvlinks;
	struct list nics;
	struct list mapped_nics; /* those that the site's map gives it */
	const struct gputopo_nic *missed_nic;
	const char *pairing_note;
	struct list disks;
	struct list pids; /* as text, where a driver lists them */
};

#define for_each_gpu(gpu, topology) list_for_each(gpu, &(topology)->gpus)

/* Finds the GPU of a PCI function, or adds it. */
struct gputopo_gpu *gputopo__gpu_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     enum gputopo_source source);

struct gputopo_gpu *gputopo__gpu_by_address(const struct gputopo_topology *topology,
					    const char *address);

void gputopo__gpus_sort(struct gputopo_topology *topology);

/* These record a fact, unless the value is unknown or a source of higher rank has told it. */
void gputopo__gpu_learn(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact, int64_t value,
			enum gputopo_source source);
void gputopo__gpu_learn_name(struct gputopo_gpu *gpu, const char *name, enum gputopo_source source);
void gputopo__gpu_learn_uuid(struct gputopo_gpu *gpu, const char *uuid, enum gputopo_source source);
void gputopo__gpu_learn_gfx(struct gputopo_gpu *gpu, const char *gfx, enum gputopo_source source);

void gputopo__gpu_set_state(struct gputopo_gpu *gpu, enum gputopo_gpu_state state,
			    enum gputopo_source source);

/* Adds links to those that the GPU has to the same end. */
void gputopo__gpu_add_nvlinks(struct gputopo_topology *topology, struct gputopo_gpu *gpu,
			      struct gputopo_nvlink links);

#endif
