/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo.conf and GPUTOPO_OPTIONS. The input is read as each of them. */
#include "fuzz.h"

#include "options/options.h"

static void require_plain(const char *text)
{
	REQUIRE(*text);
	for (; *text; text++)
		REQUIRE((unsigned char)*text >= ' ');
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct gputopo_settings settings = { 0 };
	char *text = as_text(data, size);

	gputopo__settings_parse_file(&settings, "file", text, size);
	gputopo__settings_parse_variable(&settings, "VARIABLE", text);
	for (size_t i = 0; gputopo_settings_at(&settings, i); i++) {
		const struct gputopo_setting *setting = gputopo_settings_at(&settings, i);
		struct setting value;
		enum option option;

		require_plain(setting->name);
		if (setting->value)
			require_plain(setting->value);
		REQUIRE((setting->file != NULL) == (setting->line > 0));
		gputopo__read_option(&settings.arena, setting->name, setting->value, &option,
				     &value, NULL);
	}
	for (size_t i = 0; gputopo_settings_warning_at(&settings, i); i++)
		require_plain(gputopo_settings_warning_at(&settings, i)->message);
	gputopo__arena_free(&settings.arena);
	free(text);
	return 0;
}
