/* SPDX-License-Identifier: Apache-2.0 */
/* NVMe drives, and the ones nearest each GPU. All of this needs GPUTOPO_LOAD_DISKS. */
#ifndef GPUTOPO_DISK_H
#define GPUTOPO_DISK_H

#include <gputopo/interconnect.h>

/* An NVMe controller on the PCI bus. A drive with two ports has two. */
struct gputopo_disk;

/* Returns the number of disks. */
GPUTOPO_API size_t gputopo_disk_count(const struct gputopo_topology *topology);

/* Returns a disk, or NULL if `index` is past the end. The disks are in PCI order. */
GPUTOPO_API const struct gputopo_disk *gputopo_disk_at(const struct gputopo_topology *topology,
						       size_t index);

/*
 * Finds a disk by its name ("nvme0"), its PCI address, or a block device or partition on it
 * ("nvme0n1", "/dev/nvme0n1p2"). Returns 0, or -ENODEV if no disk has that name. With multipath, a
 * block device may be reached through controllers on different nodes: that gives -ENODEV too, with
 * a message that names them.
 */
GPUTOPO_API int gputopo_disk_find(const struct gputopo_topology *topology, const char *name,
				  const struct gputopo_disk **disk, struct gputopo_error *error);

/* Returns the controller's name, such as "nvme0", or NULL if the source lacks it. */
GPUTOPO_API const char *gputopo_disk_name(const struct gputopo_disk *disk);

/* Returns the disk's PCI function. It is never NULL. */
GPUTOPO_API const struct gputopo_pci *gputopo_disk_pci(const struct gputopo_disk *disk);

/*
 * Returns the CPUs of the disk's NUMA node, whether or not this process may use them, or NULL if
 * they are unknown. Needs GPUTOPO_LOAD_NODES too.
 */
GPUTOPO_API const struct gputopo_set *gputopo_disk_cpus(const struct gputopo_disk *disk);

/* Returns the number of block devices that are reached through the disk. */
GPUTOPO_API size_t gputopo_disk_block_count(const struct gputopo_disk *disk);

/* Returns a block device's name, such as "nvme0n1", or NULL if `index` is past the end. */
GPUTOPO_API const char *gputopo_disk_block_at(const struct gputopo_disk *disk, size_t index);

/*
 * Returns the number of the disks with the best path to the GPU. Several GPUs may have the same
 * ones. A cloud's network volumes, which only look like drives, are left out.
 */
GPUTOPO_API size_t gputopo_gpu_disk_count(const struct gputopo_gpu *gpu);

/* Returns one of the GPU's nearest disks, or NULL if `index` is past the end. */
GPUTOPO_API const struct gputopo_disk *gputopo_gpu_disk_at(const struct gputopo_gpu *gpu,
							   size_t index);

#endif
