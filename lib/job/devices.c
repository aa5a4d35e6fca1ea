/* SPDX-License-Identifier: Apache-2.0 */
/* The machine's devices, and their names. */
#include "job/job.h"

static bool can_open(const struct gputopo_gpu *gpu)
{
	return gpu->state == GPUTOPO_GPU_OK || gpu->state == GPUTOPO_GPU_HIDDEN;
}

int gputopo__count_usable_gpus(const struct gputopo_topology *topology)
{
	int count = 0;

	for_each_gpu(gpu, topology)
		count += gpu->state == GPUTOPO_GPU_OK;
	return count;
}

/* A UUID may be cut short. */
static bool is_named(const char *uuid, const char *name)
{
	return uuid && name && strncasecmp(uuid, name, strlen(name)) == 0;
}

/* The device that the runtime would show for an entry. Of a divided GPU, that is the first part. */
static struct device *device_for(const struct list *devices, const struct visible *entry)
{
	list_for_each(struct device *, device, devices) {
		if (device->visible.gpu != entry->gpu)
			continue;
		if (entry->partition && entry->partition != device->visible.partition)
			continue;
		if (!entry->mig_name || is_named(device->visible.mig_name, entry->mig_name))
			return device;
	}
	return NULL;
}

/* A device is its GPU's address, and for a part of the GPU "@" and the part's name or index. */
const char *gputopo__devices_text(struct arena *arena, const struct list *devices)
{
	struct list names = { 0 };

	list_for_each(const struct device *, device, devices) {
		const struct visible *entry = &device->visible;
		const char *name = entry->gpu->pci->text;

		if (entry->mig_name)
			name = gputopo__format(arena, "%s@%s", name, entry->mig_name);
		if (entry->partition)
			name = gputopo__format(arena, "%s@%d", name, entry->partition->index);
		gputopo__list_add(arena, &names, name);
	}
	return gputopo__join(arena, &names, ",");
}

/* Empty unless each is a device that this process could show to a command. */
static struct list read_entries(const struct process *process, const char *text)
{
	struct list names = gputopo__split(process->arena, text, ",");
	struct list entries = { 0 };

	if (names.count > GPUTOPO_MAX_GPUS)
		return entries;
	list_for_each(char *, name, &names) {
		struct gputopo_gpu *gpu =
			gputopo__gpu_by_address(process->topology, strsep(&name, "@"));
		struct visible entry = { .gpu = gpu };

		if (!gpu || !can_open(gpu))
			return (struct list){ 0 };
		entry.partition = gputopo_gpu_partition_at(gpu, (size_t)gputopo__parse_int(name));
		if (gpu->partitions.count == 0)
			entry.mig_name = gputopo__printable(process->arena, name);
		else if (!entry.partition || !entry.partition->selector)
			return (struct list){ 0 };
		gputopo__list_copy(process->arena, &entries, &entry, sizeof(entry));
	}
	return entries;
}

static struct list devices_for(const struct process *process, struct list entries)
{
	struct list devices = { 0 };

	list_for_each(const struct visible *, entry, &entries)
		gputopo__list_add(process->arena, &devices,
				  device_for(&process->devices.all, entry));
	return devices;
}

struct list gputopo__read_devices(const struct process *process, const char *text)
{
	return devices_for(process, read_entries(process, text));
}

/* Made-up nodes, as of numa=fake, have the same CPUs. The first of them has the cores. */
static const struct gputopo_node *node_of(const struct gputopo_topology *topology,
					  const struct gputopo_gpu *gpu)
{
	const struct gputopo_node *home = gputopo__node_find(topology, gpu->pci->node);
	int first = home ? gputopo__set_first(home->cpus) : -1;

	for_each_node(node, topology) {
		bool is_near = first >= 0 ? gputopo_set_contains(node->cpus, first)
					  : gputopo_set_overlap(node->cpus, gpu->cpus);

		if (is_near || (node == home && node->cpus))
			return node;
	}
	return NULL;
}

static void add_device(struct process *process, struct device device, bool is_openable)
{
	struct devices *devices = &process->devices;

	device.node = node_of(process->topology, device.visible.gpu);
	device.index = devices->all.count;
	device.ordinal = UNKNOWN;

	const void *added =
		gputopo__list_copy(process->arena, &devices->all, &device, sizeof(device));
	if (is_openable)
		gputopo__list_add(process->arena, &devices->openable, added);
}

