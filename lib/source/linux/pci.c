/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#define DRIVERS_DIR "/sys/bus/pci/drivers"

static const struct set_files local_cpu_files = { { "local_cpulist" }, "local_cpus" };

int gputopo__read_id(struct load *load, enum need need, const char *address, const char *file)
{
	const char *text = gputopo__read(load->reader, need, PCI_DIR "/%s/%s", address, file);
	size_t digits = strcmp(file, "class") == 0 ? 6 : 4;
	bool is_whole = gputopo__after(text, "0x") && strlen(text) == digits + 2;
	int id = is_whole ? (int)gputopo__parse_number(text, 16, INT_MAX) : UNKNOWN;

	if (text && id < 0 && need != QUIET)
		gputopo__reader_garbled(load->reader);
	return id;
}

const char *gputopo__read_pci_link(struct load *load, const char *address, const char *link)
{
	const char *target = gputopo__read_link(load->reader, PCI_DIR "/%s/%s", address, link);

	return target ? basename(target) : NULL;
}

bool gputopo__is_module(const struct load *load, const char *driver)
{
	return driver && strcmp(driver, load->topology->vendor->module) == 0;
}

void gputopo__read_ids(struct load *load, struct gputopo_pci *pci)
{
	if (pci->vendor >= 0)
		return;
	pci->vendor = gputopo__read_id(load, OPTIONAL, pci->text, "vendor");
	pci->device = gputopo__read_id(load, OPTIONAL, pci->text, "device");
	pci->class = gputopo__read_id(load, OPTIONAL, pci->text, "class");
}

void gputopo__read_fabric_ids(struct load *load, struct gputopo_pci *pci)
{
	if (pci->vendor >= 0)
		return;
	pci->vendor = gputopo__read_id(load, OPTIONAL, pci->text, "vendor");
	if (gputopo__vendor_has_fabric(pci->vendor))
		pci->device = gputopo__read_id(load, OPTIONAL, pci->text, "device");
}

void gputopo__read_physical_function(struct load *load, struct gputopo_pci *pci)
{
	pci_address address;

	if (pci->physical_function)
		return;

	const char *physical = gputopo__read_pci_link(load, pci->text, "physfn");
	if (gputopo__address_parse(physical, &address))
		pci->physical_function = physical;
}

static bool has_gpu_class(struct load *load, enum need need, const char *address)
{
	return load->topology->vendor->is_gpu(gputopo__read_id(load, need, address, "class"),
					      UNKNOWN);
}

static bool is_gpu(struct load *load, const char *address)
{
	int vendor = gputopo__read_id(load, OPTIONAL, address, "vendor");

	if (load->reader->status == -ENOENT && has_gpu_class(load, QUIET, address))
		WARN(load->topology, "bad-file",
		     PCI_DIR "/%s/vendor: the file is missing, so a GPU may be left out", address);
	if (vendor != load->topology->vendor->pci_id || !has_gpu_class(load, NEEDED, address))
		return false;

	/* A host sees the virtual functions that it makes for guests. A guest has no such link. */
	return !gputopo__read_pci_link(load, address, "physfn");
}

/* The names worth probing for GPUs that the driver's list lacks. */
static struct list candidates(struct load *load, bool driver_lists_gpus)
{
	struct list names = { 0 };
	char text[ADDRESS_TEXT_SIZE];

	if (load->options->has_only_gpu) {
		gputopo__address_format(load->options->only_gpu, text);
		gputopo__list_add(load->arena, &names, gputopo__format(load->arena, "%s", text));
		return names;
	}
	if (!WANTS(load, GPUTOPO_LOAD_ALL_GPUS)) {
		/* Placement counts other jobs' GPUs too, and the driver's folder is short. */
		if (driver_lists_gpus && !WANTS(load, GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_ALLOWED))
			return names;
		names = gputopo__read_directory(load->reader, DRIVERS_DIR "/%s",
						load->topology->vendor->module);
		if (names.count || (load->is_live && !driver_lists_gpus))
			return names;
	}
	return gputopo__read_directory(load->reader, PCI_DIR);
}

