/* SPDX-License-Identifier: Apache-2.0 */
/* No default stops a job: one that is wrong, or does not fit this machine, costs only itself. */
#include "self/self.h"

#include <string.h>

int gputopo_plan_options_read_defaults(struct gputopo_plan_options *options, const char *user)
{
	if (gputopo__read_defaults(options, user) < 0)
		return -ENOMEM;
	if (strcmp(user, "run") != 0)
		return 0;

	struct request request = gputopo__own_request(&options->arena, options);
	memcpy(options->settings, request.settings, sizeof(options->settings));
	return options->arena.failed ? -ENOMEM : 0;
}

static bool is_default(const struct setting *setting)
{
	return setting->setter == SET_BY_DEFAULT && has_value(setting);
}

static bool drop_defaults(struct gputopo_plan_options *options)
{
	bool had_one = false;

	for (enum option option = 0; option < OPTION_COUNT; option++) {
		if (is_default(&options->settings[option])) {
			options->settings[option] = (struct setting){ 0 };
			had_one = true;
		}
	}
	return had_one;
}

/* No option could have caused these. */
static bool is_bad_luck(int status)
{
	return status == -ENOMEM || status == -ETIMEDOUT;
}

int gputopo__try_with_defaults(struct gputopo_plan_options *options, attempt_function *attempt,
			       void *data, struct gputopo_error *error)
{
	struct setting wanted[OPTION_COUNT];
	struct gputopo_error cause;
	int status = attempt(data, options, error);

	memcpy(wanted, options->settings, sizeof(wanted));
	if (status == 0 || is_bad_luck(status) || !drop_defaults(options))
		return status;

	/* If it fails without any default too, the fault is the caller's own. */
	status = attempt(data, options, error);
	if (status < 0)
		return status;
	for (enum option option = 0; option < OPTION_COUNT; option++) {
		if (!is_default(&wanted[option]))
			continue;
		options->settings[option] = wanted[option];
		status = attempt(data, options, &cause);
		if (status == -ENOMEM)
			return FAIL_NO_MEMORY(error);
		if (status == 0)
			continue;
		options->settings[option] = (struct setting){ 0 };
		gputopo__warn_of_default(options, wanted[option].origin, cause.message);
	}
	if (options->arena.failed)
		return FAIL_NO_MEMORY(error);
	return status == 0 ? 0 : attempt(data, options, error);
}

int gputopo__enforce_strict(const struct setting *strict, const struct list *warnings,
			    struct gputopo_error *error)
{
	const struct gputopo_warning *warning;

	list_for_each(warning, warnings) {
		if (!strict->number || warning->blames_default)
			continue;
		if (strict->origin)
			return FAIL(error, -ECANCELED, "--strict from %s makes this a failure: %s",
				    strict->origin, warning->message);
		return FAIL(error, -ECANCELED, "--strict makes this a failure: %s",
			    warning->message);
	}
	return 0;
}
