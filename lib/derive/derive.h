/* SPDX-License-Identifier: Apache-2.0 */
/* What follows from the graph once the sources have filled it. Nothing here reads a file. */
#ifndef LIB_DERIVE_DERIVE_H
#define LIB_DERIVE_DERIVE_H

#include "model/model.h"

/* The last phase of a load. */
void gputopo__derive(struct gputopo_topology *topology);

/* Finds the node of each device whose source gave none, where the rules allow. */
void gputopo__infer_nodes(struct gputopo_topology *topology);

/* Whether any GPU's node is unknown or doubtful. */
bool gputopo__lacks_locality(const struct gputopo_topology *topology);

/* Gives each GPU its CPUs and socket, and warns where it cannot. */
void gputopo__settle_locality(struct gputopo_topology *topology);

/*
 * Finds the GPUs that have fallen off the bus while the kernel still lists them. It needs the PCIe
 * links and any driver's answers, and may change which GPUs are visible.
 */
void gputopo__find_lost_gpus(struct gputopo_topology *topology);

/* NULL if it is unknown. */
const struct gputopo_group *gputopo__socket_of(const struct gputopo_topology *topology,
					       const struct gputopo_node *node);

/* A distance that always gives an order: a guess from the sockets where firmware gives none. */
int gputopo__node_remoteness(const struct gputopo_topology *topology,
			     const struct gputopo_node *from, const struct gputopo_node *to);

bool gputopo__node_has_host_memory(const struct gputopo_topology *topology,
				   const struct gputopo_node *node);

/* The nearest node with host memory among `allowed`, or for NULL among all. `from` may be NULL. */
const struct gputopo_node *gputopo__nearest_memory(const struct gputopo_topology *topology,
						   const struct gputopo_node *from,
						   const struct gputopo_set *allowed);

/* A path's class and NVLinks, without its name and its figures over PCIe, which cost far more. */
struct gputopo_path gputopo__path_outline(const struct gputopo_pci *a, const struct gputopo_pci *b);

/* Farther than any known path. */
#define NO_KNOWN_PATH (GPUTOPO_PATH_SYS + 1)

/* How far a device is from a GPU. */
struct distance {
	int path;	/* a path class, or NO_KNOWN_PATH */
	int remoteness; /* between the two nodes, if they differ */
};

struct distance gputopo__device_distance(const struct gputopo_gpu *gpu,
					 const struct gputopo_pci *device);

/* A bond is as near as its nearest member that is up. */
struct distance gputopo__nic_distance(const struct gputopo_gpu *gpu, const struct gputopo_nic *nic);

/* Negative if `a` is nearer, 0 if both are as near, and otherwise positive. */
int gputopo__compare_distances(struct distance a, struct distance b);

/* Whether only the link between two nodes leads from one function to the other. It costs little. */
bool gputopo__crosses_nodes(const struct gputopo_pci *a, const struct gputopo_pci *b);

/* What a search needs to know of NICs, or of disks. */
struct device_kind {
	bool (*is_on_another_node)(const struct gputopo_gpu *gpu, const void *device);
	struct distance (*distance)(const struct gputopo_gpu *gpu, const void *device);
};

/* The devices that tie for the least distance. A lost GPU has none. */
struct list gputopo__nearest(const struct gputopo_gpu *gpu, const struct list *devices,
			     const struct device_kind *kind);

void gputopo__find_nearest_disks(struct gputopo_topology *topology);

/*
 * Sets each NIC's standing anew, and returns those still possible, in PCI order. Plain Ethernet is
 * among them only if nothing else is. It needs no rate, so a load can learn which to read.
 */
struct list gputopo__list_possible_nics(struct gputopo_topology *topology);

/*
 * The NICs whose PCIe bandwidth can change the choice. The bandwidth of other NICs is never looked
 * at, so a load that reads only these gives the same answer as one that reads every link.
 */
struct list gputopo__nics_to_weigh(struct gputopo_topology *topology);

/* The NICs of the machine's one fabric that are fast enough to be assigned. */
struct nic_candidates {
	struct list nics;
	bool weighs_bandwidth;
};

/* Also sets the topology's fabric and each NIC's standing. */
struct nic_candidates gputopo__choose_nic_candidates(struct gputopo_topology *topology);

/* The candidates that tie for the best path, then rate, then PCIe bandwidth, in their order. */
struct list gputopo__best_nics(const struct gputopo_gpu *gpu,
			       const struct nic_candidates *candidates);

void gputopo__assign_nics(struct gputopo_topology *topology);

/* Those threads of a core that some set has. A CPU whose core is unknown counts as one. */
struct core {
	const struct gputopo_set *cpus;
	int id; /* the lowest CPU of the whole core */
	const struct gputopo_node *node;
	const struct gputopo_group *l3;
	const struct gputopo_group *kind;
};

/* Lists struct core, with those of a node and of an L3 cache together. */
struct list gputopo__cores_in(struct arena *arena, const struct gputopo_topology *topology,
			      const struct gputopo_set *cpus);

/* The stretch of such a list that has just these CPUs, as a node has; or an empty one. */
struct list gputopo__run_of_cores(const struct list *all, const struct gputopo_set *cpus);

/*
 * Whether some CPUs are near some GPUs. They are local if they lie in the GPUs' sockets, include
 * some that those GPUs can have in their shares, and leave out some node of a machine with several.
 */
enum gputopo_verdict gputopo__judge_cpus(const struct gputopo_gpu *const *gpus, size_t count,
					 const struct gputopo_set *cpus);

void gputopo__judge_processes(struct gputopo_topology *topology);

/* Sets `crowded` in each process, and warns once for each crowded set of CPUs. */
void gputopo__find_crowds(struct gputopo_topology *topology);

#endif
