/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Binding: move a process to the CPUs and memory near its GPU, and each of its threads to a part of
 * those CPUs. Include <gputopo/place.h>, which also declares plans and their options.
 *
 *	struct gputopo_binding *binding;
 *
 *	if (gputopo_bind_self(NULL, 0, &binding, &error) == 0 && binding->is_near != 1)
 *		... gputopo_binding_warning_at(binding, 0) says why ...
 *
 * Linux sets a memory policy only for the calling thread and for the threads that it starts later.
 * So bind early, before the program starts threads or fills large buffers.
 */
#ifndef GPUTOPO_BIND_H
#define GPUTOPO_BIND_H

#include <gputopo/memory.h>
#include <gputopo/topology.h>
#include <sys/types.h>

struct gputopo_plan;
struct gputopo_plan_options;
struct gputopo_rank;

enum gputopo_bind_flag {
	/* Sets the CPUs of the calling thread alone, not those of every thread of the process. */
	GPUTOPO_BIND_THREAD = 1 << 0,
	/*
	 * Leaves pinned threads where they are. A thread counts as pinned if it lacks some of the
	 * CPUs that the calling thread had.
	 */
	GPUTOPO_BIND_SPARE_PINNED = 1 << 1,
	/* Changes nothing. The binding says where the process is now. */
	GPUTOPO_BIND_DRY = 1 << 2,
	/* CPUs that the kernel refuses are a warning. gputopo_bind_self() always takes them so. */
	GPUTOPO_BIND_BEST_EFFORT = 1 << 3,
};

/* What a bind did, as read back from the kernel. The library allocates it. */
struct gputopo_binding {
	/* 0, or the negative errno of another thread that could not be moved. */
	int cpu_status;
	/* 0, or the negative errno of the memory policy. Containers often give -EPERM. */
	int memory_status;
	/* The CPUs of the calling thread or, after a repeated bind, of the process. */
	const struct gputopo_set *cpus;
	/* The policy in force. GPUTOPO_MEMORY_HOST reads back as GPUTOPO_MEMORY_BIND. */
	enum gputopo_memory_policy memory_policy;
	/* Its nodes. NULL if no policy was asked for, or if none can be read. */
	const struct gputopo_set *memory_nodes;

	/*
	 * 1 if the threads now run and allocate near the rank's GPUs, and 0 if not. It is -ENODATA
	 * if the rank has no GPU, or if a GPU's node is unknown. CPUs are near if they include some
	 * of a GPU's node, and none outside the GPUs' sockets.
	 */
	int is_near;
	/*
	 * What gputopo_bind_self() loaded and planned; NULL after the other calls. The topology has
	 * all sockets, cores and cache sizes. After gputopo_place_self() that needs
	 * GPUTOPO_LOAD_CACHES.
	 */
	const struct gputopo_topology *topology;
	const struct gputopo_rank *rank;
	const struct gputopo_plan *plan;
};

/*
 * Binds this process to a rank's CPUs and memory. `flags` are of enum gputopo_bind_flag, and
 * `binding` may be NULL. A memory policy that the kernel refuses is no failure, but a warning.
 *
 * Returns 0. It fails, and changes nothing, with -EXDEV for another machine's topology, -EINVAL for
 * an unknown flag, -ENOMEM, or the kernel's refusal of the CPUs.
 */
GPUTOPO_API int gputopo_bind(const struct gputopo_topology *topology,
			     const struct gputopo_rank *rank, unsigned int flags,
			     struct gputopo_binding **binding, struct gputopo_error *error);

/*
 * Binds to the one row of a plan, such as gputopo_plan_self() makes. The binding carries the plan's
 * warnings. Returns 0, -EINVAL if the plan has more rows or none, or a failure of gputopo_bind().
 */
GPUTOPO_API int gputopo_bind_plan(const struct gputopo_topology *topology,
				  const struct gputopo_plan *plan, unsigned int flags,
				  struct gputopo_binding **binding, struct gputopo_error *error);

/*
 * Gives this process the CPUs and memory that `gputopo run` would, and calls no driver. NULL
 * options are none. It follows the defaults of the site and the user, unless the option
 * "no-defaults" is set, and under GPUTOPO_DISABLE=1 it changes nothing. The binding owns the
 * topology and the plan, and carries the warnings of all steps. Its rank has the GPU to use, and
 * the variables.
 *
 * Returns 0, -ECANCELED for a warning under the option "strict", or a failure of gputopo_load() or
 * gputopo_plan_self(). A failure changes nothing.
 */
GPUTOPO_API int gputopo_bind_self(const struct gputopo_plan_options *options, unsigned int flags,
				  struct gputopo_binding **binding, struct gputopo_error *error);

/*
 * The same for a process that has chosen its device, as with cudaSetDevice(ordinal). It never
 * starts CUDA, but asks it for the order of mixed models if it runs already. It also fails with
 * -EINVAL or -ENODEV if there is no such device.
 */
GPUTOPO_API int gputopo_bind_device(int ordinal, unsigned int flags,
				    struct gputopo_binding **binding, struct gputopo_error *error);

/*
 * gputopo_bind_self() for a front end. The flags of `load` add to those that the plan needs: they
 * may allow a driver to be asked, and GPUTOPO_LOAD_CORES makes sure that the rank's `threads` are
 * known. Its log gets the warnings that this process should print, which leaves those about the
 * whole job to the machine's first rank. With a driver callback, it fails with -ETIMEDOUT if the
 * driver's files do not answer.
 */
