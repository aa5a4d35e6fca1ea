/* SPDX-License-Identifier: Apache-2.0 */
/* A stand-in for libcuda.so.1. With OLD_DRIVER it lacks what CUDA 11.0 lacked. */
#include "cuda/abi.h"
#include "standin.h"

#include <gputopo/cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define PROTOTYPE(function, ...) cu_result function(__VA_ARGS__);
CU_FUNCTIONS(PROTOTYPE)

#define MOST_DEVICES 128
#define INVALID_CONTEXT 201

static struct device {
	const struct item *item;
	size_t index;
	int instance; /* -1 for a whole GPU */
	int references;
	unsigned int flags;
} devices[MOST_DEVICES];
static int device_count;
static const struct item *settings;

#define WITH_DEVICE(handle)                           \
	if ((handle) < 0 || (handle) >= device_count) \
	return CU_INVALID_DEVICE

static int fastest_first(const void *a, const void *b)
{
	const struct device *first = a, *second = b;
	int order = number_of(second->item, "capability", 90) -
		    number_of(first->item, "capability", 90);

	return order ? order : (int)first->index - (int)second->index;
}

/* Takes indexes, and whole UUIDs and MIG names. */
static bool add_listed(const struct device *all, int count, const char *entry)
{
	char uuid[UUID_SIZE];

	for (int i = 0; i < count; i++) {
		for (int instance = -1; instance < number_of(all[i].item, "migs", 0); instance++) {
			spec_uuid(all[i].index, instance, uuid);
			if (*entry >= '0' && *entry <= '9'
				    ? strtol(entry, NULL, 10) != i
				    : strncmp(entry, uuid, strlen(uuid)) != 0)
				continue;
			devices[device_count] = all[i];
			devices[device_count++].instance = instance;
			return true;
		}
	}
	return false;
}

static cu_result find_devices(void)
{
	const struct spec *spec = standin_start("cuda");
	const char *order = getenv("CUDA_DEVICE_ORDER"), *list = getenv("CUDA_VISIBLE_DEVICES");
	struct device all[MOST_DEVICES];
	int count = 0;

	settings = spec_item(spec, "cuda", 0);
	if (number_of(settings, "init", 0))
		return (cu_result)number_of(settings, "init", CU_INVALID_VALUE);
	for (size_t i = 0; spec_item(spec, "gpu", i) && count < MOST_DEVICES; i++)
		if (standin_has(spec_item(spec, "gpu", i)))
			all[count++] = (struct device){ .item = spec_item(spec, "gpu", i),
							.index = i,
							.instance = -1 };
	if (!order || strcmp(order, "PCI_BUS_ID") != 0)
		qsort(all, (size_t)count, sizeof(*all), fastest_first);
	if (!list)
		memcpy(devices, all, (size_t)(device_count = count) * sizeof(*all));
	while (list && device_count < MOST_DEVICES && add_listed(all, count, list))
		list = strchr(list, ',') ? strchr(list, ',') + 1 : NULL;
	return device_count ? 0 : CU_NO_DEVICE;
}

static cu_result start_result;

static void start(void)
{
	start_result = find_devices();
}

/* As in the real driver, only the first call does any work, and any thread may call. */
cu_result cuInit(unsigned int flags)
{
	standin_enter(__func__);
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (flags)
		return CU_INVALID_VALUE;
	pthread_once(&once, start);
	return start_result;
}

cu_result cuDriverGetVersion(int *version)
{
	standin_enter(__func__);
	*version = 13000;
	return 0;
}

cu_result cuGetErrorString(cu_result result, const char **words)
{
	standin_enter(__func__);
	*words = result == CU_NO_DEVICE ? "no CUDA-capable device is detected"
					: "the stand-in refuses";
	return 0;
}

#define NOT_INITIALIZED 3

cu_result cuDeviceGetCount(int *count)
{
	standin_enter(__func__);
	if (device_count == 0)
		return NOT_INITIALIZED;
	*count = device_count;
	return 0;
}

