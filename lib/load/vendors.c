/* SPDX-License-Identifier: Apache-2.0 */
#include "load/load.h"

#include "source/amd/amd.h"
#include "source/nvidia/nvidia.h"

const struct vendor *const gputopo__vendors[] = { &gputopo__nvidia, &gputopo__amd, NULL };

static const char *const names[] = {
	[GPUTOPO_VENDOR_AUTO] = "auto",
	[GPUTOPO_VENDOR_NVIDIA] = "nvidia",
	[GPUTOPO_VENDOR_AMD] = "amd",
};

const struct vendor *gputopo__vendor_of(enum gputopo_vendor id)
{
	for (const struct vendor *const *vendor = gputopo__vendors; *vendor; vendor++)
		if ((*vendor)->id == id)
			return *vendor;
	return gputopo__vendors[0];
}

const char *gputopo_vendor_name(enum gputopo_vendor vendor)
{
	return (size_t)vendor < ARRAY_SIZE(names) ? names[vendor] : NULL;
}

int gputopo_options_set_vendor(struct gputopo_options *options, enum gputopo_vendor vendor)
{
	if (!gputopo_vendor_name(vendor))
		return -EINVAL;
	options->vendor = vendor;
	return 0;
}

int gputopo_options_unhide_gpus(struct gputopo_options *options)
{
	for (const struct vendor *const *vendor = gputopo__vendors; *vendor; vendor++) {
		const char *order = (*vendor)->order_variable;

		for (const char *const *name = (*vendor)->variables; *name; name++)
			if (gputopo_options_set_variable(options, *name, NULL) < 0)
				return -ENOMEM;
		if (order && gputopo_options_set_variable(options, order, NULL) < 0)
			return -ENOMEM;
	}
	return 0;
}

int gputopo_driver_answer(const char *question, char **answer)
{
	/* gputopo__ask() starts each question with the driver's name. */
	const char *name = gputopo__after(question, "driver: ");

	for (const struct vendor *const *vendor = gputopo__vendors; *vendor; vendor++)
		for (const struct driver *const *driver = (*vendor)->drivers; *driver; driver++)
			if (gputopo__after(gputopo__after(name, (*driver)->name), "\n"))
				return gputopo__driver_answer(*driver, question, answer);
	return -EINVAL;
}
