/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

#define PORT_DOWN "1"
#define PORT_ACTIVE "4"

enum {
	OSDEV_BLOCK = 0,
	OSDEV_GPU = 1,
	OSDEV_NETWORK = 2,
	OSDEV_OPENFABRICS = 3,
	OSDEV_COPROCESSOR = 5
};

static void write_bare_device(struct hwloc_writer *writer, const char *name, int type)
{
	if (name)
		hwloc_line(writer,
			   "<object type=\"OSDev\" gp_index=\"%d\" name=\"%s\" osdev_type=\"%d\"/>",
			   ++writer->last_index, xml_text(name), type);
}

static void write_cuda_device(struct hwloc_writer *writer, const struct gputopo_gpu *gpu)
{
	int64_t memory = gputopo_gpu_memory(gpu);

	hwloc_line(writer,
		   "<object type=\"OSDev\" gp_index=\"%d\" name=\"cuda%d\" subtype=\"CUDA\" "
		   "osdev_type=\"%d\">",
		   ++writer->last_index, gputopo_gpu_ordinal(gpu), OSDEV_COPROCESSOR);
	if (memory >= 0)
		hwloc_info(writer, "CUDAGlobalMemorySize", number_text(memory / 1024));
	hwloc_info(writer, "CUDAMultiProcessors", number_text(gputopo_gpu_sm_count(gpu)));
	hwloc_info(writer, "CUDACoresPerMP", number_text(gputopo_gpu_cores_per_sm(gpu)));
	hwloc_line(writer, "</object>");
}

static void write_nvidia_gpu(struct hwloc_writer *writer, const struct gputopo_object *object)
{
	const struct gputopo_gpu *gpu = gputopo_object_gpu(object);
	enum gputopo_source order = gputopo_gpu_source(gpu, GPUTOPO_FACT_ORDINAL);

	hwloc_add_link_end(writer, "OSDev", object);
	hwloc_line(writer,
		   "<object type=\"OSDev\" gp_index=\"%d\" name=\"nvml%zu\" osdev_type=\"%d\">",
		   writer->last_index, gputopo_object_index(object), OSDEV_GPU);
	hwloc_info(writer, "GPUModel", gputopo_gpu_name(gpu));
	hwloc_info(writer, "NVIDIAUUID", gputopo_gpu_uuid(gpu));
	hwloc_line(writer, "</object>");

	/* A reader takes this object for CUDA's own word. */
	if (order == GPUTOPO_SOURCE_CUDA || order == GPUTOPO_SOURCE_HWLOC)
		write_cuda_device(writer, gpu);
}

static void write_rsmi_device(struct hwloc_writer *writer, const struct gputopo_gpu *gpu,
			      const struct gputopo_partition *partition)
{
	int64_t memory = gputopo_gpu_memory(gpu);
	const char *number = partition ? number_text(partition->ordinal) : NULL;

	/* A reader takes the number for the GPU's place in the order, so none is made up. */
	hwloc_line(writer,
		   "<object type=\"OSDev\" gp_index=\"%d\" name=\"rsmi%s\" subtype=\"RSMI\" "
		   "osdev_type=\"%d\">",
		   writer->last_index, number ? number : "", OSDEV_GPU);
	hwloc_info(writer, "GPUModel", gputopo_gpu_name(gpu));
	if (partition && partition->uuid)
		hwloc_info(writer, "AMDUUID", partition->uuid + strlen("GPU-"));
	if (memory >= 0 && gputopo_gpu_partition_count(gpu) <= 1)
		hwloc_info(writer, "RSMIVRAMSize", number_text(memory / 1024));
	hwloc_line(writer, "</object>");
}

/* Links lead to the first partition. */
static void write_amd_gpu(struct hwloc_writer *writer, const struct gputopo_object *object)
{
	const struct gputopo_gpu *gpu = gputopo_object_gpu(object);

	hwloc_add_link_end(writer, "OSDev", object);
	write_rsmi_device(writer, gpu, gputopo_gpu_partition_at(gpu, 0));
	for (size_t i = 1; i < gputopo_gpu_partition_count(gpu); i++) {
		writer->last_index++;
		write_rsmi_device(writer, gpu, gputopo_gpu_partition_at(gpu, i));
	}
	for_each_partition(partition, gpu) {
		int minor = partition->minor;

		if (minor >= 0)
			write_bare_device(writer, format("renderD%d", minor), OSDEV_GPU);
	}
}

static void write_gpu(struct hwloc_writer *writer, const struct gputopo_object *object)
{
	if (is_amd(writer->topology))
		write_amd_gpu(writer, object);
	else
		write_nvidia_gpu(writer, object);
}

