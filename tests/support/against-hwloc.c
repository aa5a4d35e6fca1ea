/* SPDX-License-Identifier: Apache-2.0 */
/* against-hwloc FOLDER: fails if we and hwloc read a tree's CPUs differently. */
#include "hwloc-peer.h"

#include <stdio.h>

int main(int argc, char **argv)
{
	const char *difference =
		argc == 2 ? difference_from_hwloc(argv[1]) : "usage: against-hwloc FOLDER";

	if (difference)
		fprintf(stderr, "%s\n", difference);
	return difference != NULL;
}
