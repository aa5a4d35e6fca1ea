/* SPDX-License-Identifier: Apache-2.0 */
#include "source/linux/linux.h"

#define MOST_LANES 32
#define LANES_OF_ALL_ONES 63

#define QEMU_VENDOR 0x1b36
#define QEMU_SWITCH_VENDOR 0x104c /* it imitates a TI XIO3130, which has only one lane */
#define VMWARE_VENDOR 0x15ad

int gputopo__parse_link_speed(const char *text)
{
	int64_t speed = text && strstr(text, " GT/s") ? gputopo__parse_thousandths(text) : UNKNOWN;

	return speed > 0 && speed <= 1024000 ? (int)speed : UNKNOWN;
}

static int read_speed(struct load *load, const char *address, const char *file)
{
	const char *text = gputopo__read(load->reader, LENIENT, PCI_DIR "/%s/%s", address, file);
	int speed = gputopo__parse_link_speed(text);

	if (text && speed < 0 && !gputopo__after(text, "Unknown"))
		gputopo__reader_garbled(load->reader);
	return speed;
}

static int64_t read_lanes(struct load *load, const char *address, const char *file)
{
	return gputopo__read_number(load->reader, LENIENT, PCI_DIR "/%s/%s", address, file);
}

/* Virtual functions and virtual machines give 0, 63 or 255 lanes. */
static int width_of(int64_t lanes)
{
	return lanes > 0 && lanes <= MOST_LANES ? (int)lanes : UNKNOWN;
}

/* A hypervisor's own ports state a link that has nothing to do with the real slot. */
static bool is_emulated_port(struct load *load, struct gputopo_pci *pci)
{
	int vendor = gputopo__read_id(load, QUIET, pci->text, "vendor");

	pci->vendor = vendor;
	return vendor == QEMU_VENDOR || vendor == QEMU_SWITCH_VENDOR || vendor == VMWARE_VENDOR;
}

/* The address of the function that has the link. A virtual function has none of its own. */
static const char *link_owner(const struct gputopo_pci *pci)
{
	return pci->physical_function ? pci->physical_function : pci->text;
}

void gputopo__read_bandwidth(struct load *load, struct gputopo_pci *pci)
{
	gputopo__read_physical_function(load, pci);

	const char *owner = link_owner(pci);
	pci->link.max_speed = read_speed(load, owner, "max_link_speed");
	if (pci->link.max_speed < 0)
		return;

	/* The lanes in use are never more than either end has. */
	pci->link.width = width_of(read_lanes(load, owner, "current_link_width"));
	if (pci->link.width < 0)
		pci->link.max_width = width_of(read_lanes(load, owner, "max_link_width"));
	if (!pci->parent || pci->parent->kind == GPUTOPO_PCI_HOST_BRIDGE)
		return;

	/* A port matters only if it is real, and slower than the device below it. */
	int speed = read_speed(load, pci->parent->text, "max_link_speed");
	if (speed > 0 && speed < pci->link.max_speed && !is_emulated_port(load, pci->parent))
		pci->parent->link.max_speed = speed;
}

static void read_link(struct load *load, struct gputopo_pci *pci)
{
	if (pci->gpu && pci->gpu->has_no_pcie_link)
		return;
	if (pci->kind == GPUTOPO_PCI_ENDPOINT)
		gputopo__read_physical_function(load, pci);
	else if (is_emulated_port(load, pci))
		return;

	const char *owner = link_owner(pci);
	if (gputopo__is_suspended(load, owner))
		return;
	pci->link.max_speed = read_speed(load, owner, "max_link_speed");
	pci->link.max_width = width_of(read_lanes(load, owner, "max_link_width"));
	pci->link.speed = read_speed(load, owner, "current_link_speed");

	int64_t lanes = read_lanes(load, owner, "current_link_width");
	pci->link.width = width_of(lanes);
	pci->link_is_silent = lanes == LANES_OF_ALL_ONES && pci->link.speed < 0;
}

/* Linux's Documentation/ABI/testing/sysfs-kernel-iommu_groups lists the types. */
static void read_iommu(struct load *load, struct gputopo_pci *pci)
{
	const char *type =
		gputopo__read(load->reader, QUIET, PCI_DIR "/%s/iommu_group/type", pci->text);

	if (gputopo__after(type, "DMA"))
		pci->iommu_translates = 1;
	if (gputopo__after(type, "identity"))
		pci->iommu_translates = 0;
}

/* Each file counts its errors by name, and ends with a line like "TOTAL_ERR_FATAL 0". */
static struct fact read_error_total(struct load *load, const char *address, const char *class)
{
	const char *text =
		gputopo__read(load->reader, QUIET, PCI_DIR "/%s/aer_dev_%s", address, class);
	const char *total = text ? strstr(text, "TOTAL_ERR_") : NULL;
	struct list words = gputopo__split(load->arena, total, " \n");
	int64_t count = gputopo__parse_number(gputopo__list_at(&words, 1), 10, INT64_MAX);

	if (count >= 0)
		return (struct fact){ count, GPUTOPO_SOURCE_SYSFS };
	if (text)
		gputopo__reader_garbled(load->reader);
	return (struct fact){ 0 };
}

void gputopo__read_links(struct load *load)
{
	static const char *const classes[] = { "correctable", "nonfatal", "fatal" };

	list_for_each(struct gputopo_pci *, pci, &load->topology->pci) {
		if (pci->kind == GPUTOPO_PCI_HOST_BRIDGE)
			continue;
		read_link(load, pci);
		if (pci->gpu)
			read_iommu(load, pci);
		for (size_t i = 0; i < ARRAY_SIZE(classes); i++)
			pci->errors[i] = read_error_total(load, pci->text, classes[i]);
	}
}

/* The PCIe extended capability list, as in Linux's <linux/pci_regs.h>. */
enum {
	CONFIG_SIZE = 4096,
	FIRST_EXTENDED_CAPABILITY = 0x100,
	ACS_CAPABILITY = 0x0d,
	ACS_CONTROL = 6,
	ACS_REQUEST_REDIRECT = 0x04,
	ACS_COMPLETION_REDIRECT = 0x08,
};

static int acs_redirects(const unsigned char *config)
{
	size_t at = FIRST_EXTENDED_CAPABILITY;

	for (int left = CONFIG_SIZE / 8;
	     left && at >= FIRST_EXTENDED_CAPABILITY && at <= CONFIG_SIZE - 8; left--) {
		if (config[at] == ACS_CAPABILITY && config[at + 1] == 0)
			return (config[at + ACS_CONTROL] &
				(ACS_REQUEST_REDIRECT | ACS_COMPLETION_REDIRECT)) != 0;
		at = (size_t)(config[at + 3] << 4 | config[at + 2] >> 4) & ~(size_t)3;
	}
	return 0;
}

void gputopo__read_acs(struct load *load)
{
	list_for_each(struct gputopo_pci *, pci, &load->topology->pci) {
		if (pci->kind != GPUTOPO_PCI_DOWNSTREAM_PORT ||
		    gputopo__is_suspended(load, pci->text))
			continue;

		/* Without root, the kernel gives the first 64 bytes only. */
		const struct bytes *config = gputopo__read_bytes(load->reader, CONFIG_SIZE,
								 PCI_DIR "/%s/config", pci->text);
		if (config && config->size == CONFIG_SIZE)
			pci->acs_redirects = acs_redirects((const unsigned char *)config->data);
	}
}
