/* SPDX-License-Identifier: Apache-2.0 */
/* PCI functions, and the files of NVIDIA's driver. */
#include "builder-pci.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NVIDIA_DIR "proc/driver/nvidia"

void put_attribute(const struct function *function, const char *name, const char *value)
{
	put_file(function->root, text("sys/%s/%s", function->path, name), "%s", value);
}

/* Goes one step down the tree, and makes the function there. */
static void descend(struct function *function, const char *step, int vendor, int device, int class)
{
	int node = number_of(function->item, "node", -1);

	whole_address(step, function->address);
	snprintf(function->path + strlen(function->path),
		 sizeof(function->path) - strlen(function->path), "/%s", function->address);
	put_link(function->root, text("sys/bus/pci/devices/%s", function->address),
		 text("../../../%s", function->path));
	put_attribute(function, "vendor", text("0x%04x", (unsigned int)vendor));
	put_attribute(function, "device", text("0x%04x", (unsigned int)device));
	put_attribute(function, "class", text("0x%06x", (unsigned int)class));
	put_attribute(function, "config", "");
	put_attribute(function, "numa_node", text("%d", node));
	put_node_cpus(function->root, function->spec, number_of(function->item, "near", node),
		      text("sys/%s/local_cpulist", function->path),
		      text("sys/%s/local_cpus", function->path));
}

static void put_pcie_link(const struct function *function, int speed, int max_width, int width)
{
	put_attribute(function, "max_link_speed", text("%d.0 GT/s PCIe", speed));
	put_attribute(function, "max_link_width", text("%d", max_width));
	put_attribute(function, "current_link_speed", text("%d.0 GT/s PCIe", speed));
	put_attribute(function, "current_link_width", text("%d", width));
}

/* A GPU is idle and has lowered its speed, unless "now" says otherwise. */
static void put_link_health(const struct function *function)
{
	const struct item *item = function->item;
	int own = number_of(item, "speed", 32);
	int slot = number_of(item, "slot-speed", 32);
	const char *trained = text("%d.0", own < slot ? own : slot);
	const char *now = text_of(item, "now", strcmp(item->kind, "gpu") == 0 ? "2.5" : trained);

	put_attribute(function, "current_link_speed",
		      strcmp(now, "Unknown") == 0 ? now : text("%s GT/s PCIe", now));
	if (text_of(item, "fatal-errors", NULL)) {
		put_attribute(function, "aer_dev_correctable",
			      "RxErr 7\nBadTLP 2\nTOTAL_ERR_COR 9");
		put_attribute(function, "aer_dev_nonfatal", "Undefined 0\nTOTAL_ERR_NONFATAL 1");
		put_attribute(function, "aer_dev_fatal",
			      text("Undefined 0\nDLP %d\nTOTAL_ERR_FATAL %d",
				   number_of(item, "fatal-errors", 0),
				   number_of(item, "fatal-errors", 0)));
	}
}

/*
 * switch=BUS stands for a root port on that bus and a switch on the
 * next two; port=BUS for the port.
 */
static const char *bridges_above(const struct item *item, const char *address)
{
	int domain = (int)strcspn(address, ":");
	unsigned long own_bus = strtoul(address + domain + 1, NULL, 16);
	unsigned long bus = strtoul(text_of(item, "switch", text_of(item, "port", "0")), NULL, 16);

	if (text_of(item, "switch", NULL))
		return text("%.*s:%02lx:02.0,%.*s:%02lx:00.0,%.*s:%02lx:%02lx.0", domain, address,
			    bus, domain, address, bus + 1, domain, address, bus + 2, own_bus % 32);
	if (text_of(item, "port", NULL))
		return text("%.*s:%02lx:%02lx.0", domain, address, bus, own_bus % 32);
	return text_of(item, "via", "");
}

struct function put_function(const char *root, const struct spec *spec, const struct item *item,
			     int vendor, int device, int class)
{
	struct function function = { .root = root, .spec = spec, .item = item };
	char address[ADDRESS_SIZE], first[ADDRESS_SIZE], steps[512], *rest = steps;
	int width = number_of(item, "max-width", 16), speed = number_of(item, "speed", 32);

	whole_address(text_of(item, "at", "01"), address);
	snprintf(steps, sizeof(steps), "%s", bridges_above(item, address));
	whole_address(*steps ? text("%.*s", (int)strcspn(steps, ","), steps) : address, first);
	snprintf(function.path, sizeof(function.path), "devices/%spci%.*s",
		 text_of(item, "under", ""), (int)(strrchr(first, ':') - first), first);

	while (rest && *rest) {
		descend(&function, strsep(&rest, ","), 0x1000, 0xc030, 0x060400);
		put_pcie_link(&function, rest ? 32 : number_of(item, "slot-speed", 32),
			      rest ? 16 : number_of(item, "slot-width", 16), 16);
	}
	descend(&function, address, vendor, device, class);
	put_pcie_link(&function, speed, width, number_of(item, "width", width));
	put_link_health(&function);
	put_attribute(&function, "power/runtime_status", text_of(item, "power", "active"));
	if (text_of(item, "physfn", NULL))
		put_link(root, text("sys/%s/physfn", function.path),
			 text("../%s", whole_address(text_of(item, "physfn", ""), address)));
	return function;
}

