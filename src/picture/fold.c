/* SPDX-License-Identifier: Apache-2.0 */
#include "picture/picture.h"

#include "render/render.h"

#include <string.h>

#define MOST_NAMES_WIDTH 52

static bool same_text(const char *a, const char *b)
{
	return a && b ? strcmp(a, b) == 0 : a == b;
}

static bool are_alike(const struct part *a, const struct part *b)
{
	if (!a->name || !b->name || a->kind != b->kind || a->is_spare != b->is_spare)
		return false;
	return same_text(a->detail, b->detail) && same_text(a->link, b->link) &&
	       same_text(gputopo_set_text(a->ranks), gputopo_set_text(b->ranks));
}

/* How many children from `first` on go into one box. A GPU's pair of NICs is worth two boxes. */
static size_t run_length(const struct list *children, size_t first)
{
	const struct part *part = children->items[first];
	size_t length = 1;

	while (first + length < children->count && are_alike(part, children->items[first + length]))
		length++;
	return length == 2 && !part->is_spare ? 1 : length;
}

static const char *names_text(struct part *const *run, size_t length)
{
	struct list names = { 0 };

	for (size_t i = 0; i < length; i++)
		push(&names, run[i]->name);

	const char *all = join(&names, ", ");
	if (text_width(all) <= MOST_NAMES_WIDTH)
		return all;
	return format("from %s to %s", run[0]->name, run[length - 1]->name);
}

static struct part *one_for_all(struct part *const *run, size_t length)
{
	struct part *box = fold(run[0]);
	const char *noun = box->kind == GPUTOPO_OBJECT_DISK ? "disk" : "NIC";

	box->title = PHRASE(": ", count_text((int64_t)length, noun), box->detail);
	box->detail = names_text(run, length);
	box->pci = NULL;
	return box;
}

struct part *fold(const struct part *part)
{
	struct part *const *children = (struct part *const *)part->children.items;
	struct part *copy = allocate(1, sizeof(*copy));

	*copy = *part;
	copy->children = (struct list){ 0 };
	for (size_t first = 0; first < part->children.count;) {
		size_t length = run_length(&part->children, first);

		if (length > 1)
			push(&copy->children, one_for_all(children + first, length));
		else
			push(&copy->children, fold(children[first]));
		first += length;
	}
	return copy;
}
