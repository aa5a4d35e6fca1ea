/* SPDX-License-Identifier: Apache-2.0 */
#include "choices.h"

#include "message.h"

#include <gputopo/nic.h>
#include <gputopo/settings.h>
#include <stdio.h>
#include <stdlib.h>

#define VERBOSE 0

/* Slurm decides the ranks and their CPUs, and no job may fail here. So those options are absent. */
static const struct {
	const char *name;
	bool is_flag;
} options[] = {
	[VERBOSE] = { .name = "verbose", .is_flag = true },
	{ .name = "assign" },
	{ .name = "fill", .is_flag = true },
	{ .name = "gpu" },
	{ .name = "gpus-per-rank" },
	{ .name = "hints" },
	{ .name = "mem" },
	{ .name = "nic-map" },
	{ .name = "nics" },
	{ .name = "no-smt", .is_flag = true },
	{ .name = "reserve" },
	{ .name = "scope" },
	{ .name = "set-env" },
	{ .name = "visible" },
	{ .name = "visible-as" },
};

_Static_assert(sizeof(options) / sizeof(options[0]) == CHOICE_COUNT, "one choice for each option");

static int effect_on(size_t option, const char *name, const char *value)
{
	return gputopo_setting_effect(name, value, options[option].name, options[option].is_flag);
}

/* Returns CHOICE_COUNT if there is none. */
static size_t find_option(const char *name)
{
	size_t option = 0;

	while (option < CHOICE_COUNT && effect_on(option, name, NULL) == GPUTOPO_SETTING_UNRELATED)
		option++;
	return option;
}

bool is_option_name(const char *name)
{
	return find_option(name) < CHOICE_COUNT;
}

bool is_verbose(const struct choices *choices)
{
	return choices->all[VERBOSE].value;
}

static int apply(size_t option, const struct choice *choice, struct gputopo_plan_options *plan,
		 struct gputopo_error *error)
{
	const char *name = options[option].name;

	if (!choice->value || option == VERBOSE)
		return 0;
	if (choice->origin)
		return gputopo_plan_options_set_default(plan, name, choice->value, error);
	return gputopo_plan_options_set(plan, name, choice->value, error);
}

int apply_choices(const struct choices *choices, struct gputopo_plan_options *plan,
		  struct gputopo_error *error)
{
	int status = 0;

	for (size_t option = 0; option < CHOICE_COUNT && status == 0; option++)
		status = apply(option, &choices->all[option], plan, error);
	return status;
}

/* The library knows which values are right, and it needs no machine to tell. */
static int check(size_t option, const struct choice *choice, struct gputopo_error *error)
{
	struct gputopo_plan_options *plan = NULL;
	int status;

	if (gputopo_plan_options_new(&plan) < 0)
		status = set_memory_error(error);
	else
		status = apply(option, choice, plan, error);
	gputopo_plan_options_free(plan);
	return status;
}

int choose(struct choices *choices, const char *name, const char *value, const char *origin,
	   struct gputopo_error *error)
{
	size_t option = find_option(name);

	if (option == CHOICE_COUNT)
		return set_error(error, -ENOENT, "the plugin has no option \"%s\"", name);

	int effect = effect_on(option, name, value);
	if (effect < 0 && !value)
		return set_error(error, effect, "%s needs a value", name);
	if (effect < 0)
		return set_error(error, effect, "%s cannot have the value \"%s\"", name, value);

	struct choice choice = { .origin = origin };
	if (effect == GPUTOPO_SETTING_SETS)
		choice.value = options[option].is_flag ? "yes" : value;
	else if (options[option].is_flag && option != VERBOSE)
		choice.value = "no";

	int status = check(option, &choice, error);
	if (status == 0)
		choices->all[option] = choice;
	return status;
}
