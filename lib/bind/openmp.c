/* SPDX-License-Identifier: Apache-2.0 */
#include "bind/bind.h"

#include <dlfcn.h>
#include <string.h>
#include <strings.h>

/* The functions of OpenMP 4.5 that describe its places. */
struct runtime {
	int (*get_proc_bind)(void);
	int (*get_num_places)(void);
	int (*get_place_num_procs)(int place);
	void (*get_place_proc_ids)(int place, int *cpus);
};

const char *gputopo__openmp_pinning_variable(void)
{
	static const char *const names[] = { "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
					     "KMP_AFFINITY" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		const char *value = gputopo__variable(NULL, names[i]);

		if (value && *value)
			return strcasecmp(value, "false") == 0 ? NULL : names[i];
	}
	return NULL;
}

static bool find(void *handle, const char *name, void *slot)
{
	void *function = dlsym(handle, name);

	memcpy(slot, &function, sizeof(function));
	return function != NULL;
}

static bool find_runtime(void *handle, struct runtime *runtime)
{
	return find(handle, "omp_get_proc_bind", &runtime->get_proc_bind) &&
	       find(handle, "omp_get_num_places", &runtime->get_num_places) &&
	       find(handle, "omp_get_place_num_procs", &runtime->get_place_num_procs) &&
	       find(handle, "omp_get_place_proc_ids", &runtime->get_place_proc_ids);
}

static const struct gputopo_set *read_places(struct arena *arena, const struct runtime *runtime)
{
	struct list places = { 0 };

	if (!runtime->get_proc_bind())
		return NULL;
	for (int place = 0; place < runtime->get_num_places(); place++) {
		size_t count = (size_t)runtime->get_place_num_procs(place);
		int *cpus = gputopo__alloc(arena, count, sizeof(*cpus));

		if (!cpus)
			return NULL;
		runtime->get_place_proc_ids(place, cpus);
		gputopo__list_add(arena, &places, gputopo__set_of(arena, cpus, count));
	}
	return places.count ? gputopo__set_union(arena, &places) : NULL;
}

static const struct gputopo_set *ask(struct arena *arena, void *handle)
{
	const struct gputopo_set *own_cpus;
	struct runtime runtime;

	if (!find_runtime(handle, &runtime))
		return NULL;
	if (gputopo__affinity_get(arena, 0, &own_cpus) < 0)
		return NULL;

	/* LLVM's runtime starts at the first question, and then pins the thread that asked. */
	const struct gputopo_set *cpus = read_places(arena, &runtime);
	gputopo__affinity_set(arena, 0, own_cpus);
	return cpus;
}

const struct gputopo_set *gputopo__openmp_cpus(struct arena *arena)
{
	const struct gputopo_set *cpus = ask(arena, RTLD_DEFAULT);

	if (cpus)
		return cpus;

	/* Python loads its modules' libraries privately. RTLD_NOLOAD finds one, and loads none. */
	void *handle = dlopen("libgomp.so.1", RTLD_LAZY | RTLD_NOLOAD);
	if (!handle)
		return NULL;
	cpus = ask(arena, handle);
	dlclose(handle);
	return cpus;
}
