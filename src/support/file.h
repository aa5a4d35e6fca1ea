/* SPDX-License-Identifier: Apache-2.0 */
/* Output that is whole or absent. */
#ifndef SRC_SUPPORT_FILE_H
#define SRC_SUPPORT_FILE_H

#include <stdbool.h>
#include <stdio.h>
#include <sys/stat.h>

/* A text that is being written in memory. */
struct draft {
	FILE *out;
	char *data;
	size_t size;
};

struct draft *draft_begin(void);

/* Afterwards `data` and `size` are valid. */
void draft_end(struct draft *draft);

/* What is at the path that a user gave for output. */
struct destination {
	const char *path;
	int fd; /* for "-", /dev/stdout and the like; otherwise -1 */
	bool exists;
	struct stat file;
};

/* These end the program on failure. */
struct destination find_destination(const char *path);

/* Whether writing would destroy what is there. It does not for a descriptor, pipe or terminal. */
bool would_replace(const struct destination *destination);

/* A regular file appears whole or not at all, and keeps the mode of one that it replaces. */
void write_file(const struct destination *destination, const struct draft *content);

#endif
