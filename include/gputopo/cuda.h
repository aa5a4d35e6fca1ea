/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The CUDA driver's device API, without cuda.h and without linking libcuda. The first call loads
 * and starts the driver. Any thread may make that call.
 *
 * "A status" below means a value of enum gputopo_cuda_status, all of which are negative. Any call
 * that reaches the driver can fail with one. gputopo_cuda_last_error() then has the driver's own
 * code and words.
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

/*
 * Returns the calling thread's latest failure in a function of this header. It is valid until that
 * thread's next failure, and is never NULL.
 */
GPUTOPO_API const struct gputopo_cuda_error *gputopo_cuda_last_error(void);

/* A GPU, or a MIG instance of one. You may copy it freely. */
struct gputopo_cuda_device {
	int ordinal;
	int handle; /* the CUdevice */
};

/*
 * Gives the newest CUDA version that the driver supports, as 1000 * major + 10 * minor. It needs no
 * device, and does not start the driver. Returns 0 or a status.
 */
GPUTOPO_API int gputopo_cuda_driver_version(int *version);

/* Gives the number of devices. Returns 0 or a status, which is GPUTOPO_CUDA_NO_DEVICE if none. */
GPUTOPO_API int gputopo_cuda_device_count(int *count);

/* Gives the device with that ordinal. Returns 0, GPUTOPO_CUDA_BAD_ORDINAL or another status. */
GPUTOPO_API int gputopo_cuda_device_get(int ordinal, struct gputopo_cuda_device *device);

/*
 * Declares `device`, and runs the next statement for each device. The loop also ends when the
 * driver fails, so call gputopo_cuda_device_count() first to learn of a failure.
 */
#define gputopo_cuda_for_each_device(device)               \
	for (struct gputopo_cuda_device device = { 0, 0 }; \
	     gputopo_cuda_device_get((device).ordinal, &(device)) == 0; (device).ordinal++)

/*
 * Returns a negative number if `a` comes before `b`, 0 if they are the same device, and a positive
 * number if `a` comes after `b`.
 */
GPUTOPO_API int gputopo_cuda_device_compare(struct gputopo_cuda_device a,
					    struct gputopo_cuda_device b);

/*
 * Finds the device's GPU in a topology of this machine. Returns 0, -EXDEV if the topology is
 * another machine's, GPUTOPO_CUDA_NO_DEVICE if it lacks the GPU, or another status.
 */
GPUTOPO_API int gputopo_cuda_device_gpu(struct gputopo_cuda_device device,
					const struct gputopo_topology *topology,
					const struct gputopo_gpu **gpu);

/*
 * Finds the CUDA device of a GPU. Returns 0, -EXDEV if the GPU is another machine's,
 * GPUTOPO_CUDA_NO_DEVICE if CUDA does not show it to this process, or another status.
 */
GPUTOPO_API int gputopo_cuda_device_of_gpu(const struct gputopo_gpu *gpu,
					   struct gputopo_cuda_device *device);

/* Buffers of these sizes are always enough. */
#define GPUTOPO_CUDA_NAME_SIZE 1024
#define GPUTOPO_CUDA_DESCRIPTION_SIZE 1100
#define GPUTOPO_CUDA_UUID_TEXT_SIZE 41
#define GPUTOPO_CUDA_ADDRESS_SIZE 17

/* Writes the name of the device's model. Returns 0, GPUTOPO_CUDA_TOO_SMALL or another status. */
GPUTOPO_API int gputopo_cuda_device_name(struct gputopo_cuda_device device, char *buffer,
					 size_t size);

/*
 * Writes a line such as "Device 0: NVIDIA H200, compute capability 9.0, VMM: yes". Returns 0,
 * GPUTOPO_CUDA_TOO_SMALL or another status.
 */
GPUTOPO_API int gputopo_cuda_device_describe(struct gputopo_cuda_device device, char *buffer,
					     size_t size);

/*
 * Writes the PCI address as sysfs spells it. Returns 0, GPUTOPO_CUDA_TOO_SMALL or another status.
 */
GPUTOPO_API int gputopo_cuda_device_address(struct gputopo_cuda_device device, char *buffer,
					    size_t size);

/* Gives the 16 bytes of the UUID. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_uuid(struct gputopo_cuda_device device, uint8_t uuid[16]);

/*
 * Writes the UUID as "GPU-...", or as "MIG-..." for a MIG instance. Returns 0,
 * GPUTOPO_CUDA_TOO_SMALL or another status.
 */
GPUTOPO_API int gputopo_cuda_device_uuid_text(struct gputopo_cuda_device device, char *buffer,
					      size_t size);

/*
 * Gives the name that Windows has for the device. Returns 0 or a status. Linux drivers answer
 * GPUTOPO_CUDA_UNSUPPORTED.
 */
GPUTOPO_API int gputopo_cuda_device_luid(struct gputopo_cuda_device device, uint8_t luid[8],
					 unsigned int *node_mask);

/* Tells whether the device is a MIG instance. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_is_mig(struct gputopo_cuda_device device, bool *is_slice);

/* Gives the size of the device's memory. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_memory(struct gputopo_cuda_device device, uint64_t *bytes);

/* Gives the number of streaming multiprocessors (SMs). Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_sm_count(struct gputopo_cuda_device device, int *count);

/* Gives the number of threads in a warp. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_warp_size(struct gputopo_cuda_device device, int *threads);

/* Gives the compute capability as major * 10 + minor. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_device_capability(struct gputopo_cuda_device device, int *capability);

/* Gives the device's row of <gputopo/arch.h>. Returns 0, -ENODATA if it has none, or a status. */
GPUTOPO_API int gputopo_cuda_device_arch(struct gputopo_cuda_device device,
					 const struct gputopo_arch **arch);

