/* SPDX-License-Identifier: Apache-2.0 */
#include "health/health.h"

/* Firmware keeps a little memory for itself, and not the same on each machine. */
#define MEMORY_TOLERANCE 0.02

/* The search starts at `hint`, where a machine of the same type has the subject. */
static struct subject *find_subject(const struct description *description, const char *name,
				    size_t hint)
{
	size_t count = description->subjects.count;

	for (size_t i = 0; i < count; i++) {
		struct subject *subject = description->subjects.items[(hint + i) % count];

		if (strcmp(subject->name, name) == 0)
			return subject;
	}
	return NULL;
}

static bool differ(const struct property *a, const struct property *b)
{
	if (!a->value || !b->value)
		return false;
	if (a->comparison != COMPARE_MEMORY)
		return strcmp(a->value, b->value) != 0;
	return (double)llabs(a->amount - b->amount) > MEMORY_TOLERANCE * (double)a->amount;
}

/* Where differences go. Without a list, they are only counted. */
struct tally {
	struct list *differences;
	size_t count;
};

static void note(struct tally *tally, struct difference found)
{
	tally->count++;
	if (tally->differences)
		push(tally->differences, copy_of(&found, sizeof(found)));
}

static void compare_subjects(struct tally *tally, const struct subject *a, const struct subject *b)
{
	for (size_t i = 0; i < a->properties.count; i++) {
		const struct property *in_a = a->properties.items[i];
		const struct property *in_b = b->properties.items[i];
		enum difference_kind kind = DIFFERENCE_IN_VALUE;

		if (!differ(in_a, in_b))
			continue;
		if (in_a->comparison == COMPARE_RANKED && in_b->amount > in_a->amount)
			kind = DIFFERENCE_B_IS_BETTER;
		note(tally,
		     (struct difference){ kind, a->name, in_a->name, in_a->value, in_b->value });
	}
}

static bool should_have(const struct description *description, const struct subject *subject)
{
	return !subject->is_optional && !(description->unknown_kinds & subject->kind);
}

static void compare(struct tally *tally, const struct description *a, const struct description *b)
{
	for (size_t i = 0; i < a->subjects.count; i++) {
		const struct subject *subject = a->subjects.items[i];
		const struct subject *twin = find_subject(b, subject->name, i);

		if (twin)
			compare_subjects(tally, subject, twin);
		else if (should_have(b, subject))
			note(tally, (struct difference){ DIFFERENCE_ONLY_IN_A, subject->name,
							 "presence", "present", "missing" });
		if (tally->count && !tally->differences)
			return;
	}
	for (size_t i = 0; i < b->subjects.count; i++) {
		const struct subject *subject = b->subjects.items[i];

		if (should_have(a, subject) && !find_subject(a, subject->name, i))
			note(tally, (struct difference){ DIFFERENCE_ONLY_IN_B, subject->name,
							 "presence", "missing", "present" });
	}
}

struct list find_differences(const struct description *a, const struct description *b)
{
	struct list differences = { 0 };
	struct tally tally = { .differences = &differences };

	compare(&tally, a, b);
	return differences;
}

bool are_alike(const struct description *a, const struct description *b)
{
	struct tally tally = { 0 };

	compare(&tally, a, b);
	return tally.count == 0;
}

static void fill_subject(struct subject *subject, const struct subject *other)
{
	for (size_t i = 0; i < subject->properties.count; i++) {
		struct property *property = subject->properties.items[i];
		const struct property *known = other->properties.items[i];

		if (!property->value)
			*property = *known;
	}
}

void fill_unknowns(struct description *description, const struct description *other)
{
	for (size_t i = 0; i < other->subjects.count; i++) {
		const struct subject *subject = other->subjects.items[i];
		struct subject *twin = find_subject(description, subject->name, i);

		if (twin)
			fill_subject(twin, subject);
		else
			push(&description->subjects, subject);
	}
}

const char *or_none(const char *value)
{
	return *value ? value : "none";
}
