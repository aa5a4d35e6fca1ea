/* SPDX-License-Identifier: Apache-2.0 */
/* The two spellings of settings: a file with one on each line, and words as on a command line. */
#ifndef LIB_OPTIONS_SETTINGS_SYNTAX_H
#define LIB_OPTIONS_SETTINGS_SYNTAX_H

#include "base/list.h"

#include <gputopo/settings.h>

struct gputopo_settings {
	struct arena arena;
	struct list entries;
	struct list warnings;
};

/* These add what they can read to `settings`, and a warning for each mistake. */
void gputopo__settings_parse_file(struct gputopo_settings *settings, const char *path,
				  const char *text, size_t size);
void gputopo__settings_parse_variable(struct gputopo_settings *settings, const char *variable,
				      const char *text);

#endif
