/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* More than there are names of properties, so that few names share a column. */
#define COLUMNS 37

/* Hashes of the properties that have one name: which of them are known, and their values. */
struct hashes {
	uint64_t known;
	uint64_t values;
};

/* It tells most machines apart at once, so that few pairs are compared in full. */
struct digest {
	struct hashes columns[COLUMNS];
};

struct pile {
	struct group group;
	struct digest digest;
	size_t size;
	size_t first_index;
};

struct entry {
	const struct member *member;
	size_t index;
	size_t known;
	struct pile *pile;
};

static size_t count_known(const struct description *description)
{
	size_t count = 0;

	for (size_t s = 0; s < description->subjects.count; s++) {
		const struct subject *subject = description->subjects.items[s];

		for (size_t i = 0; i < subject->properties.count; i++) {
			const struct property *property = subject->properties.items[i];

			if (property->value)
				count++;
		}
	}
	return count;
}

/* FNV-1a. */
static uint64_t hash(uint64_t state, const char *text)
{
	for (; *text; text++)
		state = (state ^ (unsigned char)*text) * UINT64_C(1099511628211);
	return state;
}

static struct digest digest_of(const struct description *description)
{
	struct digest digest = { 0 };

	for (size_t s = 0; s < description->subjects.count; s++) {
		const struct subject *subject = description->subjects.items[s];
		uint64_t name = hash(UINT64_C(14695981039346656037), subject->name);

		/* The first column says which subjects there are, and that is always known. */
		if (!subject->is_optional)
			digest.columns[0].values += name;
		for (size_t i = 0; i < subject->properties.count; i++) {
			const struct property *property = subject->properties.items[i];
			size_t column = 1 + hash(0, property->name) % (COLUMNS - 1);
			uint64_t key = hash(name, property->name);

			if (!property->value || property->comparison == COMPARE_MEMORY)
				continue;
			digest.columns[column].known += key;
			digest.columns[column].values += hash(key, property->value);
		}
	}
	return digest;
}

static bool surely_differ(const struct digest *a, const struct digest *b)
{
	for (size_t i = 0; i < COLUMNS; i++)
		if (a->columns[i].values != b->columns[i].values &&
		    a->columns[i].known == b->columns[i].known)
			return true;
	return false;
}

static int ascending(size_t a, size_t b)
{
	return (a > b) - (a < b);
}

static int compare_given(const void *first, const void *second)
{
	const struct entry *a = first;
	const struct entry *b = second;

	return ascending(a->index, b->index);
}

static int compare_best_known(const void *first, const void *second)
{
	const struct entry *a = first;
	const struct entry *b = second;

	if (a->known != b->known)
		return ascending(b->known, a->known);
	return compare_given(a, b);
}

static int compare_largest(const void *first, const void *second)
{
	const struct pile *a = first;
	const struct pile *b = second;

	if (a->size != b->size)
		return ascending(b->size, a->size);
	return ascending(a->first_index, b->first_index);
}

/* The largest pile that a machine fits, or NULL. */
static struct pile *find_pile(struct pile *piles, size_t count, const struct description *machine)
{
	const struct digest digest = digest_of(machine);
	struct pile *best = NULL;

	for (struct pile *pile = piles; pile < piles + count; pile++) {
		if (best && pile->size <= best->size)
			continue;
		if (surely_differ(&pile->digest, &digest))
			continue;
		if (are_alike(pile->group.description, machine))
			best = pile;
	}
	return best;
}

/* Returns the number of piles. */
static size_t fill_piles(struct entry *entries, size_t entry_count, struct pile *piles)
{
	size_t pile_count = 0;

	for (struct entry *entry = entries; entry < entries + entry_count; entry++) {
		struct description *machine = entry->member->description;
		struct pile *pile = find_pile(piles, pile_count, machine);

		if (pile) {
			fill_unknowns(pile->group.description, machine);
		} else {
			pile = &piles[pile_count++];
			pile->group.description = machine;
		}
		pile->digest = digest_of(pile->group.description);
		pile->size++;
		entry->pile = pile;
	}
	return pile_count;
}

struct list sort_into_groups(const struct list *members)
{
	struct entry *entries = allocate(members->count, sizeof(*entries));
	struct pile *piles = allocate(members->count, sizeof(*piles));
	struct list groups = { 0 };

	for (size_t i = 0; i < members->count; i++) {
		const struct member *member = members->items[i];

		entries[i] = (struct entry){ member, i, count_known(member->description), NULL };
	}

	/* A source that knows little fits several groups, so it waits until their sizes are set. */
	qsort(entries, members->count, sizeof(*entries), compare_best_known);
	size_t pile_count = fill_piles(entries, members->count, piles);

	qsort(entries, members->count, sizeof(*entries), compare_given);
	for (size_t i = 0; i < members->count; i++) {
		struct pile *pile = entries[i].pile;

		if (pile->group.sources.count == 0)
			pile->first_index = i;
		push(&pile->group.sources, entries[i].member->source);
	}

	qsort(piles, pile_count, sizeof(*piles), compare_largest);
	for (size_t i = 0; i < pile_count; i++)
		push(&groups, &piles[i].group);
	return groups;
}
