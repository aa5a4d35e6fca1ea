/* SPDX-License-Identifier: Apache-2.0 */
/* Lists the CUDA devices, with no cuda.h and no link to libcuda. */
#include <gputopo/cuda.h>
#include <stdio.h>

int main(void)
{
	char description[GPUTOPO_CUDA_DESCRIPTION_SIZE];
	uint64_t memory;
	int count;

	if (gputopo_cuda_device_count(&count) < 0) {
		fprintf(stderr, "%s\n", gputopo_cuda_last_error()->message);
		return 1;
	}
	gputopo_cuda_for_each_device(device) {
		if (gputopo_cuda_device_describe(device, description, sizeof(description)) == 0 &&
		    gputopo_cuda_device_memory(device, &memory) == 0)
			printf("%s, %d MiB\n", description, (int)(memory >> 20));
	}
	return 0;
}
