/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The graph. Sources write into it while it loads; afterwards it never changes. An unknown number
 * is -ENODATA here too, so that getters have nothing to translate.
 */
#ifndef LIB_MODEL_MODEL_H
#define LIB_MODEL_MODEL_H

#include "base/address.h"
#include "base/list.h"
#include "base/report.h"
#include "base/set.h"

#include <gputopo.h>

#define UNKNOWN (-ENODATA)
#define GROUP_KINDS (GPUTOPO_GROUP_CPU_KIND + 1)
#define HOST_FACTS (GPUTOPO_HOST_DRIVER_VERSION + 1)
#define GPU_FACTS (GPUTOPO_FACT_NVLINKS + 1)

struct gputopo_group {
	const struct gputopo_set *cpus;
	enum gputopo_source source;
	int id;
	int64_t size;
};

struct grouping {
	struct list groups;
	struct gputopo_group **of_cpu; /* indexed by CPU, up to the last online one */
};

struct gputopo_node {
	int id;
	size_t index;
	const struct gputopo_set *cpus;
	int has_memory; /* known more often than the size */
	int64_t memory;
	bool is_gpu_memory;
	int *distances; /* by index */
};

struct pci_link {
	int speed;
	int width;
	int max_speed;
	int max_width;
	int64_t bandwidth; /* where a source gives only this */
};

struct gputopo_pci {
	pci_address address;
	char text[ADDRESS_TEXT_SIZE];
	enum gputopo_pci_kind kind;
	struct gputopo_pci *parent;
	const char *physical_function;
	int vendor;
	int device;
	int class;
	int node;
	enum gputopo_source node_source;
	bool node_is_doubtful;
	bool node_is_offline; /* the kernel names one, so no other may be inferred */
	const struct gputopo_set *local_cpus; /* a clue to the node, where that is not given */
	struct pci_link link;
	int acs_redirects;
	struct gputopo_gpu *gpu;
};

struct fact {
	int64_t value;
	enum gputopo_source source;
};

struct gputopo_gpu {
	const struct gputopo_topology *topology;
	struct gputopo_pci *pci;
	enum gputopo_gpu_state state;
	bool is_suspended;
	struct fact facts[GPU_FACTS];
	struct fact default_ordinal; /* with no variable set, where the source recorded it */
	const char *uuid;
	const char *name;
	const struct gputopo_set *cpus;
	struct list migs;
	struct list nvlinks;
	struct list nics;
	struct list pids; /* NVML's, as text */
};

struct gputopo_nic {
	const char *name;
	struct gputopo_pci *pci;
	bool is_rdma;
	struct list ports;
};

/* A device that CUDA would show. */
struct visible {
	struct gputopo_gpu *gpu;
	const char *mig_name;
};

struct gputopo_topology {
	struct arena arena;
	struct list warnings;
	bool is_this_machine;

	const struct gputopo_set *cpus;
	const struct gputopo_set *allowed_cpus;
	const struct gputopo_set *allowed_nodes;
	const struct gputopo_set *cpuset;
	const char *cpu_model;
	const char *driver_version;
	int64_t page_size;
	int64_t huge_page_size;
	int64_t cpu_quota;
	enum gputopo_source sources[HOST_FACTS];
	struct grouping groupings[GROUP_KINDS];

	struct list nodes;
	bool gpu_memory_is_unclear; /* any node without CPUs may be a GPU's */
	struct list pci;
	struct list gpus;
	struct list nics;
	struct list visible;
	struct list processes;
	size_t unreadable_processes;
};

#define for_each_gpu(gpu, topology) list_for_each(gpu, &(topology)->gpus)
#define for_each_nic(nic, topology) list_for_each(nic, &(topology)->nics)
#define for_each_node(node, topology) list_for_each(node, &(topology)->nodes)

#define WARN(topology, ...) gputopo__warn(&(topology)->arena, &(topology)->warnings, __VA_ARGS__)

/* Every function here that makes an object gives NULL when memory runs out. */

/* topology.c */
struct gputopo_topology *gputopo__topology_new(void);
/* Orders what the sources added, and derives what follows from it. */
void gputopo__topology_finish(struct gputopo_topology *topology);

/* group.c: adds those of `cpus` that are online and in no group of that kind yet, if any. */
struct gputopo_group *gputopo__group_add(struct gputopo_topology *topology,
					 enum gputopo_group_kind kind,
					 const struct gputopo_set *cpus,
					 enum gputopo_source source);
