/* SPDX-License-Identifier: Apache-2.0 */
#include "bind/bind.h"

#include <linux/mempolicy.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <sys/syscall.h>
#include <unistd.h>

/* How many pages one question to the kernel covers. */
#define PAGES_AT_ONCE 256

/* The bytes of a range that lie on each node. */
struct census {
	size_t bytes[GPUTOPO_MAX_NODES];
};

size_t gputopo__page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static char *start_of_page(const void *memory)
{
	return (char *)memory - (uintptr_t)memory % gputopo__page_size();
}

static int apply_policy(void *start, size_t size, const struct policy *policy, long flags)
{
	if (syscall(SYS_mbind, start, size, (long)policy->mode, policy->nodes, POLICY_NODE_BITS,
		    flags) < 0)
		return -errno;
	return 0;
}

int gputopo__pages_place(void *start, size_t size, enum gputopo_memory_policy kind, int node)
{
	struct policy policy = gputopo__policy_for_node(kind, node);

	return apply_policy(start, size, &policy, 0);
}

/* move_pages() cannot tell a hole from an untouched page. msync() can, and does nothing else. */
static int check_mapped(const void *memory, size_t size)
{
	char *first = start_of_page(memory);
	size_t offset = (size_t)((const char *)memory - first);

	if (size > UINTPTR_MAX - gputopo__page_size() - (uintptr_t)memory)
		return -EFAULT;
	return msync(first, offset + size, MS_ASYNC) == 0 ? 0 : -EFAULT;
}

/* Counts up to PAGES_AT_ONCE pages from `*cursor` on, and advances it. */
static int count_some(struct census *census, const char **cursor, const char *end)
{
	size_t page_size = gputopo__page_size();
	void *pages[PAGES_AT_ONCE];
	size_t lengths[PAGES_AT_ONCE];
	int nodes[PAGES_AT_ONCE];
	size_t count = 0;

	for (; count < PAGES_AT_ONCE && *cursor < end; count++) {
		char *page = start_of_page(*cursor);
		const char *stop = MIN(page + page_size, end);

		pages[count] = page;
		lengths[count] = (size_t)(stop - *cursor);
		*cursor = stop;
	}

	/* With no nodes to move to, the call only says where each page is. */
	if (syscall(SYS_move_pages, 0L, count, pages, NULL, nodes, 0L) < 0)
		return -errno;
	for (size_t i = 0; i < count; i++) {
		/* A page that lies nowhere has a negative errno for its node. */
		if (nodes[i] >= 0 && nodes[i] < GPUTOPO_MAX_NODES)
			census->bytes[nodes[i]] += lengths[i];
	}
	return 0;
}

/* The caller frees the census whether or not this fails. It is too large for a thread's stack. */
static int take_census(const void *memory, size_t size, struct census **census)
{
	const char *cursor = memory;

	*census = calloc(1, sizeof(**census));
	if (!*census)
		return -ENOMEM;
	if (size == 0)
		return 0;

	int status = check_mapped(memory, size);
	while (status == 0 && cursor < (const char *)memory + size)
		status = count_some(*census, &cursor, (const char *)memory + size);
	return status;
}

int gputopo__pages_move(void *memory, size_t size, int node)
{
	struct policy policy = gputopo__policy_for_node(GPUTOPO_MEMORY_PREFERRED, node);
	char *first = start_of_page(memory);
	size_t offset = (size_t)((char *)memory - first);

	if (size == 0)
		return 0;

	int status = check_mapped(memory, size);
	if (status == 0)
		status = apply_policy(first, offset + size, &policy, MPOL_MF_MOVE);
	if (status < 0)
		return status;

	/*
	 * The kernel passes over pages that are pinned or shared, and still reports success. A
	 * strict call that moves nothing fails with EIO if any page lies elsewhere.
	 */
	return apply_policy(first, offset + size, &policy, MPOL_MF_STRICT);
}

static int hand_over_nodes(const struct census *census, struct gputopo_set **nodes)
{
	struct arena scratch = { 0 };
	struct set_builder builder = { .arena = &scratch };

	for (int node = 0; node < GPUTOPO_MAX_NODES; node++)
		if (census->bytes[node])
			gputopo__set_add_range(&builder, node, node);
	return gputopo__set_hand_over(&scratch, gputopo__set_finish(&builder), nodes);
}

int gputopo_memory_nodes(const void *memory, size_t size, struct gputopo_set **nodes)
{
	struct census *census;
	int status = take_census(memory, size, &census);

	if (status == 0)
		status = hand_over_nodes(census, nodes);
	free(census);
	return status;
}

int64_t gputopo_memory_bytes_on(const void *memory, size_t size, int node)
{
	struct census *census;

	if (node < 0 || node >= GPUTOPO_MAX_NODES)
		return -EINVAL;

	int64_t result = take_census(memory, size, &census);
	if (result == 0)
		result = (int64_t)census->bytes[node];
	free(census);
	return result;
}