static void put_driver_files(const char *root, const struct item *item, size_t index)
{
	char address[ADDRESS_SIZE], uuid[UUID_SIZE];
	int minor = number_of(item, "minor", (int)index);

	whole_address(text_of(item, "at", "01"), address);
	put_file(root, text(NVIDIA_DIR "/gpus/%s/information", address),
		 "Model: \t\t %s\nIRQ:   \t\t 41\nGPU UUID: \t %s\nVideo BIOS: \t %s\nBus "
		 "Location: \t %s\nDevice "
		 "Minor: \t %d\nGPU Excluded:\t %s",
		 text_of(item, "name", DEFAULT_GPU_NAME),
		 text_of(item, "uuid", spec_uuid(index, -1, uuid)),
		 text_of(item, "vbios", "96.00.74.00.01"), address, minor,
		 is_set_to(item, "state", "excluded") ? "Yes" : "No");
	if (text_of(item, "memory-node", NULL))
		put_file(root, text(NVIDIA_DIR "/gpus/%s/numa_status", address),
			 "Node:      %s\nStatus:    %s\nAddress:   400000000000\nSize:      "
			 "17c0000000",
			 text_of(item, "memory-node", ""),
			 text_of(item, "memory-status", "online"));
	if (is_set_to(item, "state", "excluded"))
		put_file(root, NVIDIA_DIR "/params", "ExcludedGpus: \"%s\"",
			 spec_uuid(index, -1, uuid));
	if (!is_set_to(item, "state", "inaccessible"))
		put_file(root, text("dev/nvidia%d", minor), "%s", "");
}

static void put_gpu(const char *root, const struct spec *spec, const struct item *item,
		    size_t index, bool has_driver)
{
	has_driver = has_driver && !is_set_to(item, "state", "no-driver");
	if (has_driver && !is_set_to(item, "state", "masked"))
		put_driver_files(root, item, index);
	if (is_set_to(item, "state", "lost"))
		return;

	struct function function =
		put_function(root, spec, item, 0x10de, number_of(item, "device", 0x2330), 0x030200);
	if (has_driver) {
		put_link(root, text("sys/%s/driver", function.path), "/sys/bus/pci/drivers/nvidia");
		put_link(root, text("sys/bus/pci/drivers/nvidia/%s", function.address),
			 text("../../../../%s", function.path));
	}
}

/* Functions of no interest, such as a server has hundreds of. */
static void put_filler(const char *root, const struct spec *spec, int count)
{
	for (int i = 0; i < count; i++) {
		struct function function = { .root = root,
					     .spec = spec,
					     .item = spec_item(spec, "filler", 0) };
		unsigned int number = (unsigned int)i;

		snprintf(function.path, sizeof(function.path), "devices/pcifff0:%02x",
			 number / 256);
		descend(&function,
			text("fff0:%02x:%02x.%x", number / 256, number / 8 % 32, number % 8),
			0x8086, 0x09a2, 0x088000);
	}
}

void build_devices(const char *root, const struct spec *spec)
{
	const char *version = text_of(spec_item(spec, "host", 0), "driver", "580.178.04");
	bool has_driver = strcmp(version, "none") != 0 && spec_item(spec, "gpu", 0);

	if (has_driver) {
		put_file(root, NVIDIA_DIR "/version",
			 "NVRM version: NVIDIA UNIX Open Kernel Module for x86_64  %s  Release "
			 "Build  (builder@buildhost)\nGCC version:  gcc",
			 version);
		put_file(root, NVIDIA_DIR "/params", "ExcludedGpus: \"\"");
		put_file(root, "dev/nvidiactl", "%s", "");
	}
	for (size_t i = 0; spec_item(spec, "gpu", i); i++)
		put_gpu(root, spec, spec_item(spec, "gpu", i), i, has_driver);
	build_io_devices(root, spec);
	put_filler(root, spec, number_of(spec_item(spec, "filler", 0), "count", 1));
}
