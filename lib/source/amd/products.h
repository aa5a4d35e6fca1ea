/* SPDX-License-Identifier: Apache-2.0 */
/* What is known of AMD's products by their PCI ids. */
#ifndef LIB_SOURCE_AMD_PRODUCTS_H
#define LIB_SOURCE_AMD_PRODUCTS_H

#include "model/gpu.h"

/* Whether a function of AMD's with these ids can be a GPU. Either id may be unknown. */
bool gputopo__amd_is_gpu(int class, int device);

/* Whether it is certainly made for computing, and not only for a display. */
bool gputopo__amd_is_accelerator(int class, int device);

bool gputopo__amd_is_integrated_graphics(int gfx_version);

/* The name of a GPU's model, or NULL. */
const char *gputopo__amd_product_name(const struct gputopo_gpu *gpu);

/* The compute units of a whole GPU of that model, or -ENODATA. */
int gputopo__amd_product_units(const struct gputopo_gpu *gpu);

/* Records a GPU's instruction set from a version as KFD writes it, if that is known. */
void gputopo__amd_learn_gfx(struct gputopo_gpu *gpu, int version, enum gputopo_source source);

void gputopo__amd_consult_products(struct gputopo_gpu *gpu);

/* What one xGMI link carries, or -ENODATA. */
int64_t gputopo__amd_link_rate(const struct gputopo_gpu *gpu);

#endif
