/* SPDX-License-Identifier: Apache-2.0 */
/* Errors and warnings. Messages quote outside text, so all of them are made printable. */
#ifndef LIB_BASE_REPORT_H
#define LIB_BASE_REPORT_H

#include "base/list.h"

#include <gputopo/base.h>

/* Fills `error`, which may be NULL. */
void gputopo__set_error(struct gputopo_error *error, int code, const char *format, ...)
	PRINTF_LIKE(3, 4);

/* The same as an expression whose value is `code`. */
#define FAIL(error, code, ...) (gputopo__set_error((error), (code), __VA_ARGS__), (code))
#define FAIL_NO_MEMORY(error) FAIL((error), -ENOMEM, "out of memory")

/* Adds a struct gputopo_warning to a list, unless it is there already or its code floods it. */
void gputopo__warn(struct arena *arena, struct list *warnings, const char *code, const char *format,
		   ...) PRINTF_LIKE(4, 5);

/* Adds copies of the warnings from the one at `first` on, which may then outlive their owner. */
void gputopo__carry_warnings(struct arena *arena, struct list *warnings, const struct list *others,
			     size_t first);

/* The words for a negative errno, safely from any thread. */
const char *gputopo__error_text(int code);

#endif
