/* SPDX-License-Identifier: Apache-2.0 */
#include "base/base.h"

/* A tree without topology/ folders would otherwise give one warning a CPU. */
#define MOST_WARNINGS_OF_A_CODE 32

void gputopo__warn(struct arena *arena, struct list *warnings, const char *code, const char *format,
		   ...)
{
	char message[1024];
	size_t alike = 0;
	va_list arguments;

	va_start(arguments, format);
	vsnprintf(message, sizeof(message), format, arguments);
	va_end(arguments);
	gputopo__make_printable(message);

	list_for_each(struct gputopo_warning *, warning, warnings) {
		if (strcmp(warning->message, message) == 0)
			return;
		alike += strcmp(warning->code, code) == 0;
	}
	if (alike > MOST_WARNINGS_OF_A_CODE)
		return;
	if (alike == MOST_WARNINGS_OF_A_CODE)
		snprintf(message, sizeof(message), "further \"%s\" warnings are left out", code);

	struct gputopo_warning added = {
		.code = code,
		.message = gputopo__format(arena, "%s", message),
		.blames_default = strcmp(code, "bad-default") == 0,
	};
	gputopo__list_copy(arena, warnings, &added, sizeof(added));
}

void gputopo__carry_warnings(struct arena *arena, struct list *warnings, const struct list *others,
			     size_t first)
{
	for (size_t i = first; i < others->count; i++) {
		struct gputopo_warning copy = *(struct gputopo_warning *)others->items[i];

		copy.code = gputopo__format(arena, "%s", copy.code);
		copy.message = gputopo__format(arena, "%s", copy.message);
		gputopo__list_copy(arena, warnings, &copy, sizeof(copy));
	}
}

const char *gputopo__error_text(int code)
{
	static _Thread_local char buffer[64];

	return strerror_r(-code, buffer, sizeof(buffer));
}

const char *gputopo_version(void)
{
	return PACKAGE_VERSION;
}
