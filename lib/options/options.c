/* SPDX-License-Identifier: Apache-2.0 */
/* The object that holds a plan's options, and its setters. */
#include "options/options.h"

#include "base/report.h"

#include <stdlib.h>
#include <string.h>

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
	for (size_t i = 0; i < OPTION_COUNT; i++)
		free((char *)options->settings[i].text);
	gputopo__environment_free(&options->environment);
	free(options);
}

int gputopo_plan_options_set_environment(struct gputopo_plan_options *options,
					 char *const *environment)
{
	return gputopo__environment_copy(&options->environment, environment);
}

/* Keeps a copy of the setting, unless a later setter has given the option. */
static int store(struct gputopo_plan_options *options, enum option option, struct setting setting)
{
	struct setting *slot = &options->settings[option];

	if (slot->setter > setting.setter)
		return 0;
	if (setting.text) {
		setting.text = strdup(setting.text);
		if (!setting.text)
			return -ENOMEM;
	}
	free((char *)slot->text);
	*slot = setting;
	return 0;
}

static int set_by_name(struct gputopo_plan_options *options, const char *name, const char *value,
		       enum setter setter, struct gputopo_error *error)
{
	struct arena scratch = { 0 };
	struct setting setting = { 0 };
	enum option option;
	int status = gputopo__read_option(&scratch, name, value, &option, &setting, error);

	setting.setter = setter;
	if (status == 0 && store(options, option, setting) < 0)
		status = FAIL_NO_MEMORY(error);
	gputopo__arena_free(&scratch);
	return status;
}

int gputopo_plan_options_set(struct gputopo_plan_options *options, const char *name,
			     const char *value, struct gputopo_error *error)
{
	return set_by_name(options, name, value, SET_BY_CALLER, error);
}

int gputopo_plan_options_set_default(struct gputopo_plan_options *options, const char *name,
				     const char *value, struct gputopo_error *error)
{
	return set_by_name(options, name, value, SET_BY_DEFAULT, error);
}

static int set_number(struct gputopo_plan_options *options, enum option option, int number,
		      int least, int most)
{
	if (number < least)
		return -EINVAL;
	if (number > most)
		return -E2BIG;
	return store(options, option,
		     (struct setting){ .setter = SET_BY_CALLER, .number = number });
}

int gputopo_plan_options_set_ranks(struct gputopo_plan_options *options, int ranks)
{
	return set_number(options, OPTION_RANKS, ranks, 1, GPUTOPO_MAX_RANKS);
}

int gputopo_plan_options_set_rank(struct gputopo_plan_options *options, int rank)
{
	return set_number(options, OPTION_RANK, rank, 0, GPUTOPO_MAX_RANKS - 1);
}
