/* SPDX-License-Identifier: Apache-2.0 */
/*
 * The names of the program's long options. One file of settings serves every command, the plugin
 * and Python, so none of those could tell by itself a misspelt name from another's option.
 */
#ifndef LIB_OPTIONS_OPTION_NAMES_H
#define LIB_OPTIONS_OPTION_NAMES_H

#include <stdbool.h>

/* Whether a setting of this name sets or undoes any of them. */
bool gputopo__is_option_name(const char *name);

#endif
