/* SPDX-License-Identifier: Apache-2.0 */
#include "export/export.h"

enum {
	CLASS_NVME = 0x010802,
	CLASS_ETHERNET = 0x020000,
	CLASS_INFINIBAND = 0x020700,
	CLASS_3D_CONTROLLER = 0x030200,
	CLASS_BRIDGE = 0x060400,
	CLASS_ACCELERATOR = 0x120000,
};

const struct gputopo_object *child_of_kind(const struct gputopo_object *object,
					   enum gputopo_object_kind kind)
{
	for_each_child(child, object)
		if (is_kind(child, kind))
			return child;
	return NULL;
}

bool is_on_the_bus(const struct gputopo_object *object)
{
	return is_kind(object, GPUTOPO_OBJECT_HOST_BRIDGE) ||
	       is_kind(object, GPUTOPO_OBJECT_PORT) || is_kind(object, GPUTOPO_OBJECT_SWITCH) ||
	       is_kind(object, GPUTOPO_OBJECT_FUNCTION);
}

const char *fabric_word(const struct gputopo_nic *nic)
{
	const char *name = gputopo_fabric_name(gputopo_nic_get_fabric(nic));

	return name ? name : "unknown";
}

int pci_class(const struct gputopo_object *object)
{
	int known = gputopo_pci_get_identity(gputopo_object_pci(object)).class_code;
	const struct gputopo_object *gpu = child_of_kind(object, GPUTOPO_OBJECT_GPU);
	const struct gputopo_object *nic = child_of_kind(object, GPUTOPO_OBJECT_NIC);

	if (!is_kind(object, GPUTOPO_OBJECT_FUNCTION))
		return CLASS_BRIDGE;
	if (known >= 0)
		return known;
	if (gpu)
		return gputopo_gpu_get_vendor(gputopo_object_gpu(gpu)) == GPUTOPO_VENDOR_AMD
			       ? CLASS_ACCELERATOR
			       : CLASS_3D_CONTROLLER;
	if (nic)
		return gputopo_nic_is_rdma(gputopo_object_nic(nic)) ? CLASS_INFINIBAND
								    : CLASS_ETHERNET;
	return child_of_kind(object, GPUTOPO_OBJECT_DISK) ? CLASS_NVME : -ENODATA;
}
