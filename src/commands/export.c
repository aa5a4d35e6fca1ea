/* SPDX-License-Identifier: Apache-2.0 */
/* gputopo export */
#include "export/export.h"

#include "commands/commands.h"
#include "placement/placement.h"

#define HOST_CHARACTERS "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789.-_+"

/* For the formats that describe the machine, not a job. */
static void refuse_placement(const struct arguments *arguments)
{
	const char *misplaced = first_placement_option(arguments);

	if (misplaced)
		fail_usage(arguments, "--%s goes only with rankfile and slurm-mask", misplaced);
}

static const struct gputopo_topology *load_whole(const struct arguments *arguments,
						 unsigned int flags)
{
	refuse_placement(arguments);
	flags |= unless_no_driver(arguments, GPUTOPO_LOAD_NVML | GPUTOPO_LOAD_CUDA_FOR_ORDER);

	struct gputopo_options *options = machine_options(arguments, GPUTOPO_LOAD_DEFAULT | flags);
	check_memory(gputopo_options_unhide_gpus(options));

	const struct gputopo_topology *topology = load_and_warn(options);
	if (!gputopo_host_source(topology, GPUTOPO_HOST_GPUS))
		fail(EXIT_UNKNOWN, "the GPUs are unknown, since they could not be listed");
	if (gputopo_host_source(topology, GPUTOPO_HOST_GPUS) == GPUTOPO_SOURCE_MATRIX)
		fail(EXIT_UNKNOWN, "a table has no PCI addresses or device files, which %s needs",
		     arguments->operands[0]);
	return topology;
}

/* It runs beside jobs every few minutes, so it never starts CUDA. Its warnings become findings. */
static void write_metrics(const struct arguments *arguments, FILE *out)
{
	unsigned int flags = CHECKUP_LOAD_FLAGS | unless_no_driver(arguments, GPUTOPO_LOAD_NVML);
	struct checkup checkup = { 0 };

	refuse_placement(arguments);

	struct gputopo_options *options =
		other_machine_options(arguments, rereadable(arguments->from), flags);
	number_gpus_by_address(options);
	checkup.topology = load_for_checkup(arguments, options, flags, &checkup.other_vendor);
	export_prometheus(out, &checkup);
}

static void write_format(const struct arguments *arguments, const char *name, FILE *out)
{
	const char *host = option_text(arguments, "host");
	bool is_rankfile = strcmp(name, "rankfile") == 0;

	if (host && host[strspn(host, HOST_CHARACTERS)])
		fail_usage(arguments, "\"%s\" is no host name", host);
	if (strcmp(name, "nccl") == 0) {
		export_nccl(out, load_whole(arguments, GPUTOPO_LOAD_LINKS));
	} else if (strcmp(name, "hwloc") == 0) {
		export_hwloc(out,
			     load_whole(arguments, GPUTOPO_LOAD_LINKS | GPUTOPO_LOAD_ALL_CACHES |
							   GPUTOPO_LOAD_HWLOC));
	} else if (strcmp(name, "prometheus") == 0) {
		write_metrics(arguments, out);
	} else if (strcmp(name, "gres") == 0) {
		export_gres(out, load_whole(arguments, 0), host);
	} else if (is_rankfile || strcmp(name, "slurm-mask") == 0) {
		const struct gputopo_topology *topology =
			load_machine(arguments, plan_load_flags(arguments));

		if (is_rankfile)
			export_rankfile(out, topology, make_plan(arguments, topology),
					host ? host : "localhost");
		else
			export_slurm_mask(out, make_plan(arguments, topology));
	} else {
		fail_usage(arguments, "there is no format \"%s\": choose from %s", name,
			   arguments->command->operands);
	}
}

static int export(const struct arguments *arguments)
{
	struct buffer *buffer = buffer_begin();

	write_format(arguments, arguments->operands[0], buffer->out);
	if (arguments->json) {
		doc_text(arguments->json, "format", arguments->operands[0]);
		doc_text(arguments->json, "text", buffer_end(buffer));
	} else {
		fputs(buffer_end(buffer), stdout);
	}
	return EXIT_DONE;
}

const struct command export_command = {
	.name = "export",
	.operands = "nccl|gres|rankfile|slurm-mask|hwloc|prometheus",
	.least_operands = 1,
	.most_operands = 1,
	.summary = "Write the machine or a placement in another tool's format",
	.run = export,
};
