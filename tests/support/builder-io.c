/* SPDX-License-Identifier: Apache-2.0 */
/* NICs, bonds and NVMe drives. */
#include "builder-pci.h"

#include <stdio.h>
#include <string.h>

static const struct nic_kind {
	const char *name;
	int vendor;
	int device;
	int class;
	int gigabits;
	const char *link_layer; /* NULL where there is no RDMA device */
} nic_kinds[] = {
	{ "infiniband", 0x15b3, 0x1021, 0x020700, 400, "InfiniBand" },
	{ "roce", 0x15b3, 0x1021, 0x020000, 400, "Ethernet" },
	{ "efa", 0x1d0f, 0xefa1, 0x020000, 100, "Unknown" },
	{ "slingshot", 0x17db, 0x0501, 0x020000, 200, NULL },
	{ "ethernet", 0x15b3, 0x1021, 0x020000, 25, NULL },
};

static const struct nic_kind *kind_of(const struct item *item)
{
	for (size_t i = 0; i < sizeof(nic_kinds) / sizeof(nic_kinds[0]); i++)
		if (is_set_to(item, "kind", nic_kinds[i].name))
			return &nic_kinds[i];
	return &nic_kinds[0];
}

static struct function virtual_parent(const char *root, const struct item *item)
{
	return (struct function){ .root = root, .item = item, .path = "devices/virtual" };
}

/* Links a device of a class to its parent, and returns it for its attributes to be written. */
static struct function put_class_device(const struct function *parent, const char *class,
					const char *name)
{
	struct function device = *parent;
	size_t used = strlen(device.path);

	snprintf(device.path + used, sizeof(device.path) - used, "/%s/%s", class, name);
	put_link(device.root, text("sys/class/%s/%s", class, name), text("../../%s", device.path));
	return device;
}

static struct function put_interface(const struct function *parent, const char *name, int gigabits)
{
	struct function interface = put_class_device(parent, "net", name);
	bool is_down = is_set_to(parent->item, "state", "down");

	put_attribute(&interface, "operstate", is_down ? "down" : "up");
	put_attribute(&interface, "speed",
		      text("%d000", number_of(parent->item, "rate", gigabits)));
	return interface;
}

static void put_rdma_device(const struct function *parent, const char *name,
			    const struct nic_kind *kind, size_t index)
{
	const struct item *item = parent->item;
	struct function device = put_class_device(parent, "infiniband", name);
	bool is_down = is_set_to(item, "state", "down");
	int gigabits = number_of(item, "rate", kind->gigabits);

	put_attribute(&device, "ports/1/state", is_down ? "1: DOWN" : "4: ACTIVE");
	put_attribute(&device, "ports/1/rate", text("%d Gb/sec (4X NDR)", gigabits));
	put_attribute(&device, "ports/1/link_layer", kind->link_layer);

	const char *file = text("uverbs%d", number_of(item, "verbs", (int)index));
	struct function verbs = put_class_device(parent, "infiniband_verbs", file);
	put_attribute(&verbs, "ibdev", name);
	if (!is_set_to(item, "state", "closed"))
		put_file(parent->root, text("dev/infiniband/%s", file), "%s", "");
}

static void put_nic(const char *root, const struct spec *spec, const struct item *item,
		    size_t index)
{
	const struct nic_kind *kind = kind_of(item);
	const char *name = text_of(item, "name", "mlx5_0");
	const char *netdev = kind->link_layer ? text_of(item, "netdev", NULL) : name;
	struct function parent = virtual_parent(root, item);

	if (text_of(item, "at", NULL))
		parent = put_function(root, spec, item, kind->vendor,
				      number_of(item, "device", kind->device), kind->class);
	if (kind->link_layer)
		put_rdma_device(&parent, name, kind, index);
	if (netdev)
		put_interface(&parent, netdev, kind->gigabits);
}

static void put_bond(const char *root, const struct item *item)
{
	struct function parent = virtual_parent(root, item);
	struct function bond = put_interface(&parent, text_of(item, "name", "bond0"), 50);

	put_attribute(&bond, "bonding/slaves", text_of(item, "members", ""));
	put_file(root, "sys/class/net/bonding_masters", "bond0");
}

/* With multipath, the controller has only a hidden twin of its subsystem's block device. */
static void put_disk(const char *root, const struct spec *spec, const struct item *item,
		     size_t index)
{
	int controller = number_of(item, "controller", (int)index);
	int subsystem = number_of(item, "subsystem", -1);
	struct function parent = virtual_parent(root, item);

	if (text_of(item, "at", NULL))
		parent = put_function(root, spec, item, number_of(item, "vendor", 0x144d),
				      number_of(item, "device", 0xa826), 0x010802);

	struct function disk = put_class_device(&parent, "nvme", text("nvme%d", controller));
	put_attribute(&disk, "transport", text_of(item, "at", NULL) ? "pcie" : "tcp");
	if (subsystem < 0)
		put_attribute(&disk, text("nvme%dn1/size", controller), "1024");
	else
		put_attribute(&disk, text("nvme%dc%dn1/size", subsystem, controller), "1024");
}

static void put_other_function(const char *root, const struct spec *spec, const struct item *item)
{
	put_function(root, spec, item, number_of(item, "vendor", 0), number_of(item, "device", 0),
		     number_of(item, "class", 0));
}

void build_io_devices(const char *root, const struct spec *spec)
{
	for (size_t i = 0; spec_item(spec, "nic", i); i++)
		put_nic(root, spec, spec_item(spec, "nic", i), i);
	for (size_t i = 0; spec_item(spec, "bond", i); i++)
		put_bond(root, spec_item(spec, "bond", i));
	for (size_t i = 0; spec_item(spec, "disk", i); i++)
		put_disk(root, spec, spec_item(spec, "disk", i), i);
	for (size_t i = 0; spec_item(spec, "function", i); i++)
		put_other_function(root, spec, spec_item(spec, "function", i));
}
