/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo plan */
#include "commands/commands.h"
#include "placement/placement.h"

static int plan(const struct arguments *arguments)
{
	print_plan(arguments,
		   make_plan(arguments, load_machine(arguments, plan_load_flags(arguments))));
	return EXIT_DONE;
}

const struct command plan_command = {
	.name = "plan",
	.summary = "Print where a job's ranks would run, one for each GPU by default",
	.run = plan,
};
