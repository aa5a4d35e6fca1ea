/* SPDX-License-Identifier: Apache-2.0 */
/* Host memory near a GPU. */
#include "bind/bind.h"
#include "derive/derive.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

#define KNOWN_FLAGS ((unsigned int)(GPUTOPO_STAGING_TOUCH | GPUTOPO_STAGING_STRICT))

/* The id of the allowed host memory nearest a GPU, or a negative errno. */
static int node_near(const struct gputopo_gpu *gpu)
{
	const struct gputopo_topology *topology = gpu->topology;
	const struct gputopo_node *home = gputopo__node_find(topology, gpu->pci->node);

	if (!topology->is_this_machine)
		return -EXDEV;
	if (!home)
		return UNKNOWN;

	const struct gputopo_node *node =
		gputopo__nearest_memory(topology, home, topology->allowed_nodes);
	return node ? node->id : UNKNOWN;
}

/* Maps more than is needed, and gives back what lies before and after the aligned part. */
static int map_aligned(size_t size, size_t alignment, char **memory)
{
	size_t page_size = gputopo__page_size();
	size_t slack = alignment - page_size;

	if (size == 0)
		return -EINVAL;
	if (size > SIZE_MAX - alignment)
		return -ENOMEM;

	size_t length = (size + page_size - 1) / page_size * page_size;
	char *mapped = mmap(NULL, length + slack, PROT_READ | PROT_WRITE,
			    MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
	if (mapped == MAP_FAILED)
		return -ENOMEM;

	size_t before = (alignment - (uintptr_t)mapped % alignment) % alignment;
	if (before > 0)
		munmap(mapped, before);
	if (before < slack)
		munmap(mapped + before + length, slack - before);
	*memory = mapped + before;
	return 0;
}

struct mapping {
	size_t size;
	size_t alignment;
	enum gputopo_memory_policy policy;
	int node;
	bool lacks_policy; /* the result: the kernel refused it */
};

static int map_with_policy(struct mapping *mapping, void **memory)
{
	char *pages = NULL;
	int status = map_aligned(mapping->size, mapping->alignment, &pages);

	if (status < 0)
		return status;
	if (mapping->node != UNKNOWN)
		status = gputopo__pages_place(pages, mapping->size, mapping->policy, mapping->node);

	/* A preference is no promise, so the memory is still of use without it. */
	mapping->lacks_policy = status == -EPERM || status == -ENOSYS;
	if (mapping->lacks_policy && mapping->policy == GPUTOPO_MEMORY_PREFERRED)
		status = 0;
	if (status < 0) {
		munmap(pages, mapping->size);
		return status;
	}
	*memory = pages;
	return 0;
}

int gputopo_memory_near(const struct gputopo_gpu *gpu, size_t size, void **memory)
{
	struct mapping mapping = {
		.size = size,
		.alignment = gputopo__page_size(),
		.policy = GPUTOPO_MEMORY_PREFERRED,
		.node = node_near(gpu),
	};

	if (mapping.node < 0)
		return mapping.node;
	return map_with_policy(&mapping, memory);
}

int gputopo_memory_on_node(int node, size_t size, void **memory)
{
	struct mapping mapping = {
		.size = size,
		.alignment = gputopo__page_size(),
		.policy = GPUTOPO_MEMORY_BIND,
		.node = node,
	};

	if (node < 0 || node >= GPUTOPO_MAX_NODES)
		return -EINVAL;
	return map_with_policy(&mapping, memory);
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

static void touch(volatile char *memory, size_t size)
{
	size_t page_size = gputopo__page_size();

	for (size_t offset = 0; offset < size; offset += page_size)
		memory[offset] = 0; /* NOLINT(*.NullDereference): mmap() never gives NULL */
}

/* Without a policy, a page lies near the CPU that first touches it. */
static void touch_from(const struct gputopo_set *cpus, char *memory, size_t size)
{
	struct arena scratch = { 0 };
	const struct gputopo_set *own_cpus = NULL;
	bool has_moved = false;

	if (cpus && gputopo__affinity_get(&scratch, 0, &own_cpus) == 0) {
		if (gputopo_set_overlap(cpus, own_cpus))
			cpus = gputopo__set_and(&scratch, cpus, own_cpus);
		has_moved = gputopo__affinity_set(&scratch, 0, cpus) == 0;
	}
	touch(memory, size);
	if (has_moved)
		gputopo__affinity_set(&scratch, 0, own_cpus);
	gputopo__arena_free(&scratch);
}

int gputopo_memory_staging(const struct gputopo_gpu *gpu, size_t size, unsigned int flags,
			   void **memory)
{
	bool is_strict = flags & GPUTOPO_STAGING_STRICT;
	struct mapping mapping = {
		.size = size,
		.alignment = huge_page_size(gpu->topology),
		.policy = GPUTOPO_MEMORY_PREFERRED,
		.node = node_near(gpu),
	};

	if (flags & ~KNOWN_FLAGS)
		return -EINVAL;
	if (mapping.node == -EXDEV || (mapping.node < 0 && is_strict))
		return mapping.node;
	if (is_strict)
		mapping.policy = GPUTOPO_MEMORY_BIND;

	int status = map_with_policy(&mapping, memory);
	if (status < 0)
		return status;

	/* This fails on a kernel without huge pages, where small ones serve. */
	madvise(*memory, size, MADV_HUGEPAGE);
	if (!(flags & GPUTOPO_STAGING_TOUCH))
		return 0;
	if (mapping.lacks_policy)
		touch_from(gpu->cpus, *memory, size);
	else
		touch(*memory, size);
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

	if (node < 0)
		return node;
	return gputopo__pages_move(memory, size, node);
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
