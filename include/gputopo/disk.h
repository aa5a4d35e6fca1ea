/* SPDX-License-Identifier: Apache-2.0 */
/* NVMe drives, and the ones nearest each GPU. All of this needs GPUTOPO_LOAD_DISKS. */
#ifndef GPUTOPO_DISK_H
#define GPUTOPO_DISK_H

#include <gputopo/interconnect.h>

/* An NVMe controller on the PCI bus. A drive with two ports has two. */
struct gputopo_disk;

/* The disks, in PCI order. */
GPUTOPO_API size_t gputopo_disk_count(const struct gputopo_topology *topology);
GPUTOPO_API const struct gputopo_disk *gputopo_disk_at(const struct gputopo_topology *topology,
						       size_t index);

/*
 * Finds a disk by its name ("nvme0"), its PCI address, or a block device or partition on it
 * ("/dev/nvme0n1p2"). Fails with -ENODEV if there is none, or if multipath reaches the block device
 * through controllers on different nodes. The message then names them.
 */
GPUTOPO_API int gputopo_disk_find(const struct gputopo_topology *topology, const char *name,
				  const struct gputopo_disk **disk, struct gputopo_error *error);

/* Returns the controller's name, such as "nvme0". */
GPUTOPO_API const char *gputopo_disk_name(const struct gputopo_disk *disk);

/* Returns the disk's PCI function. It is never NULL. */
GPUTOPO_API const struct gputopo_pci *gputopo_disk_pci(const struct gputopo_disk *disk);

/* Returns all CPUs of the disk's NUMA node, allowed or not. Needs GPUTOPO_LOAD_NODES too. */
GPUTOPO_API const struct gputopo_set *gputopo_disk_cpus(const struct gputopo_disk *disk);

/* The names of the block devices that are reached through the disk, such as "nvme0n1". */
GPUTOPO_API size_t gputopo_disk_block_count(const struct gputopo_disk *disk);
GPUTOPO_API const char *gputopo_disk_block_at(const struct gputopo_disk *disk, size_t index);

/*
 * The disks with the best path to the GPU. Several GPUs may have the same ones. A cloud's network
 * volumes, which only look like drives, are left out.
 */
GPUTOPO_API size_t gputopo_gpu_disk_count(const struct gputopo_gpu *gpu);
GPUTOPO_API const struct gputopo_disk *gputopo_gpu_disk_at(const struct gputopo_gpu *gpu,
							   size_t index);

#endif
