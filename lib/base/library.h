/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Libraries that are loaded on first use, so that a caller pays only for those it needs. A module
 * lists its functions once, in a macro, and gets a typed table and its names from that.
 */
#ifndef LIB_BASE_LIBRARY_H
#define LIB_BASE_LIBRARY_H

#include <gputopo/base.h>
#include <stddef.h>

struct library_symbol {
	const char *name;
	size_t offset; /* of its pointer in the table */
};

#define LIBRARY_POINTER(function) __typeof__(function) *(function);

struct library {
	const char *soname;
	const char *directory; /* where configure found it; tried first */
	const char *variable;  /* an environment variable that may name another file */
	const struct library_symbol *symbols;
	size_t symbol_count;
	bool symbols_optional; /* drivers of any age are welcome; what they lack stays NULL */
	void *table;
	bool loaded;
};

/* Fills the table, once, safely from any thread. -ELIBACC. The library is never unloaded. */
int gputopo__library_load(struct library *library, struct gputopo_error *error);

#endif
