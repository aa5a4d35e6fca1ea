/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

#include <sched.h>

int gputopo__affinity_get(struct arena *arena, pid_t thread, const struct gputopo_set **cpus)
{
	/* The kernel refuses a mask that is smaller than its own, whose size it does not tell. */
	for (size_t words = 16; words <= GPUTOPO_MAX_CPUS / BITS_PER_WORD; words *= 4) {
		unsigned long *bits = gputopo__alloc(arena, words, sizeof(*bits));

		if (!bits)
			return -ENOMEM;
		if (sched_getaffinity(thread, words * sizeof(*bits), (cpu_set_t *)bits) == 0) {
			*cpus = gputopo__set_from_bits(arena, bits, words);
			return gputopo__set_is_empty(*cpus) ? -ENOMEM : 0;
		}
		if (errno != EINVAL)
			return -errno;
	}
	return -E2BIG;
}

int gputopo__affinity_set(struct arena *arena, pid_t thread, const struct gputopo_set *cpus)
{
	size_t words = (size_t)(gputopo__set_last(cpus) + 1) / BITS_PER_WORD + 1;
	unsigned long *bits = gputopo__set_to_bits(arena, cpus, words);

	if (!bits)
		return -ENOMEM;
	return sched_setaffinity(thread, words * sizeof(*bits), (cpu_set_t *)bits) < 0 ? -errno : 0;
}

/* One for each different set. Any thread may be reading them, so they are never freed. */
struct note {
	struct gputopo_set *cpus;
	struct note *next;
};

static _Atomic(struct note *) notes;
static _Atomic(const struct gputopo_set *) bound_cpus;

static struct note *find_note(const struct gputopo_set *cpus)
{
	struct note *note = notes;

	while (note && !gputopo__set_equal(note->cpus, cpus))
		note = note->next;
	return note;
}

int gputopo__note_bound_cpus(const struct gputopo_set *cpus)
{
	struct note *note = find_note(cpus);

	if (!note) {
		note = malloc(sizeof(*note));
		if (!note || gputopo__set_hand_over(&(struct arena){ 0 }, cpus, &note->cpus) < 0) {
			free(note);
			return -ENOMEM;
		}
		do
			note->next = notes;
		while (!atomic_compare_exchange_weak(&notes, &note->next, note));
	}
	bound_cpus = note->cpus;
	return 0;
}

const struct gputopo_set *gputopo__bound_cpus(void)
{
	return bound_cpus;
}

bool gputopo__was_bound_to(const struct gputopo_set *cpus)
{
	return find_note(cpus);
}
