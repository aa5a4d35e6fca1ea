/* SPDX-License-Identifier: Apache-2.0 */
#include "plan/exports.h"

#include <string.h>

void gputopo__export(struct exports *exports, const char *name, const char *value)
{
	struct gputopo_variable *variable =
		gputopo__list_new(exports->job->arena, &exports->variables, sizeof(*variable));

	if (variable)
		*variable = (struct gputopo_variable){ name, value, exports->kind };
}

bool gputopo__is_users(const struct exports *exports, const char *name)
{
	const struct job *job = exports->job;
	const struct change *change = gputopo__change_of(job->outer, name);

	if (!gputopo__variable(job->request.environment, name))
		return false;
	return !change || change->old_value;
}

bool gputopo__is_exported(const struct exports *exports, const char *name)
{
	const struct gputopo_variable *variable;

	list_for_each(variable, &exports->variables)
		if (strcmp(variable->name, name) == 0)
			return true;
	return false;
}

void gputopo__suggest(struct exports *exports, const char *name, const char *value)
{
	if (value && !gputopo__is_users(exports, name))
		gputopo__export(exports, name, value);
}
