/* SPDX-License-Identifier: Apache-2.0 */
/* Loading and starting libcuda, and turning its results into ours. */
#ifndef LIB_CUDA_DRIVER_H
#define LIB_CUDA_DRIVER_H

#include "base/base.h"
#include "cuda/abi.h"

#include <gputopo/cuda.h>

#define CU_POINTER(function, ...) cu_result (*(function))(__VA_ARGS__);
struct cuda_driver {
	CU_FUNCTIONS(CU_POINTER)
};

extern struct cuda_driver gputopo__cuda;

/* Starts the driver if need be, and checks that it has the function at `offset`. */
int gputopo__cuda_prepare(size_t offset, const char *function);

/* Whether anybody has started CUDA in this process. Asking neither loads nor starts it. */
bool gputopo__cuda_is_running(void);

/* Gives 0 for success. Otherwise it sets the thread's last error and gives its code. */
int gputopo__cuda_check(cu_result result, const char *function);

/* Sets the thread's last error to one that is not the driver's. */
void gputopo__cuda_set_error(int code, const char *format, ...) PRINTF_LIKE(2, 3);
#define CUDA_FAIL(code, ...) (gputopo__cuda_set_error((code), __VA_ARGS__), (code))

/* Calls a driver function. Its value is 0 or an enum gputopo_cuda_status. */
#define CUDA_CALL(function, ...)                                                      \
	(gputopo__cuda_prepare(offsetof(struct cuda_driver, function), #function) < 0 \
		 ? gputopo__cuda_last_code()                                          \
		 : gputopo__cuda_check(gputopo__cuda.function(__VA_ARGS__), #function))

/* The code of the thread's last error, which is always negative. */
static inline int gputopo__cuda_last_code(void)
{
	int code = gputopo_cuda_last_error()->code;

	return code < 0 ? code : GPUTOPO_CUDA_FAILED;
}

/* To a driver, an attribute from after its time is an invalid value. We call it unsupported. */
int gputopo__cuda_attribute_status(int status);

#endif
