/* SPDX-License-Identifier: Apache-2.0 */
/* Binding every thread of a process, and giving each its old CPUs back. */
#include "bind/bind.h"

#include <dirent.h>

/* Threads may start threads while we go through them. */
#define MOST_SWEEPS 8

struct thread {
	pid_t id;
	const struct gputopo_set *old_cpus;
};

/* The kernel's own folder is read, whichever machine the topology describes. */
static int list_threads(struct arena *arena, const struct threads *threads, struct list *present)
{
	DIR *folder =
		opendir(threads->process ? gputopo__format(arena, "/proc/%d/task", threads->process)
					 : "/proc/self/task");
	const struct dirent *entry;

	if (!folder)
		return -errno;
	while ((entry = readdir(folder))) {
		struct thread thread = { gputopo__parse_int(entry->d_name), threads->usual_cpus };

		if (thread.id > 0)
			gputopo__list_copy(arena, present, &thread, sizeof(thread));
	}
	closedir(folder);
	return arena->failed ? -ENOMEM : 0;
}

static const struct thread *find_thread(const struct threads *threads, pid_t id)
{
	list_for_each(const struct thread *, thread, &threads->known)
		if (thread->id == id)
			return thread;
	return NULL;
}

static bool is_spared(const struct threads *threads, const struct thread *thread)
{
	if (gputopo_set_includes(threads->spared_cpus, thread->old_cpus))
		return true;
	return threads->spares_pinned &&
	       !gputopo_set_includes(thread->old_cpus, threads->usual_cpus);
}

/* Threads that all have the same CPUs were moved together, and not pinned. */
static const struct gputopo_set *cpus_before_pinning(struct arena *arena,
						     const struct threads *threads)
{
	const struct gputopo_set *bound = gputopo__bound_cpus();

	if (gputopo_set_includes(bound, threads->usual_cpus))
		list_for_each(const struct thread *, thread, &threads->known)
			if (!gputopo__set_equal(thread->old_cpus, threads->usual_cpus))
				return bound;
	return gputopo__cpus_before_openmp(arena, threads->usual_cpus);
}

void gputopo__threads_remember(struct arena *arena, struct threads *threads)
{
	struct list present = { 0 };

	/* If the list cannot be read, gputopo__threads_bind() finds that too, and reports it. */
	list_threads(arena, threads, &present);
	list_for_each(struct thread *, thread, &present)
		if (gputopo__affinity_get(arena, thread->id, &thread->old_cpus) == 0)
			gputopo__list_add(arena, &threads->known, thread);
	if (!threads->process)
		threads->process_cpus = cpus_before_pinning(arena, threads);
}

/* A thread that has ended needs no CPUs, so that is no failure. */
static void move_thread(struct arena *arena, pid_t id, const struct gputopo_set *cpus, int *failure)
{
	int status = gputopo__affinity_set(arena, id, cpus);

	if (status < 0 && status != -ESRCH)
		*failure = status;
}

int gputopo__threads_bind(struct arena *arena, struct threads *threads,
			  const struct gputopo_set *cpus)
{
	int failure = threads->process ? 0 : gputopo__openmp_confine(arena, cpus);
	size_t done = 0;

	for (int sweep = 0; sweep < MOST_SWEEPS; sweep++) {
		struct list present = { 0 };

		for (; done < threads->known.count; done++) {
			const struct thread *thread = threads->known.items[done];

			if (!is_spared(threads, thread))
				move_thread(arena, thread->id, cpus, &failure);
		}

		/* A latecomer may have inherited the new CPUs, so it returns to the usual ones. */
		int status = list_threads(arena, threads, &present);
		list_for_each(const struct thread *, thread, &present)
			if (!find_thread(threads, thread->id))
				gputopo__list_add(arena, &threads->known, thread);
		if (status < 0 || arena->failed)
			return status < 0 ? status : -ENOMEM;
		if (done == threads->known.count)
			break;
	}
	return failure;
}

int gputopo__threads_restore(struct arena *arena, const struct threads *threads)
{
	struct list present = { 0 };

	if (threads->known.count == 0)
		return 0;

	int failure = list_threads(arena, threads, &present);
	if (failure == 0 && !threads->process)
		failure = gputopo__openmp_confine(arena, threads->process_cpus);
	list_for_each(const struct thread *, thread, &present) {
		const struct thread *known = find_thread(threads, thread->id);

		if (!known || !is_spared(threads, known))
			move_thread(arena, thread->id, (known ? known : thread)->old_cpus,
				    &failure);
	}
	return failure;
}

const struct gputopo_set *gputopo__process_cpus(struct arena *arena)
{
	struct threads threads = { 0 };
	const struct gputopo_set *cpus = NULL;

	gputopo__affinity_get(arena, 0, &cpus);
	gputopo__threads_remember(arena, &threads);
	list_for_each(const struct thread *, thread, &threads.known)
		if (cpus && !gputopo_set_includes(cpus, thread->old_cpus))
			cpus = gputopo__set_or(arena, cpus, thread->old_cpus);
	return cpus;
}
