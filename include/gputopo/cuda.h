/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The CUDA driver's device API, without cuda.h and without linking libcuda. The first call loads
 * and starts the driver. Any thread may make that call.
 *
 * A function returns 0 or a value of enum gputopo_cuda_status, all of which are negative. Any call
 * that reaches the driver can fail, and gputopo_cuda_last_error() then has the driver's own code
 * and words. The comments name only the failures that have a special meaning.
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

/* A failure. The library owns this. */
struct gputopo_cuda_error {
	int code;	 /* enum gputopo_cuda_status */
	int driver_code; /* the CUresult, or 0 if the failure is not the driver's */
	const char *message;
};

/* Returns the calling thread's latest failure here, never NULL. It is valid until its next one. */
GPUTOPO_API const struct gputopo_cuda_error *gputopo_cuda_last_error(void);

/* A GPU, or a MIG instance of one. You may copy it freely. */
struct gputopo_cuda_device {
	int ordinal;
	int handle; /* the CUdevice */
};

/*
 * Gives the newest CUDA that the driver supports, as 1000 * major + 10 * minor. It needs no device,
 * and does not start the driver.
 */
GPUTOPO_API int gputopo_cuda_driver_version(int *version);

/* Gives the number of devices, or fails with GPUTOPO_CUDA_NO_DEVICE if there are none. */
GPUTOPO_API int gputopo_cuda_device_count(int *count);

/* Gives the device with that ordinal, or fails with GPUTOPO_CUDA_BAD_ORDINAL. */
GPUTOPO_API int gputopo_cuda_device_get(int ordinal, struct gputopo_cuda_device *device);

/*
 * Declares `device`, and runs the next statement for each device. The loop also ends when the
 * driver fails, so call gputopo_cuda_device_count() first to learn of a failure.
 */
#define gputopo_cuda_for_each_device(device)               \
	for (struct gputopo_cuda_device device = { 0, 0 }; \
	     gputopo_cuda_device_get((device).ordinal, &(device)) == 0; (device).ordinal++)

/* Orders two devices as strcmp() orders texts. It cannot fail. */
GPUTOPO_API int gputopo_cuda_device_compare(struct gputopo_cuda_device a,
					    struct gputopo_cuda_device b);

/*
 * Find a device's GPU in a topology, and a GPU's device. They fail with -EXDEV for another
 * machine's topology, and with GPUTOPO_CUDA_NO_DEVICE if the topology or CUDA lacks it.
 */
GPUTOPO_API int gputopo_cuda_device_gpu(struct gputopo_cuda_device device,
					const struct gputopo_topology *topology,
					const struct gputopo_gpu **gpu);
GPUTOPO_API int gputopo_cuda_device_of_gpu(const struct gputopo_gpu *gpu,
					   struct gputopo_cuda_device *device);

/* Buffers of these sizes are always enough. A smaller one may give GPUTOPO_CUDA_TOO_SMALL. */
#define GPUTOPO_CUDA_NAME_SIZE 1024
#define GPUTOPO_CUDA_DESCRIPTION_SIZE 1100
#define GPUTOPO_CUDA_UUID_TEXT_SIZE 41
#define GPUTOPO_CUDA_ADDRESS_SIZE 17

/* Writes the name of the device's model. */
GPUTOPO_API int gputopo_cuda_device_name(struct gputopo_cuda_device device, char *buffer,
					 size_t size);

/* Writes a line such as "Device 0: NVIDIA H200, compute capability 9.0, VMM: yes". */
GPUTOPO_API int gputopo_cuda_device_describe(struct gputopo_cuda_device device, char *buffer,
					     size_t size);

/* Writes the PCI address as sysfs spells it. */
GPUTOPO_API int gputopo_cuda_device_address(struct gputopo_cuda_device device, char *buffer,
					    size_t size);

