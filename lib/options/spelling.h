/* SPDX-License-Identifier: Apache-2.0 */
/* Options as text: their long names, and how their values are spelled. */
#ifndef LIB_OPTIONS_SPELLING_H
#define LIB_OPTIONS_SPELLING_H

#include "base/arena.h"
#include "options/options.h"

/* OPTION_COUNT if no option has that name. */
enum option gputopo__option_named(const char *name);

const char *gputopo__option_name(enum option option);

/* Gives a setting of no origin, which may borrow `text`. -EINVAL, -E2BIG or -ENOMEM. */
int gputopo__read_setting(struct arena *arena, enum option option, const char *text,
			  struct setting *setting, struct gputopo_error *error);

/* Text that reads back as the same setting. */
const char *gputopo__setting_text(struct arena *arena, enum option option,
				  const struct setting *setting);

#endif
