/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The CUDA driver's device API, without cuda.h and without linking libcuda. The first call loads
 * and starts the driver, once, from whichever thread comes first.
 *
 * Any call that reaches the driver can fail with one of these, and gputopo_cuda_last_error() then
 * has the driver's own code and words.
 */
#ifndef GPUTOPO_CUDA_H
#define GPUTOPO_CUDA_H

#include <gputopo/arch.h>
#include <gputopo/cuda-attributes.h>
#include <gputopo/gpu.h>

enum gputopo_cuda_status {
	GPUTOPO_CUDA_NO_DRIVER = -ELIBACC,
	GPUTOPO_CUDA_STUB_LIBRARY = -ELIBBAD,	/* the Toolkit's stub, which is only for linking */
	GPUTOPO_CUDA_DRIVER_TOO_OLD = -ENOSYS,	/* it lacks a function that the call needs */
	GPUTOPO_CUDA_DRIVER_MISMATCH = -EPROTO, /* the library and the kernel module differ */
	GPUTOPO_CUDA_NO_DEVICE = -ENODEV,
	GPUTOPO_CUDA_BAD_ORDINAL = -ENXIO,
	GPUTOPO_CUDA_AFTER_FORK = -ECHILD, /* the parent of this process had started CUDA */
	GPUTOPO_CUDA_UNSUPPORTED = -ENOTSUP,
	GPUTOPO_CUDA_BAD_ARGUMENT = -EINVAL,
	GPUTOPO_CUDA_TOO_SMALL = -ERANGE, /* the buffer cannot hold the answer, and is untouched */
	GPUTOPO_CUDA_NO_MEMORY = -ENOMEM,
	GPUTOPO_CUDA_FAILED = -EIO,
};

/* The library owns this. */
struct gputopo_cuda_error {
	int code;	 /* enum gputopo_cuda_status */
	int driver_code; /* the CUresult, or 0 if the failure is not the driver's */
	const char *message;
};

/* The calling thread's latest failure in this header's functions, valid until its next one. */
GPUTOPO_API const struct gputopo_cuda_error *gputopo_cuda_last_error(void);

/* A GPU, or a MIG slice of one. Copy it freely. */
struct gputopo_cuda_device {
	int ordinal;
	int handle; /* the CUdevice */
};

/* The newest CUDA that the driver supports, as 1000 * major + 10 * minor. Needs no device. */
GPUTOPO_API int gputopo_cuda_driver_version(int *version);

GPUTOPO_API int gputopo_cuda_device_count(int *count);
GPUTOPO_API int gputopo_cuda_device_get(int ordinal, struct gputopo_cuda_device *device);

/* Declares `device` and visits each one. Count first, to tell a failure from having none. */
#define gputopo_cuda_for_each_device(device)               \
	for (struct gputopo_cuda_device device = { 0, 0 }; \
	     gputopo_cuda_device_get((device).ordinal, &(device)) == 0; (device).ordinal++)

/* Negative, 0 or positive, as `a` comes before `b`, is `b`, or comes after it. */
GPUTOPO_API int gputopo_cuda_device_compare(struct gputopo_cuda_device a,
					    struct gputopo_cuda_device b);

/* The device's GPU in a topology of this machine, and back. -EXDEV for another machine's. */
GPUTOPO_API int gputopo_cuda_device_gpu(struct gputopo_cuda_device device,
					const struct gputopo_topology *topology,
					const struct gputopo_gpu **gpu);
GPUTOPO_API int gputopo_cuda_device_of_gpu(const struct gputopo_gpu *gpu,
					   struct gputopo_cuda_device *device);

/* Buffers of these sizes are always enough. */
#define GPUTOPO_CUDA_NAME_SIZE 1024
#define GPUTOPO_CUDA_DESCRIPTION_SIZE 1100
#define GPUTOPO_CUDA_UUID_TEXT_SIZE 41
#define GPUTOPO_CUDA_ADDRESS_SIZE 17

GPUTOPO_API int gputopo_cuda_device_name(struct gputopo_cuda_device device, char *buffer,
					 size_t size);

