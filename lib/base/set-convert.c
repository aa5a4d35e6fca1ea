/* SPDX-License-Identifier: Apache-2.0 */
/* Sets to and from the masks of libc, which are arrays of unsigned long. */
#include "base/base.h"

#include <gputopo/cpuset.h>

const struct gputopo_set *gputopo__set_from_bits(struct arena *arena, const unsigned long *bits,
						 size_t words)
{
	struct set_builder builder = { .arena = arena };

	for (size_t word = 0; word < words; word++) {
		for (unsigned long rest = bits[word]; rest; rest &= rest - 1) {
			int id = (int)(word * BITS_PER_WORD) + __builtin_ctzl(rest);

			gputopo__set_add_range(&builder, id, id);
		}
	}
	return gputopo__set_finish(&builder);
}

/* Ids that do not fit are left out. */
static void set_bits(unsigned long *bits, size_t words, const struct gputopo_set *set)
{
	gputopo_set_for_each(id, set)
		if ((size_t)id < words * BITS_PER_WORD)
			bits[(size_t)id / BITS_PER_WORD] |= 1UL << ((size_t)id % BITS_PER_WORD);
}

unsigned long *gputopo__set_to_bits(struct arena *arena, const struct gputopo_set *set,
				    size_t words)
{
	unsigned long *bits = gputopo__alloc(arena, words, sizeof(*bits));

	if (bits)
		set_bits(bits, words, set);
	return bits;
}

int gputopo_set_to_cpu_set(const struct gputopo_set *set, size_t size, cpu_set_t *mask)
{
	size_t words = size / sizeof(unsigned long);

	if (!set)
		return -ENODATA;
	if (!gputopo__set_is_empty(set) && (size_t)gputopo__set_last(set) >= words * BITS_PER_WORD)
		return -ERANGE;
	set_bits(memset(mask, 0, words * sizeof(unsigned long)), words, set);
	return 0;
}

int gputopo_set_from_cpu_set(size_t size, const cpu_set_t *mask, struct gputopo_set **set)
{
	const unsigned long *bits = (const unsigned long *)mask;
	size_t words = size / sizeof(*bits);
	struct arena scratch = { 0 };

	for (size_t word = GPUTOPO_MAX_CPUS / BITS_PER_WORD; word < words; word++)
		if (bits[word])
			return -E2BIG;
	return gputopo__set_hand_over(&scratch, gputopo__set_from_bits(&scratch, bits, words), set);
}
