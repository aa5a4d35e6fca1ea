/* SPDX-License-Identifier: Apache-2.0 */
#include "support/library.h"

#include "support/report.h"

#include <dlfcn.h>
#include <string.h>

void load_library(const char *soname, const char *directory, const struct symbol *symbols,
		  size_t count)
{
	void *handle = *directory ? dlopen(format("%s/%s", directory, soname), RTLD_LAZY) : NULL;

	if (!handle)
		handle = dlopen(soname, RTLD_LAZY);
	if (!handle)
		fail(EXIT_FAILED, "this needs a library that is not installed: %s", dlerror());
	for (size_t i = 0; i < count; i++) {
		void *function = dlsym(handle, symbols[i].name);

		if (!function)
			fail(EXIT_FAILED, "%s is too old: it lacks %s", soname, symbols[i].name);
		memcpy(symbols[i].slot, &function, sizeof(function));
	}
}