/* "Device 0: NVIDIA H200, compute capability 9.0, VMM: yes" */
GPUTOPO_API int gputopo_cuda_device_describe(struct gputopo_cuda_device device, char *buffer,
					     size_t size);

/* The PCI bus id, as sysfs spells it. */
GPUTOPO_API int gputopo_cuda_device_address(struct gputopo_cuda_device device, char *buffer,
					    size_t size);

/* The UUID as bytes, or as "GPU-..." ("MIG-..." for a slice). */
GPUTOPO_API int gputopo_cuda_device_uuid(struct gputopo_cuda_device device, uint8_t uuid[16]);
GPUTOPO_API int gputopo_cuda_device_uuid_text(struct gputopo_cuda_device device, char *buffer,
					      size_t size);

/* Windows' name for a device. Linux drivers answer GPUTOPO_CUDA_UNSUPPORTED. */
GPUTOPO_API int gputopo_cuda_device_luid(struct gputopo_cuda_device device, uint8_t luid[8],
					 unsigned int *node_mask);

GPUTOPO_API int gputopo_cuda_device_is_mig(struct gputopo_cuda_device device, bool *is_slice);
GPUTOPO_API int gputopo_cuda_device_memory(struct gputopo_cuda_device device, uint64_t *bytes);
GPUTOPO_API int gputopo_cuda_device_sm_count(struct gputopo_cuda_device device, int *count);
GPUTOPO_API int gputopo_cuda_device_warp_size(struct gputopo_cuda_device device, int *threads);

/* The compute capability as major * 10 + minor. */
GPUTOPO_API int gputopo_cuda_device_capability(struct gputopo_cuda_device device, int *capability);

/* The device's row of <gputopo/arch.h>; -ENODATA if it has none. */
GPUTOPO_API int gputopo_cuda_device_arch(struct gputopo_cuda_device device,
					 const struct gputopo_arch **arch);

/* The classic CUdevprop. */
struct gputopo_cuda_properties {
	int max_threads_per_block;
	int max_block_dim[3];
	int max_grid_dim[3];
	int shared_memory_per_block;
	int constant_memory;
	int warp_size;
	int max_pitch;
	int registers_per_block;
	int clock_khz;
	int texture_alignment;
};

GPUTOPO_API int gputopo_cuda_device_properties(struct gputopo_cuda_device device,
					       struct gputopo_cuda_properties *properties);

/* GPUTOPO_CUDA_ATTR_X is CU_DEVICE_ATTRIBUTE_X. */
enum gputopo_cuda_attribute {
#define GPUTOPO_CUDA_ENUMERATOR_(number, name, type) GPUTOPO_CUDA_ATTR_##name = (number),
	GPUTOPO_CUDA_ATTRIBUTE_TABLE(GPUTOPO_CUDA_ENUMERATOR_)
#undef GPUTOPO_CUDA_ENUMERATOR_
};

enum gputopo_cuda_type {
	GPUTOPO_CUDA_TYPE_INTEGER = 0,
	GPUTOPO_CUDA_TYPE_BOOLEAN = 1,
	GPUTOPO_CUDA_TYPE_BYTES = 2,
	GPUTOPO_CUDA_TYPE_KILOHERTZ = 3,
	GPUTOPO_CUDA_TYPE_BITS = 4,
	GPUTOPO_CUDA_TYPE_ENUM = 5,
	GPUTOPO_CUDA_TYPE_MASK = 6,
	GPUTOPO_CUDA_TYPE_NODE = 7, /* a NUMA node's id */
};

/* The library owns these. */
struct gputopo_cuda_attribute_info {
	int number;
	enum gputopo_cuda_type type;
	const char *name; /* "MULTIPROCESSOR_COUNT" */
};

/* The table, by number. These need no driver. Names match in any case; NULL if none does. */
GPUTOPO_API size_t gputopo_cuda_attribute_count(void);
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_at(size_t index);
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_find(const char *name);

/* Any attribute by number, listed or not. One that the driver lacks is GPUTOPO_CUDA_UNSUPPORTED. */
GPUTOPO_API int gputopo_cuda_device_attribute(struct gputopo_cuda_device device, int number,
					      int *value);

