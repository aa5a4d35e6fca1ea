/* SPDX-License-Identifier: Apache-2.0 */
/* Between CUDA's devices and a topology's GPUs. */
#include "cuda/driver.h"
#include "model/model.h"

int gputopo_cuda_device_gpu(struct gputopo_cuda_device device,
			    const struct gputopo_topology *topology, const struct gputopo_gpu **gpu)
{
	char address[GPUTOPO_CUDA_ADDRESS_SIZE];

	if (!topology->is_this_machine)
		return CUDA_FAIL(-EXDEV, "the topology is another machine's");

	int status = gputopo_cuda_device_address(device, address, sizeof(address));
	if (status < 0)
		return status;

	const struct gputopo_gpu *found = gputopo__gpu_by_address(topology, address);
	if (!found)
		return CUDA_FAIL(GPUTOPO_CUDA_NO_DEVICE, "the topology has no GPU at %s", address);
	*gpu = found;
	return 0;
}

int gputopo_cuda_device_of_gpu(const struct gputopo_gpu *gpu, struct gputopo_cuda_device *device)
{
	char address[GPUTOPO_CUDA_ADDRESS_SIZE];
	int count;

	if (!gpu->topology->is_this_machine)
		return CUDA_FAIL(-EXDEV, "the GPU is another machine's");

	int status = gputopo_cuda_device_count(&count);
	if (status < 0)
		return status;
	gputopo_cuda_for_each_device(candidate) {
		if (gputopo_cuda_device_address(candidate, address, sizeof(address)) < 0)
			continue;
		if (strcmp(address, gpu->pci->text) == 0) {
			*device = candidate;
			return 0;
		}
	}
	return CUDA_FAIL(GPUTOPO_CUDA_NO_DEVICE, "CUDA does not show GPU %s to this process",
			 gpu->pci->text);
}