/* Give the UUID as 16 bytes, and as "GPU-..." or, for a MIG instance, "MIG-...". */
GPUTOPO_API int gputopo_cuda_device_uuid(struct gputopo_cuda_device device, uint8_t uuid[16]);
GPUTOPO_API int gputopo_cuda_device_uuid_text(struct gputopo_cuda_device device, char *buffer,
					      size_t size);

/* Gives the name that Windows has for the device. Linux answers GPUTOPO_CUDA_UNSUPPORTED. */
GPUTOPO_API int gputopo_cuda_device_luid(struct gputopo_cuda_device device, uint8_t luid[8],
					 unsigned int *node_mask);

/* Tells whether the device is a MIG instance. */
GPUTOPO_API int gputopo_cuda_device_is_mig(struct gputopo_cuda_device device, bool *is_slice);

/* Gives the size of the device's memory. */
GPUTOPO_API int gputopo_cuda_device_memory(struct gputopo_cuda_device device, uint64_t *bytes);

/* Give the number of streaming multiprocessors (SMs), and that of the threads in a warp. */
GPUTOPO_API int gputopo_cuda_device_sm_count(struct gputopo_cuda_device device, int *count);
GPUTOPO_API int gputopo_cuda_device_warp_size(struct gputopo_cuda_device device, int *threads);

/* Gives the compute capability as major * 10 + minor. */
GPUTOPO_API int gputopo_cuda_device_capability(struct gputopo_cuda_device device, int *capability);

/*
 * Give the device's row of <gputopo/arch.h>, and its number of FP32 cores, which is right for a MIG
 * instance too. They fail with -ENODATA if the table lacks the device.
 */
GPUTOPO_API int gputopo_cuda_device_arch(struct gputopo_cuda_device device,
					 const struct gputopo_arch **arch);
GPUTOPO_API int gputopo_cuda_device_cores(struct gputopo_cuda_device device, int *cores);

/* The members of CUDA's old CUdevprop. */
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

/* Fills in all of the properties. */
GPUTOPO_API int gputopo_cuda_device_properties(struct gputopo_cuda_device device,
					       struct gputopo_cuda_properties *properties);

/* GPUTOPO_CUDA_ATTR_X is CU_DEVICE_ATTRIBUTE_X. */
enum gputopo_cuda_attribute {
#define GPUTOPO_CUDA_ENUMERATOR_(number, name, type) GPUTOPO_CUDA_ATTR_##name = (number),
	GPUTOPO_CUDA_ATTRIBUTE_TABLE(GPUTOPO_CUDA_ENUMERATOR_)
#undef GPUTOPO_CUDA_ENUMERATOR_
};

/* cuda.h has this older name too. */
#define GPUTOPO_CUDA_ATTR_VIRTUAL_ADDRESS_MANAGEMENT_SUPPORTED \
	GPUTOPO_CUDA_ATTR_VIRTUAL_MEMORY_MANAGEMENT_SUPPORTED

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

/* A row of the attribute table. The library owns these. */
struct gputopo_cuda_attribute_info {
	int number;
	enum gputopo_cuda_type type;
	const char *name; /* "MULTIPROCESSOR_COUNT" */
};

/* The attributes in our table, in order of number. They need no driver. */
GPUTOPO_API size_t gputopo_cuda_attribute_count(void);
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_at(size_t index);

/* Returns an attribute or NULL. Its name may be in any case, and have "CU_DEVICE_ATTRIBUTE_". */
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_find(const char *name);

/* Gives any attribute, listed or not. One that the driver lacks gives GPUTOPO_CUDA_UNSUPPORTED. */
GPUTOPO_API int gputopo_cuda_device_attribute(struct gputopo_cuda_device device, int number,
					      int *value);

/*
 * The same for an attribute of one type. One of another type gives GPUTOPO_CUDA_BAD_ARGUMENT. A
 * node is a NUMA node's id, or fails with -ENODATA if the device has none. An enumerator is a name
 * such as "exclusive-process", or fails with -ENODATA if we have no name for the value.
 */