cu_result cuDeviceGet(cu_device *handle, int ordinal)
{
	standin_enter(__func__);
	WITH_DEVICE(ordinal);
	*handle = ordinal;
	return 0;
}

cu_result cuDeviceGetName(char *name, int size, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	snprintf(name, (size_t)size, "%s%s",
		 text_of(devices[handle].item, "name", DEFAULT_GPU_NAME),
		 devices[handle].instance < 0 ? "" : " MIG 1g.10gb");
	return 0;
}

static cu_result get_uuid(cu_uuid *uuid, size_t index, int instance)
{
	char text[UUID_SIZE];
	const char *digits = spec_uuid(index, instance, text) + strlen("GPU");

	for (size_t i = 0; i < sizeof(uuid->bytes); i++, digits += 2) {
		digits += *digits == '-';
		uuid->bytes[i] = (char)strtol((char[]){ digits[0], digits[1], '\0' }, NULL, 16);
	}
	return 0;
}

cu_result cuDeviceGetUuid(cu_uuid *uuid, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	return get_uuid(uuid, devices[handle].index, -1);
}

#ifndef OLD_DRIVER
cu_result cuDeviceGetUuid_v2(cu_uuid *uuid, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	return get_uuid(uuid, devices[handle].index, devices[handle].instance);
}

cu_result cuDeviceGetExecAffinitySupport(int *supported, cu_affinity_type type, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	*supported = type == CU_AFFINITY_SM_COUNT;
	return 0;
}
#endif

cu_result cuDeviceGetLuid(char *luid, unsigned int *node_mask, cu_device handle)
{
	standin_enter(__func__);
	if (!number_of(settings, "luid", 0))
		return CU_NOT_SUPPORTED;
	memset(luid, handle + 1, 8);
	*node_mask = 1;
	return 0;
}

cu_result cuDeviceTotalMem_v2(size_t *bytes, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	*bytes = (size_t)(devices[handle].instance < 0
				  ? number_of(devices[handle].item, "memory", 80)
				  : 10)
		 << 30;
	return 0;
}

static int attribute_of(const struct device *device, int attribute)
{
	switch (attribute) {
	case GPUTOPO_CUDA_ATTR_MULTIPROCESSOR_COUNT:
		return device->instance < 0 ? number_of(device->item, "sms", 132) : 16;
	case GPUTOPO_CUDA_ATTR_COMPUTE_CAPABILITY_MAJOR:
		return number_of(device->item, "capability", 90) / 10;
	case GPUTOPO_CUDA_ATTR_COMPUTE_CAPABILITY_MINOR:
		return number_of(device->item, "capability", 90) % 10;
	case GPUTOPO_CUDA_ATTR_CLOCK_RATE:
		return 1980000;
	case GPUTOPO_CUDA_ATTR_MEMORY_CLOCK_RATE:
		return 2619000;
	case GPUTOPO_CUDA_ATTR_NUMA_ID:
		return number_of(device->item, "memory-node", -1);
	case GPUTOPO_CUDA_ATTR_HOST_NUMA_ID:
		return number_of(device->item, "node", -1);
	case GPUTOPO_CUDA_ATTR_COMPUTE_MODE:
		return CU_MODE_EXCLUSIVE_PROCESS;
	case GPUTOPO_CUDA_ATTR_CONCURRENT_MANAGED_ACCESS:
	case GPUTOPO_CUDA_ATTR_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED:
		return 1;
	default:
		/* Distinct values show a mix-up of two attributes. */
		return 1000 + attribute;
	}
}

cu_result cuDeviceGetAttribute(int *value, cu_attribute attribute, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	if (attribute < 1 || attribute > (cu_attribute)number_of(settings, "attributes", 147))
		return CU_INVALID_VALUE;
	*value = attribute_of(&devices[handle], (int)attribute);
	return 0;
}

