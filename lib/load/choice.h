/* SPDX-License-Identifier: Apache-2.0 */
/* Choosing whose GPUs a load describes. */
#ifndef LIB_LOAD_CHOICE_H
#define LIB_LOAD_CHOICE_H

#include "source/context.h"

/* Finds and describes the GPUs in a machine's files. That may change the topology's vendor. */
void gputopo__find_vendors_gpus(struct load *load);

/* Reads a source that describes a whole machine at once, a second time if the vendor changes. */
void gputopo__read_for_vendor(struct load *load, void (*read)(struct load *load));

#endif