/* A process that names the GPU itself gets all of its share. */
static bool names_instances(const struct process *process, const struct gputopo_gpu *gpu,
			    const struct list *entries)
{
	const char *lists[] = { process->request.gpus, process->request.rank_gpus };

	for (size_t i = 0; i < ARRAY_SIZE(lists); i++)
		if (gpu->migs.count && lists[i] && strstr(lists[i], "MIG-"))
			return true;
	list_for_each(const struct visible *, entry, entries)
		if (entry->gpu == gpu && entry->mig_name)
			return true;
	return false;
}

static void add_devices_of(struct process *process, struct gputopo_gpu *gpu,
			   const struct list *entries)
{
	struct device part = { .visible.gpu = gpu };

	if (names_instances(process, gpu, entries)) {
		list_for_each(const struct gputopo_mig *, mig, &gpu->migs) {
			part.visible.mig_name = mig->uuid;
			add_device(process, part, can_open(gpu));
		}
		list_for_each(const struct visible *, entry, entries)
			if (entry->gpu == gpu && !device_for(&process->devices.all, entry))
				add_device(process, (struct device){ *entry, .is_unlisted = true },
					   true);
		return;
	}
	if (gpu->partitions.count == 0)
		add_device(process, part, can_open(gpu));
	list_for_each(const struct partition *, partition, &gpu->partitions) {
		part.visible.partition = &partition->public;
		add_device(process, part, can_open(gpu) && partition->is_usable);
	}
}

void gputopo__list_devices(struct process *process)
{
	const struct gputopo_topology *topology = process->topology;
	struct list entries =
		read_entries(process, process->earlier ? process->earlier->devices : NULL);
	struct devices *devices = &process->devices;

	if (entries.count == 0)
		entries = topology->visible;
	for_each_gpu(gpu, topology)
		if (can_open(gpu) || gpu->state == GPUTOPO_GPU_INACCESSIBLE ||
		    gpu == process->chosen_gpu)
			add_devices_of(process, gpu, &entries);
	devices->visible = devices_for(process, entries);
	for (size_t ordinal = topology->visible.count; ordinal--;) {
		struct device *device = device_for(&devices->all, topology->visible.items[ordinal]);

		if (device)
			device->ordinal = (int)ordinal;
	}
}

/*
 * A command's ordinals count among the devices that the first run saw. A program that places itself
 * means the ordinals that it has now.
 */
static const struct device *device_numbered(const struct process *process, size_t ordinal)
{
	const struct request *request = &process->request;
	bool is_inherited = request->settings[OPTION_GPU].setter == SET_BY_EARLIER_RUN;

	if (request->is_for_command || is_inherited)
		return gputopo__list_at(&process->devices.visible, ordinal);

	const struct visible *entry = gputopo__list_at(&process->topology->visible, ordinal);
	return entry ? device_for(&process->devices.all, entry) : NULL;
}

/* The part of that name, or else the first that is visible, or else the first of all. */
static const struct device *part_of(const struct devices *devices, struct gputopo_gpu *gpu,
				    const char *name)
{
	const struct visible whole = { .gpu = gpu };

	list_for_each(const struct device *, device, &devices->all) {
		const struct visible *part = &device->visible;

		if (part->gpu == gpu &&
		    is_named(part->partition ? part->partition->uuid : part->mig_name, name))
			return device;
	}

	const struct device *shown = device_for(&devices->visible, &whole);
	return shown ? shown : device_for(&devices->all, &whole);
}

int gputopo__find_devices(const struct process *process, struct list names, bool must_be_usable,
			  struct list *devices, struct gputopo_error *error)
{
	list_for_each(const char *, name, &names) {
		int ordinal = gputopo__parse_int(name);
		const struct device *device =
			ordinal >= 0 ? device_numbered(process, (size_t)ordinal) : NULL;
		const struct gputopo_gpu *gpu = device ? device->visible.gpu : NULL;
		int status = device ? 0 : gputopo_gpu_find(process->topology, name, &gpu, error);

		if (status < 0)
			return status;
		if (!device)
			device = part_of(&process->devices, (struct gputopo_gpu *)gpu, name);

		bool is_usable = gpu->state == GPUTOPO_GPU_OK ||
				 gputopo__list_has(&process->devices.visible, device);
		if (!device || (must_be_usable && !is_usable))
			return FAIL(error, -ENODEV,
				    "GPU %s is %s, so %s would not show it to this process",
				    gpu->pci->text, gputopo_gpu_state_name(gpu->state),
				    gpu->topology->vendor->runtime);
		gputopo__list_add(process->arena, devices, device);
	}
	return 0;
}
