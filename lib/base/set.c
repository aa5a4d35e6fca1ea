/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

struct set_range {
	int first;
	int last;
};

struct gputopo_set {
	const struct set_range *ranges; /* ascending, with a gap between each two */
	size_t range_count;
	int count;
	const char *text;
	struct parcel *parcel; /* NULL unless the library's caller owns the set */
};

/* The memory of the sets that one call has made. They follow it, and the last one frees it. */
struct parcel {
	atomic_size_t set_count;
};

const struct gputopo_set gputopo__empty_set = { .text = "" };

void gputopo__set_add_range(struct set_builder *builder, int first, int last)
{
	/* Two ranges grow in turn where cores are added with their second threads. */
	for (size_t i = builder->count - MIN(builder->count, 2); i < builder->count; i++) {
		if (builder->ranges[i].last + 1 == first) {
			builder->ranges[i].last = last;
			return;
		}
	}
	if (builder->count == builder->capacity) {
		size_t capacity = builder->capacity ? builder->capacity * 2 : 8;
		struct set_range *ranges = realloc(builder->ranges, capacity * sizeof(*ranges));

		if (!ranges) {
			builder->arena->failed = true;
			return;
		}
		builder->ranges = ranges;
		builder->capacity = capacity;
	}
	builder->ranges[builder->count++] = (struct set_range){ first, last };
}

static int compare_ranges(const void *a, const void *b)
{
	return ((const struct set_range *)a)->first - ((const struct set_range *)b)->first;
}

/* Sorts the ranges and joins those that touch. Returns how many are left. */
static size_t coalesce(struct set_range *ranges, size_t count)
{
	size_t kept = 1;

	qsort(ranges, count, sizeof(*ranges), compare_ranges);
	for (size_t i = 1; i < count; i++) {
		struct set_range *previous = &ranges[kept - 1];

		if (ranges[i].first > previous->last + 1)
			ranges[kept++] = ranges[i];
		else if (ranges[i].last > previous->last)
			previous->last = ranges[i].last;
	}
	return kept;
}

/* A set is one block: its header, its ranges, its text. */
static size_t block_size(size_t range_count)
{
	size_t size = range_count * (sizeof(struct set_range) + sizeof("65535-65535")) + 1;

	return sizeof(struct gputopo_set) + roundup(size, _Alignof(struct gputopo_set));
}

static struct gputopo_set *fill_block(struct gputopo_set *set, const struct set_range *from,
				      size_t count)
{
	struct set_range *ranges = (struct set_range *)(set + 1);
	char *text = (char *)(ranges + count);

	*set = (struct gputopo_set){ .ranges = ranges, .range_count = count, .text = text };
	*text = '\0';
	for (size_t i = 0; i < count; i++) {
		ranges[i] = from[i];
		set->count += from[i].last - from[i].first + 1;
		if (i > 0)
			*text++ = ',';
		text = gputopo__put_number(text, (unsigned int)from[i].first, 10, 1);
		if (from[i].last > from[i].first)
			text = gputopo__put_number(stpcpy(text, "-"), (unsigned int)from[i].last,
						   10, 1);
	}
	return set;
}

const struct gputopo_set *gputopo__set_finish(struct set_builder *builder)
{
	const struct gputopo_set *result = &gputopo__empty_set;

	if (builder->count) {
		size_t count = coalesce(builder->ranges, builder->count);
		struct gputopo_set *set = gputopo__alloc(builder->arena, 1, block_size(count));

		if (set)
			result = fill_block(set, builder->ranges, count);
	}
	free(builder->ranges);
	return result;
}

const struct gputopo_set *gputopo__set_of(struct arena *arena, const int *ids, size_t count)
{
	struct set_builder builder = { .arena = arena };

	for (size_t i = 0; i < count; i++)
		gputopo__set_add_range(&builder, ids[i], ids[i]);
	return gputopo__set_finish(&builder);
}

const struct gputopo_set *gputopo__set_single(struct arena *arena, int id)
{
	return gputopo__set_of(arena, &id, 1);
}

