/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's list of variables. A value that the user has set is never replaced. */
#include "plan/plan.h"

void gputopo__export(struct exports *exports, const char *name, const char *value)
{
	struct gputopo_variable *variable =
		gputopo__list_new(exports->planner->arena, &exports->variables, sizeof(*variable));

	if (variable)
		*variable = (struct gputopo_variable){ name, value, exports->kind };
}

bool gputopo__is_users(const struct exports *exports, const char *name)
{
	const struct process *process = exports->planner->job->process;
	const struct change *change = gputopo__change_of(process->outer, name);

	if (!gputopo__variable(process->request.environment, name))
		return false;
	return !change || change->old_value;
}

void gputopo__suggest(struct exports *exports, const char *name, const char *value)
{
	if (!gputopo__is_users(exports, name))
		gputopo__export(exports, name, value);
}