static void write_nic(struct hwloc_writer *writer, const struct gputopo_nic *nic)
{
	struct gputopo_nic_status status = gputopo_nic_get_status(nic);
	int type = gputopo_nic_is_rdma(nic) ? OSDEV_OPENFABRICS : OSDEV_NETWORK;
	const char *name = "";

	if (gputopo_nic_name(nic))
		name = format(" name=\"%s\"", xml_text(gputopo_nic_name(nic)));
	hwloc_line(writer, "<object type=\"OSDev\" gp_index=\"%d\"%s osdev_type=\"%d\">",
		   ++writer->last_index, name, type);
	for (size_t i = 0; i < status.port_count; i++) {
		const struct gputopo_port *port = gputopo_nic_port_at(nic, i);

		if (port->up >= 0)
			hwloc_info(writer, format("Port%dState", port->number),
				   port->up ? PORT_ACTIVE : PORT_DOWN);
	}
	hwloc_info(writer, "Fabric", fabric_word(nic));
	hwloc_info(writer, "Bond", status.bond);
	hwloc_line(writer, "</object>");
	if (gputopo_nic_is_rdma(nic))
		write_bare_device(writer, status.netdev, OSDEV_NETWORK);
}

static void write_disk(struct hwloc_writer *writer, const struct gputopo_disk *disk)
{
	write_bare_device(writer, gputopo_disk_name(disk), OSDEV_BLOCK);
	for (size_t i = 0; i < gputopo_disk_block_count(disk); i++)
		write_bare_device(writer, gputopo_disk_block_at(disk, i), OSDEV_BLOCK);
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
	for_each_child(child, bridge) {
		if (bus_of(child) > last)
			last = bus_of(child);
		last = last_bus_below(child, last);
	}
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

static unsigned int or_zero(int id)
{
	return id < 0 ? 0 : (unsigned int)id;
}

/* "0302 [10de:2330] [0000:0000] 00": the class and ids, and then subsystem ids and a revision. */
static const char *pci_type(const struct gputopo_object *object)
{
	const struct gputopo_pci *pci = gputopo_object_pci(object);
	unsigned int class = or_zero(pci_class(object)) >> 8;
	unsigned int vendor = or_zero(pci_vendor(object));
	unsigned int device = or_zero(gputopo_pci_get_identity(pci).device);

	return format("%04x [%04x:%04x] [0000:0000] 00", class & 0xffff, vendor & 0xffff,
		      device & 0xffff);
}

static void write_object(struct hwloc_writer *writer, const struct gputopo_object *object,
			 int depth);

static void write_children(struct hwloc_writer *writer, const struct gputopo_object *object,
			   int depth)
{
	for_each_child(child, object)
		write_object(writer, child, depth + 1);
	hwloc_line(writer, "</object>");
}

static void write_function(struct hwloc_writer *writer, const struct gputopo_object *object,
			   int depth)
{
	int64_t bandwidth = gputopo_pci_get_link(gputopo_object_pci(object)).bandwidth;
	double gigabytes = bandwidth < 0 ? 0 : (double)bandwidth / 1e9;

	hwloc_line(writer,
		   "<object %s gp_index=\"%d\" pci_busid=\"%s\" pci_type=\"%s\" "
		   "pci_link_speed=\"%f\">",
		   type_attributes(object, depth), ++writer->last_index, address_of(object),
		   pci_type(object), gigabytes);
	write_children(writer, object, depth);
}

static void write_host_bridge(struct hwloc_writer *writer, const struct gputopo_object *bridge)
{
	hwloc_line(writer,
		   "<object type=\"Bridge\" gp_index=\"%d\" bridge_type=\"0-1\" depth=\"0\" "
		   "bridge_pci=\"%s\">",
		   ++writer->last_index, bus_range(bridge, bridge));
	write_children(writer, bridge, 0);
}

static void write_object(struct hwloc_writer *writer, const struct gputopo_object *object,
			 int depth)
{
	if (is_kind(object, GPUTOPO_OBJECT_GPU))
		write_gpu(writer, object);
	else if (is_kind(object, GPUTOPO_OBJECT_NIC))
		write_nic(writer, gputopo_object_nic(object));
	else if (is_kind(object, GPUTOPO_OBJECT_DISK))
		write_disk(writer, gputopo_object_disk(object));
	else if (is_kind(object, GPUTOPO_OBJECT_HOST_BRIDGE))
		write_host_bridge(writer, object);
	else if (is_worth_writing(object))
		write_function(writer, object, depth);
}

void hwloc_write_devices(struct hwloc_writer *writer, const struct gputopo_object *object)
{
	for_each_child(child, object)
		if (is_on_the_bus(child))
			write_object(writer, child, 1);
}
