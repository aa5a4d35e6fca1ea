/* SPDX-License-Identifier: Apache-2.0 */
/* Errors and warnings on standard error. */
#ifndef SRC_SUPPORT_REPORT_H
#define SRC_SUPPORT_REPORT_H

#include "support/exit.h"
#include "support/memory.h"

#include <gputopo.h>

/* From now on, the message of a failure ends with this. */
void add_to_failures(const char *text);

_Noreturn void fail(enum exit_code code, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* Exits with the code that fits an error of gputopo_gpu_find() or of planning. */
_Noreturn void fail_with(const struct gputopo_error *error);

/* A copy with "?" for control characters, which a terminal would take as commands. */
const char *printable(const char *text);

/* Prints a line to standard error. */
void inform(const char *pattern, ...) PRINTF_LIKE(1, 2);

/* Prints a warning, unless it has been printed before, and keeps it for the JSON. */
void report_warning(const char *code, const char *pattern, ...) PRINTF_LIKE(2, 3);

/* The warnings so far, as struct gputopo_warning. */
const struct vector *warnings(void);

/* Whether standard output takes colour. */
bool use_colour(void);

/* Fails unless all that was printed has been written. */
void flush_output(void);

#endif
