/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#define NVIDIA_ID 0x10de
#define AMD_ID 0x1002

#define PORT_DOWN "1"
#define PORT_ACTIVE "4"

enum {
	OSDEV_BLOCK = 0,
	OSDEV_GPU = 1,
	OSDEV_NETWORK = 2,
	OSDEV_OPENFABRICS = 3,
	OSDEV_COPROCESSOR = 5
};

void hwloc_info(struct xml *xml, const char *name, const char *value)
{
	if (value)
		xml_line(xml, "<info name=\"%s\" value=\"%s\"/>", name, xml_text(value));
}

void hwloc_add_link_end(struct xml *xml, const char *type, const struct gputopo_object *object)
{
	push(&xml->link_ends, object);
	push(&xml->link_end_names, format("%s:%d", type, xml->last_index + 1));
}

static void open_device(struct xml *xml, const char *name, const char *subtype, int type)
{
	xml_line(xml, "<object type=\"OSDev\" gp_index=\"%d\"%s%s osdev_type=\"%d\">",
		 ++xml->last_index, attribute("name", name), attribute("subtype", subtype), type);
}

static void write_bare_device(struct xml *xml, const char *name, int type)
{
	if (name)
		xml_line(xml, "<object type=\"OSDev\" gp_index=\"%d\"%s osdev_type=\"%d\"/>",
			 ++xml->last_index, attribute("name", name), type);
}

static const char *kibibytes_of(const struct gputopo_gpu *gpu)
{
	return gputopo_gpu_memory(gpu) < 0 ? NULL : number_text(gputopo_gpu_memory(gpu) / 1024);
}

static void write_nvidia_gpu(struct xml *xml, const struct gputopo_gpu *gpu, size_t index)
{
	enum gputopo_source order = gputopo_gpu_source(gpu, GPUTOPO_FACT_ORDINAL);

	open_device(xml, format("nvml%zu", index), NULL, OSDEV_GPU);
	hwloc_info(xml, "GPUModel", gputopo_gpu_name(gpu));
	hwloc_info(xml, "NVIDIAUUID", gputopo_gpu_uuid(gpu));
	xml_line(xml, "</object>");

	/* A reader takes this object for CUDA's own word. */
	if (order != GPUTOPO_SOURCE_CUDA && order != GPUTOPO_SOURCE_HWLOC)
		return;
	open_device(xml, format("cuda%d", gputopo_gpu_ordinal(gpu)), "CUDA", OSDEV_COPROCESSOR);
	hwloc_info(xml, "CUDAGlobalMemorySize", kibibytes_of(gpu));
	hwloc_info(xml, "CUDAMultiProcessors", number_text(gputopo_gpu_sm_count(gpu)));
	hwloc_info(xml, "CUDACoresPerMP", number_text(gputopo_gpu_cores_per_sm(gpu)));
	xml_line(xml, "</object>");
}

/* Links lead to the first partition. */
static void write_amd_gpu(struct xml *xml, const struct gputopo_gpu *gpu)
{
	for (size_t i = 0; i == 0 || i < gputopo_gpu_partition_count(gpu); i++) {
		const struct gputopo_partition *partition = gputopo_gpu_partition_at(gpu, i);
		const char *number = partition ? number_text(partition->ordinal) : NULL;

		/* A reader takes the number for the GPU's ordinal, so none is made up. */
		open_device(xml, PHRASE("", "rsmi", number), "RSMI", OSDEV_GPU);
		hwloc_info(xml, "GPUModel", gputopo_gpu_name(gpu));
		if (partition && partition->uuid)
			hwloc_info(xml, "AMDUUID", partition->uuid + strlen("GPU-"));
		if (gputopo_gpu_partition_count(gpu) <= 1)
			hwloc_info(xml, "RSMIVRAMSize", kibibytes_of(gpu));
		xml_line(xml, "</object>");
	}
	for_each_partition(partition, gpu)
		if (partition->minor >= 0)
			write_bare_device(xml, format("renderD%d", partition->minor), OSDEV_GPU);
}

static void write_gpu(struct xml *xml, const struct gputopo_object *object)
{
	hwloc_add_link_end(xml, "OSDev", object);
	if (is_amd(xml->topology))
		write_amd_gpu(xml, gputopo_object_gpu(object));
	else
		write_nvidia_gpu(xml, gputopo_object_gpu(object), gputopo_object_index(object));
}

static void write_nic(struct xml *xml, const struct gputopo_nic *nic)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	bool is_rdma = gputopo_nic_is_rdma(nic);
	const struct gputopo_port *port;

	open_device(xml, gputopo_nic_name(nic), NULL, is_rdma ? OSDEV_OPENFABRICS : OSDEV_NETWORK);
	for (size_t i = 0; (port = gputopo_nic_port_at(nic, i)); i++)
		if (port->up >= 0)
			hwloc_info(xml, format("Port%dState", port->number),
				   port->up ? PORT_ACTIVE : PORT_DOWN);
	hwloc_info(xml, "Fabric", fabric_word(nic));
	hwloc_info(xml, "Bond", status.bond);
	xml_line(xml, "</object>");
	if (is_rdma)
		write_bare_device(xml, status.netdev, OSDEV_NETWORK);
}