/*
 * Gives the number of FP32 cores, of a MIG instance too. It returns as gputopo_cuda_device_arch()
 * does.
 */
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

/* Fills in all of the properties. Returns 0 or a status. */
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

/* Returns the number of attributes in our table. It needs no driver. */
GPUTOPO_API size_t gputopo_cuda_attribute_count(void);

/* Returns an attribute, or NULL if `index` is past the end. They are in order of number. */
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_at(size_t index);

/*
 * Returns the attribute with that name, or NULL if there is none. The name may be in any case, with
 * or without "CU_DEVICE_ATTRIBUTE_".
 */
GPUTOPO_API const struct gputopo_cuda_attribute_info *gputopo_cuda_attribute_find(const char *name);

/*
 * Gives any attribute by its number, whether or not our table lists it. Returns 0,
 * GPUTOPO_CUDA_UNSUPPORTED if the driver does not know the attribute, or another status.
 */
GPUTOPO_API int gputopo_cuda_device_attribute(struct gputopo_cuda_device device, int number,
					      int *value);

/*
 * Gives an attribute that is true or false. Returns 0, GPUTOPO_CUDA_BAD_ARGUMENT for an attribute
 * of another type, or a status as gputopo_cuda_device_attribute() does.
 */
GPUTOPO_API int gputopo_cuda_device_boolean(struct gputopo_cuda_device device,
					    enum gputopo_cuda_attribute attribute, bool *value);

/* Gives an attribute that is a size. It returns as gputopo_cuda_device_boolean() does. */
GPUTOPO_API int gputopo_cuda_device_bytes(struct gputopo_cuda_device device,
					  enum gputopo_cuda_attribute attribute, uint64_t *bytes);

/* Gives an attribute that is a clock rate. It returns as gputopo_cuda_device_boolean() does. */
GPUTOPO_API int gputopo_cuda_device_kilohertz(struct gputopo_cuda_device device,
					      enum gputopo_cuda_attribute attribute,
					      int *kilohertz);

/*
 * Gives an attribute that is a NUMA node's id. It returns as gputopo_cuda_device_boolean() does, or
 * -ENODATA if the device has no such node.
 */
GPUTOPO_API int gputopo_cuda_device_node(struct gputopo_cuda_device device,
					 enum gputopo_cuda_attribute attribute, int *node);

/*
 * Gives the name of an enumeration's value, such as "exclusive-process". It returns as
 * gputopo_cuda_device_boolean() does, or -ENODATA for a value that we have no name for.
 */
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

/*
 * Tells whether `device` can map the memory of `peer`. No device is its own peer. Returns 0 or a
 * status.
 */
GPUTOPO_API int gputopo_cuda_device_can_access(struct gputopo_cuda_device device,
					       struct gputopo_cuda_device peer, bool *can_access);

/*
 * Gives the devices whose memory this one can map, and their count. If `peers` is NULL, it gives
 * only the count. Returns 0, GPUTOPO_CUDA_TOO_SMALL if there are more than `capacity`, or another
 * status.
 */
GPUTOPO_API int gputopo_cuda_device_peers(struct gputopo_cuda_device device,
					  struct gputopo_cuda_device *peers, size_t capacity,
					  size_t *count);

/*
 * Gives an attribute of the link from `device` to `peer`. Returns 0, GPUTOPO_CUDA_UNSUPPORTED if
 * the driver does not know the attribute, or another status.
 */
GPUTOPO_API int gputopo_cuda_device_peer_attribute(struct gputopo_cuda_device device,
						   struct gputopo_cuda_device peer,
						   enum gputopo_cuda_peer_attribute attribute,
						   int *value);

/*
 * Tells whether a context can be limited to a number of SMs, which CUDA calls execution affinity.
 * Returns 0 or a status.
 */
GPUTOPO_API int gputopo_cuda_device_supports_sm_affinity(struct gputopo_cuda_device device,
							 bool *supported);

/* The driver's CUexecAffinityType. */
enum gputopo_cuda_affinity_type {
	GPUTOPO_CUDA_AFFINITY_SM_COUNT = 0,
};

/*
 * Tells whether a device supports a type of execution affinity. `type` is an enum
 * gputopo_cuda_affinity_type, or the number of a type that a newer driver has. Returns 0 or a
 * status, which is GPUTOPO_CUDA_BAD_ARGUMENT if the driver refuses the type.
 */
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
 * Starts the device's primary context, or takes one more reference to it. Unless `context` is NULL,
 * it receives the CUcontext. Returns 0 or a status.
 */
GPUTOPO_API int gputopo_cuda_context_retain(struct gputopo_cuda_device device, void **context);

/* Gives back one reference to the primary context. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_context_release(struct gputopo_cuda_device device);

/* Gives the primary context's flags, and tells whether it is active. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_context_state(struct gputopo_cuda_device device, unsigned int *flags,
					   bool *active);

/* Sets the primary context's flags, from enum gputopo_cuda_context_flag. Returns 0 or a status. */
GPUTOPO_API int gputopo_cuda_context_set_flags(struct gputopo_cuda_device device,
					       unsigned int flags);

/*
 * Pins the caller's memory, copies it to the device and back for about `seconds` each way, and
 * gives the two bandwidths. The content of the memory is kept. Returns 0, GPUTOPO_CUDA_BAD_ARGUMENT
 * if the size or the time is not positive, or another status.
 */
GPUTOPO_API int gputopo_cuda_measure_copies(struct gputopo_cuda_device device, void *memory,
					    size_t size, double seconds, int64_t *to_device,
					    int64_t *to_host);

#endif
