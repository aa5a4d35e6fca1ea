/* SPDX-License-Identifier: Apache-2.0 */
/* PCIe links and ACS. These files reach the hardware, so only loads that need them come here. */
#ifndef LIB_SOURCE_LINUX_LINK_H
#define LIB_SOURCE_LINUX_LINK_H

#include "model/pci.h"
#include "source/context.h"

void gputopo__read_links(struct load *load);
void gputopo__read_acs(struct load *load);

/* Learns whether an endpoint is a virtual function, and whose. That touches no hardware. */
void gputopo__read_physical_function(struct load *load, struct gputopo_pci *pci);

/* Reads only what gputopo_pci_bandwidth() needs. The function must be awake. */
void gputopo__read_bandwidth(struct load *load, struct gputopo_pci *pci);

/* "8.0 GT/s PCIe" in MT/s, or UNKNOWN. `text` may be NULL. */
int gputopo__parse_link_speed(const char *text);

/* The kernel's error counters of each function. These files do not reach the hardware. */
void gputopo__read_pcie_errors(struct load *load);

#endif
