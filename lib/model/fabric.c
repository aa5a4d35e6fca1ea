/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

#define MELLANOX 0x15b3
#define DATA_DIRECT_DEVICE 0x2100

static const char *const names[FABRICS] = {
	[GPUTOPO_FABRIC_INFINIBAND] = "infiniband",
	[GPUTOPO_FABRIC_ROCE] = "roce",
	[GPUTOPO_FABRIC_EFA] = "efa",
	[GPUTOPO_FABRIC_SLINGSHOT] = "slingshot",
	[GPUTOPO_FABRIC_ETHERNET] = "ethernet",
};

/* The ids are those of HPE's cxi driver, and the series of Linux's efa driver. */
static const struct {
	int vendor;
	int first_device;
	int last_device;
	enum gputopo_fabric fabric;
} models[] = {
	{ 0x1d0f, 0xefa0, 0xefaf, GPUTOPO_FABRIC_EFA },
	{ 0x17db, 0x0501, 0x0501, GPUTOPO_FABRIC_SLINGSHOT },
	{ 0x1590, 0x0371, 0x0372, GPUTOPO_FABRIC_SLINGSHOT },
};

const char *gputopo_fabric_name(enum gputopo_fabric fabric)
{
	return (size_t)fabric < FABRICS ? names[fabric] : NULL;
}

enum gputopo_fabric gputopo__fabric_named(const char *name)
{
	for (size_t fabric = GPUTOPO_FABRIC_UNKNOWN + 1; name && fabric < FABRICS; fabric++)
		if (strcmp(name, names[fabric]) == 0)
			return (enum gputopo_fabric)fabric;
	return GPUTOPO_FABRIC_UNKNOWN;
}

bool gputopo__vendor_has_fabric(int vendor)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (models[i].vendor == vendor)
			return true;
	return false;
}

enum gputopo_fabric gputopo__fabric_of_ids(const struct gputopo_pci *pci)
{
	for (size_t i = 0; i < ARRAY_SIZE(models); i++)
		if (pci->vendor == models[i].vendor && pci->device >= models[i].first_device &&
		    pci->device <= models[i].last_device)
			return models[i].fabric;
	return GPUTOPO_FABRIC_UNKNOWN;
}

bool gputopo__is_data_direct(int vendor, int device)
{
	return vendor == MELLANOX && device == DATA_DIRECT_DEVICE;
}
