/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#include "source/linux/linux.h"

#include <string.h>
#include <unistd.h>

static struct gputopo_gpu *add_gpu(struct load *load, pci_address address)
{
	struct gputopo_topology *topology = load->topology;

	if (topology->gpus.count > GPUTOPO_MAX_GPUS)
		return NULL;
	return gputopo__gpu_add(topology, gputopo__pci_add(topology, address),
				GPUTOPO_SOURCE_SYSFS);
}

/*
 * KFD puts a partition's number where the PCI function belongs, and no such function is on the bus.
 * A virtual function may really have a number other than 0.
 */
static pci_address address_of(struct load *load, const struct kfd_node *node)
{
	pci_address slot = ADDRESS_SLOT(node->location);
	const struct gputopo_pci *first = gputopo__pci_find(load->topology, slot);
	char text[ADDRESS_TEXT_SIZE];

	if (node->location == slot)
		return slot;
	if (first && first->gpu && first->gpu->partitions.count > 1)
		return slot;
	gputopo__address_format(node->location, text);
	if (gputopo__can_access(load->reader, F_OK, PCI_DIR "/%s", text))
		return node->location;
	return slot;
}

static void add_node(struct load *load, struct kfd *kfd, struct kfd_node *node)
{
	const struct gputopo_options *options = load->options;

	if (options->has_only_gpu &&
	    ADDRESS_SLOT(options->only_gpu) != ADDRESS_SLOT(node->location))
		return;

	pci_address address = address_of(load, node);
	if (options->has_only_gpu && options->only_gpu != address)
		return;

	struct gputopo_gpu *gpu = add_gpu(load, address);
	struct partition *partition =
		gpu ? gputopo__partition_add(gpu, (size_t)(node->location - address)) : NULL;
	if (!partition)
		return;
	if (partition->numbers[BY_RUNTIME] >= 0) {
		WARN(load->topology, "topology-inconsistent",
		     "KFD's nodes %d and %d have the same place on the bus",
		     partition->numbers[BY_RUNTIME], node->number);
		kfd->has_damaged_nodes = true;
		return;
	}
	partition->numbers[BY_RUNTIME] = node->number;
	partition->public.minor = node->minor;
	partition->public.compute_units = node->compute_units;
	partition->public.uuid = node->uuid;
	node->partition = partition;
}

static bool is_ours(const struct load *load, const char *driver_link)
{
	return driver_link && strcmp(basename(driver_link), load->topology->vendor->module) == 0;
}

/* Whether KFD refuses more nodes than the hidden Instinct GPUs, which surely have one, explain. */
static bool may_hide_radeons(struct load *load, const struct kfd *kfd, const struct list *unlisted)
{
	const struct kfd_node *node;
	const char *name;
	int unexplained = 0;

	if (!kfd->has_refused_nodes)
		return false;
	list_for_each(node, &kfd->nodes)
		if (node->kind == KFD_REFUSED)
			unexplained++;
	list_for_each(name, unlisted) {
		int class = gputopo__read_hex(load->reader, QUIET, 6, PCI_DIR "/%s/class", name);
		int device = gputopo__read_hex(load->reader, QUIET, 4, PCI_DIR "/%s/device", name);

		if (gputopo__amd_is_accelerator(class, device) &&
		    is_ours(load, gputopo__read_link(load->reader, PCI_DIR "/%s/driver", name)))
			unexplained--;
	}
	return unexplained > 0;
}

/* Adds a GPU of the bus that no readable node of KFD names, unless it only drives a display. */
static void add_unlisted(struct load *load, const struct kfd *kfd, const char *name,
			 bool hides_radeons)
{
	struct reader *reader = load->reader;
	int class = gputopo__read_hex(reader, QUIET, 6, PCI_DIR "/%s/class", name);
	int device = gputopo__read_hex(reader, QUIET, 4, PCI_DIR "/%s/device", name);
	const char *driver = gputopo__read_link(reader, PCI_DIR "/%s/driver", name);
	bool is_driven = is_ours(load, driver);

	/* Somebody else's copy of sysfs may simply lack the driver's files. */
	bool is_partial_copy = !load->is_complete && !kfd->is_present && (is_driven || !driver);
	bool is_accelerator = gputopo__amd_is_accelerator(class, device);
	bool may_be_hidden = is_accelerator ? kfd->has_refused_nodes : hides_radeons;
	enum gputopo_gpu_state state = GPUTOPO_GPU_NO_DRIVER;
	pci_address address;

	if (!gputopo__amd_is_gpu(class, device) || !gputopo__address_parse(name, &address))
		return;
	if (is_partial_copy || (is_driven && kfd->has_damaged_nodes))
		state = GPUTOPO_GPU_OK;
	else if (is_driven && may_be_hidden)
		state = GPUTOPO_GPU_INACCESSIBLE;
	else if (!is_accelerator)
		return;

	struct gputopo_gpu *gpu = add_gpu(load, address);
	if (gpu)
		gputopo__gpu_set_state(gpu, state, GPUTOPO_SOURCE_SYSFS);
}

void gputopo__amd_find_gpus(struct load *load)
{
	struct kfd *kfd = gputopo__kfd_read(load);
	struct kfd_node *node;
	const char *name;

	if (!kfd)
		return;
	load->topology->vendor_data = kfd;
	list_for_each(node, &kfd->nodes)
		if (node->kind == KFD_GPU)
			add_node(load, kfd, node);

	bool lists_gpus = kfd->is_present && !kfd->has_damaged_nodes && !kfd->has_refused_nodes;
	struct list names = gputopo__unlisted_gpus(load, lists_gpus);
	bool hides_radeons = may_hide_radeons(load, kfd, &names);
	list_for_each(name, &names)
		add_unlisted(load, kfd, name, hides_radeons);
}
