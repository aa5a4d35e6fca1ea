/* SPDX-License-Identifier: Apache-2.0 */
/* Device attributes: by number, by name and by type, and what is built from them. */
#include "cuda/driver.h"

#include <strings.h>

#define INFO(number, name, type) { (number), GPUTOPO_CUDA_TYPE_##type, #name },
static const struct gputopo_cuda_attribute_info attributes[] = { GPUTOPO_CUDA_ATTRIBUTE_TABLE(
	INFO) };

static const struct {
	enum gputopo_cuda_attribute attribute;
	int value;
	const char *name;
} enumerators[] = {
	{ GPUTOPO_CUDA_ATTR_COMPUTE_MODE, CU_MODE_DEFAULT, "default" },
	{ GPUTOPO_CUDA_ATTR_COMPUTE_MODE, CU_MODE_PROHIBITED, "prohibited" },
	{ GPUTOPO_CUDA_ATTR_COMPUTE_MODE, CU_MODE_EXCLUSIVE_PROCESS, "exclusive-process" },
	{ GPUTOPO_CUDA_ATTR_GPU_DIRECT_RDMA_WRITES_ORDERING, CU_ORDERING_NONE, "none" },
	{ GPUTOPO_CUDA_ATTR_GPU_DIRECT_RDMA_WRITES_ORDERING, CU_ORDERING_OWNER, "owner" },
	{ GPUTOPO_CUDA_ATTR_GPU_DIRECT_RDMA_WRITES_ORDERING, CU_ORDERING_ALL_DEVICES,
	  "all-devices" },
	{ GPUTOPO_CUDA_ATTR_NUMA_CONFIG, CU_NUMA_NONE, "none" },
	{ GPUTOPO_CUDA_ATTR_NUMA_CONFIG, CU_NUMA_NODE, "numa-node" },
};

size_t gputopo_cuda_attribute_count(void)
{
	return ARRAY_SIZE(attributes);
}

const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_at(size_t index)
{
	return index < ARRAY_SIZE(attributes) ? &attributes[index] : NULL;
}

const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_find(const char *name)
{
	static const char prefix[] = "CU_DEVICE_ATTRIBUTE_";

	if (strncasecmp(name, prefix, sizeof(prefix) - 1) == 0)
		name += sizeof(prefix) - 1;
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (strcasecmp(attributes[i].name, name) == 0)
			return &attributes[i];
	return NULL;
}

int gputopo_cuda_device_attribute(struct gputopo_cuda_device device, int number, int *value)
{
	int answer = 0;
	int status = CUDA_CALL(cuDeviceGetAttribute, &answer, (cu_attribute)number, device.handle);

	if (status == 0)
		*value = answer;
	return gputopo__cuda_attribute_status(status);
}

static int attribute_of_type(struct gputopo_cuda_device device,
			     enum gputopo_cuda_attribute attribute, enum gputopo_cuda_type type,
			     int *value)
{
	for (size_t i = 0; i < ARRAY_SIZE(attributes); i++)
		if (attributes[i].number == (int)attribute && attributes[i].type == type)
			return gputopo_cuda_device_attribute(device, (int)attribute, value);
	return CUDA_FAIL(GPUTOPO_CUDA_BAD_ARGUMENT, "attribute %d is not of the type asked for",
			 (int)attribute);
}

int gputopo_cuda_device_boolean(struct gputopo_cuda_device device,
				enum gputopo_cuda_attribute attribute, bool *value)
{
	int answer = 0;
	int status = attribute_of_type(device, attribute, GPUTOPO_CUDA_TYPE_BOOLEAN, &answer);

	if (status == 0)
		*value = answer != 0;
	return status;
}

int gputopo_cuda_device_bytes(struct gputopo_cuda_device device,
			      enum gputopo_cuda_attribute attribute, uint64_t *bytes)
{
	int answer = 0;
	int status = attribute_of_type(device, attribute, GPUTOPO_CUDA_TYPE_BYTES, &answer);

	if (status == 0)
		*bytes = (unsigned int)answer;
	return status;
}

int gputopo_cuda_device_kilohertz(struct gputopo_cuda_device device,
				  enum gputopo_cuda_attribute attribute, int *kilohertz)
{
	return attribute_of_type(device, attribute, GPUTOPO_CUDA_TYPE_KILOHERTZ, kilohertz);
}

int gputopo_cuda_device_node(struct gputopo_cuda_device device,
			     enum gputopo_cuda_attribute attribute, int *node)
{
	int answer = 0;
	int status = attribute_of_type(device, attribute, GPUTOPO_CUDA_TYPE_NODE, &answer);

	if (status < 0)
		return status;
	if (answer < 0)
		return CUDA_FAIL(-ENODATA, "the device has no such NUMA node");
	*node = answer;
	return 0;
}

int gputopo_cuda_device_enumerator(struct gputopo_cuda_device device,
				   enum gputopo_cuda_attribute attribute, const char **name)
{
	int answer = 0;
	int status = attribute_of_type(device, attribute, GPUTOPO_CUDA_TYPE_ENUM, &answer);

