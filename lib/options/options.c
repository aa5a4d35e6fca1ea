/* SPDX-License-Identifier: Apache-2.0 */
/* The options' object, and the setters that take typed values. */
#include "options/options.h"

#include "base/set.h"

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

int gputopo__option_store(struct gputopo_plan_options *options, enum option option,
			  struct setting setting)
{
	struct setting *slot = &options->settings[option];

	if (slot->origin > setting.origin)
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

static int set_number(struct gputopo_plan_options *options, enum option option, int number)
{
	struct setting setting = { .origin = ORIGIN_CALLER, .number = number };

	return gputopo__option_store(options, option, setting);
}

static int set_text(struct gputopo_plan_options *options, enum option option, const char *text)
{
	struct setting setting = { .origin = ORIGIN_CALLER, .text = text };

	return gputopo__option_store(options, option, setting);
}

int gputopo_plan_options_set_environment(struct gputopo_plan_options *options,
					 char *const *environment)
{
	return gputopo__environment_copy(&options->environment, environment);
}

int gputopo_plan_options_set_scope(struct gputopo_plan_options *options, enum gputopo_scope scope)
{
	if ((unsigned int)scope > GPUTOPO_SCOPE_GPU)
		return -EINVAL;
	return set_number(options, OPTION_SCOPE, (int)scope);
}

int gputopo_plan_options_set_memory(struct gputopo_plan_options *options,
				    enum gputopo_memory_policy policy)
{
	if ((unsigned int)policy > GPUTOPO_MEMORY_NONE)
		return -EINVAL;
	return set_number(options, OPTION_MEM, (int)policy);
}

int gputopo_plan_options_set_assignment(struct gputopo_plan_options *options,
					enum gputopo_assignment assignment)
{
	if ((unsigned int)assignment > GPUTOPO_ASSIGN_NEAREST)
		return -EINVAL;
	return set_number(options, OPTION_ASSIGN, (int)assignment);
}

/* A flag that is left out counts as not given, so that a default can still turn it on. */
static void set_flag(struct gputopo_plan_options *options, enum option option, bool is_on)
{
	if (is_on)
		set_number(options, option, 1);
	else if (options->settings[option].origin == ORIGIN_CALLER)
		options->settings[option] = (struct setting){ 0 };
}

int gputopo_plan_options_set_flags(struct gputopo_plan_options *options, unsigned int flags)
{
	const unsigned int known = GPUTOPO_PLAN_NO_SMT | GPUTOPO_PLAN_FILL | GPUTOPO_PLAN_REBIND;

	if (flags & ~known)
		return -EINVAL;
	set_flag(options, OPTION_NO_SMT, flags & GPUTOPO_PLAN_NO_SMT);
	set_flag(options, OPTION_FILL, flags & GPUTOPO_PLAN_FILL);
	set_flag(options, OPTION_REBIND, flags & GPUTOPO_PLAN_REBIND);
	return 0;
}

static int set_within(struct gputopo_plan_options *options, enum option option, int number,
		      int least, int most)
{
	if (number < least)
		return -EINVAL;
	if (number > most)
		return -E2BIG;
	return set_number(options, option, number);
}

int gputopo_plan_options_set_gpus_per_rank(struct gputopo_plan_options *options, int count)
{
	return set_within(options, OPTION_GPUS_PER_RANK, count, 1, GPUTOPO_MAX_GPUS);
}

int gputopo_plan_options_set_reserve(struct gputopo_plan_options *options, int cores)
{
	return set_within(options, OPTION_RESERVE, cores, 0, GPUTOPO_MAX_CPUS);
}

int gputopo_plan_options_set_ranks(struct gputopo_plan_options *options, int ranks)
{
	return set_within(options, OPTION_RANKS, ranks, 1, GPUTOPO_MAX_RANKS);
}

int gputopo_plan_options_set_rank(struct gputopo_plan_options *options, int rank)
{
	return set_within(options, OPTION_RANK, rank, 0, GPUTOPO_MAX_RANKS - 1);
}

int gputopo_plan_options_set_cpus(struct gputopo_plan_options *options,
				  const struct gputopo_set *cpus)
{
	if (gputopo__set_is_empty(cpus))
		return -EINVAL;
	return set_text(options, OPTION_CPUS, gputopo_set_text(cpus));
}

int gputopo_plan_options_set_nodes(struct gputopo_plan_options *options,
				   const struct gputopo_set *nodes)
{
	if (gputopo__set_is_empty(nodes))
		return -EINVAL;
	return set_text(options, OPTION_MEMS, gputopo_set_text(nodes));
}

bool gputopo__has_empty_entry(const char *list)
{
	for (;;) {
		list += strspn(list, " ");
		if (*list == ',' || *list == '\0')
			return true;
		list = strchr(list, ',');
		if (!list)
			return false;
		list++;
	}
}

int gputopo_plan_options_set_gpus(struct gputopo_plan_options *options, const char *names)
{
	if (gputopo__has_empty_entry(names))
		return -EINVAL;
	return set_text(options, OPTION_GPU, names);
}
