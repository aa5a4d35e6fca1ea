/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

struct gputopo_gpu *gputopo__gpu_by_uuid(const struct list *gpus, const char *name)
{
	struct gputopo_gpu *found = NULL;

	list_for_each(struct gputopo_gpu *, gpu, gpus) {
		if (!gpu->topology->vendor->answers_to(gpu, name))
			continue;
		if (found)
			return NULL;
		found = gpu;
	}
	return found;
}

static int compare_uuids(const void *a, const void *b)
{
	return strcmp(gputopo_gpu_uuid(a), gputopo_gpu_uuid(b));
}

static int compare_with_slot(const void *uuid, const void *slot)
{
	return strcmp(uuid, gputopo_gpu_uuid(*(void *const *)slot));
}

/* The GPU with exactly that UUID, which may be NULL, or NULL. */
static const struct gputopo_gpu *in_index(const struct list *index, const char *uuid)
{
	void **slot = NULL;

	if (uuid && index->count)
		slot = bsearch(uuid, index->items, index->count, sizeof(*slot), compare_with_slot);
	return slot ? *slot : NULL;
}

void gputopo__index_uuids(struct gputopo_topology *topology)
{
	struct list index = { 0 };

	for_each_gpu(gpu, topology)
		if (gpu->uuid)
			gputopo__list_add(&topology->arena, &index, gpu);
	gputopo__list_sort(&index, compare_uuids);
	for_each_gpu(gpu, topology) {
		if (gpu->uuid && in_index(&index, gpu->uuid) != gpu)
			return;
		for_each_partition(partition, gpu) {
			const struct gputopo_gpu *owner = in_index(&index, partition->public.uuid);

			if (owner && owner != gpu)
				return;
		}
	}
	topology->gpus_by_uuid = index;
}

static const struct gputopo_gpu *by_minor(const struct gputopo_topology *topology, int minor)
{
	for_each_gpu(gpu, topology)
		if (gputopo__gpu_has_minor(gpu, minor))
			return gpu;
	return NULL;
}

/* An address without a domain means domain 0, or else the one domain that has such a GPU. */
static const struct gputopo_gpu *by_address(const struct gputopo_topology *topology,
					    const char *name, pci_address address)
{
	const struct gputopo_gpu *found = gputopo__gpu_by_address(topology, name);

	if (found || strchr(name, ':') != strrchr(name, ':'))
		return found;
	for_each_gpu(gpu, topology) {
		if ((gpu->pci->address & 0xffff) != address)
			continue;
		if (found)
			return NULL;
		found = gpu;
	}
	return found;
}

/* "GPU0", where the source is a table without addresses. */
static const struct gputopo_gpu *by_label(const struct gputopo_topology *topology, const char *name)
{
	int index = gputopo__parse_int(gputopo__after(name, "GPU"));
	const struct gputopo_gpu *gpu = index < 0 ? NULL : gputopo_gpu_at(topology, (size_t)index);

	return gpu && gpu->pci->stated_paths ? gpu : NULL;
}

static int explain_missing_ordinal(const struct gputopo_topology *topology, int ordinal,
				   struct gputopo_error *error)
{
	const struct vendor *vendor = topology->vendor;

	if (topology->visible.count)
		return FAIL(error, -ENODEV, "there is no GPU %d: %s would show this process %zu",
			    ordinal, vendor->runtime, topology->visible.count);
	for_each_gpu(gpu, topology)
		if (gpu->state == GPUTOPO_GPU_OK)
			return FAIL(error, -ENODATA,
				    "which GPU has ordinal %d is unknown; name it by PCI address "
				    "or UUID",
				    ordinal);
	if (topology->gpus.count)
		return FAIL(error, -ENODEV, "there is no GPU %d: %s would show this process none",
			    ordinal, vendor->runtime);
	return FAIL(error, -ENODEV, "there is no GPU %d: no usable %s GPU was found", ordinal,
		    vendor->name);
}

int gputopo_gpu_find(const struct gputopo_topology *topology, const char *name,
		     const struct gputopo_gpu **gpu, struct gputopo_error *error)
{
	int ordinal = gputopo__parse_int(name);
	int minor = gputopo__parse_int(gputopo__after(name, "minor:"));
	const struct gputopo_gpu *found;
	pci_address address;

	if (ordinal >= 0) {
		found = gputopo_visible_at(topology, (size_t)ordinal);
		if (!found)
			return explain_missing_ordinal(topology, ordinal, error);
	} else if (minor >= 0) {
		found = by_minor(topology, minor);
	} else if (gputopo__address_parse(name, &address)) {
		found = by_address(topology, name, address);
	} else if (by_label(topology, name)) {
		found = by_label(topology, name);
	} else if (topology->vendor->is_uuid(name)) {
		found = in_index(&topology->gpus_by_uuid, name);
		if (!found)
			found = gputopo__gpu_by_uuid(&topology->gpus, name);
	} else {
		return FAIL(
			error, -EINVAL,
			"\"%s\" is no GPU name: give an ordinal, a PCI address, a UUID or minor:N",
			name);
	}
	if (!found)
		return FAIL(error, -ENODEV, "\"%s\" names no GPU here, or more than one", name);
	*gpu = found;
	return 0;
}

static void add_names(struct arena *arena, const char *entry, struct list *names)
{
	size_t length = strcspn(entry, "-");
	int first = gputopo__parse_int(gputopo__copy(arena, entry, length));
	int last = gputopo__parse_int(gputopo__after(entry + length, "-"));

	if (first < 0 || last < first) {
		gputopo__list_add(arena, names, entry);
		return;
	}

	/* A longer list has a name that no GPU has, or repeats itself. */
	for (int64_t ordinal = first;
	     ordinal <= last && names->count <= GPUTOPO_MAX_RANKS && !arena->failed; ordinal++)
		gputopo__list_add(arena, names, gputopo__format(arena, "%d", (int)ordinal));
}

struct list gputopo__listed_names(struct arena *arena, const char *text)
{
	struct list entries = gputopo__split(arena, text, ", \t");
	struct list names = { 0 };

	list_for_each(const char *, entry, &entries)
		add_names(arena, entry, &names);
	return names;
}