/* The index of the first range that ends at `id` or later. */
static size_t range_from(const struct gputopo_set *set, int id)
{
	size_t low = 0, high = set->range_count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (set->ranges[middle].last < id)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

/* Counts the ids of both sets, and adds them to `builder` if there is one. */
static int intersect(const struct gputopo_set *a, const struct gputopo_set *b,
		     struct set_builder *builder)
{
	int count = 0;

	/* One set is walked and the other is only searched, so the walk takes the shorter. */
	if (a->range_count > b->range_count)
		return intersect(b, a, builder);
	for (size_t i = 0; i < a->range_count; i++) {
		struct set_range range = a->ranges[i];

		for (size_t j = range_from(b, range.first);
		     j < b->range_count && b->ranges[j].first <= range.last; j++) {
			int first = MAX(range.first, b->ranges[j].first);
			int last = MIN(range.last, b->ranges[j].last);

			count += last - first + 1;
			if (builder)
				gputopo__set_add_range(builder, first, last);
		}
	}
	return count;
}

const struct gputopo_set *gputopo__set_and(struct arena *arena, const struct gputopo_set *a,
					   const struct gputopo_set *b)
{
	struct set_builder builder = { .arena = arena };

	if (gputopo_set_includes(b, a))
		return a;
	intersect(a, b, &builder);
	return gputopo__set_finish(&builder);
}

void gputopo__set_add(struct set_builder *builder, const struct gputopo_set *set)
{
	for (size_t i = 0; i < set->range_count; i++)
		gputopo__set_add_range(builder, set->ranges[i].first, set->ranges[i].last);
}

const struct gputopo_set *gputopo__set_or(struct arena *arena, const struct gputopo_set *a,
					  const struct gputopo_set *b)
{
	struct set_builder builder = { .arena = arena };

	if (gputopo_set_includes(a, b))
		return a;
	if (gputopo_set_includes(b, a))
		return b;
	gputopo__set_add(&builder, a);
	gputopo__set_add(&builder, b);
	return gputopo__set_finish(&builder);
}

const struct gputopo_set *gputopo__set_union(struct arena *arena, const struct list *sets)
{
	struct set_builder builder = { .arena = arena };

	for (size_t i = 0; i < sets->count; i++)
		gputopo__set_add(&builder, sets->items[i]);
	return gputopo__set_finish(&builder);
}

const struct gputopo_set *gputopo__set_minus(struct arena *arena, const struct gputopo_set *a,
					     const struct gputopo_set *b)
{
	struct set_builder builder = { .arena = arena };

	for (size_t i = 0; i < a->range_count; i++) {
		struct set_range rest = a->ranges[i];

		for (size_t j = range_from(b, rest.first);
		     j < b->range_count && b->ranges[j].first <= rest.last; j++) {
			if (b->ranges[j].first > rest.first)
				gputopo__set_add_range(&builder, rest.first,
						       b->ranges[j].first - 1);
			rest.first = b->ranges[j].last + 1;
		}
		if (rest.first <= rest.last)
			gputopo__set_add_range(&builder, rest.first, rest.last);
	}
	return gputopo__set_finish(&builder);
}

int gputopo__set_first(const struct gputopo_set *set)
{
	return gputopo__set_is_empty(set) ? -1 : set->ranges[0].first;
}

int gputopo__set_last(const struct gputopo_set *set)
{
	return set->range_count ? set->ranges[set->range_count - 1].last : -1;
}

bool gputopo__set_is_empty(const struct gputopo_set *set)
{
	return !set || set->count == 0;
}

bool gputopo__set_equal(const struct gputopo_set *a, const struct gputopo_set *b)
{
	return a->count == b->count && gputopo_set_includes(a, b);
}

static void copy_block(struct gputopo_set *copy, const struct gputopo_set *set,
		       struct parcel *parcel)
{
	size_t size = block_size(set->range_count) - sizeof(*set);
	struct set_range *ranges = (struct set_range *)(copy + 1);

	*copy = *set;
	copy->parcel = parcel;
	if (set->range_count == 0)
		return;
	copy->ranges = memcpy(ranges, set->ranges, size);
	copy->text = (const char *)(ranges + set->range_count);
}

int gputopo__sets_hand_over(struct arena *scratch, const struct gputopo_set *const *made,
			    size_t count, struct gputopo_set **sets)
{
	struct parcel *parcel = NULL;
	size_t size = sizeof(*parcel);

	if (!scratch->failed) {
		for (size_t i = 0; i < count; i++)
			size += block_size(made[i]->range_count);
		parcel = malloc(size);
	}
	if (parcel) {
		char *next = (char *)(parcel + 1);

		atomic_init(&parcel->set_count, count);
		for (size_t i = 0; i < count; i++) {
			sets[i] = (struct gputopo_set *)next;
			copy_block(sets[i], made[i], parcel);
			next += block_size(made[i]->range_count);
		}
	}
	gputopo__arena_free(scratch);
	return parcel ? 0 : -ENOMEM;
}

int gputopo__set_hand_over(struct arena *scratch, const struct gputopo_set *made,
			   struct gputopo_set **set)
{
	return gputopo__sets_hand_over(scratch, &made, 1, set);
}

int gputopo_set_from_ids(const int *ids, size_t count, struct gputopo_set **set)
{
	struct arena scratch = { 0 };

	for (size_t i = 0; i < count; i++) {
		if (ids[i] < 0)
			return -EINVAL;
		if (ids[i] >= GPUTOPO_MAX_CPUS)
			return -E2BIG;
	}
	return gputopo__set_hand_over(&scratch, gputopo__set_of(&scratch, ids, count), set);
}

typedef const struct gputopo_set *set_operation(struct arena *arena, const struct gputopo_set *a,
						const struct gputopo_set *b);

static int combine(set_operation *operation, const struct gputopo_set *a,
		   const struct gputopo_set *b, struct gputopo_set **result)
{
	struct arena scratch = { 0 };

	if (!a || !b)
		return -ENODATA;
	return gputopo__set_hand_over(&scratch, operation(&scratch, a, b), result);
}

int gputopo_set_and(const struct gputopo_set *a, const struct gputopo_set *b,
		    struct gputopo_set **result)
{
	return combine(gputopo__set_and, a, b, result);
}

int gputopo_set_or(const struct gputopo_set *a, const struct gputopo_set *b,
		   struct gputopo_set **result)
{
	return combine(gputopo__set_or, a, b, result);
}

int gputopo_set_minus(const struct gputopo_set *a, const struct gputopo_set *b,
		      struct gputopo_set **result)
{
	return combine(gputopo__set_minus, a, b, result);
}

void gputopo_set_free(struct gputopo_set *set)
{
	if (set && set->parcel && --set->parcel->set_count == 0)
		free(set->parcel);
}

const char *gputopo_set_text(const struct gputopo_set *set)
{
	return set ? set->text : NULL;
}

int gputopo_set_count(const struct gputopo_set *set)
{
	return set ? set->count : -ENODATA;
}

int gputopo_set_next(const struct gputopo_set *set, int previous)
{
	if (!set || previous == INT_MAX)
		return -1;

	size_t i = range_from(set, previous + 1);
	if (i == set->range_count)
		return -1;
	return MAX(set->ranges[i].first, previous + 1);
}

bool gputopo_set_contains(const struct gputopo_set *set, int id)
{
	return id >= 0 && gputopo_set_next(set, id - 1) == id;
}

int gputopo_set_overlap(const struct gputopo_set *a, const struct gputopo_set *b)
{
	return a && b ? intersect(a, b, NULL) : 0;
}

bool gputopo_set_includes(const struct gputopo_set *whole, const struct gputopo_set *part)
{
	if (!whole || !part || part->count > whole->count)
		return false;
	for (size_t i = 0; i < part->range_count; i++) {
		size_t j = range_from(whole, part->ranges[i].last);

		if (j == whole->range_count || whole->ranges[j].first > part->ranges[i].first)
			return false;
	}
	return true;
}
