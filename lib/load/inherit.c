/* SPDX-License-Identifier: Apache-2.0 */
/* Loading the machine as an outer run did. <gputopo/place.h> describes its "load-options". */
#include "base/text.h"

#include <gputopo/nic.h>
#include <gputopo/place.h>
#include <gputopo/vendor.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static int set_vendor(struct gputopo_options *options, const char *name)
{
	enum gputopo_vendor vendor = GPUTOPO_VENDOR_AUTO;

	if (name && gputopo_vendor_parse(name, &vendor) < 0)
		return -EINVAL;
	return gputopo_options_set_vendor(options, vendor);
}

static int set_hints(struct gputopo_options *options, const char *path)
{
	/* A container that was started in between may not have the file. */
	if (path && access(path, R_OK) != 0)
		return -ENOENT;
	return gputopo_options_set_hints(options, path);
}

static int inherit_line(struct gputopo_options *options, char *line)
{
	char *value = line;
	const char *label = strsep(&value, "=");
	const char *of_default = gputopo__after(label, "default ");
	const char *name = of_default ? of_default : label;

	if (strcmp(name, "vendor") == 0)
		return set_vendor(options, value);
	if (strcmp(name, "hints") == 0)
		return set_hints(options, value);
	if (strcmp(name, "nics") == 0)
		return gputopo_options_set_nics(options, value, NULL);
	if (strcmp(name, "nic-map") == 0)
		return gputopo_options_set_nic_map(options, value, NULL);
	return 0;
}

int gputopo_options_inherit(struct gputopo_options *options,
			    const struct gputopo_plan_options *plan)
{
	char *lines;
	int status = gputopo_plan_options_get(plan, "load-options", &lines);

	if (status < 0)
		return status == -ENODATA ? 0 : status;
	for (char *rest = lines; rest && status == 0;)
		if (inherit_line(options, strsep(&rest, "\n")) == -ENOMEM)
			status = -ENOMEM;
	free(lines);
	return status;
}
