/* SPDX-License-Identifier: Apache-2.0 */
/* A stand-in for libnvidia-ml.so.1. With OLD_DRIVER it lacks a function that we need. */
#include "source/nvidia/nvml-abi.h"
#include "standin.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROTOTYPE(function, ...) nvml_result function(__VA_ARGS__);
NV_FUNCTIONS(PROTOTYPE)
nvml_error_string nvmlErrorString;

#define MOST_GPUS 128
#define MOST_INSTANCES 7
#define NOT_FOUND 6

/* Each GPU, followed by its MIG instances. */
static struct nvml_device_object {
	const struct item *item;
	size_t index;
	int instance;
	int fabric_questions;
} devices[MOST_GPUS][1 + MOST_INSTANCES];
static const struct spec *spec;

nvml_result nvmlInit_v2(void)
{
	standin_enter(__func__);
	spec = standin_start("nvml");
	return (nvml_result)number_of(spec_item(spec, "nvml", 0), "init", 0);
}

nvml_result nvmlShutdown(void)
{
	standin_enter(__func__);
	return 0;
}

const char *nvmlErrorString(nvml_result result)
{
	standin_enter(__func__);
	return result == NV_VERSION_MISMATCH ? "Driver/library version mismatch"
					     : "the stand-in refuses";
}

nvml_result nvmlDeviceGetHandleByPciBusId_v2(const char *bus_id, nvml_device *device)
{
	char address[ADDRESS_SIZE];

	standin_enter(__func__);
	for (size_t i = 0; i < MOST_GPUS && spec_item(spec, "gpu", i); i++) {
		const struct item *item = spec_item(spec, "gpu", i);

		if (strcmp(whole_address(text_of(item, "at", "01"), address), bus_id) != 0)
			continue;
		for (int instance = -1; instance < MOST_INSTANCES; instance++)
			devices[i][instance + 1] =
				(struct nvml_device_object){ item, i, instance, 0 };
		*device = devices[i];
		if (is_set_to(item, "state", "dead"))
			return NV_GPU_IS_LOST;
		return (nvml_result)number_of(item, "handle-error", 0);
	}
	return NOT_FOUND;
}

nvml_result nvmlDeviceGetUUID(nvml_device device, char *uuid, unsigned int size)
{
	char text[UUID_SIZE];

	standin_enter(__func__);
	snprintf(uuid, size, "%s", spec_uuid(device->index, device->instance, text));
	return (nvml_result)number_of(device->item, "uuid-error", 0);
}

nvml_result nvmlDeviceGetMemoryAffinity(nvml_device device, unsigned int words,
					unsigned long *nodes, unsigned int scope)
{
	int node = number_of(device->item, "nvml-node", -1);

	standin_enter(__func__);
	if (words == 0 || scope != NV_SCOPE_NODE)
		return NV_INVALID_ARGUMENT;
	*nodes = node < 0 ? 3 : 1UL << node;
	return 0;
}

/* nvlinks=switch*12,3b*6 lists each far end with its number of links. NULL past the last. */
static const char *far_end(nvml_device device, unsigned int link, char end[ADDRESS_SIZE])
{
	for (const char *list = text_of(device->item, "nvlinks", ""); strchr(list, '*');) {
		char *rest;
		unsigned long count = strtoul(strchr(list, '*') + 1, &rest, 10);

		snprintf(end, ADDRESS_SIZE, "%.*s", (int)strcspn(list, "*"), list);
		if (link < count)
			return end;
		link -= (unsigned int)count;
		list = rest + (*rest == ',');
	}
	return NULL;
}

#ifndef OLD_DRIVER
nvml_result nvmlDeviceGetNvLinkState(nvml_device device, unsigned int link,
				     nvml_enable_state *state)
{
	char end[ADDRESS_SIZE];

	standin_enter(__func__);
	*state = far_end(device, link, end) ? NV_ENABLED : 0;
	return (nvml_result)number_of(device->item, "link-error", 0);
}
#endif

nvml_result nvmlDeviceGetNvLinkRemotePciInfo_v2(nvml_device device, unsigned int link,
						nvml_pci_info *info)
{
	char end[ADDRESS_SIZE], address[ADDRESS_SIZE];

	standin_enter(__func__);
	if (!far_end(device, link, end))
		return NV_INVALID_ARGUMENT;
	snprintf(info->bus_id, sizeof(info->bus_id), "%.4s%.24s", "0000",
		 strcmp(end, "switch") == 0 ? "FFFF:FFFF:FF" : whole_address(end, address));
	return 0;
}

