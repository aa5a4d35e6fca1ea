/* SPDX-License-Identifier: Apache-2.0 */
/* Where settings come from. */
#include "files/files.h"
#include "options/options.h"

#define OPTIONS_VARIABLE "GPUTOPO_OPTIONS"

static const char *reason_for(int status)
{
	if (status == -EBADFD)
		return "it is not a regular file";
	return status == -E2BIG ? "it exceeds the limit of 64 KiB" : gputopo__error_text(status);
}

static void read_file(struct gputopo_settings *settings, const char *path, bool may_be_absent)
{
	struct bytes content = { 0 };
	int status = gputopo__read_file(path, &content);
	bool is_absent = status == -ENOENT || status == -ENOTDIR;

	if (status == 0 && content.size > GPUTOPO_MAX_SETTINGS_SIZE)
		status = -E2BIG;

	if (status == 0)
		gputopo__settings_parse_file(settings, path, content.data, content.size);
	else if (status == -ENOMEM)
		settings->arena.failed = true;
	else if (!is_absent || !may_be_absent)
		gputopo__warn(&settings->arena, &settings->warnings, "bad-default",
			      "%s: the defaults in this file cannot be read: %s", path,
			      reason_for(status));
	free(content.data);
}

int gputopo_settings_load(char *const *environment, unsigned int flags,
			  struct gputopo_settings **settings)
{
	if (flags & ~(unsigned int)GPUTOPO_SETTINGS_OTHER_MACHINE)
		return -EINVAL;

	struct gputopo_settings *loaded = calloc(1, sizeof(*loaded));
	if (!loaded)
		return -ENOMEM;

	const struct environment variables = { (char **)environment };
	const char *named = gputopo__path_variable(&variables, "GPUTOPO_CONFIG");
	const char *root = gputopo__path_variable(&variables, "GPUTOPO_SYSROOT");
	const char *words = gputopo__path_variable(&variables, OPTIONS_VARIABLE);

	/* That device is the usual way to say "no file", though it is not a regular one. */
	if (named && strcmp(named, "/dev/null") != 0)
		read_file(loaded, named, false);
	if (!named && !(flags & GPUTOPO_SETTINGS_OTHER_MACHINE))
		read_file(loaded,
			  root ? gputopo__format(&loaded->arena, "%s%s", root, SETTINGS_PATH)
			       : SETTINGS_PATH,
			  true);
	if (words)
		gputopo__settings_parse_variable(loaded, OPTIONS_VARIABLE, words);
	if (loaded->arena.failed) {
		gputopo_settings_free(loaded);
		return -ENOMEM;
	}
	*settings = loaded;
	return 0;
}

void gputopo_settings_free(struct gputopo_settings *settings)
{
	if (!settings)
		return;
	gputopo__arena_free(&settings->arena);
	free(settings);
}

const struct gputopo_setting *gputopo_settings_at(const struct gputopo_settings *settings,
						  size_t index)
{
	return gputopo__list_at(&settings->entries, index);
}

const struct gputopo_warning *gputopo_settings_warning_at(const struct gputopo_settings *settings,
							  size_t index)
{
	return gputopo__list_at(&settings->warnings, index);
}

bool gputopo_settings_disabled(char *const *environment)
{
	const struct environment variables = { (char **)environment };
	const char *value = gputopo__path_variable(&variables, "GPUTOPO_DISABLE");

	return value && gputopo__parse_truth(value) == 1;
}