cu_result cuDeviceGetPCIBusId(char *bus_id, int size, cu_device handle)
{
	char address[ADDRESS_SIZE];

	standin_enter(__func__);
	WITH_DEVICE(handle);
	whole_address(text_of(devices[handle].item, "at", "01"), address);
	for (char *c = address; *c; c++)
		*c = (char)(*c >= 'a' ? *c - 'a' + 'A' : *c);
	snprintf(bus_id, (size_t)size, "%s", address);
	return 0;
}

/* GPUs of one node are peers. */
cu_result cuDeviceCanAccessPeer(int *can_access, cu_device handle, cu_device peer)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	WITH_DEVICE(peer);
	*can_access = handle != peer && number_of(devices[handle].item, "node", -1) ==
						number_of(devices[peer].item, "node", -1);
	return 0;
}

cu_result cuDeviceGetP2PAttribute(int *value, cu_peer_attribute attribute, cu_device handle,
				  cu_device peer)
{
	standin_enter(__func__);
	if (attribute > GPUTOPO_CUDA_PEER_CUDA_ARRAY_ACCESS_SUPPORTED)
		return CU_INVALID_VALUE;
	return handle == peer ? CU_INVALID_DEVICE : cuDeviceCanAccessPeer(value, handle, peer);
}

cu_result cuDevicePrimaryCtxRetain(cu_context *context, cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	devices[handle].references++;
	*context = (cu_context)&devices[handle];
	return 0;
}

cu_result cuDevicePrimaryCtxRelease_v2(cu_device handle)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	if (devices[handle].references == 0)
		return INVALID_CONTEXT;
	devices[handle].references--;
	return 0;
}

cu_result cuDevicePrimaryCtxGetState(cu_device handle, unsigned int *flags, int *active)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	*flags = devices[handle].flags;
	*active = devices[handle].references > 0;
	return 0;
}

cu_result cuDevicePrimaryCtxSetFlags_v2(cu_device handle, unsigned int flags)
{
	standin_enter(__func__);
	WITH_DEVICE(handle);
	devices[handle].flags = flags;
	return flags > 0xff ? CU_INVALID_VALUE : 0;
}

/* The device has one allocation, of which only the first page is kept. */
static cu_context current;
static char device_page[4096];
static void *pinned;

cu_result cuCtxPushCurrent_v2(cu_context context)
{
	standin_enter(__func__);
	current = context;
	return 0;
}

cu_result cuCtxPopCurrent_v2(cu_context *context)
{
	standin_enter(__func__);
	*context = current;
	current = NULL;
	return 0;
}

cu_result cuMemAlloc_v2(cu_pointer *pointer, size_t size)
{
	standin_enter(__func__);
	*pointer = size;
	return !current ? INVALID_CONTEXT : (cu_result)number_of(settings, "alloc", 0);
}

cu_result cuMemFree_v2(cu_pointer pointer)
{
	standin_enter(__func__);
	return pointer ? 0 : CU_INVALID_VALUE;
}

cu_result cuMemHostRegister_v2(void *memory, size_t size, unsigned int flags)
{
	standin_enter(__func__);
	if (pinned || size < sizeof(device_page) || flags)
		return CU_INVALID_VALUE;
	pinned = memory;
	return 0;
}

cu_result cuMemHostUnregister(void *memory)
{
	standin_enter(__func__);
	if (memory != pinned)
		return CU_INVALID_VALUE;
	pinned = NULL;
	return 0;
}

cu_result cuMemcpyHtoD_v2(cu_pointer to, const void *from, size_t size)
{
	standin_enter(__func__);
	memcpy(device_page, from, sizeof(device_page));
	return from == pinned && to == size ? 0 : CU_INVALID_VALUE;
}

cu_result cuMemcpyDtoH_v2(void *to, cu_pointer from, size_t size)
{
	standin_enter(__func__);
	memcpy(to, device_page, sizeof(device_page));
	return to == pinned && from == size ? 0 : CU_INVALID_VALUE;
}
