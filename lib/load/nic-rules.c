/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include <fnmatch.h>

/* No name holds white space, so it may stand anywhere between them. */
#define SPACE " \t\r\n"

struct nic_list {
	struct list patterns;
	bool excludes;
};

struct pair {
	const char *gpu;
	struct list nics;
};

static int parse_list(struct arena *arena, const char *text, struct nic_list *list,
		      struct gputopo_error *error)
{
	struct list words = gputopo__split(arena, text, "," SPACE);

	*list = (struct nic_list){ .excludes = gputopo__after(gputopo__list_at(&words, 0), "^") };
	list_for_each(const char *, word, &words) {
		if (*word == '^' && !list->excludes)
			return FAIL(error, -EINVAL,
				    "in the list of NICs \"%s\", a ^ must come first", text);
		if (*word == '^')
			word++;
		if (*word)
			gputopo__list_add(arena, &list->patterns, word);
	}
	if (arena->failed)
		return FAIL_NO_MEMORY(error);
	if (list->excludes && list->patterns.count == 0)
		return FAIL(error, -EINVAL, "the list of NICs has nothing after its ^");
	return 0;
}

static bool parse_pair(struct arena *arena, const char *text, struct pair *pair)
{
	const char *sign = strchr(text, '=');

	if (!sign || strchr(sign + 1, '='))
		return false;

	const char *left = gputopo__copy(arena, text, (size_t)(sign - text));
	struct list gpus = gputopo__split(arena, left, SPACE);
	pair->gpu = gputopo__list_at(&gpus, 0);
	pair->nics = gputopo__split(arena, sign + 1, "+" SPACE);
	return gpus.count == 1 && pair->nics.count > 0;
}

static int parse_map(struct arena *arena, const char *text, struct list *pairs,
		     struct gputopo_error *error)
{
	struct list entries = gputopo__split(arena, text, ",");

	list_for_each(const char *, entry, &entries) {
		if (entry[strspn(entry, SPACE)] == '\0')
			continue;

		struct pair *pair = gputopo__list_new(arena, pairs, sizeof(*pair));
		bool is_pair = pair && parse_pair(arena, entry, pair);
		if (!is_pair && !arena->failed)
			return FAIL(error, -EINVAL,
				    "in the map of NICs, \"%s\" is not GPU=NIC or GPU=NIC+NIC",
				    entry);
	}
	return arena->failed ? FAIL_NO_MEMORY(error) : 0;
}

int gputopo_options_set_nics(struct gputopo_options *options, const char *list,
			     struct gputopo_error *error)
{
	SCRATCH struct arena scratch = { 0 };
	struct nic_list parsed;
	int status = parse_list(&scratch, list, &parsed, error);

	if (status == 0 && gputopo__replace_text(options, &options->nics, list) < 0)
		return FAIL_NO_MEMORY(error);
	return status;
}

int gputopo_options_set_nic_map(struct gputopo_options *options, const char *map,
				struct gputopo_error *error)
{
	SCRATCH struct arena scratch = { 0 };
	struct list pairs = { 0 };
	int status = parse_map(&scratch, map, &pairs, error);

	if (status == 0 && gputopo__replace_text(options, &options->nic_map, map) < 0)
		return FAIL_NO_MEMORY(error);
	return status;
}

static bool matches(const char *pattern, const struct gputopo_nic *nic)
{
	enum gputopo_fabric fabric = gputopo__fabric_named(pattern);
	pci_address address;

	if (fabric != GPUTOPO_FABRIC_UNKNOWN)
		return nic->fabric == fabric;
	if (gputopo__address_parse(pattern, &address))
		return nic->pci->address == address;
	return fnmatch(pattern, gputopo__nic_label(nic), 0) == 0;
}

static int apply_list(struct load *load)
{
	struct nic_list list;
	bool any_matches = false;
	int status = parse_list(load->arena, load->options->nics, &list, load->error);

	if (status < 0 || list.patterns.count == 0)
		return status;
	for_each_nic(nic, load->topology)
		nic->is_ruled_out = !list.excludes;
	list_for_each(const char *, pattern, &list.patterns) {
		bool is_name = !strpbrk(pattern, "*?[") &&
			       gputopo__fabric_named(pattern) == GPUTOPO_FABRIC_UNKNOWN;
		bool is_found = false;

		for_each_nic(nic, load->topology) {
			if (matches(pattern, nic)) {
				nic->is_ruled_out = list.excludes;
				is_found = true;
			}
		}
		any_matches |= is_found;

		/* A pattern or a fabric may well match nothing, but a name that does is likely a
		 * slip. */
		if (is_name && !is_found)
			WARN(load->topology, "nics-mismatch",
			     "the list of NICs names \"%s\", but no NIC here has that name",
			     pattern);
	}
	if (any_matches || list.excludes)
		return 0;
	return FAIL(load->error, -ENODEV, "the list of NICs \"%s\" matches no NIC here",
		    load->options->nics);
}

/* A job that has only some GPUs cannot tell the others' ordinals, and may not see their UUIDs. */
static bool has_gpus_out_of_sight(const struct gputopo_topology *topology)
{
	for_each_gpu(gpu, topology)
		if (gpu->state == GPUTOPO_GPU_HIDDEN || gpu->state == GPUTOPO_GPU_INACCESSIBLE)
			return true;
	return false;
}

static int handle_unknown_gpu(struct load *load, const char *name,
			      const struct gputopo_error *cause)
{
	pci_address address;
	bool may_be_out_of_sight =
		cause->code != -EINVAL && !gputopo__address_parse(name, &address);

	if (load->options->has_only_gpu)
		return 0;
	if (may_be_out_of_sight && has_gpus_out_of_sight(load->topology)) {
		load->topology->nic_map_is_relative = true;
		WARN(load->topology, "nics-mismatch",
		     "the map of NICs names GPU %s, which this process does not see; only PCI "
		     "addresses mean the same to every process",
		     name);
		return 0;
	}
	return FAIL(load->error, -ENODEV, "in the map of NICs: %.450s", cause->message);
}

static int apply_pair(struct load *load, const struct pair *pair)
{
	const struct gputopo_gpu *found;
	struct gputopo_error cause;

	if (gputopo_gpu_find(load->topology, pair->gpu, &found, &cause) < 0)
		return handle_unknown_gpu(load, pair->gpu, &cause);
	if (gputopo__parse_int(pair->gpu) >= 0 && has_gpus_out_of_sight(load->topology))
		load->topology->nic_map_is_relative = true;

	struct gputopo_gpu *gpu = found->pci->gpu;
	list_for_each(const char *, name, &pair->nics) {
		struct gputopo_nic *nic =
			(struct gputopo_nic *)gputopo_nic_find(load->topology, name);

		if (!nic)
			return FAIL(load->error, -ENODEV,
				    "in the map of NICs: \"%s\" names no NIC here", name);
		nic->is_mapped = true;
		if (!gputopo__list_has(&gpu->mapped_nics, nic))
			gputopo__list_add(load->arena, &gpu->mapped_nics, nic);
	}
	return 0;
}

void gputopo__apply_nic_rules(struct load *load)
{
	struct list pairs = { 0 };

	gputopo__nics_sort(load->topology);
	load->status = apply_list(load);
	if (load->status == 0)
		load->status = parse_map(load->arena, load->options->nic_map, &pairs, load->error);
	for (size_t i = 0; i < pairs.count && load->status == 0; i++)
		load->status = apply_pair(load, pairs.items[i]);
}
