/* SPDX-License-Identifier: Apache-2.0 */
/* Output that is whole or absent. */
#ifndef SRC_SUPPORT_FILE_H
#define SRC_SUPPORT_FILE_H

#include <stdbool.h>
#include <stdio.h>

/* A text that is being written in memory. */
struct draft {
	FILE *out;
	char *data;
	size_t size;
};

struct draft *draft_begin(void);

/* Afterwards `data` and `size` are valid. */
void draft_end(struct draft *draft);

/* Writes a file atomically, or standard output for "-". Ends the program on failure. */
void write_file(const char *path, const struct draft *content, bool may_replace);

/* Ends the program if there is a file at `path`. */
void refuse_existing(const char *path);

#endif
