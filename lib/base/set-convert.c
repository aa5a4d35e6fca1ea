/* SPDX-License-Identifier: Apache-2.0 */
/* Sets to and from the masks of libc and libnuma. Both are arrays of unsigned long. */
#include "base/base.h"

#include <gputopo/cpuset.h>
#include <gputopo/libnuma.h>
#include <string.h>

static int to_mask(const struct gputopo_set *set, unsigned long *words, size_t bits)
{
	if (!set)
		return -ENODATA;

	int last = gputopo__set_last(set);
	if (last >= 0 && (size_t)last >= bits)
		return -ERANGE;

	size_t word_count = (bits + BITS_PER_WORD - 1) / BITS_PER_WORD;
	memset(words, 0, word_count * sizeof(*words));
	gputopo_set_for_each(id, set)
		words[(size_t)id / BITS_PER_WORD] |= 1UL << ((size_t)id % BITS_PER_WORD);
	return 0;
}

static int from_mask(const unsigned long *words, size_t bits, struct gputopo_set **set)
{
	struct arena scratch = { 0 };
	struct set_builder builder = { .arena = &scratch };

	for (size_t id = 0; id < bits; id++) {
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

static size_t bits_in(size_t size)
{
	return size / sizeof(unsigned long) * BITS_PER_WORD;
}

int gputopo_set_to_cpu_set(const struct gputopo_set *set, size_t size, cpu_set_t *mask)
{
	return to_mask(set, (unsigned long *)mask, bits_in(size));
}

int gputopo_set_from_cpu_set(size_t size, const cpu_set_t *mask, struct gputopo_set **set)
{
	return from_mask((const unsigned long *)mask, bits_in(size), set);
}

int gputopo_set_to_bitmask(const struct gputopo_set *set, struct bitmask *mask)
{
	return to_mask(set, mask->maskp, mask->size);
}

int gputopo_set_from_bitmask(const struct bitmask *mask, struct gputopo_set **set)
{
	return from_mask(mask->maskp, mask->size, set);
}
