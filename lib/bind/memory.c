/* SPDX-License-Identifier: Apache-2.0 */
/* Host memory near a GPU. */
#include "bind/bind.h"

#define KNOWN_FLAGS ((unsigned int)(GPUTOPO_STAGING_TOUCH | GPUTOPO_STAGING_STRICT))
#define LACKS_POLICY 1

/* The id of the allowed host memory nearest a GPU, or a negative errno. */
static int node_near(const struct gputopo_gpu *gpu)
{
	const struct gputopo_topology *topology = gpu->topology;
	const struct gputopo_node *home = gputopo__node_find(topology, gpu->pci->node);

	if (!topology->is_this_machine)
		return -EXDEV;

	const struct gputopo_node *node =
		gputopo__nearest_memory(topology, home, topology->allowed_nodes);
	return node ? node->id : UNKNOWN;
}

/* Maps more than is needed, and gives back what lies before and after the aligned part. */
static char *map_aligned(size_t size, size_t alignment)
{
	size_t slack = alignment - gputopo__page_size();

	if (size > SIZE_MAX - alignment)
		return NULL;

	size_t length = roundup(size, gputopo__page_size());
	char *mapped = mmap(NULL, length + slack, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapped == MAP_FAILED)
		return NULL;

	size_t before = (alignment - (uintptr_t)mapped % alignment) % alignment;
	if (before > 0)
		munmap(mapped, before);
	if (before < slack)
		munmap(mapped + before + length, slack - before);
	return mapped + before;
}

/* Gives 0, LACKS_POLICY or a negative errno. The node may be UNKNOWN. */
static int map_on_node(size_t size, size_t alignment, int mode, int node, void **memory)
{
	char *pages = size ? map_aligned(size, alignment) : NULL;

	if (!pages)
		return size ? -ENOMEM : -EINVAL;

	int status = node == UNKNOWN ? 0 : gputopo__policy_of_range(pages, size, mode, node, 0);

	/* A preference is no promise, so the memory is still of use without it. */
	if (mode == MPOL_PREFERRED && (status == -EPERM || status == -ENOSYS))
		status = LACKS_POLICY;
	if (status < 0)
		munmap(pages, size);
	else
		*memory = pages;
	return status;
}

int gputopo_memory_near(const struct gputopo_gpu *gpu, size_t size, void **memory)
{
	int node = node_near(gpu);
	int status =
		node < 0 ? node
			 : map_on_node(size, gputopo__page_size(), MPOL_PREFERRED, node, memory);

	return MIN(status, 0);
}

int gputopo_memory_on_node(int node, size_t size, void **memory)
{
	if (node < 0 || node >= GPUTOPO_MAX_NODES)
		return -EINVAL;
	return map_on_node(size, gputopo__page_size(), MPOL_BIND, node, memory);
}

/* Where the load left it out: a huge page is what one page of 8-byte table entries maps. */
static size_t huge_page_size(const struct gputopo_topology *topology)
{
	size_t page_size = gputopo__page_size();
	int64_t loaded = topology->huge_page_size;

	if (loaded > 0 && (size_t)loaded % page_size == 0)
		return (size_t)loaded;
	return page_size / sizeof(uint64_t) * page_size;
}

/* Without a policy, a page lies near the CPU that first touches it. `cpus` may be NULL. */
static void touch_from(const struct gputopo_set *cpus, volatile char *memory, size_t size)
{
	size_t page_size = gputopo__page_size();
	SCRATCH struct arena scratch = { 0 };
	const struct gputopo_set *own_cpus = NULL;
	bool has_moved = false;

	if (cpus && gputopo__affinity_get(&scratch, 0, &own_cpus) == 0) {
		if (gputopo_set_overlap(cpus, own_cpus))
			cpus = gputopo__set_and(&scratch, cpus, own_cpus);
		has_moved = gputopo__affinity_set(&scratch, 0, cpus) == 0;
	}
	for (size_t offset = 0; offset < size; offset += page_size)
		memory[offset] = 0;
	if (has_moved)
		gputopo__affinity_set(&scratch, 0, own_cpus);
}

int gputopo_memory_staging(const struct gputopo_gpu *gpu, size_t size, unsigned int flags,
			   void **memory)
{
	bool is_strict = flags & GPUTOPO_STAGING_STRICT;
	int mode = is_strict ? MPOL_BIND : MPOL_PREFERRED;
	int node = node_near(gpu);

	if (flags & ~KNOWN_FLAGS)
		return -EINVAL;
	if (node == -EXDEV || (node < 0 && is_strict))
		return node;

	int status = map_on_node(size, huge_page_size(gpu->topology), mode, node, memory);
	if (status < 0)
		return status;

	/* This fails on a kernel without huge pages, where small ones serve. */
	madvise(*memory, size, MADV_HUGEPAGE);
	if (flags & GPUTOPO_STAGING_TOUCH)
		touch_from(status == LACKS_POLICY ? gpu->cpus : NULL, *memory, size);
	return 0;
}

void gputopo_memory_free(void *memory, size_t size)
{
	if (memory)
		munmap(memory, size);
}

int gputopo_memory_move_near(const struct gputopo_gpu *gpu, void *memory, size_t size)
{
	int node = node_near(gpu);

	return node < 0 ? node : gputopo__pages_move(memory, size, node);
}

int64_t gputopo_node_free_memory(const struct gputopo_topology *topology, int node)
{
	static const char key[] = "MemFree:";
	int64_t bytes = UNKNOWN;
	char path[PATH_MAX];
	char line[128];

	if (!topology->is_this_machine)
		return -EXDEV;
	snprintf(path, sizeof(path), "%s/sys/devices/system/node/node%d/meminfo",
		 topology->sysroot ? topology->sysroot : "", node);

	FILE *file = fopen(path, "re");
	if (!file)
		return UNKNOWN;

	/* The line reads "Node 0 MemFree:  123456 kB". */
	while (bytes < 0 && fgets(line, sizeof(line), file)) {
		const char *found = strstr(line, key);

		if (found)
			bytes = strtoll(found + strlen(key), NULL, 10) * 1024;
	}
	fclose(file);
	return bytes;
}
