/* SPDX-License-Identifier: Apache-2.0 */
#include "source/nvidia/nvidia.h"

#include <ctype.h>
#include <string.h>

bool gputopo__nvidia_is_uuid(const char *name)
{
	return gputopo__after(name, "GPU-") || gputopo__after(name, "MIG-");
}

bool gputopo__hides_mig_parent(const char *name)
{
	return gputopo__after(name, "MIG-") && !gputopo__after(name, "MIG-GPU-");
}

/* As the driver compares: any case, dashes or none, and anything may follow the last digit. */
static bool is_prefix_of(const char *digits, const char *uuid)
{
	size_t matched = 0;

	if (!digits || !uuid)
		return false;
	uuid += strlen("GPU-");
	for (;;) {
		digits += strspn(digits, "-");
		uuid += strspn(uuid, "-");
		if (!*digits || !*uuid)
			return matched > 0;
		if (tolower((unsigned char)*digits) != *uuid)
			return false;
		digits++;
		uuid++;
		matched++;
	}
}

bool gputopo__nvidia_answers_to(const struct gputopo_gpu *gpu, const char *name)
{
	const char *parent_digits = gputopo__after(name, "MIG-GPU-");
	const char *instance_digits = gputopo__after(name, "MIG-");
	const struct gputopo_mig *mig;

	/* The old form of a MIG name is MIG-GPU-UUID/GI/CI. */
	if (parent_digits)
		return strchr(parent_digits, '/') && is_prefix_of(parent_digits, gpu->uuid);
	if (!instance_digits)
		return is_prefix_of(gputopo__after(name, "GPU-"), gpu->uuid);
	list_for_each(mig, &gpu->migs)
		if (is_prefix_of(instance_digits, mig->uuid))
			return true;
	return is_prefix_of(instance_digits, gpu->uuid);
}
