/* SPDX-License-Identifier: Apache-2.0 */
/* Checks of PCIe links, and of the switches on the way. */
#ifndef SRC_HEALTH_PCIE_H
#define SRC_HEALTH_PCIE_H

#include "health/exam.h"

/* Each checks the device's own link and errors, and the links of the switches above it. */
void check_gpu_pcie(struct exam *exam, const struct gputopo_gpu *gpu);
void check_nic_pcie(struct exam *exam, const struct gputopo_nic *nic);

/* Checks the ports between a GPU and each of its NICs. */
void check_acs(struct exam *exam, const struct gputopo_gpu *gpu);

/*
 * Whether a GPU's link may be narrower now than it will be under load. An idle GPU may give up
 * lanes, but it lowers its speed too.
 */
bool may_be_saving_lanes(const struct gputopo_pci *gpu);

#endif
