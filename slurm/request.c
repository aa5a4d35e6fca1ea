/* SPDX-License-Identifier: Apache-2.0 */
/* The value of --gputopo: "off", "on", or options, as in "visible=only,set-env=threads,ucx". */
#include "plugin.h"

#define NAME_SIZE 32

static const char *without_negation(const char *name)
{
	return strncmp(name, "no-", 3) == 0 ? name + 3 : name;
}

/* Whether a name sets or undoes one of the plugin's options, as "fill" and "no-fill" do. */
static bool is_option_name(const char *name)
{
	const struct gputopo_option *option = NULL;

	while ((option = gputopo_option_after("slurm", option)))
		if (strcmp(without_negation(option->name), without_negation(name)) == 0)
			return true;
	return false;
}

/* Whether the text after a comma is the next option, and no further part of this one's list. */
static bool begins_option(const char *text, const char *previous)
{
	size_t length = strcspn(text, "=,");
	char name[NAME_SIZE];

	snprintf(name, sizeof(name), "%.*s", (int)length, text);
	if (is_option_name(name) || strcmp(name, "on") == 0 || strcmp(name, "off") == 0)
		return true;

	/* Only the parts of a map hold a '='. Anywhere else, it follows a mistyped name. */
	return text[length] == '=' && strcmp(previous, "nic-map") != 0;
}

/* Ends an option's value, and returns the options after it, or NULL. */
static char *cut_value(char *value, const char *name)
{
	for (char *comma = strchr(value, ','); comma; comma = strchr(comma + 1, ',')) {
		if (begins_option(comma + 1, name)) {
			*comma = '\0';
			return comma + 1;
		}
	}
	return NULL;
}

static int read_option(const char *name, const char *value, struct gputopo_plan_options *options,
		       struct gputopo_error *error)
{
	if (strcmp(name, "on") == 0 && !value)
		return 0;
	if (strcmp(name, "off") == 0)
		return FAIL(error, -EINVAL, "\"off\" must stand alone");
	if (!*name)
		return FAIL(error, -EINVAL, "an option is empty");
	if (!is_option_name(name))
		return FAIL(error, -ENOENT, "the plugin has no option \"%s\"", name);
	return gputopo_plan_options_set(options, name, value, error);
}

int read_request(char *request, struct gputopo_plan_options *options, struct gputopo_error *error)
{
	char *rest = strcmp(request, "off") == 0 ? NULL : request;

	while (rest) {
		bool has_value = rest[strcspn(rest, "=,")] == '=';
		const char *name = strsep(&rest, "=,");
		char *value = has_value ? rest : NULL;

		if (value)
			rest = cut_value(value, name);

		int status = read_option(name, value, options, error);
		if (status < 0)
			return status;
	}
	return 0;
}

int check_request(const char *request, struct gputopo_error *error)
{
	struct gputopo_plan_options *options = NULL;
	struct gputopo_options *load = NULL;
	struct gputopo_value nics = { 0 };
	struct gputopo_value map = { 0 };
	char *copy = strdup(request);
	int status;

	if (!copy || gputopo_plan_options_new(&options) < 0 || gputopo_options_new(&load) < 0)
		status = FAIL_NO_MEMORY(error);
	else
		status = read_request(copy, options, error);

	/* Only a load's options know how the rules for NICs are spelled. */
	if (status == 0 && gputopo_plan_options_get(options, "nics", &nics) == 0)
		status = gputopo_options_set_nics(load, nics.text, error);
	if (status == 0 && gputopo_plan_options_get(options, "nic-map", &map) == 0)
		status = gputopo_options_set_nic_map(load, map.text, error);
	gputopo_options_free(load);
	gputopo_plan_options_free(options);
	free(copy);
	return status;
}
