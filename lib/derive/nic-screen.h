/* SPDX-License-Identifier: Apache-2.0 */
/* Leaving out the NICs that cannot carry a job's traffic, however fast and near they are. */
#ifndef LIB_DERIVE_NIC_SCREEN_H
#define LIB_DERIVE_NIC_SCREEN_H

#include "model/nic.h"

/*
 * Sets each NIC's standing anew, and returns the candidates in PCI order. Plain Ethernet is among
 * them only if nothing else is. It needs no rate, so a load can call it to learn which to read.
 */
struct list gputopo__screen_nics(struct gputopo_topology *topology);

/* Removes the NICs from the list that are candidates no longer. */
void gputopo__keep_candidates(struct list *nics);

bool gputopo__is_up_on_unknown_fabric(const struct gputopo_nic *nic);

#endif
