/* SPDX-License-Identifier: Apache-2.0 */
#include "common.h"

#include <dlfcn.h>
#include <pthread.h>

#define MOST_FUNCTIONS 128

/*
 * A constructor runs with the dynamic loader's lock held, and may call us. So no lock of ours is
 * held while we call the loader: this one covers only the copy into a table.
 */
static pthread_mutex_t table_lock = PTHREAD_MUTEX_INITIALIZER;

/*
 * A child that is forked in the middle of dlopen() inherits a half-loaded library, and its own
 * dlopen() then aborts. So forks and loads wait for each other. Every wait ends after a while,
 * because the other side may be waiting for us, as when a constructor forks.
 */
#define PAUSE_MICROSECONDS 1000
#define MOST_PAUSES 2000

static atomic_int loads_in_progress;
static atomic_int forks_in_progress;

void gputopo__hold_forks(void)
{
	loads_in_progress++;
	for (int pauses = 0; pauses < MOST_PAUSES && forks_in_progress > 0; pauses++)
		usleep(PAUSE_MICROSECONDS);
}

void gputopo__release_forks(void)
{
	loads_in_progress--;
}

static void before_fork(void)
{
	forks_in_progress++;
	for (int pauses = 0; pauses < MOST_PAUSES && loads_in_progress > 0; pauses++) {
		/* Step back, so that a load which began at the same moment can go on. */
		forks_in_progress--;
		usleep(PAUSE_MICROSECONDS);
		forks_in_progress++;
	}
}

static void after_fork_in_parent(void)
{
	forks_in_progress--;
}

/* The other threads do not exist in the child. */
static void after_fork_in_child(void)
{
	forks_in_progress = 0;
	loads_in_progress = 0;
	pthread_mutex_init(&table_lock, NULL);
}

/* The priority puts it before the constructors of a program that links us statically. */
__attribute__((constructor(101))) static void watch_forks(void)
{
	pthread_atfork(before_fork, after_fork_in_parent, after_fork_in_child);
}

#define INSTALL(debian, red_hat) \
	"; install the package " debian " (Debian, Ubuntu) or " red_hat " (RHEL, Fedora)"

/* Words to put after the loader's message. There are none for a GPU driver. */
static const char *install_advice(const char *soname)
{
	static const struct {
		const char *soname;
		const char *advice;
	} packages[] = {
		{ ARCHIVE_SONAME, INSTALL("libarchive13", "libarchive") },
		{ EXPAT_SONAME, INSTALL("libexpat1", "expat") },
		{ HWLOC_SONAME, INSTALL("libhwloc15", "hwloc-libs") },
		{ JANSSON_SONAME, INSTALL("libjansson4", "jansson") },
		{ ZLIB_SONAME, INSTALL("zlib1g", "zlib") },
	};

	for (size_t i = 0; i < ARRAY_SIZE(packages); i++)
		if (strcmp(packages[i].soname, soname) == 0)
			return packages[i].advice;
	return "";
}

static void *open_library(const struct library *library, int mode)
{
	const char *chosen = library->variable ? secure_getenv(library->variable) : NULL;
	char path[PATH_MAX];
	void *handle = NULL;

	if (chosen && *chosen)
		return dlopen(chosen, mode);
	if (library->directory && *library->directory) {
		/* The caller's own copy goes first, since its objects may be handed to us. */
		handle = dlopen(library->soname, RTLD_LAZY | RTLD_NOLOAD);
		snprintf(path, sizeof(path), "%s/%s", library->directory, library->soname);
		if (!handle)
			handle = dlopen(path, mode);
	}
	return handle ? handle : dlopen(library->soname, mode);
}

static int find_functions(const struct library *library, void **functions,
			  struct gputopo_error *error)
{
	void *handle = open_library(library, RTLD_LAZY);

	if (!handle)
		return FAIL(error, -ELIBACC, "%s%s", dlerror(), install_advice(library->soname));
	for (size_t i = 0; i < library->name_count; i++) {
		const char *name = library->names[i];

		functions[i] = dlsym(handle, name);
		if (!functions[i] && !library->names_are_optional)
			return FAIL(error, -ELIBACC, "%s is too old: it lacks %s", library->soname,
				    name);
	}
	return 0;
}

int gputopo__library_load(struct library *library, struct gputopo_error *error)
{
	void *functions[MOST_FUNCTIONS];

	if (atomic_load(&library->loaded))
		return 0;
	if (library->name_count > MOST_FUNCTIONS)
		return FAIL(error, -ELIBACC, "too many functions are wanted from %s",
			    library->soname);

	gputopo__hold_forks();
	int status = find_functions(library, functions, error);

	/* Several threads may have found the functions. Only the first writes them. */
	pthread_mutex_lock(&table_lock);
	if (status == 0 && !atomic_load(&library->loaded)) {
		memcpy(library->table, functions, library->name_count * sizeof(*functions));
		atomic_store(&library->loaded, true);
	}
	pthread_mutex_unlock(&table_lock);
	gputopo__release_forks();
	return status;
}

bool gputopo__library_is_present(const struct library *library)
{
	gputopo__hold_forks();

	void *handle = open_library(library, RTLD_LAZY | RTLD_NOLOAD);
	if (handle)
		dlclose(handle);
	gputopo__release_forks();
	return handle != NULL;
}
