/* SPDX-License-Identifier: Apache-2.0 */
/* The part of NVML's ABI that we use. tests/headers/nvml-abi.c holds it against nvml.h. */
#ifndef LIB_SOURCE_NVIDIA_NVML_ABI_H
#define LIB_SOURCE_NVIDIA_NVML_ABI_H

struct nvml_pci_info {
	char legacy_bus_id[16];
	unsigned int domain;
	unsigned int bus;
	unsigned int device;
	unsigned int device_id;
	unsigned int subsystem_id;
	char bus_id[32];
};

struct nvml_field {
	unsigned int id;
	unsigned int scope;
	long long timestamp;
	long long latency;
	unsigned int type;
	unsigned int result;
	union {
		unsigned int as_int;
		unsigned long long as_long;
	} value;
};

struct nvml_attributes {
	unsigned int sm_count;
	unsigned int engines_and_slices[7];
	unsigned long long memory_mib;
};

struct nvml_process {
	unsigned int pid;
	unsigned long long memory;
	unsigned int gpu_instance;
	unsigned int compute_instance;
};

/* Version 2 is the same without its last member. */
struct nvml_fabric {
	unsigned int version;
	unsigned char cluster[16];
	unsigned int status;
	unsigned int clique;
	unsigned char state;
	unsigned int health_mask;
	unsigned char health_summary;
};

/* The first version has a function of its own. */
struct nvml_first_fabric {
	unsigned char cluster[16];
	unsigned int status;
	unsigned int clique;
	unsigned char state;
};

/* That check defines these as nvml.h's own types, having compared the layouts. */
#ifndef NV_TYPES_GIVEN
typedef unsigned int nvml_result;
typedef unsigned int nvml_enable_state;
typedef unsigned int nvml_device_type;
typedef struct nvml_device_object *nvml_device;
typedef struct nvml_pci_info nvml_pci_info;
typedef struct nvml_field nvml_field;
typedef struct nvml_attributes nvml_attributes;
typedef struct nvml_process nvml_process;
typedef struct nvml_fabric nvml_fabric;
typedef struct nvml_first_fabric nvml_first_fabric;
#endif

