/* SPDX-License-Identifier: Apache-2.0 */
#include "cuda/driver.h"

struct cuda_driver gputopo__cuda;

#define SONAME "libcuda.so.1"
DLOPEN_NOTE(library, SONAME, "cuda", "suggested", "Asks the CUDA driver about GPUs");

#define NAME(function, ...) #function,
static const char *const names[] = { CU_FUNCTIONS(NAME) };

static struct library library = {
	.soname = SONAME,
	.variable = "GPUTOPO_CUDA_LIBRARY",
	.names = names,
	.name_count = ARRAY_SIZE(names),
	.names_are_optional = true,
	.table = &gputopo__cuda,
};

static _Thread_local struct gputopo_cuda_error last_error = { .message = "" };
static _Thread_local char last_message[512];

#define NOT_STARTED (-1)

static _Atomic pid_t starter; /* the process that called cuInit, or 0 */
static atomic_int start_result = NOT_STARTED;

const struct gputopo_cuda_error *gputopo_cuda_last_error(void)
{
	return &last_error;
}

void gputopo__cuda_set_error(int code, const char *format, ...)
{
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(last_message, sizeof(last_message), format, arguments);
	va_end(arguments);
	gputopo__make_printable(last_message);
	last_error = (struct gputopo_cuda_error){ .code = code, .message = last_message };
}

int gputopo__cuda_attribute_status(int status)
{
	if (status != GPUTOPO_CUDA_BAD_ARGUMENT)
		return status;
	last_error.code = GPUTOPO_CUDA_UNSUPPORTED;
	return GPUTOPO_CUDA_UNSUPPORTED;
}

static int status_of(cu_result result)
{
	switch (result) {
	case CU_INVALID_VALUE:
		return GPUTOPO_CUDA_BAD_ARGUMENT;
	case CU_OUT_OF_MEMORY:
		return GPUTOPO_CUDA_NO_MEMORY;
	case CU_STUB_LIBRARY:
		return GPUTOPO_CUDA_STUB_LIBRARY;
	case CU_NEEDS_NEWER_DRIVER:
		return GPUTOPO_CUDA_DRIVER_TOO_OLD;
	case CU_NO_DEVICE:
		return GPUTOPO_CUDA_NO_DEVICE;
	case CU_INVALID_DEVICE:
		return GPUTOPO_CUDA_BAD_ORDINAL;
	case CU_NOT_SUPPORTED:
		return GPUTOPO_CUDA_UNSUPPORTED;
	case CU_DRIVER_MISMATCH:
	case CU_COMPAT_UNSUPPORTED:
		return GPUTOPO_CUDA_DRIVER_MISMATCH;
	default:
		return GPUTOPO_CUDA_FAILED;
	}
}

static const char *words_for(cu_result result)
{
	const char *words = NULL;

	/* The stub fails every call, the one that would explain it too. */
	if (result == CU_STUB_LIBRARY)
		return "libcuda.so.1 is the Toolkit's stub; take its folder out of LD_LIBRARY_PATH";
	if (gputopo__cuda.cuGetErrorString && gputopo__cuda.cuGetErrorString(result, &words) == 0 &&
	    words)
		return words;
	return "the driver does not say why";
}

int gputopo__cuda_check(cu_result result, const char *function)
{
	if (result == 0)
		return 0;
	gputopo__cuda_set_error(status_of(result), "%s: %s (CUDA error %u)", function,
				words_for(result), result);
	last_error.driver_code = (int)result;
	return last_error.code;
}

/* Loads the driver, and checks that it has the function whose pointer is at `offset`. */
static int require(size_t offset, const char *function)
{
	struct gputopo_error error;
	void *pointer;

	if (gputopo__library_load(&library, &error) < 0)
		return CUDA_FAIL(GPUTOPO_CUDA_NO_DRIVER, "no CUDA driver: %s", error.message);
	memcpy(&pointer, (const char *)&gputopo__cuda + offset, sizeof(pointer));
	if (!pointer)
		return CUDA_FAIL(GPUTOPO_CUDA_DRIVER_TOO_OLD,
				 "the CUDA driver is too old: it lacks %s", function);
	return 0;
}

/*
 * cuInit() opens libraries, so a lock around it could deadlock with a constructor that calls us.
 * It may be called many times and from any thread, so each thread that comes early calls it.
 */
static int start(void)
{
	pid_t self = getpid();
	pid_t earlier = 0;
	bool is_ours = atomic_compare_exchange_strong(&starter, &earlier, self) || earlier == self;

	if (is_ours && start_result == NOT_STARTED)
		start_result = (int)gputopo__cuda.cuInit(0);

	int result = start_result;
	if (result != NOT_STARTED && result != 0)
		return gputopo__cuda_check((cu_result)result, "cuInit");
	if (!is_ours)
		return CUDA_FAIL(
			GPUTOPO_CUDA_AFTER_FORK,
			"CUDA was started before this process forked, and cannot be used in it");
	return 0;
}

int gputopo__cuda_prepare(size_t offset, const char *function)
{
	int status = require(offsetof(struct cuda_driver, cuInit), "cuInit");

	if (status == 0)
		status = start();
	return status < 0 ? status : require(offset, function);
}

bool gputopo__cuda_is_running(void)
{
	int count;

	if (!gputopo__library_is_present(&library) || gputopo__library_load(&library, NULL) < 0)
		return false;

	/* This fails until cuInit() has succeeded, and in a child that was forked since. */
	return gputopo__cuda.cuDeviceGetCount && gputopo__cuda.cuDeviceGetCount(&count) == 0;
}

int gputopo_cuda_driver_version(int *version)
{
	static const char function[] = "cuDriverGetVersion";
	int status = require(offsetof(struct cuda_driver, cuDriverGetVersion), function);
	int answer = 0;

	if (status == 0)
		status = gputopo__cuda_check(gputopo__cuda.cuDriverGetVersion(&answer), function);
	if (status == 0)
		*version = answer;
	return status;
}
