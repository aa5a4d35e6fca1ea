/* SPDX-License-Identifier: Apache-2.0 */
#include "source/source.h"

bool gputopo__is_suspended(struct load *load, const char *address)
{
	const char *status =
		gputopo__read(load->reader, QUIET, PCI_DIR "/%s/power/runtime_status", address);

	/* "suspended" or "suspending" */
	return gputopo__after(status, "suspend");
}

bool gputopo__may_ask_driver(struct load *load, enum urgency urgency)
{
	if (urgency == NOT_NEEDED || load->source_kind != FROM_FILES)
		return false;
	if (urgency == DEMANDED)
		return true;

	/* A driver cannot wake a GPU that it does not have. */
	for_each_gpu(gpu, load->topology)
		if (gpu->state != GPUTOPO_GPU_NO_DRIVER &&
		    gputopo__is_suspended(load, gpu->pci->text))
			return false;
	return true;
}