static void write_disk(struct xml *xml, const struct gputopo_disk *disk)
{
	write_bare_device(xml, gputopo_disk_name(disk), OSDEV_BLOCK);
	for (size_t i = 0; i < gputopo_disk_block_count(disk); i++)
		write_bare_device(xml, gputopo_disk_block_at(disk, i), OSDEV_BLOCK);
}

static const char *address_of(const struct gputopo_object *object)
{
	return gputopo_pci_address(gputopo_object_pci(object));
}

static unsigned int bus_of(const struct gputopo_object *object)
{
	return (unsigned int)strtoul(strchr(address_of(object), ':') + 1, NULL, 16);
}

/* The highest of `last` and the buses of all that is below a bridge. */
static unsigned int last_bus_below(const struct gputopo_object *bridge, unsigned int last)
{
	for_each_child(child, bridge)
		last = last_bus_below(child, MAX(last, bus_of(child)));
	return last;
}

/* "0000:[17-1a]": the buses from that of `first` to the last below a bridge. */
static const char *bus_range(const struct gputopo_object *bridge,
			     const struct gputopo_object *first)
{
	const char *address = address_of(first);
	int domain_length = (int)strcspn(address, ":");

	return format("%.*s:[%02x-%02x]", domain_length, address, bus_of(first),
		      last_bus_below(bridge, bus_of(first)));
}

static const char *type_attributes(const struct gputopo_object *object, int depth)
{
	const struct gputopo_object *first = gputopo_object_child_at(object, 0);

	if (!is_on_the_bus(first))
		return "type=\"PCIDev\"";
	return format("type=\"Bridge\"%s bridge_type=\"1-1\" depth=\"%d\" bridge_pci=\"%s\"",
		      is_kind(object, GPUTOPO_OBJECT_SWITCH) ? " subtype=\"Switch\"" : "", depth,
		      bus_range(object, first));
}

/* "0302 [10de:2330] [0000:0000] 00": the class and ids, and then subsystem ids and a revision. */
static const char *pci_type(const struct xml *xml, const struct gputopo_object *object)
{
	struct gputopo_pci_identity ids = gputopo_pci_get_identity(gputopo_object_pci(object));
	int class = pci_class(object);

	if (child_of_kind(object, GPUTOPO_OBJECT_GPU))
		ids.vendor = is_amd(xml->topology) ? AMD_ID : NVIDIA_ID;
	return format("%04x [%04x:%04x] [0000:0000] 00", MAX(class, 0) >> 8 & 0xffff,
		      MAX(ids.vendor, 0) & 0xffff, MAX(ids.device, 0) & 0xffff);
}

/* False if nothing is below it, or if its GPU has fallen off the bus. */
static bool is_worth_writing(const struct gputopo_object *object)
{
	const struct gputopo_object *gpu = child_of_kind(object, GPUTOPO_OBJECT_GPU);

	if (gpu)
		return gputopo_gpu_get_state(gputopo_object_gpu(gpu)) != GPUTOPO_GPU_LOST;
	return gputopo_object_child_count(object) > 0;
}

static void write_pci(struct xml *xml, const struct gputopo_object *object, int depth)
{
	int64_t bandwidth = gputopo_pci_get_link(gputopo_object_pci(object)).bandwidth;

	if (is_kind(object, GPUTOPO_OBJECT_HOST_BRIDGE)) {
		depth = 0;
		xml_line(xml,
			 "<object type=\"Bridge\" gp_index=\"%d\" bridge_type=\"0-1\" depth=\"0\" "
			 "bridge_pci=\"%s\">",
			 ++xml->last_index, bus_range(object, object));
	} else if (is_worth_writing(object)) {
		xml_line(xml,
			 "<object %s gp_index=\"%d\" pci_busid=\"%s\" pci_type=\"%s\" "
			 "pci_link_speed=\"%f\">",
			 type_attributes(object, depth), ++xml->last_index, address_of(object),
			 pci_type(xml, object), (double)MAX(bandwidth, 0) / 1e9);
	} else {
		return;
	}
	for_each_child(child, object) {
		if (is_kind(child, GPUTOPO_OBJECT_GPU))
			write_gpu(xml, child);
		else if (is_kind(child, GPUTOPO_OBJECT_NIC))
			write_nic(xml, gputopo_object_nic(child));
		else if (is_kind(child, GPUTOPO_OBJECT_DISK))
			write_disk(xml, gputopo_object_disk(child));
		else
			write_pci(xml, child, depth + 1);
	}
	xml_line(xml, "</object>");
}

void hwloc_write_devices(struct xml *xml, const struct gputopo_object *object)
{
	for_each_child(child, object)
		if (is_on_the_bus(child))
			write_pci(xml, child, 1);
}
