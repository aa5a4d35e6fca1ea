/* SPDX-License-Identifier: Apache-2.0 */
/* What follows from the facts of PCIe links and NVLinks. */
#ifndef SRC_SUPPORT_LINKS_H
#define SRC_SUPPORT_LINKS_H

#include <gputopo.h>

/* The speed or width that the port above a device can do, or -ENODATA. */
int slot_limit(const struct gputopo_pci *pci, int (*limit_of)(const struct gputopo_pci *));

/* What a link can do between both its ends, and the lanes that it has trained to. */
int usable_link_speed(const struct gputopo_pci *pci);
int usable_link_width(const struct gputopo_pci *pci);

/* A GPU's links to one far end; `peer` is NULL unless that is a GPU. */
int count_nvlinks(const struct gputopo_gpu *gpu, enum gputopo_nvlink_kind kind,
		  const struct gputopo_gpu *peer);

#endif
