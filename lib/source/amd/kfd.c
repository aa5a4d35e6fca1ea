/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

#define MOST_NODES (GPUTOPO_MAX_NODES + GPUTOPO_MAX_GPUS * MOST_PARTITIONS)
#define MOST_SIMDS (1 << 20)

/* Ids fill all 64 bits. */
static bool find_property(const char *text, const char *key, uint64_t *number)
{
	for (const char *line = text; line && *line; line += *line == '\n') {
		const char *digits = gputopo__after(gputopo__after(line, key), " ");
		char *end;

		line = strchrnul(line, '\n');
		if (!digits || !isdigit((unsigned char)*digits))
			continue;
		errno = 0;
		*number = strtoull(digits, &end, 10);
		return errno == 0 && end + strspn(end, " \r") == line;
	}
	return false;
}

int64_t gputopo__kfd_property(const char *text, const char *key, int64_t most)
{
	uint64_t number;

	if (!find_property(text, key, &number) || number > (uint64_t)most)
		return UNKNOWN;
	return (int64_t)number;
}

/* KFD writes 0 for what it does not know. */
static int nonzero_property(const char *text, const char *key, int most)
{
	int number = (int)gputopo__kfd_property(text, key, most);

	return number ? number : UNKNOWN;
}

static enum kfd_kind parse_node(struct arena *arena, const char *text, struct kfd_node *node)
{
	int simds = (int)gputopo__kfd_property(text, "simd_count", MOST_SIMDS);
	int simds_per_unit = nonzero_property(text, "simd_per_cu", MOST_SIMDS);
	int64_t location = gputopo__kfd_property(text, "location_id", UINT16_MAX);
	int64_t domain = gputopo__kfd_property(text, "domain", UINT32_MAX);
	uint64_t id;

	if (simds == 0)
		return KFD_CPU;
	node->minor = nonzero_property(text, "drm_render_minor", INT_MAX);
	if (simds < 0 || location < 0 || node->minor < 0)
		return KFD_DAMAGED;

	/* Old kernels give no domain, and their runtimes take it to be 0. */
	node->location = (pci_address)location;
	if (domain > 0)
		node->location |= (pci_address)domain << 16;
	node->compute_units = simds_per_unit > 0 ? simds / simds_per_unit : UNKNOWN;
	node->gfx_version = nonzero_property(text, "gfx_target_version", INT_MAX);
	node->clock_mhz = nonzero_property(text, "max_engine_clk_fcompute", INT_MAX);
	if (find_property(text, "unique_id", &id))
		node->uuid = gputopo__amd_uuid(arena, id);
	return KFD_GPU;
}

static enum kfd_kind read_node(struct load *load, struct kfd_node *node)
{
	struct reader *reader = load->reader;
	const char *text = gputopo__read(reader, QUIET, KFD_NODES "/%d/properties", node->number);

	if (reader->status == -EPERM)
		return KFD_REFUSED;
	if (reader->status < 0) {
		/* Reading it again gives the warning that names the cause. */
		gputopo__read(reader, NEEDED, KFD_NODES "/%d/properties", node->number);
		return KFD_DAMAGED;
	}

	enum kfd_kind kind = parse_node(load->arena, text, node);
	if (kind == KFD_DAMAGED)
		gputopo__reader_garbled(reader);
	return kind;
}

struct kfd *gputopo__kfd_read(struct load *load)
{
	struct kfd *kfd = gputopo__alloc(load->arena, 1, sizeof(*kfd));
	const char *name;

	if (!kfd)
		return NULL;

	/* The names come sorted by their numbers. */
	struct list names = gputopo__read_directory(load->reader, KFD_NODES);
	kfd->is_present = load->reader->status != -ENOENT;
	kfd->has_damaged_nodes = kfd->is_present && load->reader->status < 0;
	list_for_each(name, &names) {
		int number = (int)gputopo__parse_number(name, 10, MOST_NODES);

		if (number < 0 || gputopo__kfd_node(kfd, number))
			continue;

		struct kfd_node *node = gputopo__list_new(load->arena, &kfd->nodes, sizeof(*node));
		if (!node)
			return NULL;
		node->number = number;
		node->kind = read_node(load, node);
		kfd->has_refused_nodes |= node->kind == KFD_REFUSED;
		kfd->has_damaged_nodes |= node->kind == KFD_DAMAGED;
	}
	return kfd;
}

const struct kfd_node *gputopo__kfd_node(const struct kfd *kfd, int64_t number)
{
	const struct kfd_node *node;

	list_for_each(node, &kfd->nodes)
		if (node->number == number)
			return node;
	return NULL;
}