GPUTOPO_API int gputopo_place_self(const struct gputopo_options *load,
				   const struct gputopo_plan_options *options, unsigned int flags,
				   struct gputopo_binding **binding, struct gputopo_error *error);

/*
 * Binds to a GPU's share of the allowed CPUs, and to the memory nearest it. A caller that has some
 * of the GPU's CPUs already stays within its own, so a worker thread never spreads into the cores
 * of another rank. It also keeps a stricter memory policy that includes the GPU's node.
 *
 * Returns 0, -ENODATA if the GPU's node is unknown, or a failure of gputopo_bind().
 */
GPUTOPO_API int gputopo_bind_near(const struct gputopo_gpu *gpu, unsigned int flags,
				  struct gputopo_binding **binding, struct gputopo_error *error);

/* A binding's warnings: the plan's, and then "bind-failed" or "mem-policy-refused". */
GPUTOPO_API size_t gputopo_binding_warning_count(const struct gputopo_binding *binding);
GPUTOPO_API const struct gputopo_warning *
gputopo_binding_warning_at(const struct gputopo_binding *binding, size_t index);

/*
 * Gives each thread its old CPUs back, and the calling thread its old memory policy. Call it from
 * the thread that bound. Threads that have started since then get that thread's old CPUs.
 * Returns 0, -ENOMEM, or the kernel's refusal; it restores all that it can in any case.
 */
GPUTOPO_API int gputopo_binding_restore(const struct gputopo_binding *binding);

/* Frees the record, and leaves the process as it is. */
GPUTOPO_API void gputopo_binding_free(struct gputopo_binding *binding);

/*
 * Makes a set of a GPU's share of the allowed CPUs, for a process that drives several GPUs. Fails
 * with -ENODATA if the GPU's cores or the allowed CPUs are unknown.
 */
GPUTOPO_API int gputopo_gpu_share(const struct gputopo_gpu *gpu, struct gputopo_set **cpus);

/*
 * Finds the visible GPU nearest some CPUs. NULL stands for the CPUs that the calling thread has
 * now. A tie goes to the lowest ordinal. Returns 0, -ENODEV if no GPU is visible, -ENODATA if no
 * GPU's node is known, -EXDEV for NULL on another machine, or -ENOMEM.
 */
GPUTOPO_API int gputopo_gpu_nearest(const struct gputopo_topology *topology,
				    const struct gputopo_set *cpus, const struct gputopo_gpu **gpu);

/*
 * Splits some CPUs into `count` disjoint parts, and puts them into the caller's array. The parts
 * differ by at most one core. Cores of one node, and then of one L3 cache, stay together where they
 * can. Parts that outnumber the cores get different threads. Free each with gputopo_set_free().
 *
 * Returns 0, -EINVAL if `count` is below 1, -ERANGE if there are fewer CPUs than parts, -ENODATA if
 * the CPUs or their cores are unknown (see GPUTOPO_LOAD_CORES), or -ENOMEM.
 */
GPUTOPO_API int gputopo_cpus_split(const struct gputopo_topology *topology,
				   const struct gputopo_set *cpus, int count,
				   struct gputopo_set **parts);

/* Makes a set of just one of those parts. It also gives -EINVAL if `index` is not below `count`. */
GPUTOPO_API int gputopo_cpus_part(const struct gputopo_topology *topology,
				  const struct gputopo_set *cpus, int index, int count,
				  struct gputopo_set **part);

/*
 * Makes a set of those of the CPUs that share core `index`, which counts from 0 up to
 * gputopo_core_count(). The order and the failures are those of gputopo_cpus_part().
 */
GPUTOPO_API int gputopo_cpus_core(const struct gputopo_topology *topology,
				  const struct gputopo_set *cpus, int index,
				  struct gputopo_set **core);

/*
 * Makes a set of the `cores` cores among `cpus` that are nearest the CPUs `near`, such as a NIC's.
 * Of equally near ones it takes the last, as it does if `near` is NULL. It fails as
 * gputopo_cpus_split() does, with -ERANGE for too few cores.
 */
GPUTOPO_API int gputopo_cpus_take(const struct gputopo_topology *topology,
				  const struct gputopo_set *cpus, int cores,
				  const struct gputopo_set *near, struct gputopo_set **taken);

/*
 * Binds the calling thread, which is worker `index` of `count`, to its part of some CPUs. Where
 * there are more workers than CPUs, neighbouring workers share one. Returns 0, -EXDEV for
 * another machine's topology, or a failure of gputopo_cpus_part() or gputopo_bind_thread().
 */
GPUTOPO_API int gputopo_bind_part(const struct gputopo_topology *topology,
				  const struct gputopo_set *cpus, int index, int count);

/*
 * Bind one thread, or every thread of a process, to exactly these CPUs. The id is the kernel's, as
 * gettid() or getpid() gives it, and 0 is the caller's own. For a pthread_t, see
 * <gputopo/cpuset.h>.
 *
 * They return 0. They fail, and change nothing, with -EINVAL if the set is empty or the kernel does
 * not allow all of it, -ESRCH if nothing has that id, -EPERM, or -ENOMEM.
 */
GPUTOPO_API int gputopo_bind_thread(pid_t thread, const struct gputopo_set *cpus);
GPUTOPO_API int gputopo_bind_process(pid_t process, const struct gputopo_set *cpus);

#endif