struct list gputopo__unlisted_gpus(struct load *load, bool driver_lists_gpus)
{
	struct list names = candidates(load, driver_lists_gpus);
	struct list gpus = { 0 };
	pci_address address;

	list_for_each(const char *, name, &names) {
		if (gpus.count > GPUTOPO_MAX_GPUS || !gputopo__address_parse(name, &address))
			continue;
		if (!gputopo__pci_find(load->topology, address) && is_gpu(load, name))
			gputopo__list_add(load->arena, &gpus, name);
	}
	return gpus;
}

static bool is_below_hyper_v(const char *link)
{
	return link && (strstr(link, "/VMBUS:") || strstr(link, "/MSFT1000:"));
}

/* A link holds "pci0000:16/0000:16:02.0/0000:17:00.0", after whatever ACPI or Hyper-V add. */
static void attach_by_link(struct load *load, struct gputopo_pci *pci, const char *link)
{
	struct list parts = gputopo__split(load->arena, link, "/");
	struct gputopo_pci *parent = NULL;
	size_t first = 0;
	pci_address address;

	if (is_below_hyper_v(link))
		load->topology->is_hyper_v = true;

	/* VMD starts a second root, whose ports really hang off the first one's host bridge. */
	for (size_t i = 0; i < parts.count; i++) {
		if (!gputopo__address_parse_bus(gputopo__after(parts.items[i], "pci"), &address))
			continue;
		if (!parent)
			parent = gputopo__host_bridge_add(load->topology, address);
		first = i + 1;
	}
	for (size_t i = first; parent && i + 1 < parts.count; i++) {
		if (!gputopo__address_parse(parts.items[i], &address))
			continue;

		struct gputopo_pci *bridge = gputopo__pci_add(load->topology, address);
		if (bridge && bridge != pci && !bridge->gpu) {
			gputopo__pci_attach_bridge(bridge, parent);
			parent = bridge;
		}
	}
	gputopo__pci_attach(pci, parent);
}

void gputopo__read_pci_ancestors(struct load *load, struct gputopo_pci *pci)
{
	attach_by_link(load, pci, gputopo__read_link(load->reader, PCI_DIR "/%s", pci->text));
}

static void read_node(struct load *load, struct gputopo_pci *pci)
{
	struct gputopo_topology *topology = load->topology;
	bool must_exist = pci->gpu && topology->nodes.count > 1 && load->is_complete;
	enum need need = must_exist ? NEEDED : OPTIONAL;
	int64_t node = gputopo__read_number(load->reader, need, PCI_DIR "/%s/numa_node", pci->text);

	if (node >= GPUTOPO_MAX_NODES ||
	    (node >= 0 && topology->nodes.count && !gputopo__node_find(topology, (int)node))) {
		WARN(topology, "topology-inconsistent", "%s names a node that is not online",
		     load->reader->path);
		pci->node_is_offline = true;
		return;
	}
	gputopo__pci_set_node(pci, (int)node, GPUTOPO_SOURCE_SYSFS);
	if (node >= 0 || topology->nodes.count <= 1)
		return;

	bool is_missing = load->reader->status == -ENOENT;
	pci->local_cpus = gputopo__read_set(load->reader, OPTIONAL, &local_cpu_files, PCI_DIR "/%s",
					    pci->text);
	if (is_missing && !pci->local_cpus && pci->gpu)
		WARN(topology, "bad-file", PCI_DIR "/%s/numa_node: the file is missing", pci->text);
}

/* `link` leads to a device of the function. It shows the bridges too, unless it starts there. */
static struct gputopo_pci *add_endpoint(struct load *load, pci_address address, const char *link)
{
	struct gputopo_pci *pci = gputopo__pci_find(load->topology, address);

	if (pci)
		return pci->kind == GPUTOPO_PCI_ENDPOINT ? pci : NULL;
	pci = gputopo__pci_add(load->topology, address);
	if (!pci)
		return NULL;
	read_node(load, pci);
	attach_by_link(load, pci, link);
	if (!pci->parent)
		gputopo__read_pci_ancestors(load, pci);
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		gputopo__read_ids(load, pci);
	return pci;
}

