/* SPDX-License-Identifier: Apache-2.0 */
#include "capture/libarchive.h"

#include "support/memory.h"

struct libarchive libarchive;

#define SYMBOL(function) { #function, &libarchive.function },
static const struct symbol symbols[] = { LIBARCHIVE_FUNCTIONS(SYMBOL) };
LAZY_LIBRARY(library, ARCHIVE, symbols, "archive", "recommended", "Writes captures");

void load_libarchive(void)
{
	load_library(&library);
}