	if (status < 0)
		return status;
	for (size_t i = 0; i < ARRAY_SIZE(enumerators); i++) {
		if (enumerators[i].attribute == attribute && enumerators[i].value == answer) {
			*name = enumerators[i].name;
			return 0;
		}
	}
	return CUDA_FAIL(-ENODATA, "value %d of attribute %d has no name yet", answer,
			 (int)attribute);
}

int gputopo_cuda_device_sm_count(struct gputopo_cuda_device device, int *count)
{
	return gputopo_cuda_device_attribute(device, GPUTOPO_CUDA_ATTR_MULTIPROCESSOR_COUNT, count);
}

int gputopo_cuda_device_warp_size(struct gputopo_cuda_device device, int *threads)
{
	return gputopo_cuda_device_attribute(device, GPUTOPO_CUDA_ATTR_WARP_SIZE, threads);
}

int gputopo_cuda_device_capability(struct gputopo_cuda_device device, int *capability)
{
	int major = 0;
	int minor = 0;
	int status = gputopo_cuda_device_attribute(
		device, GPUTOPO_CUDA_ATTR_COMPUTE_CAPABILITY_MAJOR, &major);

	if (status == 0)
		status = gputopo_cuda_device_attribute(
			device, GPUTOPO_CUDA_ATTR_COMPUTE_CAPABILITY_MINOR, &minor);
	if (status == 0)
		*capability = major * 10 + minor;
	return status;
}

int gputopo_cuda_device_arch(struct gputopo_cuda_device device, const struct gputopo_arch **arch)
{
	int capability = 0;
	int status = gputopo_cuda_device_capability(device, &capability);

	if (status < 0)
		return status;

	const struct gputopo_arch *row = gputopo_arch_find(capability);
	if (!row)
		return CUDA_FAIL(-ENODATA, "compute capability %d.%d is not in the table",
				 capability / 10, capability % 10);
	*arch = row;
	return 0;
}

/* From attributes, since cuDeviceGetProperties is deprecated. */
int gputopo_cuda_device_properties(struct gputopo_cuda_device device,
				   struct gputopo_cuda_properties *properties)
{
	struct gputopo_cuda_properties answer;
	const struct {
		int attribute;
		int *value;
	} parts[] = {
		{ GPUTOPO_CUDA_ATTR_MAX_THREADS_PER_BLOCK, &answer.max_threads_per_block },
		{ GPUTOPO_CUDA_ATTR_MAX_BLOCK_DIM_X, &answer.max_block_dim[0] },
		{ GPUTOPO_CUDA_ATTR_MAX_BLOCK_DIM_Y, &answer.max_block_dim[1] },
		{ GPUTOPO_CUDA_ATTR_MAX_BLOCK_DIM_Z, &answer.max_block_dim[2] },
		{ GPUTOPO_CUDA_ATTR_MAX_GRID_DIM_X, &answer.max_grid_dim[0] },
		{ GPUTOPO_CUDA_ATTR_MAX_GRID_DIM_Y, &answer.max_grid_dim[1] },
		{ GPUTOPO_CUDA_ATTR_MAX_GRID_DIM_Z, &answer.max_grid_dim[2] },
		{ GPUTOPO_CUDA_ATTR_MAX_SHARED_MEMORY_PER_BLOCK, &answer.shared_memory_per_block },
		{ GPUTOPO_CUDA_ATTR_TOTAL_CONSTANT_MEMORY, &answer.constant_memory },
		{ GPUTOPO_CUDA_ATTR_WARP_SIZE, &answer.warp_size },
		{ GPUTOPO_CUDA_ATTR_MAX_PITCH, &answer.max_pitch },
		{ GPUTOPO_CUDA_ATTR_MAX_REGISTERS_PER_BLOCK, &answer.registers_per_block },
		{ GPUTOPO_CUDA_ATTR_CLOCK_RATE, &answer.clock_khz },
		{ GPUTOPO_CUDA_ATTR_TEXTURE_ALIGNMENT, &answer.texture_alignment },
	};

	for (size_t i = 0; i < ARRAY_SIZE(parts); i++) {
		int status =
			gputopo_cuda_device_attribute(device, parts[i].attribute, parts[i].value);

		if (status < 0)
			return status;
	}
	*properties = answer;
	return 0;
}

int gputopo_cuda_device_cores(struct gputopo_cuda_device device, int *cores)
{
	const struct gputopo_arch *arch = NULL;
	int sms = 0;
	int status = gputopo_cuda_device_arch(device, &arch);

	if (status < 0)
		return status;
	if (arch->cores_per_sm < 0)
		return CUDA_FAIL(-ENODATA, "the cores of one SM are not in the table");
	status = gputopo_cuda_device_sm_count(device, &sms);
	if (status == 0)
		*cores = sms * arch->cores_per_sm;
	return status;
}
