/* SPDX-License-Identifier: Apache-2.0 */
/*
 * Placing, finding and moving pages, through libnuma's system call wrappers. Its other helpers
 * print and exit. Each function gives 0, -ELIBACC without libnuma, or the kernel's refusal.
 */
#ifndef LIB_BIND_PAGES_H
#define LIB_BIND_PAGES_H

#include <gputopo/memory.h>

size_t gputopo__page_size(void);

/* Gives new pages a policy of their own. */
int gputopo__pages_place(void *start, size_t size, enum gputopo_memory_policy kind, int node);

/* Has the pages that hold a range prefer a node, and moves them there. -EIO if some stay. */
int gputopo__pages_move(void *memory, size_t size, int node);

#endif
