/* SPDX-License-Identifier: Apache-2.0 */
/* The readers of sysfs and procfs. */
#ifndef LIB_SOURCE_LINUX_LINUX_H
#define LIB_SOURCE_LINUX_LINUX_H

#include "source/source.h"

/*
 * Phases of a load. Those for sockets, cores, caches and kinds add only what is still missing.
 */

void gputopo__read_online_cpus(struct load *load);
void gputopo__read_nodes(struct load *load);
void gputopo__read_allowed(struct load *load);
void gputopo__read_sockets(struct load *load);
void gputopo__read_caches(struct load *load);
void gputopo__read_cores(struct load *load);
void gputopo__read_nics(struct load *load);
void gputopo__read_disks(struct load *load);
void gputopo__read_cpu_quota(struct load *load);
void gputopo__read_host(struct load *load);
void gputopo__read_cpu_kinds(struct load *load);
void gputopo__read_processes(struct load *load);

/* These reach the hardware, so only loads that need them run them. */
void gputopo__read_links(struct load *load);
void gputopo__read_acs(struct load *load);

/* Reads the CPUs of the GPUs' nodes, and of all nodes if a device's is still to be inferred. */
void gputopo__read_needed_node_cpus(struct load *load);

/* Reads the rates and PCIe links that the load asked for, or that decide among NICs. */
void gputopo__read_nic_speeds(struct load *load);

/*
 * CPUs.
 */

/*
 * In a container, lxcfs may list the first few CPUs as the online ones. This takes those of a
 * node's list for online too, where the kernel's own files say so.
 */
void gputopo__add_online_cpus(struct load *load, const struct gputopo_set *listed);

/* For a rank: the sockets of some CPUs alone, or their cores, L3 groups and kinds. */
void gputopo__read_groups_of(struct load *load, const struct gputopo_set *cpus, bool wants_cores);

/* The name of an Arm CPU, from its two hexadecimal ids; NULL if either is no such id. */
const char *gputopo__arm_cpu_model(struct arena *arena, const char *implementer, const char *part);

/*
 * PCI functions. No file read here touches the hardware.
 */

/* `file` is "vendor", "device" or "class". UNKNOWN on failure. */
int gputopo__read_id(struct load *load, enum need need, const char *address, const char *file);

/* The name that a link such as "driver" leads to, or NULL. */
const char *gputopo__read_pci_link(struct load *load, const char *address, const char *link);

/* Whether that is the name of the vendor's kernel module. `driver` may be NULL. */
bool gputopo__is_module(const struct load *load, const char *driver);

/* Reads a function's ids and class, unless they are known. */
void gputopo__read_ids(struct load *load, struct gputopo_pci *pci);

/* The same for those that may tell a fabric. */
void gputopo__read_fabric_ids(struct load *load, struct gputopo_pci *pci);

void gputopo__read_pci_ancestors(struct load *load, struct gputopo_pci *pci);

/* Finds or adds the function of a device in a sysfs class. Software and USB devices have none. */
struct gputopo_pci *gputopo__add_function(struct load *load, const char *class_folder,
					  const char *name);

/* The names of the functions that have the vendor's id and a GPU's class, and are not added yet. */
struct list gputopo__unlisted_gpus(struct load *load, bool driver_lists_gpus);

/* Reads each GPU's ids and place. */
void gputopo__read_gpu_functions(struct load *load);

/* Learns whether an endpoint is a virtual function, and whose. */
void gputopo__read_physical_function(struct load *load, struct gputopo_pci *pci);

/*
 * Links and NICs.
 */

/* Reads only what gputopo__pci_bandwidth() needs. The function must be awake. */
void gputopo__read_bandwidth(struct load *load, struct gputopo_pci *pci);

/* "8.0 GT/s PCIe" in MT/s, or UNKNOWN. `text` may be NULL. */
int gputopo__parse_link_speed(const char *text);

void gputopo__read_rdma_devices(struct load *load);

#endif