void gputopo__groups_sort(struct gputopo_topology *topology);
/* Whether `cpu` is the lowest of its core among `cpus`. A CPU of no known core is. */
bool gputopo__leads_core(const struct gputopo_topology *topology, const struct gputopo_set *cpus,
			 int cpu);

/* node.c */
struct gputopo_node *gputopo__node_find(const struct gputopo_topology *topology, int id);
struct gputopo_node *gputopo__node_add(struct gputopo_topology *topology, int id);
/* Valid once all nodes are added. */
void gputopo__node_set_distance(struct gputopo_topology *topology, struct gputopo_node *from,
				const struct gputopo_node *to, int distance);
/* A distance that always orders: a guess from the sockets where firmware gives none. */
int gputopo__node_remoteness(const struct gputopo_topology *topology,
			     const struct gputopo_node *from, const struct gputopo_node *to);
bool gputopo__node_has_host_memory(const struct gputopo_topology *topology,
				   const struct gputopo_node *node);
/* The nearest node with host memory among `allowed`, or among all if that is NULL. */
const struct gputopo_node *gputopo__nearest_memory(const struct gputopo_topology *topology,
						   const struct gputopo_node *from,
						   const struct gputopo_set *allowed);

/* pci.c */
struct gputopo_pci *gputopo__pci_find(const struct gputopo_topology *topology, pci_address address);
/* These find or add. */
struct gputopo_pci *gputopo__pci_add(struct gputopo_topology *topology, pci_address address);
struct gputopo_pci *gputopo__host_bridge_add(struct gputopo_topology *topology, pci_address bus);
/* Hangs `pci` below `parent`, unless it has a parent or that would close a loop. */
void gputopo__pci_attach(struct gputopo_pci *pci, struct gputopo_pci *parent);
/* The same for a bridge, whose role follows from its parent's. */
void gputopo__pci_attach_bridge(struct gputopo_pci *bridge, struct gputopo_pci *parent);
void gputopo__pci_set_node(struct gputopo_pci *pci, int node, enum gputopo_source source);
bool gputopo__is_gpu_class(int class);

#define NVIDIA_VENDOR 0x10de

/* gpu.c */
struct gputopo_gpu *gputopo__gpu_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     enum gputopo_source source);
struct gputopo_gpu *gputopo__gpu_by_address(const struct gputopo_topology *topology,
					    const char *address);
void gputopo__gpus_sort(struct gputopo_topology *topology);
/* These replace what was known, unless the new value is unknown. */
void gputopo__gpu_learn(struct gputopo_gpu *gpu, enum gputopo_gpu_fact fact, int64_t value,
			enum gputopo_source source);
void gputopo__gpu_learn_name(struct gputopo_gpu *gpu, const char *name, enum gputopo_source source);
void gputopo__gpu_learn_uuid(struct gputopo_gpu *gpu, const char *uuid, enum gputopo_source source);
void gputopo__gpu_set_state(struct gputopo_gpu *gpu, enum gputopo_gpu_state state,
			    enum gputopo_source source);
/* Adds links to those that the GPU has to the same end. */
void gputopo__gpu_add_nvlinks(struct gputopo_topology *topology, struct gputopo_gpu *gpu,
			      struct gputopo_nvlink links);

/* products.c: fills what is still unknown from the tables of PCI ids and capabilities. */
void gputopo__gpu_consult_tables(struct gputopo_gpu *gpu);
/* What one NVLink of this GPU's generation carries. */
int64_t gputopo__gpu_nvlink_rate(const struct gputopo_gpu *gpu);

/* locality.c */
/* Finds the node of each device whose source gave none, where the rules allow. */
void gputopo__infer_nodes(struct gputopo_topology *topology);
bool gputopo__lacks_locality(const struct gputopo_topology *topology);
/* Gives each GPU its CPUs and socket, and warns where it cannot. */
void gputopo__settle_locality(struct gputopo_topology *topology);

/* nic.c */
struct gputopo_nic *gputopo__nic_add(struct gputopo_topology *topology, struct gputopo_pci *pci,
				     const char *name, bool is_rdma);
void gputopo__nic_add_port(struct gputopo_topology *topology, struct gputopo_nic *nic,
			   struct gputopo_port port);
bool gputopo__pci_has_rdma(const struct gputopo_topology *topology, const struct gputopo_pci *pci);
void gputopo__deal_nics(struct gputopo_topology *topology);

/* names.c: the one GPU among `gpus` that a "GPU-" or "MIG-" name means, or NULL. */
struct gputopo_gpu *gputopo__gpu_by_uuid(const struct list *gpus, const char *name);

#endif