struct gputopo_pci *gputopo__add_function(struct load *load, const char *class_folder,
					  const char *name)
{
	const char *link = gputopo__read_link(load->reader, "%s/%s", class_folder, name);
	pci_address address;

	/* Copies of sysfs may have a folder in place of the link. */
	if (load->reader->status == -EINVAL)
		link = gputopo__read_link(load->reader, "%s/%s/device", class_folder, name);
	if (!link || strstr(link, "/usb") || strstr(link, "/virtual/"))
		return NULL;

	struct list parts = gputopo__split(load->arena, link, "/");
	for (size_t i = parts.count; i--;)
		if (gputopo__address_parse(parts.items[i], &address))
			return add_endpoint(load, address, link);
	return NULL;
}

/* For a load of one GPU: whether the bus has several, and all of them are on node 0. */
static bool bus_has_all_gpus_on_node_0(struct load *load)
{
	struct list names = gputopo__read_directory(load->reader, DRIVERS_DIR "/%s",
						    load->topology->vendor->module);
	size_t count = 0;
	pci_address address;

	if (names.count == 0)
		names = gputopo__read_directory(load->reader, PCI_DIR);
	list_for_each(const char *, name, &names) {
		if (!gputopo__address_parse(name, &address) || !is_gpu(load, name))
			continue;
		if (gputopo__read_number(load->reader, QUIET, PCI_DIR "/%s/numa_node", name) != 0)
			return false;
		count++;
	}
	return count > 1;
}

/* Hyper-V reports node 0 for "unknown". That shows only in all GPUs of several nodes having it. */
static void doubt_hyper_v(struct load *load)
{
	struct gputopo_topology *topology = load->topology;
	bool is_partial = load->options->has_only_gpu;
	size_t least_gpus = is_partial ? 1 : 2;

	if (topology->nodes.count < 2 || topology->gpus.count < least_gpus)
		return;
	for_each_gpu(gpu, topology)
		if (gpu->pci->node != 0)
			return;

	const char *address = gputopo_gpu_at(topology, 0)->pci->text;
	if (!is_below_hyper_v(gputopo__read_link(load->reader, PCI_DIR "/%s", address)))
		return;
	if (is_partial && !bus_has_all_gpus_on_node_0(load))
		return;
	for_each_gpu(gpu, topology)
		gpu->pci->node_is_doubtful = true;
}

static void read_gpu_function(struct load *load, struct gputopo_gpu *gpu)
{
	struct reader *reader = load->reader;
	struct gputopo_pci *pci = gpu->pci;

	pci->vendor = load->topology->vendor->pci_id;
	pci->device = gputopo__read_id(load, OPTIONAL, pci->text, "device");
	if (reader->status == -ENOENT) {
		if (!gputopo__can_access(reader, F_OK, PCI_DIR "/%s", pci->text)) {
			/* A sandbox may show no bus at all, or an empty one. */
			if (gputopo__read_directory(reader, PCI_DIR).count)
				gputopo__gpu_set_state(gpu, GPUTOPO_GPU_LOST, GPUTOPO_SOURCE_SYSFS);
			return;
		}
		WARN(load->topology, "bad-file", PCI_DIR "/%s/device: the file is missing",
		     pci->text);
	}
	if (WANTS(load, GPUTOPO_LOAD_LINKS))
		pci->class = gputopo__read_id(load, OPTIONAL, pci->text, "class");
	if (gpu->state == GPUTOPO_GPU_NO_DRIVER) {
		const char *driver = gputopo__read_pci_link(load, pci->text, "driver");

		if (!gputopo__is_module(load, driver))
			pci->other_driver = gputopo__printable(load->arena, driver);
	}
	read_node(load, pci);
	if (WANTS(load, GPUTOPO_LOAD_NICS | GPUTOPO_LOAD_DISKS | GPUTOPO_LOAD_LINKS))
		gputopo__read_pci_ancestors(load, pci);
}

void gputopo__read_gpu_functions(struct load *load)
{
	for_each_gpu(gpu, load->topology)
		read_gpu_function(load, gpu);
	doubt_hyper_v(load);
}
