/* SPDX-License-Identifier: Apache-2.0 */
#include "standin.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

const struct spec *standin_start(const char *driver)
{
	static struct spec spec;
	const char *root = getenv("GPUTOPO_SYSROOT");
	char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/drivers.log", root ? root : "/nonexistent");

	FILE *log = fopen(path, "ae");
	if (log) {
		fprintf(log, "%s\n", driver);
		fclose(log);
	}

	snprintf(path, sizeof(path), "%s/machine.spec", root ? root : "/nonexistent");

	char *text = read_whole(path);
	spec_free(&spec);
	spec = spec_parse(text ? text : "");
	free(text);
	return &spec;
}

bool standin_has(const struct item *gpu)
{
	return !text_of(gpu, "state", NULL);
}