nvml_result nvmlDeviceGetNvLinkRemoteDeviceType(nvml_device device, unsigned int link,
						nvml_device_type *type)
{
	char end[ADDRESS_SIZE];

	standin_enter(__func__);
	if (!far_end(device, link, end) ||
	    number_of(spec_item(spec, "nvml", 0), "untyped-links", 0))
		return NV_NOT_SUPPORTED;
	*type = strcmp(end, "switch") == 0 ? NV_REMOTE_SWITCH
		: strcmp(end, "cpu") == 0  ? NV_REMOTE_IBM_NPU
					   : NV_REMOTE_GPU;
	return 0;
}

nvml_result nvmlDeviceGetFieldValues(nvml_device device, int count, nvml_field *fields)
{
	standin_enter(__func__);
	for (nvml_field *field = fields; field < fields + count; field++) {
		field->type = NV_TYPE_UNSIGNED_INT;
		field->result = 0;
		if (field->id == NV_FIELD_NVLINK_COUNT)
			field->value.as_int = 18;
		else if (field->id == NV_FIELD_NVLINK_COMMON_SPEED)
			field->value.as_int = 25000;
		else if (field->id == NV_FIELD_C2C_COUNT)
			field->value.as_int = (unsigned int)number_of(device->item, "c2c", 0);
		else if (field->id == NV_FIELD_C2C_STATUS)
			field->value.as_int = 1;
		else if (field->id == NV_FIELD_C2C_SPEED)
			field->value.as_int = 44712;
		else
			field->result = NV_NOT_SUPPORTED;
	}
	return 0;
}

/* Every byte of the cluster's UUID is the number in "cluster". */
nvml_result nvmlDeviceGetGpuFabricInfo(nvml_device device, nvml_first_fabric *fabric)
{
	standin_enter(__func__);
	memset(fabric->cluster, number_of(device->item, "cluster", 0), sizeof(fabric->cluster));
	fabric->clique = (unsigned int)number_of(device->item, "clique", 0);
	fabric->state = (unsigned char)number_of(device->item, "fabric", 0);
	fabric->status = (unsigned int)number_of(device->item, "fabric-status", 0);
	return 0;
}

nvml_result nvmlDeviceGetGpuFabricInfoV(nvml_device device, nvml_fabric *fabric)
{
	int newest = number_of(spec_item(spec, "nvml", 0), "fabric-version", 3);
	bool is_third = fabric->version == NV_FABRIC_V3;

	standin_enter(__func__);
	if (!is_third && fabric->version != NV_FABRIC_V2)
		return NV_WRONG_STRUCT_VERSION;
	if (newest < (is_third ? 3 : 2))
		return NV_WRONG_STRUCT_VERSION;
	memset(fabric->cluster, number_of(device->item, "cluster", 0), sizeof(fabric->cluster));
	fabric->clique = (unsigned int)number_of(device->item, "clique", 0);
	fabric->state = (unsigned char)number_of(device->item, "fabric", 0);
	fabric->status = (unsigned int)number_of(device->item, "fabric-status", 0);
	if (++device->fabric_questions == number_of(device->item, "joins-at-question", 0))
		fabric->state = NV_FABRIC_COMPLETED;
	fabric->health_mask = (unsigned int)number_of(device->item, "fabric-mask", 0);
	if (is_third)
		fabric->health_summary =
			(unsigned char)number_of(device->item, "fabric-summary", 0);
	return 0;
}

nvml_result nvmlDeviceGetMigMode(nvml_device device, unsigned int *mode, unsigned int *pending)
{
	standin_enter(__func__);
	*mode = text_of(device->item, "migs", NULL) ? NV_MIG_ENABLED : 0;
	*pending = *mode;
	return (nvml_result)number_of(device->item, "mig-error", 0);
}

nvml_result nvmlDeviceGetMaxMigDeviceCount(nvml_device device, unsigned int *count)
{
	standin_enter(__func__);
	*count = device->instance < 0 ? MOST_INSTANCES : 0;
	return 0;
}

nvml_result nvmlDeviceGetMigDeviceHandleByIndex(nvml_device device, unsigned int index,
						nvml_device *instance)
{
	standin_enter(__func__);
	if (index >= (unsigned int)number_of(device->item, "migs", 0))
		return NOT_FOUND;
	*instance = device + 1 + index;
	return 0;
}

nvml_result nvmlDeviceGetAttributes_v2(nvml_device device, nvml_attributes *attributes)
{
	standin_enter(__func__);
	*attributes = (nvml_attributes){ .sm_count = 16, .memory_mib = 10240 };
	return device->instance < 0 ? NV_NOT_SUPPORTED : 0;
}

nvml_result nvmlDeviceGetComputeRunningProcesses_v3(nvml_device device, unsigned int *count,
						    nvml_process *processes)
{
	int pid = number_of(device->item, "pid", 0);

	standin_enter(__func__);
	if (*count == 0)
		return NV_INSUFFICIENT_SIZE;
	processes[0] = (nvml_process){ .pid = (unsigned int)pid };
	*count = pid != 0;
	return 0;
}
