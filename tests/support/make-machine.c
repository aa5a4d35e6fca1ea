/* SPDX-License-Identifier: Apache-2.0 */
/* make-machine FOLDER < SPEC: the fixture builder, for shell tests and benchmarks. */
#include "builder.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv)
{
	char *spec = NULL;
	size_t size = 0;

	if (argc != 2 || getdelim(&spec, &size, '\0', stdin) < 0) {
		fputs("usage: make-machine FOLDER < SPEC\n", stderr);
		free(spec);
		return 2;
	}
	build_machine(argv[1], spec);
	free(spec);
	return 0;
}
