/* SPDX-License-Identifier: Apache-2.0 */
/* The object that holds the options' values, from the caller and from the defaults. */
#include "options/options.h"

int gputopo_plan_options_new(struct gputopo_plan_options **options)
{
	struct gputopo_plan_options *made = calloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	*options = made;
	return 0;
}

void gputopo_plan_options_free(struct gputopo_plan_options *options)
{
	if (!options)
		return;
	gputopo__arena_free(&options->arena);
	gputopo__environment_free(&options->environment);
	free(options);
}

struct gputopo_plan_options gputopo__borrow_options(const struct gputopo_plan_options *options)
{
	struct gputopo_plan_options copy = options ? *options : (struct gputopo_plan_options){ 0 };

	copy.arena = (struct arena){ 0 };

	/* A list that is full moves before it grows, so the original stays as it is. */
	copy.warnings.capacity = copy.warnings.count;
	return copy;
}

int gputopo_plan_options_set_environment(struct gputopo_plan_options *options,
					 char *const *environment)
{
	return gputopo__environment_copy(&options->environment, environment);
}

int gputopo_plan_options_set(struct gputopo_plan_options *options, const char *name,
			     const char *value, struct gputopo_error *error)
{
	struct setting setting;
	enum option option;
	int status = gputopo__read_option(&options->arena, name, value, &option, &setting, error);

	/* One failure must not spoil the next call. */
	options->arena.failed = false;
	if (status < 0)
		return status;
	setting.setter = SET_BY_CALLER;
	options->settings[option] = setting;
	return 0;
}

static int set_number(struct gputopo_plan_options *options, enum option option, int number)
{
	if (number < gputopo__options[option].least)
		return -EINVAL;
	if (number > gputopo__options[option].most)
		return -E2BIG;
	options->settings[option] = (struct setting){ .setter = SET_BY_CALLER, .number = number };
	return 0;
}

int gputopo_plan_options_set_ranks(struct gputopo_plan_options *options, int ranks)
{
	return set_number(options, OPTION_RANKS, ranks);
}

int gputopo_plan_options_set_rank(struct gputopo_plan_options *options, int rank)
{
	return set_number(options, OPTION_RANK, rank);
}

int gputopo_plan_options_get(const struct gputopo_plan_options *options, const char *name,
			     struct gputopo_value *value)
{
	enum option option = gputopo__option_named(name);

	if (option == OPTION_COUNT)
		return -ENOENT;

	const struct setting *setting = &options->settings[option];
	if (!has_value(setting))
		return -ENODATA;
	*value = (struct gputopo_value){ setting->text, setting->number, setting->origin };
	return 0;
}

const struct gputopo_warning *
gputopo_plan_options_warning_at(const struct gputopo_plan_options *options, size_t index)
{
	return gputopo__list_at(&options->warnings, index);
}

void gputopo__warn_of_default(struct gputopo_plan_options *options, const char *origin,
			      const char *mistake)
{
	gputopo__warn(&options->arena, &options->warnings, "bad-default",
		      "%s: %s; this default is ignored", origin, mistake);
}

static void take_default(struct gputopo_plan_options *options, const char *user,
			 const struct gputopo_setting *line)
{
	struct arena *arena = &options->arena;
	struct gputopo_error error;
	struct setting setting;
	enum option option;
	int status =
		gputopo__read_option(arena, line->name, line->value, &option, &setting, &error);

	if (status == -ENOMEM)
		arena->failed = true;
	if (status == -ENOENT || status == -ENOMEM)
		return;
	if (gputopo__options[option].has_no_default || !*gputopo__options[option].users)
		status = FAIL(&error, -EINVAL, "--%s belongs on the command line only", line->name);
	else if (!gputopo__is_option_for(option, user))
		return;

	if (status < 0) {
		gputopo__warn_of_default(options, line->origin, error.message);
	} else if (options->settings[option].setter <= SET_BY_DEFAULT) {
		setting.setter = SET_BY_DEFAULT;
		setting.origin = gputopo__format(arena, "%s", line->origin);
		options->settings[option] = setting;
	}
}

int gputopo__read_defaults(struct gputopo_plan_options *options, const char *user)
{
	bool is_other_machine = has_value(&options->settings[OPTION_FROM]);
	struct gputopo_settings *settings;

	if (options->has_defaults || options->settings[OPTION_NO_DEFAULTS].number)
		return 0;
	if (gputopo_settings_load(options->environment.entries,
				  is_other_machine ? GPUTOPO_SETTINGS_OTHER_MACHINE : 0,
				  &settings) < 0)
		return -ENOMEM;
	options->has_defaults = true;
	gputopo__carry_warnings(&options->arena, &options->warnings, &settings->warnings, 0);
	list_for_each(const struct gputopo_setting *, line, &settings->entries)
		take_default(options, user, line);
	gputopo_settings_free(settings);
	return options->arena.failed ? -ENOMEM : 0;
}
