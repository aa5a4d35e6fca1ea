/* SPDX-License-Identifier: Apache-2.0 */
/* A rank's list of variables. A value that the user has set is never replaced. */
#include "plan/plan.h"

void gputopo__export(struct row *row, const char *name, const char *value)
{
	struct gputopo_variable variable = { name, value, row->kind };

	gputopo__list_copy(row->planner->arena, &row->variables, &variable, sizeof(variable));
}

bool gputopo__is_users(const struct row *row, const char *name)
{
	const struct process *process = row->planner->job->process;
	const struct gputopo_variable *change = gputopo__change_of(process->outer, name);

	if (!gputopo__variable(process->request.environment, name))
		return false;
	return !change || change->value;
}

void gputopo__suggest(struct row *row, const char *name, const char *value)
{
	if (!gputopo__is_users(row, name))
		gputopo__export(row, name, value);
}
