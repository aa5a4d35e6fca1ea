/* SPDX-License-Identifier: Apache-2.0 */
#include "support/support.h"

#include <dlfcn.h>
#include <internal/packages.h>
#include <string.h>

static void *open_library(const struct library *library)
{
	if (*library->directory) {
		void *handle =
			dlopen(format("%s/%s", library->directory, library->soname), RTLD_LAZY);

		if (handle)
			return handle;
	}
	return dlopen(library->soname, RTLD_LAZY);
}

void load_library(const struct library *library)
{
	void *handle = open_library(library);

	if (!handle)
		fail(EXIT_FAILED, "this needs a library that is not installed: %s%s", dlerror(),
		     install_advice(library->soname));
	for (size_t i = 0; i < library->symbol_count; i++) {
		const struct symbol *symbol = &library->symbols[i];
		void *function = dlsym(handle, symbol->name);

		if (!function)
			fail(EXIT_FAILED, "%s is too old: it lacks %s", library->soname,
			     symbol->name);
		memcpy(symbol->slot, &function, sizeof(function));
	}
}
