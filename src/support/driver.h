/* SPDX-License-Identifier: Apache-2.0 */
/* Asking a GPU driver in a child process, so that a hang or a crash costs only its answer. */
#ifndef SRC_SUPPORT_DRIVER_H
#define SRC_SUPPORT_DRIVER_H

#include "support/arguments.h"

#include <gputopo/driver.h>

/* Takes the deadline from --driver-timeout, or else the command's default. */
void set_driver_timeout(const struct arguments *arguments);

/* The child has the environment that the load is about. */
gputopo_asker ask_in_child;

/*
 * Runs a whole command that calls CUDA itself in a child, and returns its exit code. It prints
 * nothing of the child's output, and ends the program, if the driver hangs or crashes.
 */
int run_with_cuda(int (*command)(const struct arguments *arguments),
		  const struct arguments *arguments);

#endif
