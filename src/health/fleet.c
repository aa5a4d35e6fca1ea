/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* More than there are names of properties, so that few names share a column. */
#define COLUMNS 37

/* Hashes of the properties that have one name: which of them are known, and their values. */
struct hashes {
	uint64_t known;
	uint64_t values;
};

/* FNV-1a. */
static uint64_t hash(uint64_t state, const char *text)
{
	for (; *text; text++)
		state = (state ^ (unsigned char)*text) * UINT64_C(1099511628211);
	return state;
}

/* It tells most machines apart at once, so that few pairs are compared in full. */
static const struct hashes *digest_of(const struct description *description)
{
	struct hashes *columns = allocate(COLUMNS, sizeof(*columns));

	list_for_each(const struct subject *, subject, &description->subjects) {
		uint64_t name = hash(UINT64_C(14695981039346656037), subject->name);

		/* The first column says which subjects there are, and that is always known. */
		if (!subject->is_optional)
			columns[0].values += name;
		list_for_each(const struct property *, property, &subject->properties) {
			size_t column = 1 + hash(0, property->name) % (COLUMNS - 1);
			uint64_t key = hash(name, property->name);

			if (!property->value || property->comparison == COMPARE_MEMORY)
				continue;
			columns[column].known += key;
			columns[column].values += hash(key, property->value);
		}
	}
	return columns;
}

static bool surely_differ(const struct hashes *a, const struct hashes *b)
{
	for (size_t i = 0; i < COLUMNS; i++)
		if (a[i].values != b[i].values && a[i].known == b[i].known)
			return true;
	return false;
}

static int best_known_first(const void *first, const void *second)
{
	const struct member *a = first;
	const struct member *b = second;
	int order = ascending(b->description->known_count, a->description->known_count);

	return order ? order : ascending(a->index, b->index);
}

static int largest_first(const void *first, const void *second)
{
	const struct group *a = first;
	const struct group *b = second;

	return a->size != b->size ? ascending(b->size, a->size)
				  : ascending(a->first_index, b->first_index);
}

/* Adds a machine to the largest group that it fits, or else to a new one. */
static struct group *join_group(struct list *groups, struct description *machine)
{
	const struct hashes *digest = digest_of(machine);
	struct group *best = NULL;

	list_for_each(struct group *, group, groups) {
		if (best && group->size <= best->size)
			continue;
		if (!surely_differ(group->digest, digest) && are_alike(group->description, machine))
			best = group;
	}
	if (best) {
		fill_unknowns(best->description, machine);
		best->digest = digest_of(best->description);
	} else {
		best = NEW(struct group, .description = machine, .digest = digest);
		push(groups, best);
	}
	best->size++;
	return best;
}

struct list sort_into_groups(const struct list *members)
{
	struct list waiting = { 0 };
	struct list groups = { 0 };

	list_for_each(struct member *, member, members) {
		member->index = member_index;
		push(&waiting, member);
	}

	/* A source that knows little fits several groups, so it waits until their sizes are set. */
	gputopo__list_sort(&waiting, best_known_first);
	list_for_each(struct member *, member, &waiting)
		member->group = join_group(&groups, member->description);
	list_for_each(struct member *, member, members) {
		if (member->group->sources.count == 0)
			member->group->first_index = member->index;
		push(&member->group->sources, member->source);
	}
	gputopo__list_sort(&groups, largest_first);
	return groups;
}
