/* SPDX-License-Identifier: Apache-2.0 */
#include "source/amd/amd.h"

#include <inttypes.h>
#include <string.h>

const char *gputopo__amd_uuid(struct arena *arena, uint64_t id)
{
	return id ? gputopo__format(arena, AMD_UUID_PREFIX "%016" PRIx64, id) : NULL;
}

bool gputopo__amd_starts_uuid(const char *name, const char *uuid)
{
	size_t length = strlen(name);

	return uuid && length > strlen(AMD_UUID_PREFIX) && strncasecmp(name, uuid, length) == 0;
}

bool gputopo__amd_is_uuid(const char *name)
{
	return strncasecmp(name, AMD_UUID_PREFIX, strlen(AMD_UUID_PREFIX)) == 0;
}

bool gputopo__amd_answers_to(const struct gputopo_gpu *gpu, const char *name)
{
	const struct partition *partition;

	for_each_partition(partition, gpu)
		if (gputopo__amd_starts_uuid(name, partition->public.uuid))
			return true;
	return false;
}
