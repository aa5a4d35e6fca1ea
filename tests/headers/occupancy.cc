/* SPDX-License-Identifier: Apache-2.0 */
/* Holds the architecture table against the figures in the Toolkit's occupancy calculator. */
#include "tap.h"

#include <cuda_occupancy.h>
#include <gputopo/arch.h>
#include <string>

static void check_row(const gputopo_arch *arch)
{
	std::string name = "sm_" + std::to_string(arch->capability) + ": ";
	cudaOccDeviceProp device;
	int blocks = 0;

	device.computeMajor = arch->capability / 10;
	device.computeMinor = arch->capability % 10;
	tap_report(cudaOccMaxBlocksPerMultiprocessor(&blocks, &device) == CUDA_OCC_SUCCESS &&
			   blocks == arch->max_blocks_per_sm,
		   (name + "blocks an SM").c_str());

	/* From Volta on, it knows the sizes that shared memory can be set to. Ours must be the
	 * largest. */
	size_t largest = static_cast<size_t>(arch->max_shared_per_sm), larger = largest + 1;
	if (device.computeMajor >= 7)
		tap_report(cudaOccAlignUpShmemSizeVoltaPlus(&largest, &device) ==
					   CUDA_OCC_SUCCESS &&
				   largest == static_cast<size_t>(arch->max_shared_per_sm) &&
				   cudaOccAlignUpShmemSizeVoltaPlus(&larger, &device) !=
					   CUDA_OCC_SUCCESS,
			   (name + "shared memory an SM").c_str());
}

int main()
{
	/* It has no Fermi, and we lack these figures for some capabilities. */
	for (size_t i = 0; i < gputopo_arch_count(); i++)
		if (gputopo_arch_at(i)->capability >= 30 &&
		    gputopo_arch_at(i)->max_blocks_per_sm > 0)
			check_row(gputopo_arch_at(i));
	return tap_finish();
}