/* An attribute of one type; GPUTOPO_CUDA_BAD_ARGUMENT for an attribute of another. */
GPUTOPO_API int gputopo_cuda_device_boolean(struct gputopo_cuda_device device,
					    enum gputopo_cuda_attribute attribute, bool *value);
GPUTOPO_API int gputopo_cuda_device_bytes(struct gputopo_cuda_device device,
					  enum gputopo_cuda_attribute attribute, uint64_t *bytes);
GPUTOPO_API int gputopo_cuda_device_kilohertz(struct gputopo_cuda_device device,
					      enum gputopo_cuda_attribute attribute,
					      int *kilohertz);

/* -ENODATA too, where the device has no such node. */
GPUTOPO_API int gputopo_cuda_device_node(struct gputopo_cuda_device device,
					 enum gputopo_cuda_attribute attribute, int *node);

/* The name of an enumeration's value, such as "exclusive-process"; -ENODATA for a new value. */
GPUTOPO_API int gputopo_cuda_device_enumerator(struct gputopo_cuda_device device,
					       enum gputopo_cuda_attribute attribute,
					       const char **name);

enum gputopo_cuda_peer_attribute {
	GPUTOPO_CUDA_PEER_PERFORMANCE_RANK = 1,
	GPUTOPO_CUDA_PEER_ACCESS_SUPPORTED = 2,
	GPUTOPO_CUDA_PEER_NATIVE_ATOMIC_SUPPORTED = 3,
	GPUTOPO_CUDA_PEER_CUDA_ARRAY_ACCESS_SUPPORTED = 4,
	GPUTOPO_CUDA_PEER_ONLY_PARTIAL_NATIVE_ATOMIC_SUPPORTED = 5,
};

/* Whether `device` can map the memory of `peer`. No device is its own peer. */
GPUTOPO_API int gputopo_cuda_device_can_access(struct gputopo_cuda_device device,
					       struct gputopo_cuda_device peer, bool *can_access);

/* The devices that it can access. With NULL `peers`, only their count. */
GPUTOPO_API int gputopo_cuda_device_peers(struct gputopo_cuda_device device,
					  struct gputopo_cuda_device *peers, size_t capacity,
					  size_t *count);

GPUTOPO_API int gputopo_cuda_device_peer_attribute(struct gputopo_cuda_device device,
						   struct gputopo_cuda_device peer,
						   enum gputopo_cuda_peer_attribute attribute,
						   int *value);

/* Whether a context can be limited to a number of SMs (execution affinity). */
GPUTOPO_API int gputopo_cuda_device_supports_sm_affinity(struct gputopo_cuda_device device,
							 bool *supported);

enum gputopo_cuda_context_flag {
	GPUTOPO_CUDA_CTX_SCHED_AUTO = 0x00,
	GPUTOPO_CUDA_CTX_SCHED_SPIN = 0x01,
	GPUTOPO_CUDA_CTX_SCHED_YIELD = 0x02,
	GPUTOPO_CUDA_CTX_SCHED_BLOCKING_SYNC = 0x04,
	GPUTOPO_CUDA_CTX_LMEM_RESIZE_TO_MAX = 0x10,
};

/* Starts the primary context, or takes one more reference. `context` may be NULL: a CUcontext. */
GPUTOPO_API int gputopo_cuda_context_retain(struct gputopo_cuda_device device, void **context);
GPUTOPO_API int gputopo_cuda_context_release(struct gputopo_cuda_device device);
GPUTOPO_API int gputopo_cuda_context_state(struct gputopo_cuda_device device, unsigned int *flags,
					   bool *active);
GPUTOPO_API int gputopo_cuda_context_set_flags(struct gputopo_cuda_device device,
					       unsigned int flags);

/*
 * Pins the caller's memory and copies it to the device and back, for about `seconds` each way.
 * Gives the bandwidths. The memory's content is kept.
 */
GPUTOPO_API int gputopo_cuda_measure_copies(struct gputopo_cuda_device device, void *memory,
					    size_t size, double seconds, int64_t *to_device,
					    int64_t *to_host);

#endif
