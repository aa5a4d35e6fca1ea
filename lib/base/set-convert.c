/* SPDX-License-Identifier: Apache-2.0 */
/* Sets to and from the masks of libc, which are arrays of unsigned long. */
#include "base/base.h"

#include <gputopo/cpuset.h>
#include <string.h>

static size_t bits_in(size_t size)
{
	return size / sizeof(unsigned long) * BITS_PER_WORD;
}

int gputopo_set_to_cpu_set(const struct gputopo_set *set, size_t size, cpu_set_t *mask)
{
	unsigned long *words = (unsigned long *)mask;
	size_t bits = bits_in(size);

	if (!set)
		return -ENODATA;

	int last = gputopo__set_last(set);
	if (last >= 0 && (size_t)last >= bits)
		return -ERANGE;

	memset(words, 0, bits / BITS_PER_WORD * sizeof(*words));
	gputopo_set_for_each(id, set)
		words[(size_t)id / BITS_PER_WORD] |= 1UL << ((size_t)id % BITS_PER_WORD);
	return 0;
}

int gputopo_set_from_cpu_set(size_t size, const cpu_set_t *mask, struct gputopo_set **set)
{
	const unsigned long *words = (const unsigned long *)mask;
	struct arena scratch = { 0 };
	struct set_builder builder = { .arena = &scratch };

	for (size_t id = 0; id < bits_in(size); id++) {
		if (!(words[id / BITS_PER_WORD] & (1UL << (id % BITS_PER_WORD))))
			continue;
		if (id >= GPUTOPO_MAX_CPUS) {
			gputopo__set_finish(&builder);
			gputopo__arena_free(&scratch);
			return -E2BIG;
		}
		gputopo__set_add_range(&builder, (int)id, (int)id);
	}
	return gputopo__set_hand_over(&scratch, gputopo__set_finish(&builder), set);
}
