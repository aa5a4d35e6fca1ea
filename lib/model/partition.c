/* SPDX-License-Identifier: Apache-2.0 */
#include "model/model.h"

struct partition *gputopo__partition_add(struct gputopo_gpu *gpu, size_t index)
{
	if (index >= MOST_PARTITIONS)
		return NULL;
	while (gpu->partitions.count <= index) {
		struct partition next = {
			.public.index = (int)gpu->partitions.count,
			.public.ordinal = UNKNOWN,
			.public.minor = UNKNOWN,
			.public.compute_units = UNKNOWN,
			.gpu = gpu,
			.numbers = { UNKNOWN, UNKNOWN, UNKNOWN },
			.position = UNKNOWN,
		};

		if (!gputopo__list_copy(&gpu->topology->arena, &gpu->partitions, &next,
					sizeof(next)))
			return NULL;
	}
	return gpu->partitions.items[index];
}

bool gputopo__gpu_has_minor(const struct gputopo_gpu *gpu, int minor)
{
	if (minor < 0)
		return false;
	for_each_partition(partition, gpu)
		if (partition->public.minor == minor)
			return true;
	return gputopo_gpu_minor(gpu) == minor;
}

size_t gputopo_gpu_partition_count(const struct gputopo_gpu *gpu)
{
	return gpu->partitions.count;
}

const struct gputopo_partition *gputopo_gpu_partition_at(const struct gputopo_gpu *gpu,
							 size_t index)
{
	const struct partition *partition = gputopo__list_at(&gpu->partitions, index);

	return partition ? &partition->public : NULL;
}
