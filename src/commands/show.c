/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo show */
#include "commands/commands.h"

static unsigned int load_flags(const struct arguments *arguments)
{
	bool no_driver = holds_against(arguments, "no-driver", "cuda") &&
			 holds_against(arguments, "no-driver", "nvml");
	unsigned int flags = GPUTOPO_LOAD_DEFAULT;
	unsigned int drivers = 0;

	if (flag(arguments, "hwloc"))
		flags |= GPUTOPO_LOAD_HWLOC | GPUTOPO_LOAD_ALL_CACHES;
	if (holds_against(arguments, "cuda", "no-driver"))
		drivers |= GPUTOPO_LOAD_CUDA;
	if (holds_against(arguments, "nvml", "no-driver"))
		drivers |= GPUTOPO_LOAD_NVML;

	if (!no_driver)
		return flags | drivers | GPUTOPO_LOAD_DRIVERS_IF_NEEDED |
		       GPUTOPO_LOAD_CUDA_FOR_CORES;
	if (drivers)
		fail_usage(arguments, "--no-driver goes with neither --cuda nor --nvml");
	return flags;
}

static void print_pairing_note(const struct gputopo_topology *topology)
{
	for_each_gpu(gpu, topology) {
		const char *note = gputopo_gpu_pairing_note(gpu);

		if (note) {
			inform("note: %s", note);
			return;
		}
	}
}

static int show(const struct arguments *arguments)
{
	const struct gputopo_topology *topology = load_machine(arguments, load_flags(arguments));
	const char *notice = sample_notice(arguments);

	print_pairing_note(topology);
	if (arguments->json) {
		if (notice)
			doc_text(arguments->json, "notice", notice);
		doc_machine(arguments->json, topology, flag(arguments, "explain"));
		return EXIT_DONE;
	}
	if (notice)
		printf("%s\n\n", notice);
	print_machine(topology);
	if (flag(arguments, "explain"))
		print_sources(topology);
	return EXIT_DONE;
}

const struct command show_command = {
	.name = "show",
	.summary = "Print the host, and each GPU's node, CPUs, NICs and CUDA cores",
	.needs_only_libc = true,
	.run = show,
};
