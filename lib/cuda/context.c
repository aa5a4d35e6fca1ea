/* SPDX-License-Identifier: Apache-2.0 */
/* The primary context, and the copies that are timed in it. */
#include "cuda/driver.h"

#include <time.h>

int gputopo_cuda_device_supports_affinity(struct gputopo_cuda_device device, int type,
					  bool *supported)
{
	int answer = 0;
	int status = CUDA_CALL(cuDeviceGetExecAffinitySupport, &answer, (cu_affinity_type)type,
			       device.handle);

	if (status == 0)
		*supported = answer != 0;
	return status;
}

int gputopo_cuda_device_supports_sm_affinity(struct gputopo_cuda_device device, bool *supported)
{
	return gputopo_cuda_device_supports_affinity(device, CU_AFFINITY_SM_COUNT, supported);
}

int gputopo_cuda_context_retain(struct gputopo_cuda_device device, void **context)
{
	cu_context answer = NULL;
	int status = CUDA_CALL(cuDevicePrimaryCtxRetain, &answer, device.handle);

	if (status == 0 && context)
		*context = answer;
	return status;
}

int gputopo_cuda_context_release(struct gputopo_cuda_device device)
{
	return CUDA_CALL(cuDevicePrimaryCtxRelease_v2, device.handle);
}

int gputopo_cuda_context_state(struct gputopo_cuda_device device, unsigned int *flags, bool *active)
{
	unsigned int its_flags = 0;
	int is_active = 0;
	int status = CUDA_CALL(cuDevicePrimaryCtxGetState, device.handle, &its_flags, &is_active);

	if (status < 0)
		return status;
	*flags = its_flags;
	*active = is_active != 0;
	return 0;
}

int gputopo_cuda_context_set_flags(struct gputopo_cuda_device device, unsigned int flags)
{
	return CUDA_CALL(cuDevicePrimaryCtxSetFlags_v2, device.handle, flags);
}

struct measurement {
	void *host;
	cu_pointer device;
	size_t size;
	double seconds;
	int64_t to_device;
	int64_t to_host;
};

static double now(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec + (double)time.tv_nsec / 1e9;
}

/* With pinned memory, each of these returns only when the copy is done. */
static int copy_once(const struct measurement *measurement, bool to_device)
{
	if (to_device)
		return CUDA_CALL(cuMemcpyHtoD_v2, measurement->device, measurement->host,
				 measurement->size);
	return CUDA_CALL(cuMemcpyDtoH_v2, measurement->host, measurement->device,
			 measurement->size);
}

static int time_copies(const struct measurement *measurement, bool to_device, int64_t *bandwidth)
{
	/* The first copy wakes the link, and is not counted. */
	int status = copy_once(measurement, to_device);
	double start = now();
	double elapsed = 0;
	double bytes = 0;

	while (status == 0 && elapsed < measurement->seconds) {
		status = copy_once(measurement, to_device);
		bytes += (double)measurement->size;
		elapsed = now() - start;
	}
	if (status == 0)
		*bandwidth = (int64_t)(bytes / elapsed);
	return status;
}

static int measure_in_context(struct measurement *measurement)
{
	int status = CUDA_CALL(cuMemAlloc_v2, &measurement->device, measurement->size);

	if (status < 0)
		return status;
	status = CUDA_CALL(cuMemHostRegister_v2, measurement->host, measurement->size, 0);
	if (status == 0) {
		status = time_copies(measurement, true, &measurement->to_device);
		if (status == 0)
			status = time_copies(measurement, false, &measurement->to_host);
		(void)CUDA_CALL(cuMemHostUnregister, measurement->host);
	}
	(void)CUDA_CALL(cuMemFree_v2, measurement->device);
	return status;
}

int gputopo_cuda_measure_copies(struct gputopo_cuda_device device, void *memory, size_t size,
				double seconds, int64_t *to_device, int64_t *to_host)
{
	struct measurement measurement = { .host = memory, .size = size, .seconds = seconds };
	cu_context context = NULL;

	if (size == 0 || !(seconds > 0))
		return CUDA_FAIL(GPUTOPO_CUDA_BAD_ARGUMENT,
				 "the size and the time must be more than 0");

	int status = CUDA_CALL(cuDevicePrimaryCtxRetain, &context, device.handle);
	if (status < 0)
		return status;
	status = CUDA_CALL(cuCtxPushCurrent_v2, context);
	if (status == 0) {
		status = measure_in_context(&measurement);
		(void)CUDA_CALL(cuCtxPopCurrent_v2, &context);
	}
	gputopo_cuda_context_release(device);
	if (status < 0)
		return status;
	*to_device = measurement.to_device;
	*to_host = measurement.to_host;
	return 0;
}
