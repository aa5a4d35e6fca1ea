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

static void compare_subjects(struct list *found, const struct subject *a, const struct subject *b)
{
	for (size_t i = 0; i < a->properties.count; i++) {
		const struct property *in_a = a->properties.items[i];
		const struct property *in_b = b->properties.items[i];
		bool is_better = in_a->comparison == COMPARE_RANKED && in_b->amount > in_a->amount;

		if (differ(in_a, in_b))
			push(found, NEW(struct difference,
					is_better ? DIFFERENCE_B_IS_BETTER : DIFFERENCE_IN_VALUE,
					a->name, in_a->name, in_a->value, in_b->value));
	}
}

static bool should_have(const struct description *description, const struct subject *subject)
{
	return !subject->is_optional && !(description->unknown_kinds & subject->kind);
}

static struct list compare(const struct description *a, const struct description *b, size_t enough)
{
	struct list found = { 0 };

	for (size_t i = 0; i < a->subjects.count && found.count < enough; i++) {
		const struct subject *subject = a->subjects.items[i];
		const struct subject *twin = find_subject(b, subject->name, i);

		if (twin)
			compare_subjects(&found, subject, twin);
		else if (should_have(b, subject))
			push(&found, NEW(struct difference, DIFFERENCE_ONLY_IN_A, subject->name,
					 "presence", "present", "missing"));
	}
	for (size_t i = 0; i < b->subjects.count && found.count < enough; i++) {
		const struct subject *subject = b->subjects.items[i];

		if (should_have(a, subject) && !find_subject(a, subject->name, i))
			push(&found, NEW(struct difference, DIFFERENCE_ONLY_IN_B, subject->name,
					 "presence", "missing", "present"));
	}
	return found;
}

struct list find_differences(const struct description *a, const struct description *b)
{
	return compare(a, b, SIZE_MAX);
}

bool are_alike(const struct description *a, const struct description *b)
{
	return compare(a, b, 1).count == 0;
}

void fill_unknowns(struct description *description, const struct description *other)
{
	for (size_t i = 0; i < other->subjects.count; i++) {
		const struct subject *subject = other->subjects.items[i];
		struct subject *twin = find_subject(description, subject->name, i);

		if (!twin)
			push(&description->subjects, subject);
		for (size_t p = 0; twin && p < twin->properties.count; p++)
			if (!((const struct property *)twin->properties.items[p])->value)
				twin->properties.items[p] = subject->properties.items[p];
	}
}
