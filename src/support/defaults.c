/* SPDX-License-Identifier: Apache-2.0 */
#include "support/defaults.h"

#include <gputopo/place.h>
#include <gputopo/settings.h>

/* The wrong file altogether must not fill the log of every rank. */
#define MOST_WARNINGS 16

/* The option of a table that a setting is about, or NULL. */
static const struct option_spec *spec_in(const struct option_table *table,
					 const struct gputopo_setting *setting)
{
	if (!table || !table->specs)
		return NULL;
	for (const struct option_spec *spec = table->specs; spec->name; spec++)
		if (is_name_of(spec, setting->name))
			return spec;
	return NULL;
}

/* Fills in the spec and table of `option`. Returns false if the command has no such option. */
static bool find_option(const struct command *command, const struct gputopo_setting *setting,
			struct given_option *option)
{
	const struct option_table *tables[] = { &command->options, command->placement,
						&common_table };

	for (size_t i = 0; i < ARRAY_SIZE(tables); i++) {
		option->table = tables[i];
		option->spec = spec_in(tables[i], setting);
		if (option->spec)
			return true;
	}
	return false;
}

static bool is_default_of_any(const struct command *const *commands,
			      const struct gputopo_setting *setting)
{
	struct given_option option;

	for (; *commands; commands++)
		if (find_option(*commands, setting, &option) && !option.spec->has_no_default)
			return true;
	return false;
}

/* Returns NULL, or says what is wrong with the option's text. */
static const char *check_value(const struct given_option *option, bool is_placement)
{
	const struct option_spec *spec = option->spec;
	const char *mistake = store_option(spec, option->text, new_option_values(option->table));

	if (mistake || !is_placement || !option->text || spec->type != OPTION_TEXT)
		return mistake;

	/* Only the planner knows which texts are right for its options. */
	struct gputopo_plan_options *options;
	struct gputopo_error error;

	check_memory(gputopo_plan_options_new(&options));
	int status = gputopo_plan_options_set(hold(options), spec->name, option->text, &error);
	if (status == 0 || status == -ENOENT)
		return NULL;
	return format("%s", error.message);
}

/* Fills in the text of `option`. Returns NULL, or says what is wrong with the setting's value. */
static const char *read_value(const struct gputopo_setting *setting, struct given_option *option)
{
	const struct option_spec *spec = option->spec;
	bool is_flag = spec->type == OPTION_FLAG;
	int effect = gputopo_setting_effect(setting->name, setting->value, spec->name, is_flag);

	if (effect < 0 && !setting->value)
		return format("--%s needs a value: %s", spec->name, spec->argument);
	if (effect < 0)
		return format("--%s takes no value, not \"%s\"", setting->name, setting->value);

	if (effect == GPUTOPO_SETTING_UNDOES)
		option->text = NULL;
	else
		option->text = is_flag ? "" : setting->value;
	return NULL;
}

void warn_of_default(const char *origin, const char *mistake)
{
	static int count;

	if (count++ < MOST_WARNINGS)
		report_warning("bad-default", "%s: %s; this default is ignored", origin, mistake);
	else
		report_warning("bad-default", "further wrong defaults are ignored too");
}

static bool takes_default(const struct arguments *arguments, const struct given_option *option)
{
	const struct option_spec *spec = option->spec;
	bool is_json = option->table == &common_table &&
		       spec->offset == offsetof(struct common_options, json);

	/* The output of `run` is its command's. */
	if (is_json && arguments->command->starts_command)
		return false;
	return !spec->has_no_default;
}

/* Returns NULL if the setting is wrong, or is not for this command. */
static struct given_option *read_default(const struct arguments *arguments,
					 const struct command *const *commands,
					 const struct gputopo_setting *setting)
{
	struct given_option *option = allocate(1, sizeof(*option));

	if (!is_default_of_any(commands, setting)) {
		warn_of_default(setting->origin,
				format("--%s belongs on the command line only", setting->name));
		return NULL;
	}
	if (!find_option(arguments->command, setting, option) || !takes_default(arguments, option))
		return NULL;

	const char *mistake = read_value(setting, option);
	if (!mistake)
		mistake = check_value(option, option->table == arguments->command->placement);
	if (mistake) {
		warn_of_default(setting->origin, mistake);
		return NULL;
	}
	option->origin = setting->origin;
	return option;
}

/* Whether one of the options, from the index `first` on, has this spec. */
static bool mentions(const struct vector *options, size_t first, const struct option_spec *spec)
{
	for (size_t i = first; i < options->count; i++) {
		const struct given_option *option = options->items[i];

		if (option->spec == spec)
			return true;
	}
	return false;
}

static const struct gputopo_settings *load_settings(const struct arguments *arguments)
{
	unsigned int flags = arguments->common->from ? GPUTOPO_SETTINGS_OTHER_MACHINE : 0;
	struct gputopo_settings *settings;

	check_memory(gputopo_settings_load(NULL, flags, &settings));
	hold(settings);
	for (size_t i = 0; i < gputopo_settings_warning_count(settings); i++) {
		const struct gputopo_warning *warning = gputopo_settings_warning_at(settings, i);

		report_warning(warning->code, "%s", warning->message);
	}
	return settings;
}

struct vector read_defaults(const struct arguments *arguments,
			    const struct command *const *commands)
{
	const struct gputopo_settings *settings = load_settings(arguments);
	struct vector taken = { 0 };
	struct vector in_effect = { 0 };

	for (size_t i = 0; i < gputopo_settings_count(settings); i++) {
		const struct given_option *option =
			read_default(arguments, commands, gputopo_settings_at(settings, i));

		if (option)
			push(&taken, option);
	}
	for (size_t i = 0; i < taken.count; i++) {
		const struct given_option *option = taken.items[i];
		bool is_replaced = mentions(&taken, i + 1, option->spec) ||
				   mentions(&arguments->given, 0, option->spec);

		if (!is_replaced &&
		    (option->text || option->table == arguments->command->placement))
			push(&in_effect, option);
	}
	return in_effect;
}

struct arguments with_defaults(const struct arguments *arguments, const struct vector *defaults)
{
	struct arguments combined = *arguments;

	combined.given = (struct vector){ 0 };
	for (size_t i = 0; i < defaults->count; i++)
		push(&combined.given, defaults->items[i]);
	for (size_t i = 0; i < arguments->given.count; i++)
		push(&combined.given, arguments->given.items[i]);
	store_given(&combined);
	return combined;
}

const char *describe_default(const struct given_option *option)
{
	if (!option->text)
		return format("--no-%s from %s", option->spec->name, option->origin);
	if (option->spec->type == OPTION_FLAG)
		return format("--%s from %s", option->spec->name, option->origin);
	return format("--%s %s from %s", option->spec->name, option->text, option->origin);
}
