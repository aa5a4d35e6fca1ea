/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo show */
#include "commands/commands.h"
#include "render/machine.h"

#include <stdio.h>

static const struct option_spec options[] = {
	{ "cuda", NULL, "ask the CUDA driver, adding memory and clocks" },
	{ "no-driver", NULL, "ask no driver, even for what is otherwise unknown" },
	{ "nvml", NULL, "ask NVML, adding MIG instances" },
	{ "hwloc", NULL, "ask hwloc, adding the CPU kinds of a hybrid processor" },
	{ "explain", NULL, "add the source of each fact" },
	{ 0 },
};

static unsigned int load_flags(const struct arguments *arguments)
{
	unsigned int flags =
		GPUTOPO_LOAD_DEFAULT |
		(option(arguments, "hwloc") ? GPUTOPO_LOAD_HWLOC | GPUTOPO_LOAD_ALL_CACHES : 0);
	unsigned int drivers = (option(arguments, "cuda") ? GPUTOPO_LOAD_CUDA : 0) |
			       (option(arguments, "nvml") ? GPUTOPO_LOAD_NVML : 0);

	if (!option(arguments, "no-driver"))
		return flags | drivers | LOAD_DRIVERS_IF_NEEDED | GPUTOPO_LOAD_CUDA_FOR_CORES;
	if (drivers)
		fail_usage(arguments, "--no-driver goes with neither --cuda nor --nvml");
	return flags;
}

static int show(const struct arguments *arguments)
{
	const struct gputopo_topology *topology = load_machine(arguments, load_flags(arguments));
	const char *notice = sample_notice(arguments);

	if (option(arguments, "json")) {
		struct json_t *doc = doc_begin();

		if (notice)
			doc_text(doc, "notice", notice);
		doc_machine(doc, topology, option(arguments, "explain"));
		doc_print(doc);
		return EXIT_DONE;
	}
	if (notice)
		printf("%s\n\n", notice);
	print_machine(topology);
	if (option(arguments, "explain"))
		print_sources(topology);
	return EXIT_DONE;
}

const struct command show_command = {
	.name = "show",
	.summary = "Print the host, and each GPU's node, CPUs, NICs and CUDA cores",
	.options = { options },
	.run = show,
};
