/* SPDX-License-Identifier: Apache-2.0 */
/* load SOURCE: counts its GPUs, or says why it cannot be loaded. */
#include <err.h>
#include <gputopo.h>
#include <stdio.h>

int main(int argc, char **argv)
{
	struct gputopo_topology *topology;
	struct gputopo_options *options;
	struct gputopo_error error;

	if (argc != 2 || gputopo_options_new(&options) < 0 ||
	    gputopo_options_set_source(options, argv[1]) < 0)
		errx(2, "cannot start");
	if (gputopo_load(options, &topology, &error) < 0)
		errx(1, "%s", error.message);
	printf("%zu GPUs\n", gputopo_gpu_count(topology));
	return 0;
}
