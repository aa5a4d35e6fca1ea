/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#define MOST_DIGITS 9

/* The numbers of "nvme0c1n2p3". Those that a name lacks are unknown. */
struct nvme_name {
	int instance;
	int controller;
	int namespace;
	int partition;
};

/* Takes `prefix` and a number from the start of `*text`, if both are there. */
static int take_number(const char **text, const char *prefix)
{
	const char *digits = gputopo__after(*text, prefix);
	size_t length = digits ? strspn(digits, "0123456789") : 0;

	if (length == 0 || length > MOST_DIGITS)
		return UNKNOWN;
	*text = digits + length;
	return (int)strtol(digits, NULL, 10);
}

static bool parse_name(const char *text, struct nvme_name *name)
{
	name->instance = take_number(&text, "nvme");
	name->controller = take_number(&text, "c");
	name->namespace = take_number(&text, "n");
	name->partition = take_number(&text, "p");
	return name->instance >= 0 && *text == '\0';
}

static uint64_t disk_key(const void *disk)
{
	return gputopo_disk_pci(disk)->address;
}

struct gputopo_disk *gputopo__disk_add(struct gputopo_topology *topology, struct gputopo_pci *pci)
{
	struct gputopo_disk *disk = gputopo__sorted_find(&topology->disks, disk_key, pci->address);
	struct gputopo_disk added = { .pci = pci };

	if (disk)
		return disk;
	return gputopo__sorted_copy(&topology->arena, &topology->disks, disk_key, &added,
				    sizeof(added));
}

void gputopo__disk_learn_name(struct gputopo_topology *topology, struct gputopo_disk *disk,
			      const char *text)
{
	struct arena *arena = &topology->arena;
	struct nvme_name name;

	if (!parse_name(text, &name) || name.partition >= 0)
		return;
	if (!disk->name)
		disk->name = gputopo__format(
			arena, "nvme%d", name.controller >= 0 ? name.controller : name.instance);
	if (name.namespace >= 0)
		gputopo__list_add(
			arena, &disk->blocks,
			gputopo__format(arena, "nvme%dn%d", name.instance, name.namespace));
}

/* The disk's name, or else its address. */
static const char *disk_label(const struct gputopo_disk *disk)
{
	return disk->name ? disk->name : disk->pci->text;
}

static bool answers_to(const struct gputopo_disk *disk, const char *text)
{
	struct nvme_name wanted, own;
	pci_address address;

	if (gputopo__address_parse(text, &address))
		return disk->pci->address == address;
	if (disk->name && strcmp(disk->name, text) == 0)
		return true;
	if (!parse_name(text, &wanted))
		return false;
	list_for_each(const char *, block, &disk->blocks)
		if (parse_name(block, &own) && own.instance == wanted.instance &&
		    own.namespace == wanted.namespace)
			return true;
	return false;
}

int gputopo_disk_find(const struct gputopo_topology *topology, const char *name,
		      const struct gputopo_disk **disk, struct gputopo_error *error)
{
	const char *file = gputopo__after(name, "/dev/");
	const struct gputopo_disk *found = NULL;

	for_each_disk(candidate, topology) {
		if (!answers_to(candidate, file ? file : name))
			continue;
		if (!found)
			found = candidate;
		if (candidate->pci->node != found->pci->node)
			return FAIL(error, -ENODEV,
				    "%s is reached through both %s and %s, which are on different "
				    "nodes; name one of those",
				    name, disk_label(found), disk_label(candidate));
	}
	if (!found)
		return FAIL(error, -ENODEV, "\"%s\" names no NVMe drive on this machine's PCI bus",
			    name);
	*disk = found;
	return 0;
}

size_t gputopo_disk_count(const struct gputopo_topology *topology)
{
	return topology->disks.count;
}

const struct gputopo_disk *gputopo_disk_at(const struct gputopo_topology *topology, size_t index)
{
	return gputopo__list_at(&topology->disks, index);
}

const char *gputopo_disk_name(const struct gputopo_disk *disk)
{
	return disk->name;
}

const struct gputopo_pci *gputopo_disk_pci(const struct gputopo_disk *disk)
{
	return disk->pci;
}

const struct gputopo_set *gputopo_disk_cpus(const struct gputopo_disk *disk)
{
	return disk->cpus;
}

size_t gputopo_disk_block_count(const struct gputopo_disk *disk)
{
	return disk->blocks.count;
}

const char *gputopo_disk_block_at(const struct gputopo_disk *disk, size_t index)
{
	return gputopo__list_at(&disk->blocks, index);
}

size_t gputopo_gpu_disk_count(const struct gputopo_gpu *gpu)
{
	return gpu->disks.count;
}

const struct gputopo_disk *gputopo_gpu_disk_at(const struct gputopo_gpu *gpu, size_t index)
{
	return gputopo__list_at(&gpu->disks, index);
}
