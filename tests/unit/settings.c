/* SPDX-License-Identifier: Apache-2.0 */
/* Settings as a caller of the library sees them. tests/cli/defaults.sh tries their spellings. */
#include "unit.h"

#include <gputopo/memory.h>
#include <gputopo/options.h>
#include <gputopo/settings.h>
#include <stdlib.h>
#include <unistd.h>

TEST(only_the_given_environment_counts)
{
	char config[] = "GPUTOPO_CONFIG=site.conf";
	char options[] = "GPUTOPO_OPTIONS=--fill";
	char *const environment[] = { config, options, NULL };
	struct gputopo_settings *settings;

	ck_assert_int_eq(chdir(use_machine("host cores=1")), 0);
	put_file(".", "site.conf", "# ours\n[section]\nmem = bind");
	setenv("GPUTOPO_OPTIONS", "--strict", 1);
	setenv("GPUTOPO_DISABLE", "1", 1);
	ck_assert(gputopo_settings_disabled(NULL));
	ck_assert(!gputopo_settings_disabled(environment));
	ck_assert_int_eq(gputopo_settings_load(environment, 1U << 9, &settings), -EINVAL);
	ck_assert_int_eq(gputopo_settings_load(environment, 0, &settings), 0);

	const struct gputopo_setting *first = gputopo_settings_at(settings, 0);
	ck_assert_str_eq(first->name, "mem");
	ck_assert_str_eq(first->value, "bind");
	ck_assert_str_eq(first->file, "site.conf");
	ck_assert_int_eq(first->line, 3);

	const struct gputopo_setting *second = gputopo_settings_at(settings, 1);
	ck_assert_str_eq(second->name, "fill");
	ck_assert_str_eq(second->origin, "GPUTOPO_OPTIONS");
	ck_assert_ptr_null(second->value);
	ck_assert_ptr_null(second->file);

	ck_assert_ptr_null(gputopo_settings_at(settings, 2));
	ck_assert_ptr_null(gputopo_settings_warning_at(settings, 1));
	ck_assert_str_eq(gputopo_settings_warning_at(settings, 0)->code, "bad-default");
	gputopo_settings_free(settings);
}

/* The effect is the option's number afterwards, or what setting or getting it has failed with. */
static const struct {
	const char *name;
	const char *value;
	const char *option;
	int effect;
} effects[] = {
	{ "fill", NULL, "fill", 1 },
	{ "fill", "Off", "fill", 0 },
	{ "no-fill", NULL, "fill", 0 },
	{ "smt", NULL, "no-smt", 0 },
	{ "smt", "no", "no-smt", 1 },
	{ "fill", "2", "fill", -EINVAL },
	{ "reserve", "3", "reserve", 3 },
	{ "reserve", NULL, "reserve", -EINVAL },
	{ "no-reserve", NULL, "reserve", -ENODATA },
	{ "no-reserve", "1", "reserve", -EINVAL },
	{ "mems", "0", "mem", -ENODATA },
	{ "mem", "BIND", "mem", GPUTOPO_MEMORY_BIND },
	{ "sco", "node", "scope", -ENOENT },
};

TEST_LOOP(a_setting_sets_or_undoes_an_option, sizeof(effects) / sizeof(effects[0]))
{
	struct gputopo_plan_options *options;
	struct gputopo_value value = { 0 };

	ck_assert_int_eq(gputopo_plan_options_new(&options), 0);

	int status = gputopo_plan_options_set(options, effects[_i].name, effects[_i].value, NULL);
	if (status == 0)
		status = gputopo_plan_options_get(options, effects[_i].option, &value);
	ck_assert_int_eq(status < 0 ? status : value.number, effects[_i].effect);
	gputopo_plan_options_free(options);
}
