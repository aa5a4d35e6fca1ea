/* SPDX-License-Identifier: Apache-2.0 */
/* Reading a file that a user named: text or an archive, compressed or not, from disk or a pipe. */
#ifndef LIB_FILES_INPUT_H
#define LIB_FILES_INPUT_H

#include "files/root.h"

/* It holds either a text or an archive's files. */
struct input {
	const char *name;  /* for messages */
	struct bytes text; /* with a NUL after it, and in UTF-16 also within it */
	struct gputopo_snapshot *files;
};

/* `path` may be a pipe, or "-". Gives 0 or a negative errno. Free the input even on failure. */
int gputopo__input_read(const char *path, struct input *input, struct gputopo_error *error);

void gputopo__input_free(struct input *input);

/*
 * Reads XML, which the caller frees even on failure. A file that the user did not give may not be a
 * pipe, since a job would wait for it.
 */
int gputopo__input_read_xml(const char *path, bool is_given, struct bytes *xml,
			    struct gputopo_error *error);

#endif
