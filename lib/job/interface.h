/* SPDX-License-Identifier: Apache-2.0 */
/* What the network stack knows of an interface, and sysfs does not. */
#ifndef LIB_JOB_INTERFACE_H
#define LIB_JOB_INTERFACE_H

#include <stdbool.h>

/* Whether this process has such an interface, and it has no address that UCX would use. */
bool gputopo__lacks_ip_address(const char *interface);

#endif
