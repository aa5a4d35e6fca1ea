/* SPDX-License-Identifier: Apache-2.0 */
/* The vendor table. */
#ifndef LIB_LOAD_VENDORS_H
#define LIB_LOAD_VENDORS_H

#include "model/vendor.h"

/* NULL ends it. The first is the one that a load describes by default. */
extern const struct vendor *const gputopo__vendors[];

/* The vendor whose GPUs a load looks for first. `options` may be NULL. */
const struct vendor *gputopo__first_vendor(const struct gputopo_options *options);

/* The first vendor stands in for GPUTOPO_VENDOR_AUTO. */
const struct vendor *gputopo__vendor_of(enum gputopo_vendor id);

#endif
