/* SPDX-License-Identifier: Apache-2.0 */
#include "render/render.h"

static const struct gputopo_pci *pci_of(const struct device *device)
{
	return device->nic ? gputopo_nic_pci(device->nic) : gputopo_disk_pci(device->disk);
}

static struct value name(const struct device *device)
{
	if (device->nic)
		return text(gputopo_nic_name(device->nic));
	return text(gputopo_disk_name(device->disk));
}

static struct value address(const struct device *device)
{
	return text(known_address(pci_of(device)));
}

static struct value node(const struct device *device)
{
	return number(gputopo_pci_numa_node(pci_of(device)));
}

static struct value cpus(const struct device *device)
{
	if (device->nic)
		return text(gputopo_set_text(gputopo_nic_cpus(device->nic)));
	return text(gputopo_set_text(gputopo_disk_cpus(device->disk)));
}

static struct value usable(const struct device *device)
{
	return yes_or_no(gputopo_nic_get_status(device->nic).usable);
}

static struct value is_rdma(const struct device *device)
{
	return yes_or_no(gputopo_nic_is_rdma(device->nic));
}

static struct value fabric(const struct device *device)
{
	return text(gputopo_fabric_name(gputopo_nic_get_fabric(device->nic)));
}

static struct value rate(const struct device *device)
{
	return number(gputopo_nic_get_status(device->nic).rate);
}

static struct value netdev(const struct device *device)
{
	return text(gputopo_nic_get_status(device->nic).netdev);
}

static struct value bond(const struct device *device)
{
	return text(gputopo_nic_get_status(device->nic).bond);
}

static struct value can_open(const struct device *device)
{
	return yes_or_no(gputopo_nic_get_status(device->nic).can_open);
}

static struct value standing(const struct device *device)
{
	return text(gputopo_nic_get_status(device->nic).standing_name);
}

static struct value block_devices(const struct device *device)
{
	struct value value = { .type = VALUE_LIST };

	for (size_t i = 0; i < gputopo_disk_block_count(device->disk); i++)
		push(&value.list, gputopo_disk_block_at(device->disk, i));
	return value;
}

const struct device_field nic_fields[] = {
	{ "name", name },
	{ "pci", address },
	{ "numa_node", node },
	{ "usable", usable },
	{ "rdma", is_rdma },
	{ "fabric", fabric },
	{ "rate", rate },
	{ "netdev", netdev },
	{ "bond", bond },
	{ "can_open", can_open },
	{ "standing", standing },
	{ "cpus", cpus },
	{ 0 },
};

const struct device_field disk_fields[] = {
	{ "name", name },
	{ "pci", address },
	{ "numa_node", node },
	{ "cpus", cpus },
	{ "block_devices", block_devices },
	{ 0 },
};

static void add_device(struct json_t *list, const struct device_field *fields,
		       const struct device *device)
{
	struct json_t *object = doc_object(list, NULL);

	for (const struct device_field *field = fields; field->name; field++)
		doc_value(object, field->name, field->get(device));
}

void doc_devices(struct json_t *doc, const struct gputopo_topology *topology)
{
	struct json_t *nics = doc_array(doc, "nics");
	struct json_t *disks = doc_array(doc, "disks");

	for (size_t i = 0; i < gputopo_nic_count(topology); i++) {
		struct device device = { .nic = gputopo_nic_at(topology, i) };

		add_device(nics, nic_fields, &device);
	}
	for (size_t i = 0; i < gputopo_disk_count(topology); i++) {
		struct device device = { .disk = gputopo_disk_at(topology, i) };

		add_device(disks, disk_fields, &device);
	}
}
