/* SPDX-License-Identifier: Apache-2.0 */
/* The matrices of hwloc XML: distances between nodes, and the bandwidths of links. */
#include "source/hwloc/hwloc.h"

#define MEANS_LATENCY 4
#define MOST_MEGABYTES_A_SECOND 100000000

struct link_end {
	int64_t gp_index;
	enum gputopo_nvlink_kind kind;
	struct gputopo_gpu *gpu;
};

void gputopo__hwloc_add_link_end(struct hwloc_file *file, const struct xml_element *object,
				 enum gputopo_nvlink_kind kind, struct gputopo_gpu *gpu)
{
	int64_t gp_index =
		gputopo__parse_number(gputopo__xml_get(object, "gp_index"), 10, INT64_MAX);
	struct link_end end = { gp_index, kind, gpu };

	gputopo__list_copy(file->arena, &file->link_ends, &end, sizeof(end));
}

/* The numbers of all children of one name, which hwloc writes ten to an element. */
struct numbers {
	const struct xml_element *element;
	const char *name;
	const char *rest;
};

/* The next number, without any "Type:" before it. Negative at the end, and for what is none. */
static int64_t next_number(struct numbers *numbers)
{
	static const char spaces[] = " \t\r\n";
	char word[64] = "";

	while (!*(numbers->rest += strspn(numbers->rest, spaces))) {
		if (!numbers->element)
			return UNKNOWN;
		if (gputopo__xml_is(numbers->element, numbers->name))
			numbers->rest = numbers->element->text;
		numbers->element = numbers->element->next;
	}

	size_t length = strcspn(numbers->rest, spaces);
	memcpy(word, numbers->rest, length < sizeof(word) ? length : 0);
	numbers->rest += length;
	return gputopo__parse_number(strchr(word, ':') ? strchr(word, ':') + 1 : word, 10,
				     INT64_MAX);
}

static void set_distance(struct hwloc_file *file, void *from, void *to, int64_t distance)
{
	if (distance <= INT_MAX)
		gputopo__node_set_distance(file->topology, from, to, (int)distance);
}

static void add_nvlinks(struct hwloc_file *file, void *from, void *to, int64_t megabytes)
{
	const struct link_end *near = from, *far = to;

	if (!near->gpu || near->gpu == far->gpu || megabytes > MOST_MEGABYTES_A_SECOND)
		return;

	int64_t bandwidth = megabytes * 1000000;
	int64_t rate = file->topology->vendor->link_rate(near->gpu);
	struct gputopo_nvlink links = { far->kind, far->gpu, 0, bandwidth };

	/* Without the rate of one link, all that is known is that there is one. */
	if (rate > 0)
		links.count = (int)((bandwidth + rate / 2) / rate);
	else if (bandwidth > 0)
		links.count = 1;
	gputopo__gpu_add_nvlinks(file->topology, near->gpu, links);
	near->gpu->facts[GPUTOPO_FACT_NVLINKS].source = GPUTOPO_SOURCE_HWLOC;
}

static void *find_node(struct hwloc_file *file, int64_t id)
{
	return id < GPUTOPO_MAX_NODES ? gputopo__node_find(file->topology, (int)id) : NULL;
}

static void *find_link_end(struct hwloc_file *file, int64_t gp_index)
{
	list_for_each(struct link_end *, end, &file->link_ends)
		if (end->gp_index == gp_index)
			return end;
	return NULL;
}

static void read_matrix(struct hwloc_file *file, const struct xml_element *matrix,
			void *(*find)(struct hwloc_file *, int64_t),
			void (*take)(struct hwloc_file *, void *, void *, int64_t))
{
	struct numbers indexes = { matrix->first_child, "indexes", "" };
	struct numbers values = { matrix->first_child, "u64values", "" };
	int64_t size =
		gputopo__parse_number(gputopo__xml_get(matrix, "nbobjs"), 10, GPUTOPO_MAX_NODES);
	void **objects = gputopo__alloc(file->arena, size > 0 ? (size_t)size : 0, sizeof(*objects));
	int64_t number = size;

	if (!objects)
		return;
	for (int64_t i = 0; i < size && (number = next_number(&indexes)) >= 0; i++)
		objects[i] = find(file, number);
	for (int64_t i = 0; number >= 0 && i < size * size; i++) {
		number = next_number(&values);
		if (number >= 0 && objects[i / size] && objects[i % size])
			take(file, objects[i / size], objects[i % size], number);
	}
	if (number < 0)
		gputopo__refuse(file->load, matrix->line, -EINVAL,
				"the matrix does not have the numbers that nbobjs promises");
}

void gputopo__hwloc_read_matrices(struct hwloc_file *file, const struct xml_element *top)
{
	xml_for_each_child(matrix, top, NULL) {
		int kind = gputopo__xml_int(matrix, "kind");

		if (!gputopo__after(matrix->name, "distances2"))
			continue;
		if (gputopo__xml_has(matrix, "name", file->topology->vendor->hwloc_link_matrix))
			read_matrix(file, matrix, find_link_end, add_nvlinks);
		else if (gputopo__xml_has(matrix, "type", "NUMANode") && kind > 0 &&
			 (kind & MEANS_LATENCY))
			read_matrix(file, matrix, find_node, set_distance);
	}
}