GPUTOPO_API int gputopo_cuda_device_boolean(struct gputopo_cuda_device device,
					    enum gputopo_cuda_attribute attribute, bool *value);
GPUTOPO_API int gputopo_cuda_device_bytes(struct gputopo_cuda_device device,
					  enum gputopo_cuda_attribute attribute, uint64_t *bytes);
GPUTOPO_API int gputopo_cuda_device_kilohertz(struct gputopo_cuda_device device,
					      enum gputopo_cuda_attribute attribute,
					      int *kilohertz);
GPUTOPO_API int gputopo_cuda_device_node(struct gputopo_cuda_device device,
					 enum gputopo_cuda_attribute attribute, int *node);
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

/* Tells whether `device` can map the memory of `peer`. No device is its own peer. */
GPUTOPO_API int gputopo_cuda_device_can_access(struct gputopo_cuda_device device,
					       struct gputopo_cuda_device peer, bool *can_access);

/*
 * Gives the devices whose memory this one can map, unless `peers` is NULL, and their count. Fails
 * with GPUTOPO_CUDA_TOO_SMALL if there are more than `capacity`.
 */
GPUTOPO_API int gputopo_cuda_device_peers(struct gputopo_cuda_device device,
					  struct gputopo_cuda_device *peers, size_t capacity,
					  size_t *count);

/* Gives an attribute of the link to `peer`, or GPUTOPO_CUDA_UNSUPPORTED if the driver lacks it. */
GPUTOPO_API int gputopo_cuda_device_peer_attribute(struct gputopo_cuda_device device,
						   struct gputopo_cuda_device peer,
						   enum gputopo_cuda_peer_attribute attribute,
						   int *value);

/* Tells whether a context can be limited to a number of SMs: CUDA's execution affinity. */
GPUTOPO_API int gputopo_cuda_device_supports_sm_affinity(struct gputopo_cuda_device device,
							 bool *supported);

/* The driver's CUexecAffinityType. */
enum gputopo_cuda_affinity_type {
	GPUTOPO_CUDA_AFFINITY_SM_COUNT = 0,
};

/* The same for any type, a newer one too. One that is refused gives GPUTOPO_CUDA_BAD_ARGUMENT. */
GPUTOPO_API int gputopo_cuda_device_supports_affinity(struct gputopo_cuda_device device, int type,
						      bool *supported);

enum gputopo_cuda_context_flag {
	GPUTOPO_CUDA_CTX_SCHED_AUTO = 0x00,
	GPUTOPO_CUDA_CTX_SCHED_SPIN = 0x01,
	GPUTOPO_CUDA_CTX_SCHED_YIELD = 0x02,
	GPUTOPO_CUDA_CTX_SCHED_BLOCKING_SYNC = 0x04,
	GPUTOPO_CUDA_CTX_LMEM_RESIZE_TO_MAX = 0x10,
};

/*
 * Take a reference to the device's primary context, which starts it, and give one back. Unless
 * `context` is NULL, it receives the CUcontext.
 */
GPUTOPO_API int gputopo_cuda_context_retain(struct gputopo_cuda_device device, void **context);
GPUTOPO_API int gputopo_cuda_context_release(struct gputopo_cuda_device device);

/* Give the primary context's flags and whether it is active, and set those flags. */
GPUTOPO_API int gputopo_cuda_context_state(struct gputopo_cuda_device device, unsigned int *flags,
					   bool *active);
GPUTOPO_API int gputopo_cuda_context_set_flags(struct gputopo_cuda_device device,
					       unsigned int flags);

/*
 * Pins the caller's memory, copies it to the device and back for about `seconds` each way, and
 * gives the two bandwidths. The content of the memory is kept. The size and the time must be
 * positive.
 */
GPUTOPO_API int gputopo_cuda_measure_copies(struct gputopo_cuda_device device, void *memory,
					    size_t size, double seconds, int64_t *to_device,
					    int64_t *to_host);

#endif
