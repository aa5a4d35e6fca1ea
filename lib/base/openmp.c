/* SPDX-License-Identifier: Apache-2.0 */
/* Finding the OpenMP runtimes of this process, and the CPUs that it had before they pinned it. */
#include "base/base.h"

#include <dlfcn.h>

struct search {
	struct arena *arena;
	struct list found;
};

/* Python's wheels rename their copies, as in "libgomp-a34b3233.so.1". */
static bool is_runtime(const char *path)
{
	static const char *const stems[] = { "libgomp", "libomp", "libiomp5" };
	const char *slash = strrchr(path, '/');

	for (size_t i = 0; i < ARRAY_SIZE(stems); i++) {
		const char *rest = gputopo__after(slash ? slash + 1 : path, stems[i]);

		if (rest && (*rest == '.' || *rest == '-'))
			return true;
	}
	return false;
}

static int note_runtime(struct dl_phdr_info *object, size_t size, void *data)
{
	struct search *search = data;
	struct openmp runtime = { .base = object->dlpi_addr,
				  .segments = object->dlpi_phdr,
				  .segment_count = object->dlpi_phnum };

	(void)size;
	if (!is_runtime(object->dlpi_name))
		return 0;
	runtime.path = gputopo__format(search->arena, "%s", object->dlpi_name);
	gputopo__list_copy(search->arena, &search->found, &runtime, sizeof(runtime));
	return 0;
}

void gputopo__visit_openmp(struct arena *arena, openmp_visitor *visit, void *data)
{
	struct search search = { .arena = arena };

	gputopo__hold_forks();
	dl_iterate_phdr(note_runtime, &search);
	list_for_each(struct openmp *, runtime, &search.found) {
		/* This loads nothing. It waits for a runtime that another thread is loading. */
		runtime->handle = dlopen(runtime->path, RTLD_LAZY | RTLD_NOLOAD);
		if (!runtime->handle)
			continue;
		if (!arena->failed)
			visit(runtime, data);
		dlclose(runtime->handle);
	}
	gputopo__release_forks();
}

static bool find(const struct openmp *runtime, const char *name, void *slot)
{
	void *function = dlsym(runtime->handle, name);

	memcpy(slot, &function, sizeof(function));
	return function != NULL;
}

/*
 * GNU's runtime starts when it is loaded. LLVM's and Intel's start at nearly any call, and would
 * take their places from the wrong mask. This call of theirs fails instead.
 */
static bool has_started(const struct openmp *runtime)
{
	int (*unpin_caller)(void);

	return !find(runtime, "kmp_set_thread_affinity_mask_initial", &unpin_caller) ||
	       unpin_caller() == 0;
}

struct widening {
	struct arena *arena;
	const struct gputopo_set *cpus;
};

static void widen(const struct openmp *runtime, void *data)
{
	struct widening *widening = data;
	struct arena *arena = widening->arena;
	struct list places = { 0 };
	int (*count_cpus)(void);
	int (*count_places)(void);
	int (*count_cpus_of)(int place);
	void (*get_cpus_of)(int place, int *cpus);

	if (!find(runtime, "omp_get_num_procs", &count_cpus) ||
	    !find(runtime, "omp_get_num_places", &count_places) ||
	    !find(runtime, "omp_get_place_num_procs", &count_cpus_of) ||
	    !find(runtime, "omp_get_place_proc_ids", &get_cpus_of) || !has_started(runtime))
		return;
	for (int place = 0; place < count_places(); place++) {
		size_t count = (size_t)count_cpus_of(place);
		int *cpus = gputopo__alloc(arena, count, sizeof(*cpus));

		if (!cpus)
			return;
		get_cpus_of(place, cpus);
		gputopo__list_add(arena, &places, gputopo__set_of(arena, cpus, count));
	}
	if (!places.count || !gputopo__set_equal(places.items[0], widening->cpus))
		return;

	/* GOMP_CPU_AFFINITY may name CPUs that the process never had. */
	const struct gputopo_set *all = gputopo__set_union(arena, &places);
	if (gputopo_set_count(all) <= count_cpus())
		widening->cpus = all;
}

static bool may_pin(void)
{
	static const char *const names[] = { "OMP_PROC_BIND", "OMP_PLACES", "GOMP_CPU_AFFINITY",
					     "KMP_AFFINITY" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (gputopo__variable(NULL, names[i]))
			return true;
	return false;
}

const struct gputopo_set *gputopo__cpus_before_openmp(struct arena *arena,
						      const struct gputopo_set *mask)
{
	struct widening widening = { .arena = arena, .cpus = mask };
	const struct gputopo_set *bound = gputopo__bound_cpus();
	const struct gputopo_set *callers;

	if (!mask || !may_pin() || gputopo__affinity_get(arena, 0, &callers) < 0)
		return mask;
	gputopo__visit_openmp(arena, widen, &widening);

	/* Asking LLVM's runtime has moved this thread. */
	gputopo__affinity_set(arena, 0, callers);
	if (gputopo_set_includes(bound, mask))
		return gputopo__set_and(arena, widening.cpus, bound);
	return widening.cpus;
}
