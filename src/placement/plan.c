/* SPDX-License-Identifier: Apache-2.0 */
/* What the commands that plan have in common. */
#include "placement/placement.h"

unsigned int plan_load_flags(const struct arguments *arguments)
{
	return gputopo_plan_needs(arguments->options) |
	       unless_no_driver(arguments, GPUTOPO_LOAD_DRIVERS_IF_NEEDED);
}

struct gputopo_options *rank_load_options(const struct arguments *arguments, unsigned int flags)
{
	const char *hints = option_text(arguments, "hints");

	/* The library loads again if a default does not fit. */
	if (rereadable(hints) != hints)
		check_memory(gputopo_plan_options_set(arguments->options, "hints",
						      rereadable(hints), NULL));
	flags |= unless_no_driver(arguments, GPUTOPO_LOAD_DRIVERS_IF_NEEDED);

	struct gputopo_options *load = source_options(arguments, arguments->from, flags);
	gputopo_options_set_log(load, log_warning, NULL);
	return load;
}

const struct gputopo_plan *make_plan(const struct arguments *arguments,
				     const struct gputopo_topology *topology)
{
	struct gputopo_error error;
	struct gputopo_plan *plan;

	if (gputopo_plan_new(topology, arguments->options, &plan, &error) < 0) {
		if (error.code == -ECANCELED)
			fail(EXIT_FAILED, "%s", error.message);
		fail_with(&error);
	}
	hold(plan);
	for (size_t i = 0; i < gputopo_plan_warning_count(plan); i++) {
		const struct gputopo_warning *warning = gputopo_plan_warning_at(plan, i);

		/* No job waits here, and a site uses this command to try its defaults. */
		if (strcmp(warning->code, "bad-default") == 0)
			fail(EXIT_USAGE, "%.*s",
			     (int)(strrchr(warning->message, ';') - warning->message),
			     warning->message);
		log_warning(warning, NULL);
	}
	return plan;
}
