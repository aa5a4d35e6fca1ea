/* SPDX-License-Identifier: Apache-2.0 */
/* Finding out what a load's source is, and getting the reader ready for it. */
#ifndef LIB_LOAD_OPEN_H
#define LIB_LOAD_OPEN_H

#include "source/context.h"

/* Sets the load's origin. On failure it fills the load's error and gives a negative errno. */
int gputopo__open_source(struct load *load);

/* Finds the file of "sample:NAME". */
int gputopo__find_sample(struct load *load, const char *name, const char **path);

#endif
