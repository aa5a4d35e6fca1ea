/* SPDX-License-Identifier: Apache-2.0 */
/* What both stand-in drivers need. They describe the machine under GPUTOPO_SYSROOT. */
#ifndef TESTS_STANDIN_STANDIN_H
#define TESTS_STANDIN_STANDIN_H

#include "../support/spec.h"

/* Notes in that folder's "drivers.log" that a driver was started, and reads its spec. */
const struct spec *standin_start(const char *driver);

/* Whether the driver would have this GPU and may open it. */
bool standin_has(const struct item *gpu);

#endif
