/* SPDX-License-Identifier: Apache-2.0 */
#include "base/library.h"

#include "base/report.h"

#include <dlfcn.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void *open_library(const struct library *library)
{
	const char *chosen = library->variable ? secure_getenv(library->variable) : NULL;
	char path[PATH_MAX];
	void *handle = NULL;

	if (chosen && *chosen)
		return dlopen(chosen, RTLD_LAZY);
	if (library->directory && *library->directory) {
		/* A copy that the caller already uses goes first: its objects may be handed to us.
		 */
		handle = dlopen(library->soname, RTLD_LAZY | RTLD_NOLOAD);
		snprintf(path, sizeof(path), "%s/%s", library->directory, library->soname);
		if (!handle)
			handle = dlopen(path, RTLD_LAZY);
	}
	return handle ? handle : dlopen(library->soname, RTLD_LAZY);
}

static int fill_table(const struct library *library, struct gputopo_error *error)
{
	void *handle = open_library(library);

	if (!handle)
		return FAIL(error, -ELIBACC, "%s", dlerror());
	for (size_t i = 0; i < library->symbol_count; i++) {
		const struct library_symbol *symbol = &library->symbols[i];
		void *function = dlsym(handle, symbol->name);

		if (!function && !library->symbols_optional)
			return FAIL(error, -ELIBACC, "%s is too old: it lacks %s", library->soname,
				    symbol->name);
		memcpy((char *)library->table + symbol->offset, &function, sizeof(function));
	}
	return 0;
}

int gputopo__library_load(struct library *library, struct gputopo_error *error)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

	if (__atomic_load_n(&library->loaded, __ATOMIC_ACQUIRE))
		return 0;

	pthread_mutex_lock(&lock);
	int status = library->loaded ? 0 : fill_table(library, error);
	__atomic_store_n(&library->loaded, status == 0, __ATOMIC_RELEASE);
	pthread_mutex_unlock(&lock);
	return status;
}