/* Our name, its value, and the name in nvml.h. */
#define NV_CONSTANTS(X)                                                                    \
	X(NV_INVALID_ARGUMENT, 2, NVML_ERROR_INVALID_ARGUMENT)                             \
	X(NV_NOT_SUPPORTED, 3, NVML_ERROR_NOT_SUPPORTED)                                   \
	X(NV_NO_PERMISSION, 4, NVML_ERROR_NO_PERMISSION)                                   \
	X(NV_INSUFFICIENT_SIZE, 7, NVML_ERROR_INSUFFICIENT_SIZE)                           \
	X(NV_INSUFFICIENT_POWER, 8, NVML_ERROR_INSUFFICIENT_POWER)                         \
	X(NV_IRQ_ISSUE, 11, NVML_ERROR_IRQ_ISSUE)                                          \
	X(NV_FUNCTION_NOT_FOUND, 13, NVML_ERROR_FUNCTION_NOT_FOUND)                        \
	X(NV_GPU_IS_LOST, 15, NVML_ERROR_GPU_IS_LOST)                                      \
	X(NV_RESET_REQUIRED, 16, NVML_ERROR_RESET_REQUIRED)                                \
	X(NV_BLOCKED_BY_SYSTEM, 17, NVML_ERROR_OPERATING_SYSTEM)                           \
	X(NV_VERSION_MISMATCH, 18, NVML_ERROR_LIB_RM_VERSION_MISMATCH)                     \
	X(NV_UNKNOWN_ERROR, 999, NVML_ERROR_UNKNOWN)                                       \
	X(NV_FABRIC_V2, 0x02000024, nvmlGpuFabricInfo_v2)                                  \
	X(NV_FABRIC_V3, 0x03000028, nvmlGpuFabricInfo_v3)                                  \
	X(NV_WRONG_STRUCT_VERSION, 25, NVML_ERROR_ARGUMENT_VERSION_MISMATCH)               \
	X(NV_FABRIC_NOT_STARTED, 1, NVML_GPU_FABRIC_STATE_NOT_STARTED)                     \
	X(NV_FABRIC_IN_PROGRESS, 2, NVML_GPU_FABRIC_STATE_IN_PROGRESS)                     \
	X(NV_FABRIC_COMPLETED, 3, NVML_GPU_FABRIC_STATE_COMPLETED)                         \
	X(NV_SUMMARY_UNHEALTHY, 2, NVML_GPU_FABRIC_HEALTH_SUMMARY_UNHEALTHY)               \
	X(NV_SUMMARY_LIMITED, 3, NVML_GPU_FABRIC_HEALTH_SUMMARY_LIMITED_CAPACITY)          \
	X(NV_HEALTH_BITS, 3, NVML_GPU_FABRIC_HEALTH_MASK_WIDTH_DEGRADED_BW)                \
	X(NV_HEALTH_TRUE, 1, NVML_GPU_FABRIC_HEALTH_MASK_DEGRADED_BW_TRUE)                 \
	X(NV_HEALTH_DEGRADED, 0, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_DEGRADED_BW)            \
	X(NV_HEALTH_ROUTE_RECOVERY, 2, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_RECOVERY)   \
	X(NV_HEALTH_ROUTE_UNHEALTHY, 4, NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ROUTE_UNHEALTHY) \
	X(NV_HEALTH_TIMEOUT_RECOVERY, 6,                                                   \
	  NVML_GPU_FABRIC_HEALTH_MASK_SHIFT_ACCESS_TIMEOUT_RECOVERY)                       \
	X(NV_ENABLED, 1, NVML_FEATURE_ENABLED)                                             \
	X(NV_MIG_ENABLED, 1, NVML_DEVICE_MIG_ENABLE)                                       \
	X(NV_REMOTE_GPU, 0, NVML_NVLINK_DEVICE_TYPE_GPU)                                   \
	X(NV_REMOTE_IBM_NPU, 1, NVML_NVLINK_DEVICE_TYPE_IBMNPU)                            \
	X(NV_REMOTE_SWITCH, 2, NVML_NVLINK_DEVICE_TYPE_SWITCH)                             \
	X(NV_SCOPE_NODE, 0, NVML_AFFINITY_SCOPE_NODE)                                      \
	X(NV_TYPE_UNSIGNED_INT, 1, NVML_VALUE_TYPE_UNSIGNED_INT)                           \
	X(NV_TYPE_UNSIGNED_LONG, 2, NVML_VALUE_TYPE_UNSIGNED_LONG)                         \
	X(NV_TYPE_UNSIGNED_LONG_LONG, 3, NVML_VALUE_TYPE_UNSIGNED_LONG_LONG)               \
	X(NV_FIELD_NVLINK_COMMON_SPEED, 90, NVML_FI_DEV_NVLINK_SPEED_MBPS_COMMON)          \
	X(NV_FIELD_NVLINK_COUNT, 91, NVML_FI_DEV_NVLINK_LINK_COUNT)                        \
	X(NV_FIELD_NVLINK_SPEED, 164, NVML_FI_DEV_NVLINK_GET_SPEED)                        \
	X(NV_FIELD_C2C_COUNT, 170, NVML_FI_DEV_C2C_LINK_COUNT)                             \
	X(NV_FIELD_C2C_STATUS, 171, NVML_FI_DEV_C2C_LINK_GET_STATUS)                       \
	X(NV_FIELD_C2C_SPEED, 172, NVML_FI_DEV_C2C_LINK_GET_MAX_BW)                        \
	X(NV_UUID_SIZE, 96, NVML_DEVICE_UUID_V2_BUFFER_SIZE)

#define NV_ENUMERATOR(name, value, theirs) name = (value),
enum {
	NV_CONSTANTS(NV_ENUMERATOR)
};

/* Each returns an nvml_result. */
#define NV_FUNCTIONS(X)                                                                          \
	X(nvmlInit_v2, void)                                                                     \
	X(nvmlShutdown, void)                                                                    \
	X(nvmlDeviceGetHandleByPciBusId_v2, const char *, nvml_device *)                         \
	X(nvmlDeviceGetUUID, nvml_device, char *, unsigned int)                                  \
	X(nvmlDeviceGetMemoryAffinity, nvml_device, unsigned int, unsigned long *, unsigned int) \
	X(nvmlDeviceGetNvLinkState, nvml_device, unsigned int, nvml_enable_state *)              \
	X(nvmlDeviceGetNvLinkRemotePciInfo_v2, nvml_device, unsigned int, nvml_pci_info *)       \
	X(nvmlDeviceGetNvLinkRemoteDeviceType, nvml_device, unsigned int, nvml_device_type *)    \
	X(nvmlDeviceGetFieldValues, nvml_device, int, nvml_field *)                              \
	X(nvmlDeviceGetGpuFabricInfo, nvml_device, nvml_first_fabric *)                          \
	X(nvmlDeviceGetGpuFabricInfoV, nvml_device, nvml_fabric *)                               \
	X(nvmlDeviceGetMigMode, nvml_device, unsigned int *, unsigned int *)                     \
	X(nvmlDeviceGetMaxMigDeviceCount, nvml_device, unsigned int *)                           \
	X(nvmlDeviceGetMigDeviceHandleByIndex, nvml_device, unsigned int, nvml_device *)         \
	X(nvmlDeviceGetAttributes_v2, nvml_device, nvml_attributes *)                            \
	X(nvmlDeviceGetComputeRunningProcesses_v3, nvml_device, unsigned int *, nvml_process *)

typedef const char *nvml_error_string(nvml_result result);

#endif
