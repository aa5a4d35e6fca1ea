/* SPDX-License-Identifier: Apache-2.0 */
/* The readers of sysfs and procfs. */
#ifndef LIB_SOURCE_LINUX_LINUX_H
#define LIB_SOURCE_LINUX_LINUX_H

#include "source/source.h"

/*
 * What this process and its job may use: its masks, its cpuset and its CPU quota.
 */

void gputopo__read_allowed(struct load *load);
void gputopo__read_cpu_quota(struct load *load);

/*
 * CPUs, sockets, cores and caches from sysfs: one file for each group, not for each CPU.
 */

void gputopo__read_online_cpus(struct load *load);

/*
 * In a container, lxcfs may list the first few CPUs as the online ones. This takes those of a
 * node's list for online too, where the kernel's own files say so.
 */
void gputopo__add_online_cpus(struct load *load, const struct gputopo_set *listed);

/* Each of these adds only the groups that are still missing. */
void gputopo__read_sockets(struct load *load);
void gputopo__read_cores(struct load *load);
void gputopo__read_caches(struct load *load);

/* Big and little cores, unless the kinds are known already. */
void gputopo__read_cpu_kinds(struct load *load);

/* The sockets of some CPUs alone. */
void gputopo__read_sockets_of(struct load *load, const struct gputopo_set *wanted);

/* The cores and L3 groups of some CPUs alone, from as few files as can tell them. */
void gputopo__read_cores_quickly(struct load *load, const struct gputopo_set *wanted);

/*
 * From a device in a sysfs class, such as an interface or a drive, to its PCI function.
 */

/* Finds the last PCI function on the way to a device. Software and USB devices have none. */
bool gputopo__find_function(struct load *load, const char *class_folder, const char *name,
			    pci_address *address);

/* Adds the function and reads its place, unless it is known. NULL if it is known as a bridge. */
struct gputopo_pci *gputopo__add_function(struct load *load, pci_address address);

/* Reads the function's ids if they may tell a fabric, and are not known yet. */
void gputopo__read_fabric_ids(struct load *load, struct gputopo_pci *pci);

/* Reads the function's ids and class, unless they are known. */
void gputopo__read_ids(struct load *load, struct gputopo_pci *pci);

/*
 * NVMe drives from sysfs.
 */

void gputopo__read_disks(struct load *load);

/*
 * The CPU's model and the page sizes.
 */

void gputopo__read_host(struct load *load);

/* The name of an Arm CPU, from its two hexadecimal ids; NULL if either is no such id. */
const char *gputopo__arm_cpu_model(struct arena *arena, const char *implementer, const char *part);

/*
 * Network interfaces and bonds from sysfs.
 */

/* Gives the RDMA devices their interfaces. The other interfaces and their bonds become NICs. */
void gputopo__read_interfaces(struct load *load);

/* For a NIC that is an interface. It takes the network stack's big lock, so use it sparingly. */
void gputopo__read_interface_rate(struct load *load, struct gputopo_nic *nic);

/*
 * PCIe links and ACS. These files reach the hardware, so only loads that need them come here.
 */

void gputopo__read_links(struct load *load);
void gputopo__read_acs(struct load *load);

/* Learns whether an endpoint is a virtual function, and whose. That touches no hardware. */
void gputopo__read_physical_function(struct load *load, struct gputopo_pci *pci);

/* Reads only what gputopo__pci_bandwidth() needs. The function must be awake. */
void gputopo__read_bandwidth(struct load *load, struct gputopo_pci *pci);

/* "8.0 GT/s PCIe" in MT/s, or UNKNOWN. `text` may be NULL. */
int gputopo__parse_link_speed(const char *text);

/* The kernel's error counters of each function. These files do not reach the hardware. */
void gputopo__read_pcie_errors(struct load *load);

/*
 * The phases that read NICs from sysfs.
 */

/* Finds the NICs, with the facts that are cheap to read. */
void gputopo__read_nics(struct load *load);

/* Reads the rates and PCIe links that the load asked for, or that decide among NICs. */
void gputopo__read_nic_speeds(struct load *load);

/*
 * NUMA nodes from sysfs.
 */

void gputopo__read_nodes(struct load *load);

/* Reads the CPUs of the GPUs' nodes, and of all nodes if a device's is still to be inferred. */
void gputopo__read_needed_node_cpus(struct load *load);

/*
 * PCI functions from sysfs. No file read here touches the hardware.
 */

/* The names of the functions that have the vendor's id and a GPU's class, and are not added yet. */
struct list gputopo__unlisted_gpus(struct load *load, bool driver_lists_gpus);

/* Adds them all: the GPUs that the driver's list, if it has one, lacks. */
void gputopo__read_bus_gpus(struct load *load, bool driver_lists_gpus);

/* Reads each GPU's ids and place. */
void gputopo__read_gpu_functions(struct load *load);

/* Reads a function's node and, if the load wants them, the bridges above it. */
void gputopo__read_pci_place(struct load *load, struct gputopo_pci *pci);
void gputopo__read_pci_ancestors(struct load *load, struct gputopo_pci *pci);

/*
 * The processes that use GPUs, from a driver's list or their open files, and where they run.
 */

void gputopo__read_processes(struct load *load);

/*
 * RDMA devices from sysfs.
 */

void gputopo__read_rdma_devices(struct load *load);

#endif
