/* SPDX-License-Identifier: Apache-2.0 */
/* A GPU's place in an NVSwitch fabric, from NVML's answer. */
#ifndef LIB_SOURCE_NVIDIA_FABRIC_H
#define LIB_SOURCE_NVIDIA_FABRIC_H

#include "source/context.h"

/* Takes the NVLink domain and the fabric's health from a "fabric" record. */
void gputopo__merge_nvlink_fabric(struct load *load, const char *record, struct gputopo_gpu *gpu);

/* Whether the machine has been up so long that its GPUs should have joined their fabric. */
bool gputopo__fabric_is_due(struct load *load);

#endif
