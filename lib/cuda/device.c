/* SPDX-License-Identifier: Apache-2.0 */
/* Enumerating CUDA devices, and their names. */
#include "cuda/driver.h"

int gputopo_cuda_device_count(int *count)
{
	int answer = 0;
	int status = CUDA_CALL(cuDeviceGetCount, &answer);

	if (status == 0)
		*count = answer;
	return status;
}

int gputopo_cuda_device_get(int ordinal, struct gputopo_cuda_device *device)
{
	cu_device handle = 0;
	int status = CUDA_CALL(cuDeviceGet, &handle, ordinal);

	if (status == 0)
		*device = (struct gputopo_cuda_device){ ordinal, handle };
	return status;
}

int gputopo_cuda_device_compare(struct gputopo_cuda_device a, struct gputopo_cuda_device b)
{
	return (a.ordinal > b.ordinal) - (a.ordinal < b.ordinal);
}

static int give_text(const char *text, char *buffer, size_t size)
{
	size_t needed = strlen(text) + 1;

	if (needed > size)
		return CUDA_FAIL(GPUTOPO_CUDA_TOO_SMALL,
				 "the answer needs %zu bytes, and the buffer has %zu", needed,
				 size);
	memcpy(buffer, text, needed);
	return 0;
}

int gputopo_cuda_device_name(struct gputopo_cuda_device device, char *buffer, size_t size)
{
	/* The driver cuts a name short without saying so. The spare byte shows whether it did. */
	char name[GPUTOPO_CUDA_NAME_SIZE + 2] = "";
	int status = CUDA_CALL(cuDeviceGetName, name, GPUTOPO_CUDA_NAME_SIZE + 1, device.handle);

	if (status < 0)
		return status;
	if (strlen(name) >= GPUTOPO_CUDA_NAME_SIZE)
		return CUDA_FAIL(GPUTOPO_CUDA_TOO_SMALL,
				 "the device's name is longer than %d bytes",
				 GPUTOPO_CUDA_NAME_SIZE - 1);
	gputopo__make_printable(name);
	return give_text(name, buffer, size);
}

int gputopo_cuda_device_describe(struct gputopo_cuda_device device, char *buffer, size_t size)
{
	char name[GPUTOPO_CUDA_NAME_SIZE];
	char text[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	const char *vmm = "unsupported";
	bool has_vmm = false;
	int capability = 0;
	int status = gputopo_cuda_device_name(device, name, sizeof(name));

	if (status == 0)
		status = gputopo_cuda_device_capability(device, &capability);
	if (status < 0)
		return status;
	status = gputopo_cuda_device_boolean(
		device, GPUTOPO_CUDA_ATTR_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED, &has_vmm);
	if (status == 0)
		vmm = has_vmm ? "yes" : "no";
	else if (status != GPUTOPO_CUDA_UNSUPPORTED)
		return status;
	snprintf(text, sizeof(text), "Device %d: %s, compute capability %d.%d, VMM: %s",
		 device.ordinal, name, capability / 10, capability % 10, vmm);
	return give_text(text, buffer, size);
}

int gputopo_cuda_device_address(struct gputopo_cuda_device device, char *buffer, size_t size)
{
	char text[32] = "";
	pci_address address;
	int status = CUDA_CALL(cuDeviceGetPCIBusId, text, (int)sizeof(text) - 1, device.handle);

	if (status < 0)
		return status;
	if (!gputopo__address_parse(text, &address))
		return CUDA_FAIL(GPUTOPO_CUDA_FAILED,
				 "the driver's bus id \"%s\" is no PCI address", text);
	gputopo__address_format(address, text);
	return give_text(text, buffer, size);
}

int gputopo_cuda_device_uuid(struct gputopo_cuda_device device, uint8_t uuid[16])
{
	cu_uuid answer = { { 0 } };
	int status = CUDA_CALL(cuDeviceGetUuid_v2, &answer, device.handle);

	if (status == GPUTOPO_CUDA_DRIVER_TOO_OLD)
		status = CUDA_CALL(cuDeviceGetUuid, &answer, device.handle);
	if (status == 0)
		memcpy(uuid, answer.bytes, sizeof(answer.bytes));
	return status;
}

/* For a slice, the first version of the call gives its parent's UUID, and the second its own. */
static bool has_two_uuids(struct gputopo_cuda_device device)
{
	cu_uuid parent;
	cu_uuid own;

	if (!gputopo__cuda.cuDeviceGetUuid || !gputopo__cuda.cuDeviceGetUuid_v2)
		return false;
	return gputopo__cuda.cuDeviceGetUuid(&parent, device.handle) == 0 &&
	       gputopo__cuda.cuDeviceGetUuid_v2(&own, device.handle) == 0 &&
	       memcmp(&own, &parent, sizeof(own)) != 0;
}

int gputopo_cuda_device_is_mig(struct gputopo_cuda_device device, bool *is_slice)
{
	char name[GPUTOPO_CUDA_NAME_SIZE];
	int status = gputopo_cuda_device_name(device, name, sizeof(name));

	if (status == 0)
		*is_slice = strstr(name, " MIG ") || has_two_uuids(device);
	return status;
}

int gputopo_cuda_device_uuid_text(struct gputopo_cuda_device device, char *buffer, size_t size)
{
	char text[GPUTOPO_CUDA_UUID_TEXT_SIZE];
	uint8_t uuid[16] = { 0 };
	bool is_slice = false;
	int status = gputopo_cuda_device_uuid(device, uuid);

	if (status == 0)
		status = gputopo_cuda_device_is_mig(device, &is_slice);
	if (status < 0)
		return status;

	char *end = stpcpy(text, is_slice ? "MIG" : "GPU");
	for (size_t i = 0; i < sizeof(uuid); i++) {
		if (i == 0 || i == 4 || i == 6 || i == 8 || i == 10)
			*end++ = '-';
		end = gputopo__put_number(end, uuid[i], 16, 2);
	}
	return give_text(text, buffer, size);
}

int gputopo_cuda_device_luid(struct gputopo_cuda_device device, uint8_t luid[8],
			     unsigned int *node_mask)
{
	char answer[8] = "";
	unsigned int mask = 0;
	int status = CUDA_CALL(cuDeviceGetLuid, answer, &mask, device.handle);

	if (status < 0)
		return status;
	memcpy(luid, answer, sizeof(answer));
	*node_mask = mask;
	return 0;
}

int gputopo_cuda_device_memory(struct gputopo_cuda_device device, uint64_t *bytes)
{
	size_t answer = 0;
	int status = CUDA_CALL(cuDeviceTotalMem_v2, &answer, device.handle);

	if (status == 0)
		*bytes = answer;
	return status;
}
