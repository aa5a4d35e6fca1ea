/* SPDX-License-Identifier: Apache-2.0 */
/* Finding and moving the pages of a range. */
#include "bind/bind.h"

/* How many pages one question to the kernel covers. */
#define PAGES_AT_ONCE 256

size_t gputopo__page_size(void)
{
	return (size_t)sysconf(_SC_PAGESIZE);
}

static char *start_of_page(const void *memory)
{
	return (char *)memory - (uintptr_t)memory % gputopo__page_size();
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

int gputopo__pages_move(void *memory, size_t size, int node)
{
	char *first = start_of_page(memory);
	size_t length = size + (size_t)((char *)memory - first);

	if (size == 0)
		return 0;

	int status = check_mapped(memory, size);
	if (status == 0)
		status =
			gputopo__policy_of_range(first, length, MPOL_PREFERRED, node, MPOL_MF_MOVE);

	/*
	 * The kernel passes over pages that are pinned or shared, and still reports success. A
	 * strict call that moves nothing fails with EIO if any page lies elsewhere.
	 */
	if (status == 0)
		status = gputopo__policy_of_range(first, length, MPOL_PREFERRED, node,
						  MPOL_MF_STRICT);
	return status;
}

/* Counts the bytes of a range on each node, in an array that is too large for a thread's stack. */
static int count_bytes(struct arena *arena, const char *memory, size_t size, size_t **bytes)
{
	size_t page_size = gputopo__page_size();
	char *next = start_of_page(memory);
	char *pages[PAGES_AT_ONCE];
	int nodes[PAGES_AT_ONCE];

	*bytes = gputopo__alloc(arena, GPUTOPO_MAX_NODES, sizeof(**bytes));
	if (!*bytes)
		return -ENOMEM;
	if (size && check_mapped(memory, size) < 0)
		return -EFAULT;
	while (size && next < memory + size) {
		size_t count = 0;

		for (; count < PAGES_AT_ONCE && next < memory + size; next += page_size)
			pages[count++] = next;

		/* With no nodes to move to, this gives each page's node, or an errno for none. */
		if (syscall(SYS_move_pages, 0L, count, pages, NULL, nodes, 0L) < 0)
			return -errno;
		for (size_t i = 0; i < count; i++) {
			const char *end = MIN(pages[i] + page_size, memory + size);

			if (nodes[i] >= 0 && nodes[i] < GPUTOPO_MAX_NODES)
				(*bytes)[nodes[i]] += (size_t)(end - MAX(pages[i], memory));
		}
	}
	return 0;
}

int gputopo_memory_nodes(const void *memory, size_t size, struct gputopo_set **nodes)
{
	SCRATCH struct arena scratch = { 0 };
	struct set_builder builder = { .arena = &scratch };
	size_t *bytes;
	int status = count_bytes(&scratch, memory, size, &bytes);

	if (status < 0)
		return status;
	for (int node = 0; node < GPUTOPO_MAX_NODES; node++)
		if (bytes[node])
			gputopo__set_add_range(&builder, node, node);
	return gputopo__set_hand_over(&scratch, gputopo__set_finish(&builder), nodes);
}

int64_t gputopo_memory_bytes_on(const void *memory, size_t size, int node)
{
	SCRATCH struct arena scratch = { 0 };
	size_t *bytes;

	if (node < 0 || node >= GPUTOPO_MAX_NODES)
		return -EINVAL;

	int status = count_bytes(&scratch, memory, size, &bytes);
	return status < 0 ? status : (int64_t)bytes[node];
}
