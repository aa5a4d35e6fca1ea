/* SPDX-License-Identifier: Apache-2.0 */
/* Libraries that are loaded on first use, so that `get` and `run` start with libc alone. */
#ifndef SRC_SUPPORT_LIBRARY_H
#define SRC_SUPPORT_LIBRARY_H

#include <stddef.h>

struct symbol {
	const char *name;
	void *slot; /* the function pointer to fill */
};

#define FUNCTION_POINTER(function) __typeof__(function) *(function);

/* Fills the slots, from `directory` if the library is there. Ends the program on failure. */
void load_library(const char *soname, const char *directory, const struct symbol *symbols,
		  size_t count);

#endif
