/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#define NVME_DIR "/sys/class/nvme"
#define BLOCK_DIR "/sys/class/block"

/* NULL for a drive that is reached over a network, since it has no PCI function. */
static struct gputopo_disk *add_disk(struct load *load, const char *class_folder, const char *name)
{
	if (!gputopo__after(name, "nvme"))
		return NULL;

	struct gputopo_pci *pci = gputopo__add_function(load, class_folder, name);
	if (!pci)
		return NULL;
	gputopo__read_ids(load, pci);

	struct gputopo_disk *disk = gputopo__disk_add(load->topology, pci);
	if (disk)
		gputopo__disk_learn_name(load->topology, disk, name);
	return disk;
}

/* With multipath the block devices lie elsewhere, but each has a hidden twin in this folder. */
static void read_controller(struct load *load, const char *name)
{
	struct gputopo_disk *disk = add_disk(load, NVME_DIR, name);

	if (!disk)
		return;

	struct list entries = gputopo__read_directory(load->reader, NVME_DIR "/%s", name);
	list_for_each(const char *, entry, &entries)
		if (gputopo__after(entry, "nvme"))
			gputopo__disk_learn_name(load->topology, disk, entry);
}

void gputopo__read_disks(struct load *load)
{
	size_t earlier_gaps = load->reader->gaps;
	struct list names = gputopo__read_directory(load->reader, NVME_DIR);

	list_for_each(const char *, name, &names)
		read_controller(load, name);

	/* A copy of sysfs may have the block devices only. */
	if (names.count == 0 && !load->is_complete) {
		names = gputopo__read_directory(load->reader, BLOCK_DIR);
		list_for_each(const char *, name, &names)
			add_disk(load, BLOCK_DIR, name);
	}
	if (load->reader->gaps == earlier_gaps)
		load->topology->sources[GPUTOPO_HOST_DISKS] = GPUTOPO_SOURCE_SYSFS;
	else
		load->topology->disks.count = 0;
}
