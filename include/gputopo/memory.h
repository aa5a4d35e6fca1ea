/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Host memory near a GPU: allocate it, move it there, and ask where it lies.
 *
 * "The kernel's refusal" is -ENOSYS on a kernel that was built without NUMA, and -EPERM in a
 * container. There, CAP_SYS_NICE allows placing pages, but finding them may still be refused.
 */
#ifndef GPUTOPO_MEMORY_H
#define GPUTOPO_MEMORY_H

#include <gputopo/gpu.h>

/* Where a rank's new pages go. */
enum gputopo_memory_policy {
	GPUTOPO_MEMORY_PREFERRED = 0,  /* the nearest host memory while it lasts */
	GPUTOPO_MEMORY_BIND = 1,       /* that alone: the process is killed when it runs out */
	GPUTOPO_MEMORY_INTERLEAVE = 2, /* across the nodes of its GPUs and CPUs */
	GPUTOPO_MEMORY_HOST = 3,       /* any node that is not GPU memory */
	GPUTOPO_MEMORY_NONE = 4,
};

/*
 * Maps zeroed pages that prefer the allowed host memory nearest a GPU. Where the kernel refuses
 * policies, the memory is still given, and each page lies near the thread that first writes to it.
 * Returns 0, -ENODATA if the GPU's node is unknown, -EXDEV for another machine's GPU, -EINVAL for a
 * size of 0, or -ENOMEM.
 */
GPUTOPO_API int gputopo_memory_near(const struct gputopo_gpu *gpu, size_t size, void **memory);

enum gputopo_staging_flag {
	/*
	 * Writes to every page before returning, so that the first copy takes no page faults. Where
	 * the kernel refuses policies, the calling thread does this from the GPU's own CPUs.
	 */
	GPUTOPO_STAGING_TOUCH = 1 << 0,
	/*
	 * Allows the nearest node only, like GPUTOPO_MEMORY_BIND. The kernel's refusal is then a
	 * failure, and so is an unknown node.
	 */
	GPUTOPO_STAGING_STRICT = 1 << 1,
};

/*
 * Maps a buffer for copies to and from a GPU. It is gputopo_memory_near(), but the memory starts at
 * the boundary of a transparent huge page, and asks the kernel for such pages. It can be passed to
 * cudaHostRegister(). Where the GPU's node is unknown, it gives ordinary memory. It fails in the
 * other ways of that function, and with -EINVAL for an unknown flag.
 */
GPUTOPO_API int gputopo_memory_staging(const struct gputopo_gpu *gpu, size_t size,
				       unsigned int flags, void **memory);

/*
 * Maps zeroed pages on one node only. Fails with the kernel's refusal, or -EINVAL for a node that
 * this process cannot use.
 */
GPUTOPO_API int gputopo_memory_on_node(int node, size_t size, void **memory);

/* Unmaps memory from any of the functions above. Give the size that it was asked for with. */
GPUTOPO_API void gputopo_memory_free(void *memory, size_t size);

/*
 * Moves a range that exists already to the allowed host memory nearest a GPU, and has its future
 * pages prefer that node. Pages move whole, with whatever else is on the first and the last one.
 * Move a buffer before registering it with CUDA, since pinned pages cannot move.
 *
 * Returns 0, -EIO if some pages stayed behind, -EFAULT if part of the range is not mapped, -ENODATA
 * or -EXDEV as gputopo_memory_near() does, or the kernel's refusal.
 */
GPUTOPO_API int gputopo_memory_move_near(const struct gputopo_gpu *gpu, void *memory, size_t size);

/*
 * Makes a set of the nodes on which a range's pages lie. Pages that were never written to, or are
 * swapped out, lie nowhere. Free the set with gputopo_set_free(). Returns 0, -EFAULT if part of the
 * range is not mapped, -ENOMEM, or the kernel's refusal.
 */
GPUTOPO_API int gputopo_memory_nodes(const void *memory, size_t size, struct gputopo_set **nodes);

/* Returns how many bytes of a range lie on a node, or fails as the function above. */
GPUTOPO_API int64_t gputopo_memory_bytes_on(const void *memory, size_t size, int node);

/*
 * Returns the bytes of the node with that id that are unused now. The kernel can often free more,
 * by dropping cached files. Unlike the topology's getters, this asks the kernel on every call.
 * Fails with -EXDEV for another machine's topology, or -ENODATA.
 */
GPUTOPO_API int64_t gputopo_node_free_memory(const struct gputopo_topology *topology, int node);

#endif
