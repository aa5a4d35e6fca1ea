/* SPDX-License-Identifier: Apache-2.0 */
/* On a real GPU: a program chooses its device, binds to it, and copies from our buffer. */
#include "tap.h"

#include <cstring>
#include <gputopo.hpp>
#include <gputopo/cpuset.h>
#include <gputopo/cuda.h>
#include <strings.h>

static constexpr size_t count = 1 << 22;
static constexpr size_t size = count * sizeof(unsigned int);

__device__ unsigned int right_words;

__global__ void check_words(const unsigned int *words)
{
	unsigned int place = blockIdx.x * blockDim.x + threadIdx.x;

	if (words[place] == 3 * place + 1)
		atomicAdd(&right_words, 1);
}

static bool runs_on(const gputopo_set *cpus)
{
	cpu_set_t planned, actual;

	if (gputopo_set_to_cpu_set(cpus, sizeof(planned), &planned) < 0)
		return false;
	return sched_getaffinity(0, sizeof(actual), &actual) == 0 && CPU_EQUAL(&planned, &actual);
}

static void copy_from_buffer(const gputopo_gpu *gpu)
{
	gputopo::buffer buffer(nullptr, { size });
	unsigned int *on_device = nullptr;
	unsigned int right = 0;

	EXPECT(gputopo_memory_staging(gpu, size, GPUTOPO_STAGING_TOUCH, gputopo::out(buffer)) == 0);
	for (unsigned int i = 0; buffer && i < count; i++)
		static_cast<unsigned int *>(buffer.get())[i] = 3 * i + 1;
	EXPECT(cudaHostRegister(buffer.get(), size, cudaHostRegisterDefault) == cudaSuccess);
	EXPECT(cudaMalloc(&on_device, size) == cudaSuccess);
	EXPECT(cudaMemcpyAsync(on_device, buffer.get(), size, cudaMemcpyHostToDevice) ==
	       cudaSuccess);
	check_words<<<count / 256, 256>>>(on_device);
	EXPECT(cudaMemcpyFromSymbol(&right, right_words, sizeof(right)) == cudaSuccess);
	EXPECT(right == count);
	cudaHostUnregister(buffer.get());
	cudaFree(on_device);
}

int main()
{
	char address[GPUTOPO_CUDA_ADDRESS_SIZE] = "";
	gputopo_cuda_device device;
	gputopo::binding binding;
	gputopo_error error;
	int devices, cores = 0;

	if (cudaGetDeviceCount(&devices) != cudaSuccess)
		return tap_skip_all("there is no GPU");

	int ordinal = devices - 1;
	EXPECT(cudaSetDevice(ordinal) == cudaSuccess);
	EXPECT(gputopo_bind_device(ordinal, 0, gputopo::out(binding), &error) == 0);
	if (!binding) {
		printf("# %s\n", error.message);
		return tap_finish();
	}

	const gputopo_gpu *gpu = binding->rank->gpus[0];
	printf("# CPUs %s, near %d\n", gputopo_set_text(binding->cpus), binding->is_near);
	EXPECT(cudaDeviceGetPCIBusId(address, sizeof(address), ordinal) == cudaSuccess);
	EXPECT(strcasecmp(address, gputopo_gpu_address(gpu)) == 0);
	EXPECT(runs_on(binding->rank->cpus));
	EXPECT(gputopo_cuda_device_get(ordinal, &device) == 0);
	EXPECT(gputopo_cuda_device_cores(device, &cores) == 0);
	EXPECT(cores > 0 && cores <= gputopo_gpu_cuda_cores(gpu));
	copy_from_buffer(gpu);
	return tap_finish();
}
