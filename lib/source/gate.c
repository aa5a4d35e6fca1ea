/* SPDX-License-Identifier: Apache-2.0 */
#include "source/source.h"

bool gputopo__is_suspended(struct load *load, const char *address)
{
	const char *status =
		gputopo__read(load->reader, QUIET, PCI_DIR "/%s/power/runtime_status", address);

	/* "suspended" or "suspending" */
	return gputopo__after(status, "suspend");
}

static bool any_gpu_is_suspended(struct load *load)
{
	const struct gputopo_gpu *gpu;

	for_each_gpu(gpu, load->topology) {
		/* A driver cannot wake a GPU that it does not have. */
		if (gpu->state != GPUTOPO_GPU_NO_DRIVER &&
		    gputopo__is_suspended(load, gpu->pci->text))
			return true;
	}
	return false;
}

bool gputopo__may_ask_driver(struct load *load, enum urgency urgency)
{
	if (urgency == NOT_NEEDED || load->source_kind != FROM_FILES)
		return false;
	return urgency == DEMANDED || !any_gpu_is_suspended(load);
}
